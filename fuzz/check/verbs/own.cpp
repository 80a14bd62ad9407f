#include "tablefuzz/check/verbs/own.h"

#include <fmt/format.h>

#include <algorithm>

#include "tablefuzz/check/projection.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz::check {
namespace {

// Runs `function`, which calls a hook. If that crashes or hangs, the failure names the hook.
template <class Function>
void inside_hook(Position& position, Hook hook, const Function& function) {
  struct Leave {
    Position& position;
    ~Leave() { position.inside = Hook::none; }
  };
  const Leave leave{position};
  position.inside = hook;
  function();
}

bool has_smaller_numbers(const Entry& left, const Entry& right) {
  return std::pair(left.key.as_integer(), left.value.as_integer()) <
         std::pair(right.key.as_integer(), right.value.as_integer());
}

// A reproducer has no model, so the trace says what the operation was handed, entry by entry.
void trace_contents(CheckedTable& checked, const std::vector<Entry>& contents) {
  constexpr std::size_t most_without_loops = 8;
  RunContext& context = checked.context;
  const char* statement = context.contract.domain == Domain::integer_set
                              ? "should_hold.emplace($key);"
                              : "should_hold.emplace($key, $value);";
  context.loop_calls = contents.size() > most_without_loops ? 1 : 0;
  for (const Entry& entry : contents) {
    checked.call({Verb::set, 0, entry.key, entry.value}, {},
                 [statement] { detail::record(detail::Line::call, statement); });
  }
  context.loop_calls = 0;
}

// An operation's model has unique keys unless the table's type says that they may repeat.
bool fits_its_model(CheckedTable& checked) {
  if (!checked.context.plan.habits.keeps_both) return true;
  return std::all_of(checked.model.begin(), checked.model.end(), [&checked](const auto& held) {
    return checked.model.count(held.second) == 1;
  });
}

// Whether the table may be full, and so may throw in an operation that may have stored an entry.
bool may_give_up(CheckedTable& checked) {
  const RunContext& context = checked.context;
  const std::size_t capacity =
      checked.model.drops_entries() ? 0 : known_capacity(context.plan, *checked.table);
  return (capacity != 0 && checked.model.size() >= capacity) ||
         (context.plan.habits.gives_up_on_collisions && keys_collide(checked));
}

bool has_named_key(const Model& model, const Entry& entry) {
  return !entry.key.is_nil() && model.canonical_key(entry.key) == entry.key;
}
bool has_named_value(const Model& model, const Entry& entry) {
  return !entry.value.is_nil() && model.held_as(entry.value) == entry.value;
}

// Makes the model hold exactly these entries. Those that it holds already keep their records.
void hold_only(CheckedTable& checked, std::vector<Entry> contents) {
  Model& model = checked.model;
  const std::uint32_t mark = checked.context.new_traversal();
  const auto copies_kept = [mark](const Record& record) {
    return record.met_by[walk_lane] == mark ? record.met_copies[walk_lane] : 0;
  };
  std::erase_if(contents, [&](const Entry& entry) {
    Record* record = model.find(entry.key, entry.value);
    if (record == nullptr || copies_kept(*record) == record->copies) return false;
    record->met_copies[walk_lane] = copies_kept(*record) + 1;
    record->met_by[walk_lane] = mark;
    record->value = entry.value;
    return true;
  });
  std::vector<Record*> gone;
  for (auto& [key, record] : model)
    gone.insert(gone.end(), record.copies - copies_kept(record), &record);
  for (Record* record : gone) checked.forget(*record);
  for (const Entry& entry : contents) model.insert(entry.key, entry.value);
}

// An operation's model has no order, and the operation may have put any entry anywhere. From here
// on the table is held to the order that it has now.
void adopt_order(CheckedTable& checked) {
  Model& model = checked.model;
  std::vector<std::uint32_t> places;
  for (const auto& [key, record] : model) places.push_back(record.stored);
  std::sort(places.begin(), places.end());
  auto place = places.begin();
  FunctionVisitor visitor([&](Datum key, Datum /*value*/) {
    checked.context.beat();
    Record* record = model.find(key);
    // The next comparison objects to a key that is wrong or repeated.
    if (record == nullptr || place == places.end()) return Visitor::Action::stop;
    record->stored = *place++;
    return Visitor::Action::keep;
  });
  const Comparing comparing(checked.context);
  checked.call({Verb::walk}, {Rule::walk}, [&] { checked.table->walk({Verb::walk}, visitor); });
}

void follow_operation(CheckedTable& checked, std::vector<Entry> contents) {
  RunContext& context = checked.context;
  const std::size_t work = checked.model.size() + contents.size() + 1;
  context.allow_for(contents.size());
  checked.forget_positions();
  hold_only(checked, std::move(contents));
  checked.model.forget_order_of_use();
  if (context.plan.kind.order == Order::insertion && context.plan.has_walk) adopt_order(checked);
  checked.changed(work);
}

}  // namespace

