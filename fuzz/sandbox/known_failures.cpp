#include "tablefuzz/sandbox/known_failures.h"

#include <algorithm>

#include "tablefuzz/sandbox/crash_triage.h"
#include "tablefuzz/script/bytes.h"

namespace tablefuzz {

void KnownFailures::add(Script script, const Failure& failure) {
  script.operations.resize(std::min(script.operations.size(), failure.position.step + 1));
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

}  // namespace tablefuzz
