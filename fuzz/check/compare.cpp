// Comparing a whole table with its model.
#include <fmt/format.h>

#include "tablefuzz/check/habits.h"
#include "tablefuzz/check/projection.h"
#include "tablefuzz/check/verbs/own.h"
#include "tablefuzz/check/verbs/shared.h"

namespace tablefuzz::check {

std::optional<Answer> CheckedTable::look_up(Datum key) {
  const Call get{Verb::get, lookup_style, key};
  Answer answer;
  if (call(get, {Rule::get}, [&] { answer = table->lookup(get); }) != Ending::returned) return {};
  return answer;
}

void CheckedTable::wrong_lookup(Datum key, const Record* record, Datum got) {
  const Datum expected = record != nullptr ? record->value : Datum{};
  const char* symptom = record == nullptr ? "phantom" : got.is_nil() ? "missing" : "stale";
  std::string text = value_text(got);
  if (model.size() <= 1 && is_special_key(key, context.contract)) {
    text += fmt::format(" (if the table reserves this key, say so with --skip key={})",
                        key.as_integer());
  }
  // If the key has entries with other values, a reproducer can expect only that it is found.
  const bool any = record != nullptr && model.count(*record) > record->copies;
  violation(Rule::get, symptom, fmt::format("get {} is {}", key_text(key), value_text(expected)),
            text, {any ? Expectation::Kind::matches : Expectation::Kind::value, key, expected, 1});
}

void CheckedTable::expect_absent(Datum key) {
  if (key.is_nil() || model.find(key) != nullptr) return;
  const std::optional<Answer> answer = look_up(key);
  if (answer && (answer->matches.value_or(0) != 0 || !answer->value.is_nil())) {
    wrong_lookup(key, nullptr, answer->value);
  }
}

void CheckedTable::compare_lookups() {
  // A missing key is reported before a stale one, so that the symptom does not depend on the order
  // of the model's records.
  Record* stale = nullptr;
  Datum stale_value;
  for (auto& [model_key, record] : model) {
    const std::optional<Answer> answer = look_up(record.key);
    if (!answer) return;
    if (answer->value.is_nil()) return wrong_lookup(record.key, &record, {});
    const bool right = answer->value == record.value ||
                       answer->value == model.prefer_value(record, answer->value).value;
    if (!right && stale == nullptr) {
      stale = &record;
      stale_value = context.keep(answer->value);
    }
    check_address(record, answer->address);
    if (context.stopped_early() && !context.failed()) return;
  }
  if (stale != nullptr) {
    // A trace must end with the call that failed, so that call is made again.
    if (context.recorder) look_up(stale->key);
    return wrong_lookup(stale->key, stale, stale_value);
  }
  compare_misses();
}

void CheckedTable::compare_misses() {
  if (context.plan.has_walk) {
    for (const Datum key : erased_keys_) expect_absent(key);
  } else {
    look_for_phantoms();
  }
  // A miss probes further than any hit, and in a full table may never end.
  constexpr std::int64_t unlikely_key = -7654321;
  const Datum absent = project_key(Datum::integer(unlikely_key), context.contract);
  if (!context.plan.skips_key(Verb::get, absent)) expect_absent(absent);
}

void CheckedTable::check_address(Record& record, const void* address) {
  const bool always_stable = context.contract.stable_references;
  if ((context.plan.habits.moves_entries && !always_stable) || address == nullptr) return;
  // The standard lets no entry move while none is inserted or erased.
  const bool must_stay = always_stable || record.address_layout == layout_;
  if (must_stay && record.address != nullptr && record.address != address) {
    violation(Rule::reference, "moved",
              fmt::format("the entry of key {} to stay in place", key_text(record.key)),
              "it at another address", {Expectation::Kind::same_address, record.key},
              always_stable ? "" : habit::moves_entries);
  }
  model.note_address(record, address, layout_);
}

bool CheckedTable::compare(bool is_last) {
  if (moved_from) return true;
  const Comparing comparing(context);
  const std::size_t violations_before = context.violation_count();
  unchecked = false;
  work_since_comparison_ = 0;
  model.identify_dropped(*this);
  if (context.plan.has_size) check_size(*this);
  if (context.plan.has_walk) check_whole_walk(*this, {Verb::walk});
  if (is_last || !model.drops_entries()) {
    compare_lookups();
  } else {
    compare_misses();
  }
  std::optional<std::string> broken;
  call(
      {Verb::size}, {Rule::audit}, [&] { broken = table->audit(); }, TracedCall::Kind::audit);
  if (broken) {
    violation(Rule::audit, broken->substr(0, broken->find(": ")), "every invariant to hold",
              *broken, {Expectation::Kind::matches});
  }
  // On a table that is known to be wrong, a hook might crash and hide that failure.
  if (context.contract.own_audit && !context.failed()) check_own_audit(*this);
  return context.violation_count() == violations_before;
}

void CheckedTable::adopt_by_walk() {
  // A multimap may show a key any number of times, so only this bound ends an endless walk.
  const std::size_t most = 2 * context.limits.most_entries();
  FunctionVisitor visitor([&](Datum key, Datum value) {
    context.beat();
    if (model.insert(context.keep(key), context.keep(value)).second && model.size() <= most) {
      return Visitor::Action::keep;
    }
    violation(Rule::walk, "repeated", "each key once", fmt::format("key {} twice", key_text(key)),
              {.kind = Expectation::Kind::meets, .key = key, .count = 1});
    return Visitor::Action::stop;
  });
  call({Verb::walk}, {Rule::walk}, [&] { table->walk({Verb::walk}, visitor); });
}

// After a failed call, the table is free to choose its contents. This fills the model with what it
// holds, and then checks that size, walk and lookup agree.
void CheckedTable::adopt_contents(bool keeps_keys) {
  const Comparing comparing(context);
  if (context.recorder) context.recorder->note_contents_chosen();
  std::vector<Record> former;
  for (const auto& [key, record] : model) former.push_back(record);
  scans = {};
  model.clear();
  model.follow_modulus();

  if (context.plan.has_walk) {
    adopt_by_walk();
  } else {
    adopt_by_lookups(former);
  }
  if (context.over()) return;
  compare();
  expect_absent(newest_key);
  for (const Record& record : former) {
    expect_absent(record.key);
    if (keeps_keys && model.find(record.key) == nullptr)
      return wrong_lookup(record.key, &record, {});
  }
}

}  // namespace tablefuzz::check
