#include "tablefuzz/check/habits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <sstream>
#include <stdexcept>

#include "tablefuzz/check/refusals.h"
#include "tablefuzz/check/spelling.h"

namespace tablefuzz {
namespace {

using Value = const std::string&;

struct HabitInfo {
  std::string name;
  std::string sentence;  // "{}" stands for the value
  // Throws std::invalid_argument if the value is wrong.
  std::function<void(Plan&, Value)> apply;
  std::string example = {};  // of its value, if it takes one
  bool binding = false;
};

constexpr bool binding = true;
constexpr std::string_view powers_of_two_suffix = ":powers-of-two";

std::int64_t number_in(std::string_view text) {
  std::int64_t number = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  if (error != std::errc() || end != last) throw std::invalid_argument("no number");
  return number;
}

std::vector<std::string> items_in(Value list) {
  std::vector<std::string> items;
  std::istringstream stream(list);
  for (std::string item; std::getline(stream >> std::ws, item, ',');) items.push_back(item);
  return items;
}

// "LEAST..MOST", where MOST may be left out, and then perhaps ":powers-of-two".
ArgumentRange range_in(Verb verb, std::string_view text) {
  ArgumentRange range{.verb = verb, .powers_of_two = text.ends_with(powers_of_two_suffix)};
  if (range.powers_of_two) text.remove_suffix(powers_of_two_suffix.size());
  const std::size_t dots = text.find("..");
  if (dots == text.npos) throw std::invalid_argument("no range");
  range.least = number_in(text.substr(0, dots));
  if (dots + 2 < text.size()) range.most = number_in(text.substr(dots + 2));
  return range;
}

// A table may insert a list or a range through its overwriting member or through another one, so
// either value is legal.
void let_ranges_overwrite(Plan& plan) {
  plan.habits.range_may_overwrite = plan.habits.list_may_keep_last = true;
  // With a modulus, the checker could not tell which of two equivalent keys came last in a range.
  plan.contract.follows_modulus = false;
}

std::function<void(Plan&, Value)> overwriting(VerbSet verbs) {
  return [verbs](Plan& plan, Value) {
    plan.habits.overwriting.add(verbs);
    let_ranges_overwrite(plan);
  };
}

std::function<void(Plan&, Value)> allowing(bool Habits::*flag) {
  return [flag](Plan& plan, Value) { plan.habits.*flag = true; };
}

template <class Predicate>
void leave_out(Plan& plan, Predicate is_left_out) {
  for (const VerbInfo& verb : all_verbs()) {
    if (is_left_out(verb) && plan.contract.verbs.has(verb.verb))
      plan.habits.left_out.add(verb.verb);
  }
  plan.contract.verbs.remove(plan.habits.left_out);
}

// Both verbs that construct a table call the same constructor, so they share their habits.
std::string_view call_name(Verb verb) {
  return info(verb).is(trait::replaces) ? "constructor" : info(verb).name;
}

void add_argument_habits(std::vector<HabitInfo>& rows, const std::vector<Verb>& verbs) {
  const std::string_view call = call_name(verbs.front());
  rows.push_back({habit::throws_in(verbs.front()), fmt::format("{} throws on some arguments", call),
                  [verbs](Plan& plan, Value) {
                    for (const Verb verb : verbs) plan.habits.throwing.add(verb);
                  }});
  rows.push_back({fmt::format("{}-takes", call),
                  fmt::format("{} asserts against arguments outside {{}}", call),
                  [verbs](Plan& plan, Value range) {
                    for (const Verb verb : verbs)
                      plan.habits.arguments.push_back(range_in(verb, range));
                  },
                  "8..4096"});
}

std::vector<HabitInfo> make_habit_table() {
  using enum Habits::AtAbsentKey;
  std::vector<HabitInfo> rows{
      {habit::insert_overwrites, "insert overwrites the value of a key that is present",
       overwriting({Verb::insert, Verb::insert_two}), "", binding},
      {habit::emplace_overwrites, "emplace overwrites the value of a key that is present",
       overwriting({Verb::emplace}), "", binding},
      {habit::insert_and_emplace_overwrite,
       "insert and emplace overwrite the value of a key that is present",
       overwriting({Verb::insert, Verb::insert_two, Verb::emplace}), "", binding},
      {habit::insert_key_value_overwrites,
       "insert(key, value) overwrites the value of a key that is present",
       overwriting({Verb::insert_two}), "", binding},
      {habit::insert_says_success,
       "insert(key, value) keeps the value of a key that is present, and still returns true",
       allowing(&Habits::insert_says_success)},
      {habit::range_overwrites,
       "inserting a list or a range overwrites the value of a key that is present",
       [](Plan& plan, Value) { let_ranges_overwrite(plan); }},
      {habit::list_keeps_last, "of a key that a list repeats, it keeps the last value",
       allowing(&Habits::list_may_keep_last)},
      {habit::keeps_both, "insert keeps both entries of a key that is present, as a multimap does",
       [](Plan& plan, Value) {
         const VerbSet before = plan.contract.verbs;
         let_keys_repeat(plan);
         plan.habits.keeps_both = true;
         plan.habits.left_out.add(before);
         plan.habits.left_out.remove(plan.contract.verbs);
       },
       "", binding},
      {habit::unique_keys, "insert returns an iterator as in a multimap, but keys never repeat",
       [](Plan& plan, Value) { plan.kind.repeated_keys = plan.contract.repeated_keys = false; }, "",
       binding},
      {habit::merge_leaves_source,
       "merge leaves its source's entries, and copies or moves from them",
       allowing(&Habits::merge_leaves_source), "", binding},
      {habit::at_throws_other,
       "at() of an absent key throws something other than std::out_of_range",
       [](Plan& plan, Value) {
         plan.habits.at_absent_key = std::max(plan.habits.at_absent_key, throws_anything);
       }},
      {habit::at_needs_key, "at() of an absent key does not throw",
       [](Plan& plan, Value) { plan.habits.at_absent_key = undefined; }},
      {habit::full_at, "it is full at {} entries, and refuses more",
       [](Plan& plan, Value size) {
         if (number_in(size) < std::int64_t{check::least_capacity})
           throw std::invalid_argument("too small");
         plan.habits.capacity = number_in(size);
       },
       "64"},
      {habit::crashes_when_full, "it crashes when it is given more than its max_size() entries",
       allowing(&Habits::crashes_when_full)},
      {habit::gives_up_on_collisions,
       "when many keys collide, it refuses a key or grows without limit",
       allowing(&Habits::gives_up_on_collisions)},
      {habit::refuses_keys, "it throws or asserts when it is given these keys: {}",
       [](Plan& plan, Value keys) {
         for (const std::string& key : items_in(keys)) plan.skipped_keys.push_back(number_in(key));
         // With a modulus, other keys would be equal to a refused one.
         plan.contract.follows_modulus = false;
       },
       "0,-1"},
      {habit::rehash_ignores, "rehash or reserve leaves fewer buckets than the standard asks for",
       allowing(&Habits::rehash_ignores)},
      {habit::aborts_on_huge_counts,
       "it ends the program when it is asked for more room than it can have",
       allowing(&Habits::aborts_on_huge_counts)},
      {habit::ignores_huge_counts,
       "asked for more room than it can have, it returns without that room and does not throw",
       allowing(&Habits::ignores_huge_counts)},
      {habit::not_exception_safe,
       "it is left broken when an allocation, a hash or an element throws",
       [](Plan& plan, Value) {
         if (plan.exceptions_declared) return;
         plan.contract.exceptions = Exceptions::none;
         leave_out(plan, [](const VerbInfo& verb) { return verb.family == Family::fault; });
       }},
      {habit::no_aliased_arguments, "it cannot take one of its own entries as an argument",
       [](Plan& plan, Value) {
         leave_out(plan, [](const VerbInfo& verb) { return verb.is(trait::aliases); });
       }},
      {habit::moves_entries, "it moves entries although none is inserted or erased",
       allowing(&Habits::moves_entries)},
      {habit::invalid_after_move,
       "once it is moved from, it can only be cleared, assigned to or destroyed",
       allowing(&Habits::invalid_after_move)},
      {habit::deallocates_null, "it calls deallocate(nullptr)",
       allowing(&Habits::deallocates_null)},
      {habit::offsetof_through_null, "it computes offsetof through a null pointer",
       allowing(&Habits::offsetof_through_null)},
      {habit::contains_refreshes, "contains or count makes an entry the most recently used",
       allowing(&Habits::contains_refreshes), "", binding},
      {habit::insert_refreshes,
       "an insertion that keeps the value of a present key makes it the most recently used",
       allowing(&Habits::insert_refreshes), "", binding},
      {habit::overwrite_refreshes, "an overwrite sends its entry to the back of the queue",
       allowing(&Habits::overwrite_refreshes), "", binding},
      {habit::const_peeks, "find or at on a const table does not count as a use of the entry",
       allowing(&Habits::const_peeks), "", binding},
      {habit::unsafe_beside_writers, "{} is not safe beside writers",
       [](Plan& plan, Value members) {
         for (const std::string& member : items_in(members)) excuse_member(plan, member);
       },
       "size"},
      {habit::does_not_compile, "it declares members that do not compile once they are called: {}",
       [](Plan& plan, Value members) {
         const std::vector<std::string> names = items_in(members);
         std::erase_if(plan.contract.uncompiled, [&](const UncompiledMember& member) {
           return std::count(names.begin(), names.end(), member.name) != 0;
         });
       },
       "contains,merge"}};
  add_argument_habits(rows, {Verb::reserve});
  add_argument_habits(rows, {Verb::rehash});
  add_argument_habits(rows, {Verb::max_load});
  add_argument_habits(rows, {Verb::presize, Verb::buckets_new});
  return rows;
}

struct Parsed {
  const HabitInfo& row;
  std::string value;
};

Parsed parse(const std::string& habit) {
  static const std::vector<HabitInfo> table = make_habit_table();
  const std::size_t equals = std::min(habit.find('='), habit.size());
  const std::string name = canonical_name(habit.substr(0, equals));
  for (const HabitInfo& row : table) {
    if (row.name == name) return {row, trimmed(habit.substr(std::min(equals + 1, habit.size())))};
  }
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const HabitInfo& row : table) names.push_back(row.name);
  throw std::invalid_argument(fmt::format("no habit is called \"{}\"; the nearest are {}", habit,
                                          fmt::join(nearest_names(name, names, 3), ", ")));
}

}  // namespace

