// The rules on order, for a table of any kind. A table that promises an order must keep to it in a
// traversal, and a sorted one must find bounds by it. A multimap must keep equal keys together.
#include <fmt/format.h>

#include "tablefuzz/check/verbs/shared.h"

namespace tablefuzz::check {
namespace {

bool comes_before(CheckedTable& checked, const Record& left, Datum right_key,
                  std::uint32_t right_stored) {
  if (checked.context.plan.kind.order == Order::insertion) return left.stored < right_stored;
  return checked.table->precedes(left.key, right_key);
}

// How many entries a traversal meets before this one.
std::int64_t position_of(CheckedTable& checked, const Record& record, bool backward) {
  std::int64_t before = 0;
  for (const auto& [key, each] : checked.model) {
    const bool earlier = backward ? comes_before(checked, record, each.key, each.stored)
                                  : comes_before(checked, each, record.key, record.stored);
    before += earlier ? each.copies : 0;
  }
  return before;
}

void check_equal_keys_adjoin(CheckedTable& checked, const Traversal& traversal, int lane,
                             const Record& record) {
  if (!traversal.last_key.is_nil() && checked.model.same_key(traversal.last_key, record.key))
    return;
  if (!checked.model.returns_to_key(record, lane, traversal.number)) return;
  checked.violation(Rule::order, "equal keys apart", "the entries of one key to follow each other",
                    fmt::format("key {} again, after key {}", checked.key_text(record.key),
                                checked.key_text(traversal.last_key)),
                    {Expectation::Kind::together, record.key});
}

}  // namespace

void check_order(CheckedTable& checked, const Traversal& traversal, int lane,
                 const Record& record) {
  const TableKind& kind = checked.context.plan.kind;
  // Only equal_range needs equal keys to be together.
  if (kind.repeated_keys && checked.context.contract.verbs.has(Verb::equal_range))
    check_equal_keys_adjoin(checked, traversal, lane, record);
  if (kind.order == Order::none || traversal.last_key.is_nil()) return;
  Record last{.key = traversal.last_key, .stored = traversal.last_stored};
  const bool wrong = traversal.backward ? comes_before(checked, last, record.key, record.stored)
                                        : comes_before(checked, record, last.key, last.stored);
  if (!wrong || checked.context.failed()) return;
  // At least one of the two is out of its place.
  const std::int64_t met = std::ssize(checked.model) - static_cast<std::int64_t>(traversal.unmet);
  const Record& misplaced = position_of(checked, record, traversal.backward) != met ? record : last;
  checked.violation(
      Rule::order, kind.order == Order::sorted ? "not sorted" : "not as inserted",
      fmt::format("key {} before key {}", checked.key_text(record.key), checked.key_text(last.key)),
      "the other way round",
      {.kind = Expectation::Kind::position,
       .key = misplaced.key,
       .count = position_of(checked, misplaced, traversal.backward)});
}

void check_bound(CheckedTable& checked, const Call& call, const Answer& answer) {
  // To know the first entry in range, the checker must look at every entry. So that a run stays
  // linear, it does that for a plausible answer only once in size / 256 calls.
  constexpr std::size_t entries_per_call = 256;
  Table& table = *checked.table;
  Model& model = checked.model;
  const auto is_in_range = [&](Datum key) {
    return call.verb == Verb::lower_bound ? !table.precedes(key, call.key)
                                          : table.precedes(call.key, key);
  };
  const Record* given = answer.key.is_nil() ? nullptr : model.find(answer.key, answer.value);
  const bool plausible = answer.key.is_nil() || (given != nullptr && given->value == answer.value &&
                                                 is_in_range(given->key));
  checked.bound_credit += entries_per_call;
  if (plausible && checked.bound_credit < model.size()) return;
  checked.bound_credit = 0;

  Datum first;
  for (const auto& [key, record] : model) {
    if (is_in_range(record.key) && (first.is_nil() || table.precedes(record.key, first)))
      first = record.key;
  }
  const bool same = first.is_nil() || answer.key.is_nil() ? first == answer.key
                                                          : model.same_key(first, answer.key);
  if (plausible && same) return;
  const std::string_view verb = info(call.verb).name;
  checked.violation(
      Rule::order, fmt::format("{} is wrong", verb),
      fmt::format("{} {} to give the entry of key {}", verb, checked.key_text(call.key),
                  checked.key_text(first)),
      fmt::format("key {} with {}", checked.key_text(answer.key), checked.value_text(answer.value)),
      {Expectation::Kind::key, first});
}

}  // namespace tablefuzz::check