std::optional<Call> own_call_for(const Operation& operation, const Contract& contract,
                                 const Settings& settings) {
  const std::optional<std::size_t> index = find_name(contract.own_operations, operation.name);
  // An operation compares keys as its author does, who knows nothing of a modulus.
  if (!index || settings.modulus != 0 ||
      (contract.hooks_need_plain && settings.elements != Elements::plain))
    return std::nullopt;
  const Datum value = operation.value.view().is_nil() ? Datum::integer(0) : operation.value.view();
  return Call{Verb::call,
              0,
              project_key(operation.key.view(), contract),
              contract.domain == Domain::integer_set ? project_key(value, contract)
                                                     : project_value(value, contract),
              {static_cast<std::int64_t>(*index)}};
}

bool OwnCalls::can_afford(const CheckedTable& checked) {
  constexpr std::size_t free_entries = 256;  // of each call
  constexpr std::uint64_t first_entries = 1 << 18;
  constexpr std::uint64_t entries_per_operation = 16;
  const std::size_t cost = std::max(checked.comparison_cost(), free_entries) - free_entries;
  if (spent_ + cost > first_entries + entries_per_operation * checked.context.operations)
    return false;
  spent_ += cost;
  return true;
}

void OwnCalls::check(CheckedTable& checked, const Call& call, bool is_last) {
  RunContext& context = checked.context;
  Model& model = checked.model;
  if (!can_afford(checked) && !is_last) {
    passed_over_ = true;
    return;
  }
  // Otherwise the operation could be blamed for what an earlier one did.
  checked.compare_if_changed();
  if (context.over() || !fits_its_model(checked) ||
      (context.plan.habits.crashes_when_full && model.size() >= checked.table->max_size()))
    return;
  std::vector<Entry> contents = model.entries();
  std::sort(contents.begin(), contents.end(), has_smaller_numbers);
  if (context.recorder) trace_contents(checked, contents);

  const std::string& name = context.contract.own_operations[call.numbers[0]];
  context.tick(Change::own);
  context.position.own_operation = {};
  name.copy(context.position.own_operation.data(), limits::name_bytes);
  context.allow_for(model.size() + 1);
  checked.end_traversals();
  bool right = false;
  const Ending ending = checked.call(call, {.may_throw = true}, [&] {
    inside_hook(context.position, Hook::operation,
                [&] { right = checked.table->call_own(call, contents); });
  });
  const auto call_text = [&] {
    const bool is_set = context.contract.domain == Domain::integer_set;
    return fmt::format("{}, of tablefuzz_operations, given {} and {},", name_text(name),
                       checked.key_text(call.key),
                       is_set ? checked.key_text(call.value) : checked.value_text(call.value));
  };
  if (ending == Ending::threw && may_give_up(checked)) return context.stop_for(Stop::table_gave_up);
  if (ending == Ending::threw) {
    checked.violation(Rule::error, "tablefuzz_operations throws", call_text() + " not to throw",
                      context.thrown.text);
    return context.stop_for(Stop::skipped_rule);
  }
  if (ending != Ending::returned) return;

  const auto all = [&](bool (*is_named)(const Model&, const Entry&)) {
    return std::all_of(contents.begin(), contents.end(),
                       [&](const Entry& entry) { return is_named(model, entry); });
  };
  if (!right) {
    checked.violation(Rule::result, "the operation returns false", call_text() + " to return true",
                      "false", {.kind = Expectation::Kind::matches, .count = 1});
  }
  if (!all(has_named_key) || !all(has_named_value)) return context.stop_for(Stop::unnamed_entry);
  if (context.failed()) return;
  follow_operation(checked, std::move(contents));
}

void check_own_audit(CheckedTable& checked) {
  RunContext& context = checked.context;
  if (!context.plan.checks(Rule::audit)) return;
  const char* broken = nullptr;
  const auto audit = [&] {
    inside_hook(context.position, Hook::audit, [&] { broken = checked.table->own_audit(); });
  };
  if (checked.call({Verb::size}, {.may_throw = true}, audit, TracedCall::Kind::audit) ==
      Ending::threw) {
    return checked.violation(Rule::audit, "tablefuzz_audit throws", "tablefuzz_audit not to throw",
                             context.thrown.text);
  }
  if (broken == nullptr) return;
  // The symptom goes into the one line of a saved finding that names its failure.
  const std::string_view text = broken;
  checked.violation(
      Rule::audit, text.substr(0, std::min(text.find(": "), text.find_first_of("\r\n"))),
      "tablefuzz_audit to find nothing broken", std::string(text), {Expectation::Kind::matches});
}

}  // namespace tablefuzz::check
