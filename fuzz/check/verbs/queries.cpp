// The questions about a whole table: its size, its length, and what follows a key.
#include <fmt/format.h>

#include "tablefuzz/check/projection.h"
#include "tablefuzz/check/verbs/shared.h"

namespace tablefuzz::check {
namespace {

void check_length(CheckedTable& checked, const Call& call) {
  std::int64_t length = 0;
  const auto ask = [&] { length = checked.table->length(); };
  if (checked.call(call, {Rule::length}, ask) != Ending::returned) return;
  const auto holds = [&](std::int64_t index) {
    return checked.model.find(project_key(Datum::integer(index), checked.context.contract)) !=
           nullptr;
  };
  const auto no_border = [&](std::string got) {
    checked.violation(Rule::length, "not a border",
                      "a border: 0 or a key that is set, with the next key nil", std::move(got),
                      {Expectation::Kind::border});
  };
  if (length < 0 || (length > 0 && !holds(length))) {
    no_border(fmt::format("{}, which is nil", length));
  } else if (length < INT64_MAX && holds(length + 1)) {
    no_border(fmt::format("{}, but {} is set", length, length + 1));
  }
}

// The order is free, so a single `next` need only give another entry of the table, or none.
void check_next(CheckedTable& checked, const Call& call) {
  const Record* from = is_nil_or_nan(call.key) ? nullptr : checked.model.find(call.key);
  // From Lua 5.3 on, `next` may refuse the key 1.0 although the table holds the key 1.
  const bool held = from != nullptr && checked.model.spells(*from, call.key);
  Entry entry;
  const CallPermissions permissions{.rule = Rule::next,
                                    .may_refuse_key = !held && !call.key.is_nil()};
  if (checked.call(call, permissions, [&] { entry = checked.table->next(call.key); }) !=
      Ending::returned)
    return;
  if (entry.key.is_nil()) {
    if (call.key.is_nil() && checked.model.size() != 0) {
      checked.violation(Rule::next, "missing", "a first entry", "none",
                        {.kind = Expectation::Kind::entry, .count = 1});
    }
    return;
  }
  const Record* record = checked.model.find(entry.key);
  if (record == nullptr || record->value != entry.value || (held && record == from)) {
    checked.violation(
        Rule::next, "wrong entry",
        fmt::format("next {} to give another entry or none", checked.key_text(call.key)),
        fmt::format("key {} with {}", checked.key_text(entry.key), checked.value_text(entry.value)),
        {Expectation::Kind::entry});
  }
}

}  // namespace

void check_size(CheckedTable& checked) {
  std::int64_t size = 0;
  const auto ask = [&] { size = checked.table->size(); };
  if (checked.call({Verb::size}, {Rule::size}, ask) != Ending::returned) return;
  const std::int64_t expected = std::ssize(checked.model);
  if (size == expected) return;
  checked.violation(Rule::size, size > expected ? "too large" : "too small",
                    fmt::format("size {}", expected), fmt::format("size {}", size),
                    {.kind = Expectation::Kind::matches, .count = expected});
}

void check_query(CheckedTable& checked, const Call& call) {
  static_assert(primitive_verbs({Family::query}) == VerbSet{Verb::size, Verb::length, Verb::next});
  checked.context.tick(Change::none);
  if (call.verb == Verb::size) check_size(checked);
  if (call.verb == Verb::length) check_length(checked, call);
  if (call.verb == Verb::next) check_next(checked, call);
}

}  // namespace tablefuzz::check
