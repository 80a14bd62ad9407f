// The cost rules. Each runs one workload on fresh tables at two sizes, and fails only when what it
// counts for each operation is both large and growing with the size. Nothing is timed.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "checked_table.h"
#include "tablefuzz/check/projection.h"
#include "visitor.h"

namespace tablefuzz::check {
namespace {

// Allocating this many bytes counts as one unit of work, like one hash or one comparison.
constexpr std::uint64_t bytes_per_work = 32;

// Ends a workload when the run is over.
struct Stop {};

class Workbench {
 public:
  Workbench(RunContext& context, Subject& subject) : context_(context), subject_(subject) {}

  std::unique_ptr<Table> new_table() { return subject_.make_table(context_.environment, 0); }

  // Distinct for 2^30 indexes, scattered, and negative so that no array part takes them.
  Datum key(std::size_t index) const {
    constexpr std::uint64_t mask = (1 << 30) - 1;
    std::uint64_t bits = (index * 0x2c1b3c6d) & mask;
    bits = ((bits ^ (bits >> 15)) * 0x297a2d39) & mask;
    return project_key(Datum::integer(-1 - static_cast<std::int64_t>(bits ^ (bits >> 14))),
                       context_.contract);
  }

  void set(Table& table, Datum key) {
    if (context_.plan.skips_key(Verb::set, key)) return;
    table.store({Verb::set, 0, key, project_value(Datum::integer(1), context_.contract)});
    counted();
  }
  void erase(Table& table, Datum key) {
    if (context_.plan.skips_key(Verb::erase, key)) return;
    table.remove({Verb::erase, 0, key});
    counted();
  }
  void fill(Table& table, std::size_t size) {
    for (std::size_t index = 0; index < size; ++index) set(table, key(index));
  }
  void churn(Table& table, std::size_t size, std::size_t round) {
    erase(table, key(round));
    set(table, key(size + round));
  }

  double work() const {
    const auto& [allocations, hashes, comparisons, copies] = context_.meters.calls;
    const std::uint64_t ledger_bytes = context_.meters.allocated_bytes;
    const std::uint64_t bytes = ledger_bytes != 0 ? ledger_bytes : context_.heap.allocated_bytes();
    const std::uint64_t units = hashes + comparisons + copies + bytes / bytes_per_work;
    return static_cast<double>(units);
  }
  // The heap holds the ledger's blocks too, but only a sanitizer meters it.
  double live_bytes() const {
    return static_cast<double>(
        std::max(context_.environment.ledger().bytes(), HeapMeter::live_bytes()));
  }

