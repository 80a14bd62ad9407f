#include "batches.h"

#include <algorithm>
#include <random>

#include "tablefuzz/search/enumerator.h"
#include "tour.h"

namespace tablefuzz::lua_programs {

Batches::Batches(Worker& worker)
    : worker_(worker),
      mutator_(worker.allowed()),
      seed_(mix(worker.seed())),
      tour_(opening_tour()),
      enumerated_(worker.setup().corpus_folders.empty() ? worker.setup().enumerated : nullptr) {
  if (!worker.setup().restarted) return;
  // Another part of the tour each time, or one script that stops the search would always stop it.
  std::shuffle(tour_.begin(), tour_.end(), std::mt19937_64(seed_));
  tour_.resize(tour_.size() / 2);
}

std::vector<Script> Batches::next(std::size_t scripts) {
  from_tour_ = std::min(scripts, tour_.size());
  std::vector<Script> batch(tour_.begin(), tour_.begin() + static_cast<std::ptrdiff_t>(from_tour_));
  if (enumerated_ != nullptr) {
    Enumerator enumerator(worker_.allowed());
    enumerator.skip(*enumerated_);
    while (batch.size() < scripts * 3 / 4) {
      std::optional<Script> script = enumerator.next();
      if (!script) break;
      batch.push_back(*std::move(script));
    }
  }
  from_enumeration_ = batch.size() - from_tour_;
  while (batch.size() < scripts) {
    batch.push_back(mutator_.generate(++seed_));
    if (seed_ % 2 == 0) mutator_.mutate(batch.back(), mix(seed_));
  }
  for (Script& script : batch) worker_.prepare(script, {});
  return batch;
}

void Batches::settle(std::size_t scripts) {
  const std::size_t toured = std::min(scripts, from_tour_);
  tour_.erase(tour_.begin(), tour_.begin() + static_cast<std::ptrdiff_t>(toured));
  if (enumerated_ != nullptr) *enumerated_ += std::min(scripts - toured, from_enumeration_);
}

}  // namespace tablefuzz::lua_programs
