#include "tablefuzz/check/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <numeric>
#include <utility>

#include "tablefuzz/check/projection.h"
#include "tablefuzz/check/refusals.h"

namespace tablefuzz::check {
namespace {

// Far above what any sane table needs, even one that is a tenth full, has large slots, and is in
// the middle of doubling.
constexpr std::size_t bytes_per_entry = 4096;
constexpr std::size_t base_bytes = std::size_t{128} << 20;
// A table may grow without end to separate keys that collide. It is stopped here, before that has
// cost much time. If its keys turn out not to collide, it goes on to the full limit.
constexpr std::size_t low_base_bytes = std::size_t{8} << 20;

// 0 unless the table is given the literal as a string.
std::size_t string_size(const Literal& literal, const Contract& contract) {
  const Datum datum = literal.view();
  const bool is_string =
      datum.kind() == Kind::string && project_key(datum, contract).kind() == Kind::string;
  return is_string ? datum.as_string().size() : 0;
}

}  // namespace

RunLimits::RunLimits(const Script& script, const Plan& plan, const RunOptions& options,
                     Progress& progress, Environment& environment, HeapMeter& heap)
    : plan_(plan),
      options_(options),
      progress_(progress),
      meters_(environment.meters()),
      heap_(heap) {
  const bool may_crowd =
      environment.settings().hash.kind != HashKind::good || plan.contract.weak_own_hash;
  low_memory_limit_ = may_crowd && plan.habits.gives_up_on_collisions;
  progress_.may_crowd.store(may_crowd, std::memory_order_relaxed);
  progress_.grew_for_collisions.store(false, std::memory_order_relaxed);
  progress_.huge_count.store(HugeCount::none, std::memory_order_relaxed);
  for (const Operation& operation : script.operations) {
    string_bytes_ +=
        string_size(operation.key, plan.contract) + string_size(operation.value, plan.contract);
  }
  meters_.lift_cap = heap_.lift_limit = [this] { return lift_memory_limit(); };
  raise(0);
}

void RunLimits::raise(std::size_t entries) {
  constexpr std::size_t copies_of_a_string = 8;
  allowed_entries_ = std::max(allowed_entries_, entries + entries / 4 + 16);
  meters_.byte_cap = (low_memory_limit_ ? low_base_bytes : base_bytes) +
                     bytes_per_entry * allowed_entries_ + copies_of_a_string * string_bytes_;
  // The heap's limit is higher, so that a table which uses our allocator meets the cap first.
  heap_.blow_up_bytes = meters_.byte_cap + meters_.byte_cap / 2;
  progress_.entries.store(allowed_entries_, std::memory_order_relaxed);
}

// Called from within an allocation that would pass the limit. True if the limit is now higher.
bool RunLimits::lift_memory_limit() {
  if (plan_.habits.gives_up_on_collisions && growing != nullptr && keys_collide(*growing)) {
    progress_.grew_for_collisions = true;
    return false;
  }
  if (!std::exchange(low_memory_limit_, false)) return false;
  raise(0);
  return true;
}

Violation RunLimits::blow_up() const {
  return {Rule::memory, "blow-up", "memory in proportion to the entries",
          fmt::format("more than {} MiB for at most {} entries", meters_.byte_cap >> 20,
                      allowed_entries_)};
}

Stop RunLimits::passed_limit() {
  if (options_.work_limit && std::accumulate(meters_.calls.begin(), meters_.calls.end(),
                                             std::uint64_t{0}) > *options_.work_limit) {
    return Stop::work_limit;
  }
  if (!options_.time_limit) return Stop::none;
  // Processor time, so that a busy machine does not cut the large scripts short.
  const std::chrono::milliseconds now(std::clock() / (CLOCKS_PER_SEC / 1000));
  if (!deadline_) deadline_ = now + *options_.time_limit;
  return now > *deadline_ ? Stop::time_limit : Stop::none;
}

}  // namespace tablefuzz::check
