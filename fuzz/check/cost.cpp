// The cost rules. Each runs one workload on fresh tables at two sizes, and fails only when what it
// counts for each operation is both large and growing with the size. Nothing is timed.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "tablefuzz/check/checked_table.h"
#include "tablefuzz/check/projection.h"
#include "tablefuzz/check/refusals.h"
#include "tablefuzz/check/visitor.h"

namespace tablefuzz {

// NOLINTBEGIN(bugprone-macro-parentheses): it is the body of a function, and also that as text.
#define TABLEFUZZ_SCATTER                               \
  long bits = index * 0x2c1b3c6d % 0x40000000;          \
  bits = (bits ^ bits >> 15) * 0x297a2d39 % 0x40000000; \
  return -1 - (bits ^ bits >> 14);
// NOLINTEND(bugprone-macro-parentheses)

std::int64_t scattered_key(std::int64_t index) { TABLEFUZZ_SCATTER }
const std::string_view scattered_key_source =
    "long scattered(long index) {\n  " TABLEFUZZ_SOURCE_OF(TABLEFUZZ_SCATTER) "\n}\n";

namespace check {
namespace {

using Keys = TracedCall::Keys;

// Ends a workload when the run is over.
struct RunIsOver {};

// Makes the calls of a workload, with no model, and counts what they cost. Keys are named by index.
class Workbench {
 public:
  Workbench(RunContext& run_context, Keys keys) : context(run_context), keys_(keys) {}

  // Table 0 begins a workload. A trace holds only the last one.
  std::unique_ptr<Table> new_table(int index = 0) {
    if (context.recorder && index == 0) context.recorder->restart();
    table_ = index;
    std::unique_ptr<Table> table;
    traced({.kind = TracedCall::Kind::make_table},
           [&] { table = context.subject.make_table(context.environment, 0); });
    return table;
  }

  void set(Table& table, std::size_t index, int loop_calls = 1) {
    const Call call{Verb::set, 0, key(index), one()};
    on_key(call, index, loop_calls, [&] { table.store(call); });
  }
  void erase(Table& table, std::size_t index, int loop_calls = 1) {
    const Call call{Verb::erase, 0, key(index)};
    on_key(call, index, loop_calls, [&] { table.remove(call); });
  }
  void clear(Table& table) {
    traced({.call = {Verb::clear}}, [&] { table.adjust({Verb::clear}); });
  }
  void fill(Table& table, std::size_t size) {
    for (std::size_t index = 0; index < size; ++index) set(table, index);
  }
  void churn(Table& table, std::size_t size, std::size_t round) {
    erase(table, round, 2);
    set(table, size + round, 2);
  }

  std::vector<Datum> keys_in_order(Table& table, std::size_t size) {
    std::vector<Datum> order;
    order.reserve(size);
    FunctionVisitor visitor([&order, size](Datum met, Datum /*value*/) {
      order.push_back(met);
      return order.size() < size ? Visitor::Action::keep : Visitor::Action::stop;
    });
    traced({.call = {Verb::walk}}, [&] { table.walk({Verb::walk}, visitor); });
    return order;
  }
  // Sets a key that the walk of table 0 met. The trace has one call for them all.
  void set_walked(Table& table, Datum walked) {
    const Call call{Verb::set, 0, walked, one()};
    traced({.call = {Verb::set, 0, {}, one()}, .loop_calls = 1, .keys = Keys::other_table},
           [&] { table.store(call); });
  }

  double work() const {
    const auto& [allocations, hashes, comparisons, copies] = context.meters.calls;
    const std::uint64_t ledger_bytes = context.meters.allocated_bytes;
    const std::uint64_t bytes = ledger_bytes != 0 ? ledger_bytes : context.heap.allocated_bytes();
    const std::uint64_t units = hashes + comparisons + copies + bytes / bytes_per_work;
    return static_cast<double>(units);
  }
  // As `work`, and a reproducer counts from here.
  double work_from_here() {
    traced({.kind = TracedCall::Kind::reset_meter}, [] {});
    return work();
  }
  // The heap holds the ledger's blocks too, but only a sanitizer meters it.
  double live_bytes() const {
    return static_cast<double>(
        std::max(context.environment.ledger().bytes(), HeapMeter::live_bytes()));
  }

  // Two sizes, at least `ratio` apart and at most `most`, at which a table is about to grow. Those
  // are where a table is fullest, and its cliffs are.
  std::pair<std::size_t, std::size_t> fullest_sizes(std::size_t most, std::size_t ratio) {
    std::vector<std::size_t> full;
    const std::unique_ptr<Table> table = new_table();
    for (std::size_t size = 0; size <= most; ++size) {
      const double before = work();
      set(*table, size);
      if (8 * (work() - before) > static_cast<double>(size + 64)) full.push_back(size);
    }
    const auto fullest = [&full](std::size_t bound) {
      const auto after = std::upper_bound(full.begin(), full.end(), bound);
      return after != full.begin() && after[-1] > bound / 4 ? after[-1] : bound;
    };
    const std::size_t large = fullest(most);
    // With some slack, since growth steps are not exact multiples of each other.
    return {fullest(large / ratio + large / ratio / 8), large};
  }