std::string habit::throws_in(Verb verb) { return fmt::format("{}-throws", call_name(verb)); }

std::string habit::takes_only(const ArgumentRange& range) {
  return fmt::format("{}-takes={}..{}{}", call_name(range.verb), range.least,
                     range.most == INT64_MAX ? "" : std::to_string(range.most),
                     range.powers_of_two ? powers_of_two_suffix : "");
}

bool habit::names_unsafe_member(const std::string& habit) {
  return parse(habit).row.name == unsafe_beside_writers;
}

void assume(Plan& plan, const std::string& habit) {
  const auto [row, value] = parse(habit);
  try {
    if (value.empty() != row.example.empty()) throw std::invalid_argument("value");
    row.apply(plan, value);
  } catch (const std::invalid_argument&) {
    throw std::invalid_argument(
        row.example.empty() ? fmt::format("the habit {} takes no value", row.name)
                            : fmt::format("\"{}\" is not a whole habit; an example is {}={}", habit,
                                          row.name, row.example));
  }
  plan.habits.names.push_back(habit);
}

std::string describe_habit(const std::string& habit) {
  const Parsed parsed = parse(habit);
  return fmt::format(fmt::runtime(parsed.row.sentence), parsed.value);
}

bool is_binding(const std::string& habit) { return parse(habit).row.binding; }

bool covers(const HabitNames& accepted, const std::string& habit) {
  const Parsed wanted = parse(habit);
  std::vector<std::string> missing = items_in(wanted.value);
  bool is_named = false;
  for (const std::string& each : accepted) {
    const Parsed given = parse(each);
    if (&given.row != &wanted.row) continue;
    is_named = true;
    for (const std::string& item : items_in(given.value)) std::erase(missing, item);
  }
  return is_named && missing.empty();
}

}  // namespace tablefuzz
