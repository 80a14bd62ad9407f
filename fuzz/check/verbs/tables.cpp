// The checks of the verbs that change a whole table (Family::adjust), or use two (Family::combine).
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tablefuzz/check/habits.h"
#include "tablefuzz/check/verbs/shared.h"

namespace tablefuzz::check {
namespace {

// Inserts in the model the entries that the verb offered the table. Returns those that were new.
std::vector<Entry> take_in(CheckedTable& checked, Verb verb, std::vector<Entry> entries) {
  // Where the equality takes several of them for one key, the table may have kept any.
  if (checked.model.modulus() != 0) {
    const Comparing comparing(checked.context);
    std::stable_partition(entries.begin(), entries.end(), [&checked](const Entry& entry) {
      const Answer answer = checked.look_up(entry.key).value_or(Answer{});
      return answer.key.is_nil() ? answer.value == entry.value : answer.key == entry.key;
    });
  }
  const bool overwrites =
      checked.context.plan.habits.range_may_overwrite && info(verb).change == Change::insert;
  std::erase_if(entries, [&](const Entry& entry) {
    const auto [record, is_new] = checked.model.insert(entry.key, entry.value);
    if (overwrites && !is_new) follow_overwrite(checked, record, entry.value);
    return !is_new;
  });
  return entries;
}

void empty_out(CheckedTable& checked) {
  checked.forget_all();
  checked.moved_from = false;
  checked.model.follow_modulus();
}

void leave_moved_from(CheckedTable& checked) {
  checked.forget_all();
  checked.moved_from = true;
  checked.unchecked = false;
}

// A table that was moved from may hold anything, but must still be a table: its size is what a walk
// meets, and if that is nothing, a lookup misses.
void check_moved_from(CheckedTable& checked) {
  RunContext& context = checked.context;
  if (context.plan.habits.invalid_after_move || !context.plan.has_walk || !context.plan.has_size ||
      context.over())
    return;
  const Comparing comparing(context);
  std::int64_t met = 0;
  FunctionVisitor counter([&](Datum /*key*/, Datum /*value*/) {
    context.beat();
    const bool is_endless = static_cast<std::size_t>(++met) > context.limits.most_entries();
    return is_endless ? Visitor::Action::stop : Visitor::Action::keep;
  });
  std::int64_t size = 0;
  const auto ask_size = [&] {
    return checked.call({Verb::size}, {Rule::size}, [&] { size = checked.table->size(); });
  };
  // An object of the user's own type may not be fit to read once it has been moved from.
  if (context.contract.own_types && (ask_size() != Ending::returned || size != 0)) return;
  const auto walk = [&] { checked.table->walk({Verb::walk}, counter); };
  if (checked.call({Verb::walk}, {Rule::walk}, walk) != Ending::returned ||
      ask_size() != Ending::returned)
    return;
  if (size != met) {
    if (context.recorder) context.recorder->note_contents_chosen();
    return checked.violation(
        Rule::size, "moved from",
        fmt::format("the {} entries that a walk of the source meets", met), std::to_string(size),
        {.kind = Expectation::Kind::matches, .count = met}, habit::invalid_after_move);
  }
  const Datum key = checked.newest_key;
  if (size != 0 || key.is_nil()) return;
  const Datum found = checked.look_up(key).value_or(Answer{}).value;
  if (!found.is_nil()) {
    checked.violation(Rule::get, "moved from", "nothing in the source, whose size is 0",
                      "key " + checked.key_text(key), {Expectation::Kind::value, key},
                      habit::invalid_after_move);
  }
}

// Does to both models what the call has done to the tables.
void update_models(CheckedTable& checked, CheckedTable& other, const Call& call) {
  const RunContext& context = checked.context;
  const VerbInfo& verb = info(call.verb);
  if (verb.change == Change::swap) {
    checked.model.swap(other.model);
    for (CheckedTable* each : {&checked, &other}) {
      each->scans = {};
      each->model.follow_modulus();
    }
    return;
  }
  if (verb.is(trait::replaces)) empty_out(checked);
  std::vector<Entry> offered;
  if (!verb.takes_key) {
    offered = other.model.entries();
  } else if (const Record* record = other.model.find(call.key)) {
    offered.push_back({record->key, record->value});
  }
  const std::vector<Entry> taken = take_in(checked, call.verb, std::move(offered));
  checked.model.copy_order_of_use(other.model);
  if (verb.change == Change::move) return leave_moved_from(other);
  if (call.verb == Verb::merge && context.plan.habits.merge_leaves_source) {
    // The table may have moved from the source's elements. Only plain ones keep their values then.
    if (context.environment.settings().elements != Elements::plain || context.contract.own_types)
      leave_moved_from(other);
  } else if (verb.change == Change::merge) {
    for (const Entry& entry : taken) other.forget(*other.model.find(entry.key, entry.value));
  }
}

bool have_one_order(CheckedTable& checked, CheckedTable& other) {
  const std::vector<Entry> own = checked.model.entries();
  const std::vector<Entry> others = other.model.entries();
  return std::equal(own.begin(), own.end(), others.begin(), others.end(),
                    [](const Entry& left, const Entry& right) { return left.key == right.key; });
}

// The entries that a table which never grows by itself must take after a call that sets its size.
std::size_t room_after(const CheckedTable& checked, const Call& call, std::size_t asked) {
  const std::size_t before =
      checked.evidence.given_room.value_or(known_capacity(checked.context.plan, *checked.table));
  if (call.verb == Verb::reserve) return std::max(before, asked);
  // The other calls count slots, of which a table may leave half empty.
  const std::size_t room = call.verb == Verb::max_load
                               ? before * std::min<std::size_t>(call.numbers[0], 100) / 100
                               : asked / 2;
  return info(call.verb).is(trait::replaces) ? room : std::max(room, checked.model.size());
}

void check_equal(CheckedTable& checked, CheckedTable& other, const Call& call) {
  const TableKind& kind = checked.context.plan.kind;
  checked.context.tick(Change::none);
  std::optional<bool> answer;
  checked.call(call, {}, [&] { answer = checked.table->equal(*other.table); });
  if (!answer) return;
  bool equal = checked.model.size() == other.model.size();
  // Correct maps differ on whether two tables are equal if their keys are equivalent but not the
  // same, or if their entries are in another order. Either answer passes then.
  bool certain = kind.order != Order::insertion || have_one_order(checked, other);
  for (auto held = checked.model.begin(); equal && held != checked.model.end(); ++held) {
    const Record& record = held->second;
    const Record* twin = other.model.find(record.key, record.value);
    equal = twin != nullptr && twin->value == record.value && twin->copies == record.copies;
    certain = certain && equal && twin->key == record.key &&
              (kind.order == Order::none || checked.model.count(record.key) == record.copies);
  }
  if (*answer != equal && (certain || !equal)) {
    checked.context.violation(Rule::result, "equal is wrong", fmt::format("a == b is {}", equal),
                              fmt::format("{}", *answer),
                              {.kind = Expectation::Kind::matches, .count = equal ? 1 : 0});
  }
}

}  // namespace

void check_members_compile(CheckedTable& checked) {
  const std::vector<UncompiledMember>& members = checked.context.contract.uncompiled;
  if (members.empty()) return;
  std::vector<std::string_view> names;
  names.reserve(members.size());
  for (const UncompiledMember& member : members) names.emplace_back(member.name);
  const UncompiledMember& first = members.front();
  // This calls nothing. It puts the statement into the trace, from which the reproducer is printed.
  checked.call({Verb::get, 0, Datum::integer(1), Datum::integer(1)}, {},
               [&first] { detail::record(detail::Line::call, first.call); });
  checked.violation(Rule::error, "does not compile", first.name + " to compile", first.error, {},
                    fmt::format("{}={}", habit::does_not_compile, fmt::join(names, ",")));
}

void clear_moved_from(CheckedTable& checked) {
  const Call clear{Verb::clear};
  checked.context.tick(Change::move);
  if (checked.call(clear, {}, [&] { checked.table->adjust(clear); }) != Ending::returned) return;
  empty_out(checked);
  checked.changed();
}

void check_adjust(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  const VerbInfo& verb = info(call.verb);
  if (verb.takes_value && call.value.is_nil()) return;
  // Of the two numbers of `presize`, a map is given only the second.
  if (!context.plan.habits.takes_argument(call.verb,
                                          call.numbers[verb.numbers.size() == 2 ? 1 : 0]))
    return;
  if (verb.is(trait::replaces) || verb.change == Change::load) checked.compare_if_changed();
  if (context.over()) return;
  if (verb.change != Change::collect) checked.end_traversals();
  if (verb.change == Change::load || verb.change == Change::copy) checked.scans = {};
  checked.expect_room_for(0);
  const auto room =
      static_cast<std::size_t>(verb.is(trait::makes_room) ? call.numbers[0] + call.numbers[1] : 0);
  context.allow_for(room);

  context.tick(verb.change);
  const CallPermissions permissions{.injectable = verb.is(trait::may_throw),
                                    .needs_room = std::max(room, checked.model.size())};
  const Ending ending = checked.call(call, permissions, [&] { checked.table->adjust(call); });
  if (ending == Ending::injected || ending == Ending::refused) {
    return checked.recover(ending, checked.must_be_unchanged(ending, call.verb));
  }
  if (ending != Ending::returned) return;
  if (takes_a_setting(call.verb)) checked.evidence.given_room = room_after(checked, call, room);
  if (verb.is(trait::replaces)) empty_out(checked);
  if (verb.change == Change::insert) store_list(checked, call);
  if (verb.change == Change::load) {
    checked.model.forget_addresses();
    checked.model.forget_order_of_use();
  }
  checked.changed();
  if (call.verb == Verb::reserve && context.contract.stable_reserve) {
    checked.expect_room_for(room);
    checked.trace_shape();
  }
}

void check_combine(CheckedTable& checked, CheckedTable& other, const Call& call) {
  RunContext& context = checked.context;
  const VerbInfo& verb = info(call.verb);
  const bool replaces = verb.is(trait::replaces);
  if (other.moved_from) clear_moved_from(other);
  other.model.prepare_for(other, call);
  // A moved-from table may be assigned to as it is. But if the assignment may fail, the table is
  // cleared first, so that its contents can be checked afterwards.
  const bool assigns = verb.change == Change::copy || verb.change == Change::move;
  if (checked.moved_from && (!assigns || context.injector.pending())) clear_moved_from(checked);
  if (replaces) checked.compare_if_changed();
  if (context.over()) return;
  if (verb.change == Change::none) return check_equal(checked, other, call);

  const std::size_t offered =
      verb.takes_key || verb.change == Change::swap ? 1 : other.model.size();
  const std::size_t needed = offered + (replaces ? 0 : checked.model.size());
  if (verb.change == Change::insert && needed > checked.model.most_after_range(context.operations))
    return;
  // Either table may end up with the other's slots.
  if (checked.evidence.given_room || other.evidence.given_room) {
    checked.evidence.given_room = other.evidence.given_room =
        std::min(checked.evidence.given_room.value_or(SIZE_MAX),
                 other.evidence.given_room.value_or(SIZE_MAX));
  }
  for (CheckedTable* each : {&checked, &other}) {
    each->end_traversals();
    each->expect_room_for(0);
  }
  context.allow_for(checked.model.size() + other.model.size());
  context.tick(verb.change);
  bool done = false;
  checked.evidence.source = &other;
  const Ending ending =
      checked.call(call, {.injectable = verb.is(trait::may_throw), .needs_room = needed},
                   [&] { done = checked.table->combine(call, *other.table); });
  checked.evidence.source = nullptr;
  if (ending == Ending::injected || ending == Ending::refused) {
    const bool unchanged =
        ending == Ending::injected && checked.must_be_unchanged(ending, call.verb);
    checked.recover(ending, unchanged, ending == Ending::refused && !replaces);
    if (call.verb == Verb::merge && context.plan.habits.merge_leaves_source)
      return leave_moved_from(other);
    return other.recover(ending, unchanged || verb.is(trait::copies));
  }
  if (ending != Ending::returned || !done) return;
  update_models(checked, other, call);
  checked.changed(offered + 1);
  if (!other.moved_from) other.changed(offered + 1);
  if (verb.change == Change::move) check_moved_from(other);
}

}  // namespace tablefuzz::check
