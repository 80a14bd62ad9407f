#include "tablefuzz/threads/whole_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "tablefuzz/threads/linearizability.h"

namespace tablefuzz::threads {
namespace {

// Whether the key has the entry's value at some moment of the traversal. Nil stands for absent.
bool may_hold_during(const Event& traversal, Entry entry, const KeyHistories& keys,
                     check::Model& model) {
  const auto found = keys.find(fingerprint(entry.key));
  if (found == keys.end()) {
    const check::Record* record = model.find(entry.key);
    return entry.value == (record != nullptr ? record->value : Datum{});
  }
  const KeyHistory& history = found->second;
  if (history.is_open) return true;
  // It does if a `get` that lasts as long as the traversal may give that answer.
  const Call get{Verb::get, 0, entry.key};
  const Event read{.call = &get,
                   .thread = traversal.thread,
                   .began = traversal.began,
                   .ended = traversal.ended,
                   .reply = {entry.value.is_nil() ? 0 : 1, entry.value}};
  const auto begun_by = [&history](std::uint64_t time) {
    return std::count_if(history.events.begin(), history.events.end(),
                         [time](const Event* each) { return each->began <= time; });
  };
  // The traversal's own erasures of the key begin when it does. It may read before or after each.
  for (std::ptrdiff_t place = begun_by(read.began - 1); place <= begun_by(read.began); ++place) {
    std::vector<const Event*> events = history.events;
    events.insert(events.begin() + place, &read);
    if (is_linearizable(events, history.before, model)) return true;
  }
  return false;
}

}  // namespace

std::optional<Violation> judge_size(const Event& size, const KeyHistories& keys,
                                    const check::Model& model) {
  const auto before = static_cast<std::int64_t>(model.size());
  Range legal{before, before};
  for (const auto& [place, history] : keys) {
    if (history.is_open) return std::nullopt;
    const Range change = change_in_size(history.events, history.before, model, size);
    legal = {legal.least + change.least, legal.most + change.most};
  }
  legal.least = std::max<std::int64_t>(legal.least, 0);
  const std::int64_t answer = size.reply.matches.value();
  if (answer >= legal.least && answer <= legal.most) return std::nullopt;
  return Violation{
      Rule::linearizable, answer < legal.least ? "size is too small" : "size is too large",
      fmt::format("{}, as the calls before it and beside it allow",
                  legal.least == legal.most ? std::to_string(legal.least)
                                            : fmt::format("{} to {}", legal.least, legal.most)),
      to_text(size)};
}

std::optional<WrongVisit> judge_traversal(const Event& traversal, bool beside_writers,
                                          const KeyHistories& keys, check::Model& model) {
  const std::string_view name = info(traversal.call->verb).name;
  const auto wrong = [&](Entry entry, std::string_view symptom, std::string expected,
                         std::string_view got) {
    return WrongVisit{{Rule::linearizable, fmt::format("{} {}", name, symptom), std::move(expected),
                       fmt::format("t{}: {} {}", traversal.thread, name, got)},
                      entry};
  };
  if (traversal.is_endless) return wrong({}, "does not end", "an end", "goes on and on");

  std::vector<std::uint64_t> met;
  met.reserve(traversal.met.size());
  for (Entry entry : traversal.met) {
    entry.key = model.canonical_key(entry.key);
    met.push_back(fingerprint(entry.key));
    if (may_hold_during(traversal, entry, keys, model)) continue;
    return wrong(entry, "meets what is not there",
                 "only entries that the table holds at some moment of the call",
                 fmt::format("meets key {} with {}", to_text(entry.key), to_text(entry.value)));
  }
  std::sort(met.begin(), met.end());
  const auto twice = std::adjacent_find(met.begin(), met.end());
  if (twice != met.end() && !beside_writers && traversal.call->verb != Verb::scan) {
    const Entry entry = *std::find_if(traversal.met.begin(), traversal.met.end(), [&](Entry each) {
      return fingerprint(model.canonical_key(each.key)) == *twice;
    });
    return wrong(entry, "meets a key twice", "each entry once, since no call changes the table",
                 fmt::format("meets key {} twice", to_text(entry.key)));
  }

  std::vector<Datum> candidates;
  for (const auto& [place, history] : keys) candidates.push_back(history.key);
  for (const auto& [place, record] : model) candidates.push_back(model.canonical_key(record.key));
  for (const Datum key : candidates) {
    if (std::binary_search(met.begin(), met.end(), fingerprint(key)) ||
        may_hold_during(traversal, {key, {}}, keys, model))
      continue;
    return wrong({key, {}}, "misses a key",
                 fmt::format("to meet key {}, which is there throughout the call", to_text(key)),
                 "ends without it");
  }
  return std::nullopt;
}

}  // namespace tablefuzz::threads
