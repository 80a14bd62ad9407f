// A scan outlives any change to its table. It may meet an entry more than once, but it must meet
// each that is there from its start to its end, and none that is not there.
#include <fmt/format.h>

#include <bit>

#include "tablefuzz/check/verbs/shared.h"

namespace tablefuzz::check {
namespace {

void end_scan(CheckedTable& checked, Scan& scan, int lane) {
  for (const auto& [key, record] : checked.model) {
    if (record.stored > scan.began || record.met_by[lane] == scan.number) continue;
    checked.violation(
        Rule::scan, "missing",
        fmt::format("to meet key {}, which was there all along", checked.key_text(record.key)),
        "the end of the scan", {.kind = Expectation::Kind::meets, .key = record.key, .count = 1});
    break;
  }
  scan = {};
}

}  // namespace

void check_scan(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  const std::int64_t which = call.numbers[0] - 1;
  const int lane = first_scan_lane + static_cast<int>(which);
  Scan& scan = checked.scans[which];
  FunctionVisitor visitor([&](Datum key, Datum value) {
    context.beat();
    Record* record = checked.model.find(key);
    if (record == nullptr) {
      checked.violation(Rule::scan, "phantom", "only keys that the table holds",
                        "key " + checked.key_text(key), {Expectation::Kind::meets, key});
    } else if (record->value != value) {
      checked.violation(
          Rule::scan, "stale",
          fmt::format("key {} with {}", checked.key_text(key), checked.value_text(record->value)),
          checked.value_text(value), {Expectation::Kind::meets, key, record->value, 1});
    } else {
      record->met_by[lane] = scan.number;
    }
    return context.over() ? Visitor::Action::stop : Visitor::Action::keep;
  });

  context.tick(Change::none);
  context.loop_calls = 1;
  checked.states.note(State::during_walk);
  // A cursor that comes back while nothing changes will go round for ever. Brent's method finds
  // such a cycle: each cursor is compared with the one that came after the last power of two of
  // calls.
  std::uint64_t saved_cursor = 0;
  for (std::uint64_t count = 1; std::cmp_less_equal(count, call.numbers[1]) && !context.over();
       ++count) {
    const bool restart = scan.number == 0;
    if (restart) scan = {context.new_traversal(), 0, checked.model.last_stored()};
    const Call traced{.verb = Verb::scan, .numbers = {which, restart ? 1 : 0}};
    const auto advance = [&] { scan.cursor = checked.table->scan(scan.cursor, visitor); };
    if (checked.call(traced, {Rule::scan}, advance) != Ending::returned || context.over()) return;
    if (scan.cursor == 0) return end_scan(checked, scan, lane);
    if (scan.cursor == saved_cursor) {
      return checked.violation(
          Rule::scan, "no end", "a scan of a table that does not change to end",
          fmt::format("the cursor {} again", saved_cursor), {Expectation::Kind::ends});
    }
    if (std::has_single_bit(count)) saved_cursor = scan.cursor;
  }
}

}  // namespace tablefuzz::check
