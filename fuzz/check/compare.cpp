// Comparing a whole table with its model.
#include <fmt/core.h>

#include "checked_table.h"
#include "tablefuzz/check/projection.h"
#include "visitor.h"

namespace tablefuzz::check {

void check_size(CheckedTable& checked) {
  std::int64_t size = 0;
  if (checked.context.call({Rule::size}, [&] { size = checked.table->size(); }) != Ending::returned)
    return;
  const auto expected = static_cast<std::int64_t>(checked.model.size());
  if (size != expected) {
    checked.context.violation(Rule::size, size > expected ? "too large" : "too small",
                              fmt::format("size {}", expected), fmt::format("size {}", size));
  }
}

void CheckedTable::expect_absent(Datum key) {
  if (key.is_nil() || model.find(key) != nullptr) return;
  Answer answer;
  context.call({Rule::get}, [&] { answer = table->lookup({Verb::get, 0, key}); });
  if (answer.matches.value_or(0) != 0 || !answer.value.is_nil()) {
    context.violation(Rule::get, "phantom", fmt::format("get {} is nil", context.shown(key)),
                      context.shown(answer.value));
  }
}

void CheckedTable::compare_lookups() {
  // A missing key is named before a stale one, whatever order the model keeps them in.
  std::optional<Entry> stale;
  Datum stale_value;
  for (auto& [model_key, held] : model) {
    Record& record = held;
    Answer answer;
    const Call call{Verb::get, 0, record.key};
    if (context.call({Rule::get}, [&] { answer = table->lookup(call); }) != Ending::returned)
      return;
    if (answer.value.is_nil()) {
      return context.violation(
          Rule::get, "missing",
          fmt::format("get {} is {}", context.shown(record.key), context.shown(record.value)),
          "nil");
    }
    if (answer.value != record.value && !stale) {
      stale = {record.key, record.value};
      stale_value = context.keep(answer.value);
    }
    check_address(record, answer.address);
    if (context.cut_short && !context.failed()) return;
  }
  if (stale) {
    return context.violation(
        Rule::get, "stale",
        fmt::format("get {} is {}", context.shown(stale->key), context.shown(stale->value)),
        context.shown(stale_value));
  }
  for (const Datum key : erased_keys_) expect_absent(key);
  // A miss probes further than any hit, and in a full table may never end.
  constexpr std::int64_t unlikely_key = -7654321;
  const Datum absent = project_key(Datum::integer(unlikely_key), context.contract);
  if (!context.plan.skips_key(Verb::get, absent)) expect_absent(absent);
}

void CheckedTable::check_address(Record& record, const void* address) {
  if (!context.contract.stable_references || address == nullptr) return;
  if (record.address != nullptr && record.address != address) {
    context.violation(
        Rule::reference, "moved",
        fmt::format("the entry of key {} to stay in place", context.shown(record.key)),
        "it at another address");
  }
  record.address = address;
}

bool CheckedTable::compare() {
  if (moved_from) return true;
  const std::size_t violations_before = context.violation_count;
  unchecked = false;
  credit_ = 0;
  if (context.plan.has_size) check_size(*this);
  if (context.plan.has_walk) walk({Verb::walk});
  compare_lookups();
  std::optional<std::string> broken;
  context.call({Rule::audit}, [&] { broken = table->audit(); });
  if (broken) {
    context.violation(Rule::audit, broken->substr(0, broken->find(": ")), "every invariant to hold",
                      *broken);
  }
  return context.violation_count == violations_before;
}

// Takes what a walk meets for the truth, then holds size and lookup to it.
void CheckedTable::adopt_contents() {
  std::vector<Datum> former_keys{newest_key};
  for (const auto& [key, record] : model) former_keys.push_back(record.key);
  model.clear();
  if (context.contract.follows_modulus) model.set_modulus(table->modulus());

  FunctionVisitor visitor([this](Datum key, Datum value) {
    context.beat();
    if (model.insert(context.keep(key), context.keep(value)).second) return Visitor::Action::keep;
    context.violation(Rule::walk, "repeated", "each key once",
                      fmt::format("key {} twice", context.shown(key)));
    return Visitor::Action::stop;
  });
  context.call({Rule::walk}, [&] { table->walk({Verb::walk}, visitor); });
  if (context.over()) return;
  compare();
  for (const Datum key : former_keys) expect_absent(key);
}

}  // namespace tablefuzz::check
