// A traversal may meet the entries in any order, but each exactly once, and then it must end.
#include <fmt/core.h>

#include "checked_table.h"
#include "visitor.h"

namespace tablefuzz::check {
namespace {

// Whether walk-erase or walk-set changes the entry that it meets `visit`-th.
bool is_chosen(const Call& call, std::int64_t visit) {
  const auto [first, every] = call.numbers;
  return visit == first || (every != 0 && visit > first && (visit - first) % every == 0);
}

void check_step(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  const int lane = static_cast<int>(call.numbers[0]) - 1;
  Traversal& cursor = checked.cursors[lane];
  context.tick(Change::none);
  for (std::int64_t count = 0; count < call.numbers[1] && !context.over(); ++count) {
    const bool restart = cursor.number == 0;
    if (restart) cursor = checked.begin_traversal();
    Entry entry;
    if (context.call({Rule::walk}, [&] { entry = checked.table->step(lane, restart); }) !=
        Ending::returned) {
      return;
    }
    if (entry.key.is_nil()) return checked.end_traversal(cursor, lane);
    if (checked.meet(cursor, lane, entry.key, entry.value) == nullptr)
      return checked.end_traversals();
  }
}

void check_cursor_edit(CheckedTable& checked, const Call& call) {
  const Traversal& cursor = checked.cursors[call.numbers[0] - 1];
  if (cursor.number == 0 || checked.model.find(cursor.last_key) == nullptr) return;
  if (call.verb == Verb::erase_cursor)
    return check_remove(checked, {Verb::erase, 0, cursor.last_key});
  check_store(checked, {Verb::set, 0, cursor.last_key, call.value});
}

void check_editing_walk(CheckedTable& checked, Call call) {
  if (call.verb == Verb::walk_set && call.value.is_nil()) call.verb = Verb::walk_erase;
  if (!checked.context.contract.verbs.has(call.verb)) return;
  if (!checked.context.contract.lua_rules()) checked.end_traversals();
  checked.context.tick(call.verb == Verb::walk_erase ? Change::erase : Change::overwrite);
  const std::size_t work = checked.model.size() + 1;
  checked.walk(call);
  checked.changed(work);
}

}  // namespace

Traversal CheckedTable::begin_traversal() { return {context.new_traversal(), model.size(), {}}; }

Record* CheckedTable::meet(Traversal& traversal, int lane, Datum key, Datum value) {
  Record* record = model.find(key);
  if (record == nullptr || !model.spells(*record, key)) {
    context.violation(Rule::walk, "phantom", "only keys that the table holds",
                      fmt::format("key {}", context.shown(key)));
    return nullptr;
  }
  if (record->met_by[lane] == traversal.number) {
    context.violation(Rule::walk, "repeated", "each key once",
                      fmt::format("key {} twice", context.shown(key)));
    return nullptr;
  }
  if (value != record->value) {
    context.violation(
        Rule::walk, "stale",
        fmt::format("key {} with {}", context.shown(key), context.shown(record->value)),
        context.shown(value));
    return nullptr;
  }
  record->met_by[lane] = traversal.number;
  traversal.last_key = record->key;
  --traversal.unmet;
  return record;
}

void CheckedTable::end_traversal(Traversal& traversal, int lane) {
  for (auto held = model.begin(); traversal.unmet != 0 && held != model.end(); ++held) {
    if (held->second.met_by[lane] == traversal.number) continue;
    context.violation(Rule::walk, "missing",
                      fmt::format("to meet key {}", context.shown(held->second.key)),
                      fmt::format("the end, with {} not met", traversal.unmet));
    break;
  }
  traversal.number = 0;
}

void CheckedTable::walk(const Call& call) {
  using Action = Visitor::Action;
  Traversal traversal = begin_traversal();
  std::int64_t visits = 0;
  bool stopped = false;
  FunctionVisitor visitor([&](Datum key, Datum value) {
    context.beat();
    Record* record = meet(traversal, walk_lane, key, value);
    stopped = record == nullptr || (context.cut_short && !context.failed());
    if (stopped) return Action::stop;
    if (call.verb == Verb::walk || !is_chosen(call, ++visits)) return Action::keep;
    events_ |= bit_of(State::during_walk);
    if (call.verb == Verb::walk_set) {
      record->value = call.value;
      return Action::assign;
    }
    forget(*record);
    return Action::erase;
  });
  if (context.call({Rule::walk}, [&] { table->walk(call, visitor); }) == Ending::returned &&
      !stopped) {
    end_traversal(traversal, walk_lane);
  }
}

void check_traverse(CheckedTable& checked, const Call& call) {
  switch (call.verb) {
    case Verb::step: return check_step(checked, call);
    case Verb::erase_cursor:
    case Verb::set_cursor: return check_cursor_edit(checked, call);
    case Verb::walk_erase:
    case Verb::walk_set: return check_editing_walk(checked, call);
    default: checked.context.tick(Change::none); return checked.walk(call);
  }
}

}  // namespace tablefuzz::check
