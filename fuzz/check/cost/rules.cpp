// The cost rules. Each runs one workload on fresh tables at two sizes, and fails only when what it
// counts for each operation is both large and growing with the size. Nothing is timed.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "tablefuzz/check/cost/workbench.h"

namespace tablefuzz::check {
namespace {

Expectation at_most(Expectation::Kind what, double amount) {
  return {.kind = what, .count = static_cast<std::int64_t>(amount)};
}

// cost-churn: erasing one key and setting another must take constant work, on average.

struct Churned {
  double work;  // for each round of erasing one key and setting another
  double rounds;
};

// Stops early once the average work of a round is sure to exceed `enough`.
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
  // This is more than a miss costs in a linear-probing table that is 95% full.
  constexpr double too_much = 256;
  constexpr double growth = 4;
  const auto [small, large] = bench.fullest_sizes(entries, 8);
  const Churned at_large = churn_work(bench, large, too_much);
  if (at_large.work <= too_much) return;
  const double small_work = churn_work(bench, small, too_much).work;
  if (at_large.work <= growth * small_work) return;
  // A trace holds only the last workload, so the one that fails is run again.
  if (bench.context.recorder) churn_work(bench, large, too_much);
  // At most half of what was measured, since a reproducer counts work a little differently.
  const double bound = std::min(too_much, at_large.work / 2) * at_large.rounds;
  bench.context.violation(Rule::cost_churn, bench.symptom("grows with size"),
                          "constant work to erase one key and set another, on average",
                          fmt::format("{:.0f} units of work at {} entries, {:.0f} at {}",
                                      small_work, small, at_large.work, large),
                          at_most(Expectation::Kind::work, bound));
}

// cost-reinsert: inserting keys in another table's order must cost no more than in any order.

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

// cost-memory: a table of constant size must stay within bounded memory.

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
  // Until the last turn, a pool may take 2 MiB more. Growth that lasts that long gets only 64 KiB.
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
  if (const std::size_t capacity = known_capacity(bench.context.plan, *bench.new_table()))
    entries = std::min(entries, capacity);
  // Churn is slowest at a power of two, so use three quarters of the size.
  entries -= entries / 4;
  for (const Verb way : {Verb::churn, Verb::drain, Verb::clear}) {
    if (bench.context.contract.verbs.has(way) && !bench.context.failed())
      check_memory_by(bench, way, entries);
  }
}

void run_workloads(CheckedTable& checked, Verb verb, std::size_t entries) {
  RunContext& context = checked.context;
  Workbench scattered(context, TracedCall::Keys::scattered);
  if (verb == Verb::cost_reinsert) return check_reinsert(scattered, entries);
  const auto check = verb == Verb::cost_churn ? check_churn : check_memory;
  check(scattered, entries);
  // Real programs often use the keys 1, 2, 3 and the table's default hash, so that is tried too.
  if (context.failed() || checked.model.has_array_part()) return;
  context.environment.uses_default_hash = true;
  Workbench consecutive(context, TracedCall::Keys::literal);
  check(consecutive, entries);
}

}  // namespace

void check_cost(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  const auto entries = static_cast<std::size_t>(call.numbers[0]);
  // The rules are not applied under a forced hash, where any table may be slow, nor to a narrow key
  // type, which has too few values. Only cost-memory stays within the size of a table that crashes
  // when it is full.
  const Settings& settings = context.environment.settings();
  if (settings.hash.kind != HashKind::good || settings.modulus != 0 ||
      context.contract.integer_bits < 31 ||
      (context.plan.habits.crashes_when_full && call.verb != Verb::cost_memory))
    return;
  context.allow_for(2 * entries);
  context.tick(Change::none);
  const Ending ending = context.guard(false, [&] {
    try {
      run_workloads(checked, call.verb, entries);
    } catch (const RunIsOver&) {
      return;
    }
  });
  context.environment.uses_default_hash = false;
  if (context.limits.out_of_memory()) context.violation(context.limits.blow_up());
  // A workload has no model to judge a refusal by, so that is left to the other verbs.
  if (ending == Ending::threw) context.stop_for(Stop::table_gave_up);
}

}  // namespace tablefuzz::check