  std::string symptom(std::string words) const {
    return keys_ == Keys::scattered ? std::move(words) : words + " with consecutive keys";
  }

  RunContext& context;

 private:
  Datum one() const { return project_value(Datum::integer(1), context.contract); }

  Datum key(std::size_t index) const {
    const auto number = static_cast<std::int64_t>(index);
    return project_key(
        Datum::integer(keys_ == Keys::scattered ? scattered_key(number) : number + 1),
        context.contract);
  }

  template <class Function>
  void on_key(Call call, std::size_t index, int loop_calls, const Function& function) {
    if (context.plan.skips_key(call.verb, call.key)) return;
    if (keys_ == Keys::scattered) call.key = Datum::integer(static_cast<std::int64_t>(index));
    traced({.call = call, .loop_calls = loop_calls, .keys = keys_}, function);
  }

  template <class Function>
  void traced(TracedCall call, const Function& function) {
    call.table = table_;
    if (context.recorder) context.recorder->begin_call(call);
    function();
    if (context.recorder) context.recorder->end_call(false, {});
    context.beat();
    if (context.over()) throw RunIsOver{};
  }

  Keys keys_;
  int table_ = 0;
};

Expectation at_most(Expectation::Kind what, double amount) {
  return {.kind = what, .count = static_cast<std::int64_t>(amount)};
}

struct Churned {
  double work;  // for each round of erasing one key and setting another
  double rounds;
};

// Stops once the work must exceed `enough`.
Churned churn_work(Workbench& bench, std::size_t size, double enough) {
  const std::unique_ptr<Table> table = bench.new_table();
  bench.fill(*table, size);
  const std::size_t rounds = 4 * size;
  const double start = bench.work_from_here();
  std::size_t round = 0;
  while (round < rounds && bench.work() - start <= enough * static_cast<double>(rounds)) {
    bench.churn(*table, size, round++);
  }
  return {(bench.work() - start) / static_cast<double>(round), static_cast<double>(round)};
}

void check_churn(Workbench& bench, std::size_t entries) {
  // Above a miss in a linear-probing table that is 95% full.
  constexpr double too_much = 256;
  constexpr double growth = 4;
  const auto [small, large] = bench.fullest_sizes(entries, 8);
  const Churned at_large = churn_work(bench, large, too_much);
  if (at_large.work <= too_much) return;
  const double small_work = churn_work(bench, small, too_much).work;
  if (at_large.work <= growth * small_work) return;
  if (bench.context.recorder) churn_work(bench, large, too_much);
  // At most half of what was measured, since a reproducer counts work a little differently.
  const double bound = std::min(too_much, at_large.work / 2) * at_large.rounds;
  bench.context.violation(Rule::cost_churn, bench.symptom("grows with size"),
                          "constant work to erase one key and set another, on average",
                          fmt::format("{:.0f} units of work at {} entries, {:.0f} at {}",
                                      small_work, small, at_large.work, large),
                          at_most(Expectation::Kind::work, bound));
}

struct Reinserted {
  double scattered;  // the work of inserting the keys in a scattered order
  double excess;     // how much more each key takes in a full table's own order
};

Reinserted reinsert(Workbench& bench, std::size_t size, double enough) {
  double start = bench.work();
  const std::unique_ptr<Table> full = bench.new_table();
  bench.fill(*full, size);
  const double scattered = bench.work() - start;
  const std::vector<Datum> order = bench.keys_in_order(*full, size);

  start = bench.work_from_here();
  const std::unique_ptr<Table> table = bench.new_table(1);
  const auto excess = [&] {
    return (bench.work() - start - scattered) / static_cast<double>(size);
  };
  for (auto key = order.begin(); key != order.end() && excess() <= enough; ++key)
    bench.set_walked(*table, *key);
  return {scattered, excess()};
}

void check_reinsert(Workbench& bench, std::size_t entries) {
  // Low, since a table that filters by hash bits probes hundreds of slots for each comparison.
  constexpr double too_much = 1;
  constexpr double growth = 2.5;
  const auto [small, large] = bench.fullest_sizes(entries, 16);
  const double small_excess = reinsert(bench, small, HUGE_VAL).excess;
  const double bound = std::max(too_much, growth * small_excess);
  const auto [scattered, large_excess] = reinsert(bench, large, 2 * bound);
  if (large_excess <= bound) return;
  bench.context.violation(
      Rule::cost_reinsert, "grows with size",
      "inserting keys in another table's order to cost as much as in any order",
      fmt::format("{:.1f} more units of work a key at {} entries, at least {:.1f} at {}",
                  small_excess, small, large_excess, large),
      at_most(Expectation::Kind::work, scattered + bound * static_cast<double>(large)));
}

// A turn replaces every entry of a table, by churning, by draining or by clearing it.
void take_turn(Workbench& bench, Table& table, Verb way, std::size_t entries, std::size_t turn) {
  for (std::size_t index = 0; index < entries; ++index) {
    if (way == Verb::churn) bench.churn(table, entries, turn * entries + index);
    if (way == Verb::drain) bench.erase(table, index);
  }
  if (way == Verb::clear) bench.clear(table);
  if (way != Verb::churn) bench.fill(table, entries);
}

// Takes turns for as long as memory goes on growing, and fails once that is far past its early
// size.
void check_memory_by(Workbench& bench, Verb way, std::size_t entries) {
  constexpr std::size_t early_turns = 4;
  constexpr std::size_t least_turns = 32;
  constexpr std::size_t most_replacements = 1 << 21;
  // A table may double once more as its deletions settle, and no more.
  constexpr double growth = 3;
  // A pool may fill up to the first slack. Growth that lasts to the last turn gets only the second.
  constexpr double pool_bytes = 2 << 20;
  constexpr double lasting_bytes = 65536;
  // A table that takes more work than this for each replacement is left to cost-churn.
  constexpr double most_work = 256;

  const std::size_t most_turns = std::max(least_turns, std::bit_floor(most_replacements / entries));
  const double start = bench.live_bytes();
  const double first_work = bench.work();
  const std::unique_ptr<Table> table = bench.new_table();
  bench.fill(*table, entries);
  double early = 0;
  double peak = 0;
  std::vector<double> peaks;  // after 1, 2, 4, 8... turns
  for (std::size_t turns = 1; turns <= most_turns; ++turns) {
    take_turn(bench, *table, way, entries, turns - 1);
    peak = std::max(peak, bench.live_bytes() - start);
    if (turns <= early_turns) early = peak;
    if (std::has_single_bit(turns)) peaks.push_back(peak);
    if (std::has_single_bit(turns) && turns >= least_turns) {
      const double gain_by_the_end = (peak - peaks[peaks.size() - 3]) *
                                     static_cast<double>(most_turns) / static_cast<double>(turns);
      if (gain_by_the_end < lasting_bytes / 2) return;
    }
    const double bound = growth * early + (turns < most_turns ? pool_bytes : lasting_bytes);
    if (peak > bound) {
      return bench.context.violation(
          Rule::cost_memory, bench.symptom("grows at a constant size"),
          "bounded memory for a bounded size",
          fmt::format("{:.0f} bytes for {} entries, then {:.0f} after {} turns of {}", early,
                      entries, peak, turns, info(way).name),
          at_most(Expectation::Kind::bytes, bound));
    }
    const auto replacements = static_cast<double>(std::max(turns, least_turns) * entries);
    if (bench.work() - first_work > most_work * replacements) return;
  }
}

void check_memory(Workbench& bench, std::size_t entries) {
  if (const std::size_t capacity = known_capacity(bench.context, *bench.new_table()))
    entries = std::min(entries, capacity);
  // Churn is slowest at a power of two, so use three quarters of the size.
  entries -= entries / 4;
  for (const Verb way : {Verb::churn, Verb::drain, Verb::clear}) {
    if (bench.context.contract.verbs.has(way) && !bench.context.failed())
      check_memory_by(bench, way, entries);
  }
}

void check_costs(RunContext& context, Verb verb, std::size_t entries) {
  Workbench scattered(context, Keys::scattered);
  if (verb == Verb::cost_reinsert) return check_reinsert(scattered, entries);
  const auto check = verb == Verb::cost_churn ? check_churn : check_memory;
  check(scattered, entries);
  // The keys 1, 2, 3 under its default hash are what most tables are given. In a Lua-style table
  // they would go to the array part.
  if (context.failed() || context.kind.holds_any_datum) return;
  context.environment.uses_default_hash = true;
  Workbench consecutive(context, Keys::literal);
  check(consecutive, entries);
}

}  // namespace

void check_cost(RunContext& context, const Call& call) {
  const auto entries = static_cast<std::size_t>(call.numbers[0]);
  // Any table may be slow under a degenerate hash, a narrow key has too few values, and the rules
  // on work do not look out for a full table.
  const Settings& settings = context.environment.settings();
  if (settings.hash.kind != HashKind::good || settings.modulus != 0 ||
      context.contract.integer_bits < 31 ||
      (context.plan.habits.crashes_when_full && call.verb != Verb::cost_memory))
    return;
  context.allow_for(2 * entries);
  context.tick(Change::none);
  const Ending ending = context.guard(false, [&] {
    try {
      check_costs(context, call.verb, entries);
    } catch (const RunIsOver&) {
      return;
    }
  });
  context.environment.uses_default_hash = false;
  if (context.out_of_memory()) context.report_blow_up();
  // A workload has no model to judge a refusal by, so that is left to the other verbs.
  if (ending == Ending::threw) context.stop_for(Stop::table_gave_up);
}

}  // namespace check
}  // namespace tablefuzz