  // Two sizes, at least `ratio` apart and at most `most`, at which a table is about to grow. Those
  // are where a table is fullest, and its cliffs are.
  std::pair<std::size_t, std::size_t> fullest_sizes(std::size_t most, std::size_t ratio) {
    std::vector<std::size_t> full;
    const std::unique_ptr<Table> table = new_table();
    for (std::size_t size = 0; size <= most; ++size) {
      const double before = work();
      set(*table, key(size));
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

 private:
  void counted() {
    context_.beat();
    if (context_.over()) throw Stop{};
  }

  RunContext& context_;
  Subject& subject_;
};

// Work for each round of erasing one key and setting another. Stops once it must exceed `enough`.
double churn_work(Workbench& bench, std::size_t size, double enough) {
  const std::unique_ptr<Table> table = bench.new_table();
  bench.fill(*table, size);
  const std::size_t rounds = 4 * size;
  const double start = bench.work();
  std::size_t round = 0;
  while (round < rounds && bench.work() - start <= enough * static_cast<double>(rounds)) {
    bench.churn(*table, size, round++);
  }
  return (bench.work() - start) / static_cast<double>(round);
}

void check_churn(RunContext& context, Workbench& bench, std::size_t entries) {
  // Above a miss in a linear-probing table that is 95% full.
  constexpr double too_much = 256;
  constexpr double growth = 4;
  const auto [small, large] = bench.fullest_sizes(entries, 8);
  const double large_work = churn_work(bench, large, too_much);
  if (large_work <= too_much) return;
  const double small_work = churn_work(bench, small, too_much);
  if (large_work <= growth * small_work) return;
  context.violation(Rule::cost_churn, "grows with size",
                    "constant work to erase one key and set another, on average",
                    fmt::format("{:.0f} units of work at {} entries, {:.0f} at {}", small_work,
                                small, large_work, large));
}

// How much more work each key takes in a full table's own order than in a scattered one.
double reinsertion_excess(Workbench& bench, std::size_t size, double enough) {
  std::vector<Datum> order;
  order.reserve(size);
  FunctionVisitor visitor([&order, size](Datum key, Datum /*value*/) {
    order.push_back(key);
    return order.size() < size ? Visitor::Action::keep : Visitor::Action::stop;
  });
  double start = bench.work();
  std::unique_ptr<Table> table = bench.new_table();
  bench.fill(*table, size);
  const double scattered = bench.work() - start;
  table->walk({Verb::walk}, visitor);

  start = bench.work();
  table = bench.new_table();
  const auto excess = [&] {
    return (bench.work() - start - scattered) / static_cast<double>(size);
  };
  for (auto key = order.begin(); key != order.end() && excess() <= enough; ++key) {
    bench.set(*table, *key);
  }
  return excess();
}

void check_reinsert(RunContext& context, Workbench& bench, std::size_t entries) {
  // Low, since a table that filters by hash bits probes hundreds of slots for each comparison.
  constexpr double too_much = 1;
  constexpr double growth = 2.5;
  const auto [small, large] = bench.fullest_sizes(entries, 16);
  const double small_excess = reinsertion_excess(bench, small, HUGE_VAL);
  const double bound = std::max(too_much, growth * small_excess);
  const double large_excess = reinsertion_excess(bench, large, 2 * bound);
  if (large_excess <= bound) return;
  context.violation(
      Rule::cost_reinsert, "grows with size",
      "inserting keys in another table's order to cost as much as in any order",
      fmt::format("{:.1f} more units of work a key at {} entries, at least {:.1f} at {}",
                  small_excess, small, large_excess, large));
}

// Bytes after 4 and after 32 turns of replacing every entry, in each of three ways.
void check_memory(RunContext& context, Workbench& bench, std::size_t entries) {
  constexpr std::size_t early_turns = 4;
  constexpr std::size_t turns = 32;
  // A table may double once more as its deletions settle, and no more.
  constexpr double growth = 3;
  constexpr double slack_bytes = 65536;
  // Off the powers of two, where churn is slowest. A table that is slow all the same is left to
  // cost-churn.
  entries -= entries / 4;
  const double most_work = 256.0 * static_cast<double>(turns * entries);
  for (const Verb way : {Verb::churn, Verb::drain, Verb::clear}) {
    if (!context.contract.verbs.has(way)) continue;
    const double start = bench.live_bytes();
    const double last_work = bench.work() + most_work;
    const std::unique_ptr<Table> table = bench.new_table();
    bench.fill(*table, entries);
    double early = 0;
    double peak = 0;
    for (std::size_t turn = 0; turn < turns && bench.work() < last_work; ++turn) {
      for (std::size_t index = 0; index < entries && bench.work() < last_work; ++index) {
        if (way == Verb::churn) bench.churn(*table, entries, turn * entries + index);
        if (way == Verb::drain) bench.erase(*table, bench.key(index));
      }
      if (way == Verb::clear) table->adjust({Verb::clear});
      if (way != Verb::churn) bench.fill(*table, entries);
      peak = std::max(peak, bench.live_bytes() - start);
      if (turn < early_turns) early = peak;
      if (peak <= growth * early + slack_bytes) continue;
      return context.violation(
          Rule::cost_memory, "grows at a constant size", "bounded memory for a bounded size",
          fmt::format("{:.0f} bytes for {} entries, then {:.0f} after {} turns of {}", early,
                      entries, peak, turn + 1, info(way).name));
    }
  }
}

}  // namespace

void check_cost(RunContext& context, Subject& subject, const Call& call) {
  // Any table may be slow under a degenerate hash, and a narrow key has too few values.
  const Settings& settings = context.environment.settings();
  if (settings.hash.kind != HashKind::good || settings.modulus != 0 ||
      context.contract.integer_bits < 31) {
    return;
  }
  const auto entries = static_cast<std::size_t>(call.numbers[0]);
  context.allow_for(2 * entries);
  context.tick(Change::none);
  Workbench bench(context, subject);
  context.call({.needs_room = true, .may_be_full = true}, [&] {
    try {
      if (call.verb == Verb::cost_churn) check_churn(context, bench, entries);
      if (call.verb == Verb::cost_reinsert) check_reinsert(context, bench, entries);
      if (call.verb == Verb::cost_memory) check_memory(context, bench, entries);
    } catch (const Stop&) {
      return;
    }
  });
}

}  // namespace tablefuzz::check
