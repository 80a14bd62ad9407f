// The checks of walks and cursors. A traversal must meet each entry exactly once, and then end.
#include <fmt/format.h>

#include "tablefuzz/check/verbs/shared.h"

namespace tablefuzz::check {
namespace {

std::uint32_t copies_met(const Record& record, const Traversal& traversal, int lane) {
  return record.met_by[lane] == traversal.number ? record.met_copies[lane] : 0;
}

void note_met(Record& record, const Traversal& traversal, int lane) {
  record.met_copies[lane] = copies_met(record, traversal, lane) + 1;
  record.met_by[lane] = traversal.number;
}

// The traversal met the key a wrong number of times, or with a wrong value.
void wrong_visit(CheckedTable& checked, const char* symptom, std::string expected, std::string got,
                 Datum key, Datum value = {}) {
  const auto count = static_cast<std::int64_t>(is_nil_or_nan(key) ? 0 : checked.model.count(key));
  checked.violation(Rule::walk, symptom, std::move(expected), std::move(got),
                    {Expectation::Kind::meets, key, count == 1 ? value : Datum{}, count});
}

// Checks an entry that a traversal met, and marks it as met. Returns null if it is wrong.
Record* meet(CheckedTable& checked, Traversal& traversal, int lane, Entry met,
             bool in_order = true) {
  Model& model = checked.model;
  Record* record = model.find(met.key, met.value);
  if (record == nullptr) record = model.find(met.key);
  if (record == nullptr || !model.spells(*record, met.key)) {
    checked.violation(Rule::walk, "phantom", "only keys that the table holds",
                      "key " + checked.key_text(met.key), {Expectation::Kind::meets, met.key});
    return nullptr;
  }
  if (copies_met(*record, traversal, lane) == record->copies) {
    wrong_visit(checked, "repeated", "each entry once",
                fmt::format("key {} twice", checked.key_text(met.key)), met.key);
    return nullptr;
  }
  if (met.value != record->value) {
    wrong_visit(
        checked, "stale",
        fmt::format("key {} with {}", checked.key_text(met.key), checked.value_text(record->value)),
        checked.value_text(met.value), record->key, record->value);
    return nullptr;
  }
  const TableKind& kind = checked.context.plan.kind;
  if (in_order && (kind.repeated_keys || kind.order != Order::none))
    check_order(checked, traversal, lane, *record);
  note_met(*record, traversal, lane);
  traversal.last_key = record->key;
  traversal.last_stored = record->stored;
  --traversal.unmet;
  return record;
}

// Checks that the traversal has met every entry, or for an equal-range every entry of key `only`.
void end_traversal(CheckedTable& checked, Traversal& traversal, int lane, Datum only = {}) {
  Model& model = checked.model;
  for (auto held = model.begin(); traversal.unmet != 0 && held != model.end(); ++held) {
    const Record& record = held->second;
    if (copies_met(record, traversal, lane) == record.copies) continue;
    if (!only.is_nil() && !model.same_key(only, record.key)) continue;
    wrong_visit(checked, "missing", "to meet key " + checked.key_text(record.key),
                fmt::format("the end, with {} not met", traversal.unmet), record.key);
    break;
  }
  traversal.number = 0;
}

// Changes in the model the entry that a walk has just met, as the table is about to.
Visitor::Action edit(CheckedTable& checked, const Traversal& traversal, const Call& call,
                     Record& record) {
  RunContext& context = checked.context;
  checked.states.note(State::during_walk);
  if (context.recorder) context.recorder->chose(record.key);
  const bool erases = info(call.verb).change == Change::erase;
  if (!erases) {
    const Datum value = checked.model.held_as(call.value);
    if (checked.model.overwrite_in_place(record, value)) return Visitor::Action::assign;
    note_met(checked.model.insert(record.key, value).first, traversal, walk_lane);
  }
  --record.met_copies[walk_lane];
  checked.forget(record);
  return erases ? Visitor::Action::erase : Visitor::Action::assign;
}

void check_step(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  const int lane = static_cast<int>(call.numbers[0]) - 1;
  Traversal& cursor = checked.cursors[lane];
  context.tick(Change::none);
  context.loop_calls = 1;
  for (std::int64_t count = 0; count < call.numbers[1] && !context.over(); ++count) {
    const bool restart = cursor.number == 0;
    if (restart) cursor = {context.new_traversal(), checked.model.size()};
    Entry entry;
    const Call traced{.verb = Verb::step, .numbers = {lane, restart ? 1 : 0}};
    const auto advance = [&] { entry = checked.table->step(lane, restart); };
    if (checked.call(traced, {Rule::walk}, advance) != Ending::returned) return;
    if (entry.key.is_nil()) return end_traversal(checked, cursor, lane);
    if (meet(checked, cursor, lane, entry) == nullptr) return checked.end_traversals();
  }
}

void check_cursor_edit(CheckedTable& checked, const Call& call) {
  const Traversal& cursor = checked.cursors[call.numbers[0] - 1];
  if (cursor.number == 0 || checked.model.find(cursor.last_key) == nullptr) return;
  if (info(call.verb).change == Change::erase)
    return check_remove(checked, {Verb::erase, 0, cursor.last_key});
  if (call.value.is_nil() && !checked.context.contract.verbs.has(Verb::erase_cursor)) return;
  check_store(checked, {Verb::set, 0, cursor.last_key, call.value});
}

void check_walk(CheckedTable& checked, Call call) {
  RunContext& context = checked.context;
  if (info(call.verb).takes_value && call.value.is_nil()) call.verb = Verb::walk_erase;
  if (!context.contract.verbs.has(call.verb)) return;
  const Change change = info(call.verb).change;
  if (checked.model.invalidates_traversals(change)) checked.end_traversals();
  context.tick(change);
  const std::size_t work = checked.model.size() + 1;
  check_whole_walk(checked, call);
  if (change != Change::none) checked.changed(work);
}

}  // namespace

bool is_chosen(const Call& call, std::int64_t visit) {
  const std::int64_t first = call.numbers[0];
  const std::int64_t every = call.numbers[1];
  return visit == first || (every != 0 && visit > first && (visit - first) % every == 0);
}

void check_whole_walk(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  Model& model = checked.model;
  using Action = Visitor::Action;
  const Datum only = info(call.verb).takes_key ? call.key : Datum{};
  const bool edits = info(call.verb).change != Change::none;
  Traversal traversal{context.new_traversal(), only.is_nil() ? model.size() : model.count(only),
                      (call.style & style::backward) != 0};
  const std::size_t size_before = model.size();
  std::int64_t visits = 0;
  bool stopped = false;
  FunctionVisitor visitor([&](Datum key, Datum value) {
    context.beat();
    if (!only.is_nil() && !model.same_key(only, key)) {
      checked.violation(Rule::result, "equal-range returns another entry",
                        "only entries of key " + checked.key_text(only),
                        "key " + checked.key_text(key), {Expectation::Kind::meets, key});
      stopped = true;
      return Action::stop;
    }
    Record* record = meet(checked, traversal, walk_lane, {key, value}, call.verb != Verb::erase_if);
    stopped = record == nullptr || (context.stopped_early() && !context.failed());
    if (stopped) return Action::stop;
    return edits && is_chosen(call, ++visits) ? edit(checked, traversal, call, *record)
                                              : Action::keep;
  });
  const Ending ending =
      checked.call(call, {Rule::walk}, [&] { checked.table->walk(call, visitor); });
  if (ending != Ending::returned || stopped) return;
  end_traversal(checked, traversal, walk_lane, only);
  const auto erased = static_cast<std::int64_t>(size_before - model.size());
  if (visitor.erased && *visitor.erased != erased) {
    checked.violation(Rule::result, "erase-if miscounts", fmt::format("{} erased", erased),
                      std::to_string(*visitor.erased),
                      {.kind = Expectation::Kind::matches, .count = erased});
  }
}

void check_traverse(CheckedTable& checked, const Call& call) {
  const VerbInfo& verb = info(call.verb);
  if (verb.work == Work::whole_table) return check_walk(checked, call);
  if (!verb.made_of.empty()) return check_cursor_edit(checked, call);
  if (call.verb == Verb::scan) return check_scan(checked, call);
  check_step(checked, call);
}

}  // namespace tablefuzz::check
