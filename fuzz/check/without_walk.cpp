// A walk shows the entries that a table should not hold, and what it holds after a failed call. For
// a table that cannot walk, lookups of the likeliest keys take its place.
#include <algorithm>

#include "tablefuzz/check/checked_table.h"
#include "tablefuzz/check/projection.h"

namespace tablefuzz::check {

void CheckedTable::remember_erased(Datum key) {
  // The checker's memory counts towards the run's, so the older half of a long list is dropped.
  constexpr std::ptrdiff_t half = 2048;
  if (std::ssize(once_held_) == 2 * half)
    once_held_.erase(once_held_.begin(), once_held_.begin() + half);
  once_held_.push_back(key);
  ++newly_erased_;
}

void CheckedTable::look_for_phantoms() {
  // Older keys too, since a resize may bring one back. As many as there are entries keep the cost
  // in proportion to that of the comparison.
  constexpr std::size_t least_older = 8;
  const std::size_t count =
      std::min(once_held_.size(), std::exchange(newly_erased_, 0) + model.size() + least_older);
  std::for_each_n(once_held_.rbegin(), count, [this](Datum key) { expect_absent(key); });

  // Keys that were never stored, and that differ from a stored one in a low bit or in a high one.
  if (context.plan.kind.holds_any_datum || newest_key.is_nil()) return;
  for (const int bit : {0, std::max(context.contract.integer_bits - 2, 0)}) {
    const Datum near = project_key(
        Datum::integer(newest_key.as_integer() ^ (std::int64_t{1} << bit)), context.contract);
    // The table may reserve a special key, which is for a script to find out.
    if (!is_special_key(near, context.contract) && !context.plan.skips_key(Verb::get, near))
      expect_absent(near);
  }
}

void CheckedTable::remember_offered(const Call& failed) {
  offered_keys_.clear();
  if (info(failed.verb).takes_key) offered_keys_.push_back(failed.key);
  if (takes_list(failed.verb)) offered_keys_.push_back(detail::ListItems::twin_of(failed.key));
  if (evidence.source == nullptr) return;
  for (const auto& [key, record] : evidence.source->model) offered_keys_.push_back(record.key);
}

void CheckedTable::adopt_by_lookups(const std::vector<Record>& former) {
  // A lookup does not say how many entries a key has.
  if (context.plan.kind.repeated_keys) return context.stop_for(Stop::table_gave_up);
  std::vector<Datum> keys = std::exchange(offered_keys_, {});
  for (const Record& record : former) keys.push_back(record.key);
  for (const Datum key : keys) {
    const std::optional<Answer> answer = look_up(key);
    if (!answer) return;
    if (answer->value.is_nil()) continue;
    model.insert(answer->key.is_nil() ? key : context.keep(answer->key),
                 context.keep(answer->value));
  }
}

}  // namespace tablefuzz::check
