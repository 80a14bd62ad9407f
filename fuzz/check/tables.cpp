// The calls on a whole table, or on two.
#include <fmt/core.h>

#include <algorithm>

#include "checked_table.h"

namespace tablefuzz::check {
namespace {

Change change_of(Verb verb) {
  switch (verb) {
    case Verb::clear:
    case Verb::presize: return Change::clear;
    case Verb::collect: return Change::collect;
    case Verb::self_assign:
    case Verb::copy:
    case Verb::copy_new: return Change::copy;
    case Verb::move:
    case Verb::move_new: return Change::move;
    case Verb::self_swap:
    case Verb::swap: return Change::swap;
    case Verb::merge:
    case Verb::transfer: return Change::merge;
    case Verb::insert_range:
    case Verb::range_new: return Change::insert;
    default: return Change::resize;
  }
}

// The others are commonly noexcept, where a failure could only end the program.
constexpr VerbSet may_throw{Verb::reserve,     Verb::rehash,       Verb::presize,
                            Verb::self_assign, Verb::copy,         Verb::copy_new,
                            Verb::merge,       Verb::insert_range, Verb::range_new};

constexpr VerbSet replacing{Verb::copy, Verb::copy_new, Verb::move, Verb::move_new,
                            Verb::range_new};

// The standard library's strong guarantee covers resizing; a Lua-style table's covers every call.
bool stays_unchanged(const Contract& contract, Verb verb) {
  return contract.exceptions == Exceptions::strong &&
         (contract.lua_rules() || verb == Verb::reserve || verb == Verb::rehash);
}

void follow_modulus(CheckedTable& checked) {
  if (checked.context.contract.follows_modulus) checked.model.set_modulus(checked.table->modulus());
}

std::vector<Entry> entries_of(CheckedTable& checked) {
  std::vector<Entry> entries;
  entries.reserve(checked.model.size());
  for (const auto& [key, record] : checked.model) entries.push_back({record.key, record.value});
  return entries;
}

// Adds to the model what the table lacked of `entries`, and returns the keys taken.
std::vector<Datum> take_in(CheckedTable& checked, std::vector<Entry> entries) {
  // Where the equality takes several of them for one key, the table may have kept any.
  if (checked.model.modulus() != 0) {
    std::stable_partition(entries.begin(), entries.end(), [&checked](const Entry& entry) {
      Answer answer;
      checked.context.call({Rule::get}, [&] {
        answer = checked.table->lookup({Verb::get, 0, entry.key});
      });
      return answer.key.is_nil() ? answer.value == entry.value : answer.key == entry.key;
    });
  }
  std::vector<Datum> taken;
  for (const Entry& entry : entries) {
    if (checked.model.insert(entry.key, entry.value).second) taken.push_back(entry.key);
  }
  return taken;
}

void model_combination(CheckedTable& checked, CheckedTable& other, const Call& call) {
  if (call.verb == Verb::swap) {
    std::swap(checked.model, other.model);
    follow_modulus(checked);
    return follow_modulus(other);
  }
  if (replacing.has(call.verb)) {
    checked.forget_all();
    checked.moved_from = false;
    follow_modulus(checked);
  }
  std::vector<Entry> offered;
  if (call.verb != Verb::transfer) {
    offered = entries_of(other);
  } else if (const Record* record = other.model.find(call.key)) {
    offered.push_back({record->key, record->value});
  }
  const std::vector<Datum> taken = take_in(checked, std::move(offered));
  if (change_of(call.verb) == Change::merge) {
    for (const Datum key : taken) other.forget(*other.model.find(key));
  } else if (change_of(call.verb) == Change::move) {
    other.forget_all();
    other.moved_from = true;
    other.unchecked = false;
  }
}

void check_equal(CheckedTable& checked, CheckedTable& other) {
  checked.context.tick(Change::none);
  std::optional<bool> answer;
  checked.context.call({}, [&] { answer = checked.table->equal(*other.table); });
  if (!answer) return;
  bool equal = checked.model.size() == other.model.size();
  bool spelled_alike = true;
  for (auto held = checked.model.begin(); equal && held != checked.model.end(); ++held) {
    const Record* twin = other.model.find(held->second.key);
    equal = twin != nullptr && twin->value == held->second.value;
    spelled_alike = spelled_alike && equal && twin->key == held->second.key;
  }
  // Maps differ on whether keys that are only equivalent make equal entries.
  if (*answer != equal && (spelled_alike || !equal)) {
    checked.context.violation(Rule::result, "equal is wrong", fmt::format("a == b is {}", equal),
                              fmt::format("{}", *answer));
  }
}

}  // namespace

void revive(CheckedTable& checked) {
  checked.context.tick(Change::move);
  if (checked.context.call({}, [&] { checked.table->adjust({Verb::clear}); }) != Ending::returned)
    return;
  checked.moved_from = false;
  follow_modulus(checked);
  checked.changed();
}

void check_adjust(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  const Change change = change_of(call.verb);
  const bool empties = change == Change::clear;
  if (empties) checked.compare_if_changed();
  if (context.over()) return;
  if (call.verb != Verb::collect) checked.end_traversals();
  checked.reserved = 0;
  const auto room = static_cast<std::size_t>(call.numbers[0] + call.numbers[1]);
  if (call.verb != Verb::max_load) context.allow_for(room);

  context.tick(change);
  const CallPermissions permissions{.injectable = may_throw.has(call.verb),
                                    .needs_room = true,
                                    .may_be_full = room > checked.model.size() + 1};
  const Ending ending = context.call(permissions, [&] { checked.table->adjust(call); });
  if (ending == Ending::injected) {
    return checked.survived_failure(stays_unchanged(context.contract, call.verb));
  }
  if (ending != Ending::returned) return;
  if (empties) {
    checked.forget_all();
    follow_modulus(checked);
  }
  checked.changed();
  if (call.verb == Verb::reserve && context.contract.stable_reserve) checked.reserved = room;
}

void check_combine(CheckedTable& checked, CheckedTable& other, const Call& call) {
  RunContext& context = checked.context;
  if (other.moved_from) revive(other);
  // These hand the table new contents; range-new first asks the old table for its functors.
  const bool assigns = replacing.has(call.verb) && call.verb != Verb::range_new;
  // If a copy fails, or is left out as undefined, the table must still be one that can be checked.
  if (checked.moved_from && (!assigns || context.failure_pending)) revive(checked);
  if (replacing.has(call.verb)) checked.compare_if_changed();
  if (context.over()) return;
  if (call.verb == Verb::equal) return check_equal(checked, other);

  for (CheckedTable* each : {&checked, &other}) {
    each->end_traversals();
    each->reserved = 0;
  }
  context.allow_for(checked.model.size() + other.model.size());
  context.tick(change_of(call.verb));
  const bool takes_all = call.verb != Verb::transfer && call.verb != Verb::swap;
  const std::size_t work = takes_all ? other.model.size() + 1 : 1;
  bool done = false;
  const CallPermissions permissions{
      .injectable = may_throw.has(call.verb),
      .needs_room = true,
      .may_be_full = !replacing.has(call.verb) && checked.model.size() != 0};
  const Ending ending =
      context.call(permissions, [&] { done = checked.table->combine(call, *other.table); });
  if (ending == Ending::injected) {
    const bool unchanged = stays_unchanged(context.contract, call.verb);
    checked.survived_failure(unchanged);
    return other.survived_failure(unchanged || call.verb != Verb::merge);
  }
  if (ending != Ending::returned || !done) return;
  model_combination(checked, other, call);
  checked.changed(work);
  if (!other.moved_from) other.changed(work);
}

}  // namespace tablefuzz::check
