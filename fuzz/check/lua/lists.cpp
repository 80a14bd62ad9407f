// Checks the table library and constructors.
//
// A border of a table is 0 or a positive key that is set, where the next key is not. A list with
// holes has several, and Lua may take any of them as the length, a different one in each call. So a
// call of the library passes if its results and the new contents are right for some border.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "tablefuzz/check/lua/lua_call.h"

namespace tablefuzz::lua {
namespace {

using Expected = Expectation::Kind;
using Items = std::vector<std::pair<std::int64_t, Datum>>;

// The key as an integer, or 0 if it is not a whole number.
std::int64_t index_of(Datum key) {
  if (key.kind() == Kind::integer) return key.as_integer();
  const bool whole = key.kind() == Kind::real && std::abs(key.as_real()) < 0x1p63 &&
                     key.as_real() == std::trunc(key.as_real());
  return whole ? static_cast<std::int64_t>(key.as_real()) : 0;
}

// The entries with a key of 1 or more, in order.
Items items_of(CheckedTable& checked) {
  Items items;
  for (const auto& [key, record] : checked.model) {
    if (const std::int64_t index = index_of(record.key); index > 0)
      items.emplace_back(index, record.value);
  }
  std::sort(items.begin(), items.end(),
            [](const auto& left, const auto& right) { return left.first < right.first; });
  return items;
}

std::vector<std::int64_t> borders_of(const Items& items) {
  std::vector<std::int64_t> borders{0};
  for (const auto& [index, value] : items) {
    if (index - 1 == borders.back()) borders.pop_back();
    borders.push_back(index);
  }
  return borders;
}

bool is_border(const LuaCall& made, std::int64_t length) {
  return length >= 0 && (length == 0 || !made.item(length).is_nil()) &&
         (length >= std::int64_t{1} << 53 || made.item(length + 1).is_nil());
}

void report_no_border(const LuaCall& made, Rule rule, std::string_view symptom, std::string got) {
  made.target.violation(rule, symptom, "a border: 0 or a key that is set, with the next key nil",
                        std::move(got), {Expected::border});
}

// If the call's plan has a condition, asks the table for its length and returns that, or returns
// nothing if the call is not to be made. Returns 0 for a call without a condition.
std::optional<std::int64_t> length_before(const LuaCall& made) {
  const std::optional<ListCondition>& condition = made.plan.condition;
  if (!condition) return 0;
  CheckedTable& target = made.target;
  std::int64_t length = 0;
  if (made.is_model_only()) {
    length = borders_of(items_of(target)).front();
  } else {
    const check::Comparing comparing(target.context);
    const auto ask = [&] { length = target.table->length(); };
    if (target.call({Verb::length}, {Rule::length}, ask) != check::Ending::returned) return {};
    if (!is_border(made, length)) {
      report_no_border(made, Rule::length, "not a border", std::to_string(length));
      target.context.stop_for(Stop::skipped_rule);
      return {};
    }
  }
  return condition->allows(length) ? std::optional(length) : std::nullopt;
}

// Looks the key up in the table. Returns nothing if that did not return, and `expected` in a run
// with no subject.
std::optional<Datum> observed(const LuaCall& made, Datum key, Datum expected) {
  if (made.is_model_only()) return expected;
  const check::Comparing comparing(made.target.context);
  const std::optional<Answer> answer = made.target.look_up(key);
  return answer ? std::optional(made.target.context.keep(answer->value)) : std::nullopt;
}

// Whether the table holds all of these entries. If a `rule` is given, the first that it lacks is
// reported as breaking that rule.
bool holds(const LuaCall& made, const std::vector<Entry>& entries, std::optional<Rule> rule) {
  for (const auto& [key, value] : entries) {
    const std::optional<Datum> got = observed(made, key, value);
    if (got == value) continue;
    if (got && rule) {
      made.target.violation(
          *rule, fmt::format("wrong contents from {}", info(made.call.verb).name),
          fmt::format("get {} is {}", made.target.key_text(key), made.target.value_text(value)),
          made.target.value_text(*got), {Expected::value, key, value});
    }
    return false;
  }
  return true;
}

// `contents` is what another border would have left. Records its first entry that the table lacks
// as a legal alternative, unless that entry is already in `noted`.
void record_first_difference(const LuaCall& made, const std::vector<Entry>& contents,
                             std::vector<Entry>& noted) {
  const auto lacked = std::find_if(contents.begin(), contents.end(), [&](const Entry& entry) {
    return observed(made, entry.key, entry.value) != entry.value;
  });
  const auto is_lacked = [&](const Entry& entry) {
    return entry.key == lacked->key && entry.value == lacked->value;
  };
  if (lacked == contents.end() || std::any_of(noted.begin(), noted.end(), is_lacked)) return;
  noted.push_back(*lacked);
  made.record_alternative({Verb::get, 0, lacked->key}, lacked->value);
}

// What the call returns if it takes this border as the length.
std::vector<Datum> results_of(const LuaCall& made, std::int64_t length) {
  if (made.call.verb != Verb::list_remove) return {};
  return {made.item(made.call.numbers[0] == 0 ? length : made.call.numbers[0])};
}

void report_wrong_removal(const LuaCall& made, const std::vector<Datum>& legal,
                          const std::vector<Datum>& got) {
  std::string expected;
  for (const Datum result : legal)
    expected += (expected.empty() ? "" : " or ") + made.target.value_text(result);
  made.target.violation(Rule::library, "wrong result from list-remove",
                        "table.remove to return " + expected,
                        got.empty() ? "nothing" : made.target.value_text(got.front()),
                        {.kind = Expected::results, .results = legal});
}

std::vector<Datum> sorted_values(const Items& items, std::int64_t length, bool downwards) {
  std::vector<Datum> values;
  for (const auto& [index, value] : std::span(items).first(length)) values.push_back(value);
  std::stable_sort(values.begin(), values.end(), [downwards](Datum left, Datum right) {
    return downwards ? exact_value(left) > exact_value(right)
                     : exact_value(left) < exact_value(right);
  });
  return values;
}

// What the call stores under each key if it takes this border as the length.
std::map<std::int64_t, Datum> changes_of(const LuaCall& made, const Items& items,
                                         std::int64_t length) {
  const Call& call = made.call;
  const std::int64_t first = call.numbers[0];
  std::map<std::int64_t, Datum> changes;
  const auto move = [&](const Items& source, std::int64_t from, std::int64_t count,
                        std::int64_t to) {
    for (const auto& [index, value] : items) {
      if (index >= to && index < to + count) changes[index] = {};
    }
    for (const auto& [index, value] : source) {
      if (index >= from && index < from + count) changes[index - from + to] = value;
    }
  };
  if (call.verb == Verb::list_append || call.verb == Verb::list_insert) {
    const std::int64_t position = call.verb == Verb::list_append ? length + 1 : first;
    move(items, position, length + 1 - position, position + 1);
    changes[position] = call.value;
  } else if (call.verb == Verb::list_remove) {
    const std::int64_t position = first == 0 ? length : first;
    move(items, position + 1, length - position, position);
    changes[length] = {};
  } else if (call.verb == Verb::list_sort) {
    std::int64_t index = 0;
    for (const Datum value : sorted_values(items, length, first != 0)) changes[++index] = value;
  } else {
    move(items_of(made.other), first, call.numbers[1], call.numbers[2]);
  }
  return changes;
}

// Adds each other key that the call might change by one of the borders, with its present value.
void add_unchanged(const LuaCall& made, const Items& items,
                   const std::vector<std::int64_t>& borders,
                   std::map<std::int64_t, Datum>& changes) {
  const std::int64_t last = *std::max_element(borders.begin(), borders.end());
  changes.try_emplace(1, made.item(1));
  for (const auto& [index, value] : items) {
    if (index > last) break;
    for (const std::int64_t near : {std::max<std::int64_t>(index - 1, 1), index, index + 1})
      changes.try_emplace(near, made.item(near));
  }
}

// table.sort is not stable, and 1 ties with 1.0, as 0.0 does with -0.0. This puts the tied values
// of `sorted` in the order that the table has them in.
void adopt_order_of_ties(const LuaCall& made, std::vector<Entry>& sorted) {
  for (auto place = sorted.begin(); place != sorted.end(); ++place) {
    const Datum got = observed(made, place->key, place->value).value_or(Datum{});
    auto tied = place;
    while (tied != sorted.end() && tied->value != got &&
           exact_value(tied->value) == exact_value(place->value)) {
      ++tied;
    }
    if (tied == sorted.end() || tied->value != got || exact_value(got) != exact_value(place->value))
      return;
    std::swap(place->value, tied->value);
  }
}

// Records each other order of tied values as a legal alternative.
void record_ties(const LuaCall& made, const std::vector<Entry>& sorted) {
  if (!made.records_alternatives()) return;
  std::map<long double, std::vector<Datum>> tied;
  for (const auto& [key, value] : sorted) {
    std::vector<Datum>& values = tied[exact_value(value)];
    if (std::count(values.begin(), values.end(), value) == 0) values.push_back(value);
  }
  for (const auto& [key, value] : sorted) {
    for (const Datum other : tied[exact_value(value)]) {
      if (other != value) made.record_alternative({Verb::get, 0, key}, other);
    }
  }
}

// The text that table.concat makes of the value. Nothing if concat refuses it, or if it is a number
// that Luas format differently.
std::optional<std::string> concat_text(Datum value, Domain domain) {
  if (value.kind() == Kind::string) return std::string(value.as_string());
  const std::int64_t whole = index_of(value);
  const bool is_plain =
      value.kind() == Kind::integer || (domain == Domain::lua51 && std::abs(whole) < INT32_MAX &&
                                        value == Datum::real(static_cast<double>(whole)));
  return is_plain ? std::optional(std::to_string(whole)) : std::nullopt;
}

}  // namespace

void check_list_change(const LuaCall& made) {
  constexpr std::size_t most_borders = 32;
  const Call& call = made.call;
  check::RunContext& context = made.target.context;
  const std::optional<std::int64_t> length = length_before(made);
  if (!length) return;
  const Items items = items_of(made.target);
  const std::optional<ListCondition>& condition = made.plan.condition;
  for (std::int64_t index = 1; condition && condition->only_numbers && index <= *length; ++index) {
    if (!is_number(made.item(index))) return;
  }

  // Whether the call may take a border for which the manual does not say what it does, or one that
  // is not tried here. No outcome is then a failure.
  bool may_be_undefined = false;
  std::vector<std::int64_t> borders{*length};
  for (const std::int64_t border : condition ? borders_of(items) : borders) {
    if (border == *length) continue;
    const bool is_tried =
        borders.size() < most_borders && !condition->only_numbers && condition->allows(border);
    if (is_tried) borders.push_back(border);
    may_be_undefined = may_be_undefined || !is_tried;
  }
  if (may_be_undefined) made.record_alternative({Verb::length}, made.number(*length));
  context.allow_for(made.target.model.size() + call.numbers[1] + 1);
  const std::optional<std::vector<Datum>> results = made.invoke(Rule::library, may_be_undefined);
  if (!results) {
    context.stop_for(Stop::open_outcome);
    return;
  }
  if (made.is_model_only() && (may_be_undefined || borders.size() > 1)) {
    // With no subject to show which border the call took, the contents are unknown from here on.
    made.record_expected_if_model_only(Expected::refuses, 0);
    context.stop_for(Stop::open_outcome);
    return;
  }

  // Judge the result before any lookup, so that the trace of a wrong result ends with this call.
  std::vector<Datum> legal_results;
  for (const std::int64_t border : borders) {
    for (const Datum result : results_of(made, border)) {
      if (std::count(legal_results.begin(), legal_results.end(), result) == 0)
        legal_results.push_back(result);
    }
  }
  if (made.is_model_only()) {
    if (!legal_results.empty())
      made.record_expected_if_model_only(Expected::results, 0, legal_results);
  } else {
    std::erase_if(borders,
                  [&](std::int64_t border) { return results_of(made, border) != *results; });
  }
  if (borders.empty()) {
    if (!may_be_undefined) report_wrong_removal(made, legal_results, *results);
    context.stop_for(Stop::open_outcome);
    return;
  }
  for (const Datum result : legal_results) {
    if (result != results_of(made, borders.front()).front()) made.record_alternative(call, result);
  }

  // One border's changes may be a subset of another's, so the unchanged keys are compared too.
  const auto contents_by = [&](std::int64_t border) {
    std::map<std::int64_t, Datum> changes = changes_of(made, items, border);
    if (borders.size() > 1 && !may_be_undefined) add_unchanged(made, items, borders, changes);
    std::vector<Entry> contents;
    contents.reserve(changes.size());
    for (const auto& [index, value] : changes) contents.push_back({made.number(index), value});
    return contents;
  };
  const auto record_alternatives_to = [&](std::int64_t taken) {
    std::vector<Entry> noted;
    for (const std::int64_t border : borders) {
      if (!made.records_alternatives() || border == taken) continue;
      record_first_difference(made, contents_by(border), noted);
    }
  };
  for (const std::int64_t border : borders) {
    std::vector<Entry> contents = contents_by(border);
    if (call.verb == Verb::list_sort) adopt_order_of_ties(made, contents);
    if (!holds(made, contents, std::nullopt)) continue;
    record_alternatives_to(border);
    if (call.verb == Verb::list_sort) record_ties(made, contents);
    for (const auto& [key, value] : contents) put(made.target, key, value);
    return made.target.changed(items.size() + 1);
  }
  if (!may_be_undefined) {
    record_alternatives_to(borders.front());
    std::vector<Entry> contents = contents_by(borders.front());
    if (call.verb == Verb::list_sort) adopt_order_of_ties(made, contents);
    holds(made, contents, Rule::library);
  }
  // The contents match no border that was tried, so the model no longer describes the table.
  context.stop_for(Stop::open_outcome);
}

void check_concat(const LuaCall& made) {
  const std::vector<std::int64_t> borders = borders_of(items_of(made.target));
  const std::int64_t given = made.call.numbers[0];
  std::optional<std::string> text = "";
  for (std::int64_t index = 1; text && index <= (given != 0 ? given : borders.front()); ++index) {
    const auto piece = concat_text(made.item(index), made.target.context.contract.domain);
    piece ? void(text->append(index == 1 ? "" : ",").append(*piece)) : text.reset();
  }
  if (!text || (given == 0 && borders.size() > 1)) {
    made.invoke(Rule::library, true);
    made.record_expected_if_model_only(Expected::refuses, 0);
    return;
  }
  made.expect(Rule::library, "wrong result from list-concat", "table.concat to return",
              {Datum::string(*text)});
}

void check_unpack(const LuaCall& made) {
  constexpr std::string_view symptom = "wrong result from list-unpack";
  const std::optional<std::int64_t> length = length_before(made);
  if (!length) return;
  const std::int64_t given = made.call.numbers[0];
  if (given == 0 && made.records_alternatives() && borders_of(items_of(made.target)).size() > 1)
    made.record_alternative({Verb::length}, made.number(*length));
  const std::optional<std::vector<Datum>> results = made.invoke(Rule::library);
  if (!results) return;
  if (made.is_model_only() && given == 0 && borders_of(items_of(made.target)).size() > 1) return;
  std::int64_t count = given != 0 ? given : std::ssize(*results);
  if (given == 0 && !is_border(made, count)) {
    if (!made.is_model_only())
      return report_no_border(made, Rule::library, symptom, fmt::format("{} results", count));
    count = borders_of(items_of(made.target)).front();
  }
  std::vector<Datum> expected;
  for (std::int64_t index = 1; index <= count; ++index) expected.push_back(made.item(index));
  if (!made.record_expected_if_model_only(Expected::results, 0, expected) && *results != expected)
    made.wrong_results(Rule::library, symptom, "unpack to return", expected, *results);
}

// The call returns each index that ipairs gave, followed by its value.
void check_ipairs(const LuaCall& made) {
  const std::optional<std::vector<Datum>> met = made.invoke(Rule::library);
  if (!met) return;
  const auto wrong = [&](std::string expected, std::string got, const Expectation& expectation) {
    made.target.violation(Rule::library, "wrong entries from ipairs", std::move(expected),
                          std::move(got), expectation);
  };
  std::int64_t count = 0;
  while (!made.item(count + 1).is_nil()) ++count;
  if (made.record_expected_if_model_only(Expected::matches, count)) return;
  for (std::int64_t index = 1; index <= count; ++index) {
    const auto at = static_cast<std::size_t>(2 * index - 2);
    const Datum key = made.number(index);
    if (at + 1 >= met->size() || (*met)[at] != key) {
      return wrong(fmt::format("to meet key {}", index),
                   at < met->size() ? "key " + made.target.key_text((*met)[at]) : "the end",
                   {Expected::meets, key, {}, 1});
    }
    if ((*met)[at + 1] != made.item(index)) {
      return wrong(fmt::format("key {} with {}", index, made.target.value_text(made.item(index))),
                   made.target.value_text((*met)[at + 1]),
                   {Expected::meets, key, made.item(index), 1});
    }
  }
  if (std::ssize(*met) > 2 * count) {
    wrong(fmt::format("the end after {} items", count),
          "key " + made.target.key_text((*met)[2 * count]),
          {.kind = Expected::matches, .count = count});
  }
}

void check_raw_length(const LuaCall& made) {
  const std::optional<std::vector<Datum>> results = made.invoke(Rule::length);
  if (!results || made.record_expected_if_model_only(Expected::border, 0)) return;
  const Datum length = results->empty() ? Datum{} : results->front();
  if (length != made.number(index_of(length)) || !is_border(made, index_of(length)))
    report_no_border(made, Rule::length, "rawlen is not a border", made.target.value_text(length));
}

void check_constructor(const LuaCall& made) {
  const Call& call = made.call;
  CheckedTable& target = made.target;
  const bool packs = call.verb == Verb::list_pack;
  const bool keyed = !is_forbidden(call.key);
  const std::int64_t listed = call.numbers[0];
  const std::int64_t named = call.numbers[1];
  std::vector<Entry> entries;
  for (std::int64_t index = 1; index <= listed + call.numbers[2]; ++index) {
    const bool is_value = index == 2 && index <= listed && !keyed;
    entries.push_back({made.number(index), is_value ? call.value : made.number(index)});
  }
  for (std::int64_t name = 1; name <= named; ++name) {
    entries.push_back(
        {target.context.keep(Datum::string(fmt::format("k{}", name))), made.number(name)});
  }
  if (packs) entries.push_back({Datum::string("n"), made.number(listed)});

  const Rule rule = packs ? Rule::library : Rule::get;
  target.context.allow_for(entries.size() + 1);
  if (!made.invoke(packs ? Rule::library : Rule::error)) return;
  if (keyed) {
    // The order of a constructor's assignments is undefined, so a repeated key may have any value.
    std::vector<Datum> choices{call.value};
    if ((call.style & style::repeated) != 0) choices.push_back(made.number(0));
    const auto twin = std::find_if(entries.begin(), entries.end(), [&](const Entry& entry) {
      return target.model.same_key(entry.key, call.key);
    });
    if (twin != entries.end()) choices.push_back(twin->value);
    // With no subject to show which value the key has, the contents are unknown from here on.
    if (made.is_model_only() && choices.size() > 1) {
      target.context.stop_for(Stop::open_outcome);
      return;
    }
    const Datum got = observed(made, call.key, choices.back()).value_or(Datum{});
    const Datum value = std::count(choices.begin(), choices.end(), got) != 0 ? got : choices.back();
    for (const Datum choice : choices) {
      if (choice != value) made.record_alternative({Verb::get, 0, call.key}, choice);
    }
    twin != entries.end() ? void(twin->value = value) : entries.push_back({call.key, value});
  }
  target.forget_all();
  for (const auto& [key, value] : entries) put(target, key, value);
  if (holds(made, entries, rule)) target.changed(entries.size() + 1);
}

}  // namespace tablefuzz::lua
