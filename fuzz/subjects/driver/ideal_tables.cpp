#include "tablefuzz/subjects/driver/ideal_tables.h"

#include <algorithm>

namespace tablefuzz::driver {

void IdealTables::Contents::add(std::int64_t key, std::int64_t value) {
  places.emplace(key, entries.emplace(entries.end(), key, value));
}

bool IdealTables::Contents::erase(std::int64_t key) {
  const auto place = places.find(key);
  if (place == places.end()) return false;
  entries.erase(place->second);
  places.erase(place);
  return true;
}

void IdealTables::store(Contents& table, const Request& request, Reply& reply) const {
  const Habits& habits = plan_.habits;
  const auto place = table.places.find(request.key);
  const bool is_present = place != table.places.end();
  const bool inserts = request.word == Word::insert;
  const bool updates = request.word == Word::update;
  if (inserts || updates) reply.numbers.push_back(is_present == updates ? 1 : 0);
  if (is_present) {
    std::int64_t& value = place->second->second;
    const bool keeps = inserts && !habits.overwriting.has(Verb::insert);
    // The checker makes no update whose sum would overflow, but these contents may not be its own.
    const std::uint64_t base = updates ? static_cast<std::uint64_t>(value) : 0;
    if (!keeps) value = static_cast<std::int64_t>(base + static_cast<std::uint64_t>(request.value));
    const bool refreshes = keeps ? habits.insert_refreshes : is_lru() || habits.overwrite_refreshes;
    if (refreshes) table.entries.splice(table.entries.end(), table.entries, place->second);
    return;
  }
  if (updates) return;
  if (table.entries.size() >= (habits.capacity != 0 ? habits.capacity : protocol_.max_size)) {
    reply.is_error = !plan_.kind.evicts || table.entries.empty();
    if (reply.is_error) return;
    table.erase(table.entries.front().first);
  }
  table.add(request.key, request.value);
}

void IdealTables::walk(const Contents& table, Reply& reply) const {
  const auto add_all = [&reply](const auto& entries) {
    for (const auto& [key, value] : entries) {
      reply.numbers.push_back(key);
      reply.numbers.push_back(value);
    }
  };
  if (plan_.kind.order != Order::sorted) return add_all(table.entries);
  std::vector<Entries::value_type> sorted(table.entries.begin(), table.entries.end());
  std::sort(sorted.begin(), sorted.end(), [this](const auto& left, const auto& right) {
    return protocol_.precedes(left.first, right.first);
  });
  add_all(sorted);
}

void IdealTables::answer(const Request& request, Reply& reply) {
  reply.clear();
  Contents& table = tables_[slot_];
  switch (request.word) {
    case Word::make:
    case Word::clear: table = {}; break;
    case Word::set:
    case Word::set_2:
    case Word::set_3:
    case Word::set_4:
    case Word::insert:
    case Word::update: store(table, request, reply); break;
    case Word::get:
      if (const auto place = table.places.find(request.key); place != table.places.end()) {
        reply.numbers.push_back(place->second->second);
        if (is_lru()) table.entries.splice(table.entries.end(), table.entries, place->second);
      }
      break;
    case Word::erase: reply.numbers.push_back(table.erase(request.key) ? 1 : 0); break;
    case Word::erase_if:
      reply.numbers.push_back(0);
      for (const std::int64_t key : request.keys) reply.numbers[0] += table.erase(key) ? 1 : 0;
      break;
    case Word::size: reply.numbers.push_back(std::ssize(table.entries)); break;
    case Word::scan: reply.numbers.push_back(0); [[fallthrough]];
    case Word::walk: walk(table, reply); break;
    case Word::copy:
      table = {};
      for (const auto& [key, value] : tables_[request.number].entries) table.add(key, value);
      break;
    case Word::use: slot_ = request.number; break;
    case Word::reserve:
    case Word::maintain:
    case Word::reload:
    case Word::audit:
    case Word::hash:
    case Word::source: break;
  }
}

}  // namespace tablefuzz::driver
