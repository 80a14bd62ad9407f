#include "tablefuzz/sandbox/known_failures.h"

#include <algorithm>
#include <bit>

#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/script/bytes.h"

namespace tablefuzz {

void KnownFailures::add(Script script, const Failure& failure) {
  cut_after_failure(script, failure);
  entries.push_back({{failure.identity()},
                     encode(script),
                     is_fatal(failure),
                     failure.position.change == Change::overwrite});
}

KnownFailures::Entry* KnownFailures::find(const Failure& failure) {
  const std::string identity = failure.identity();
  for (Entry& entry : entries) {
    if (std::count(entry.identities.begin(), entry.identities.end(), identity) != 0) return &entry;
  }
  return nullptr;
}

KnownFailureFilter KnownFailures::filter() const {
  KnownFailureFilter filter;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const Entry& entry = entries[index];
    filter.add(decode(entry.script), entry.fatal, entry.overwrites);
    for (std::size_t repeat = 0; repeat < entry.repeats; ++repeat) filter.met_again(index);
  }
  return filter;
}

bool RepeatSampler::chooses(const Script& script, const Failure& failure, std::uint64_t scripts) {
  constexpr std::uint64_t first_repeats = 8;
  constexpr std::uint64_t scripts_per_repeat = 1000;
  std::uint64_t stores = 0;
  for (const Operation& operation :
       std::span(script.operations)
           .first(std::min(script.operations.size(), failure.position.step + 1))) {
    if (info(operation.verb).change == Change::insert) stores += step_count(operation);
  }
  const std::uint64_t order_of_size = std::bit_width(std::min(stores, failure.position.tick));
  const std::string identity = failure.identity();
  Count& count =
      counts_[mix(fingerprint(Datum::string(identity)) + order_of_size) % counts_.size()];
  if (++count.seen > 1) {
    if (count.seen < 2 * count.seen_when_chosen ||
        repeats_chosen_ >= first_repeats + scripts / scripts_per_repeat)
      return false;
    ++repeats_chosen_;
  }
  count.seen_when_chosen = count.seen;
  return true;
}

}  // namespace tablefuzz
