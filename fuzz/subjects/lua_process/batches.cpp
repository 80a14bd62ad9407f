#include "batches.h"

#include <algorithm>
#include <random>

#include "seed_scripts.h"

namespace tablefuzz::lua {
namespace {

// Compiling a script and starting it are work too.
std::int64_t cost_of(const Candidate& candidate) {
  const Program& program = candidate.program;
  return program.work * rounds_for(candidate.heat, program) + std::ssize(program.body) + 100;
}

GeneratorOptions for_small_scripts(GeneratorOptions options) {
  options.most_bulk = std::min<std::int64_t>(options.most_bulk, 24);
  options.verbs.remove(Verb::cost_memory);
  return options;
}

}  // namespace

Batches::Batches(Worker& worker, const Judge& judge, const Features& features)
    : worker_(worker),
      judge_(judge),
      features_(features),
      small_(for_small_scripts(worker.allowed())),
      large_(worker.allowed()),
      seed_(mix(worker.seed())),
      seeds_(seed_scripts(worker.allowed().verbs)) {
  const SearchSetup setup = worker.setup();
  if (setup.corpus_folders.empty() && setup.enumerated != nullptr) {
    enumerator_.emplace(worker.allowed());
    enumerator_->skip(*setup.enumerated);
  }
  if (!setup.restarted) return;
  // Others each time, or one script that stops the search would always stop it.
  std::shuffle(seeds_.begin(), seeds_.end(), std::mt19937_64(seed_));
  seeds_.resize(seeds_.size() / 2);
}

Candidate Batches::make(Script script, bool is_enumerated) {
  worker_.prepare(script, {});
  fit_numbers(script, features_);
  auto kept = std::make_unique<Script>(std::move(script));
  Program program = judge_.write(*kept);
  return {std::move(kept), std::move(program), Heat::once, is_enumerated};
}

Candidate Batches::draw(std::int64_t most_work) {
  const auto generate = [this](Mutator& mutator) {
    Script script = mutator.generate(++seed_);
    if (seed_ % 2 == 0) mutator.mutate(script, mix(seed_));
    return script;
  };
  if (!seeds_.empty()) {
    Candidate seed = make(std::move(seeds_.front()));
    seeds_.pop_front();
    return seed;
  }
  if (large_credit_ > 0) {
    Candidate large = make(generate(large_));
    // One that is too much for this Lua is dropped, and costs only its writing.
    const bool fits = cost_of(large) <= most_work;
    large_credit_ -= fits ? cost_of(large) : 1000;
    if (fits) return large;
  }
  std::optional<Script> short_one =
      enumerator_ && ++seed_ % 4 != 0 ? enumerator_->next() : std::nullopt;
  const bool is_enumerated = short_one.has_value();
  Candidate small = make(is_enumerated ? *std::move(short_one) : generate(small_), is_enumerated);
  large_credit_ += cost_of(small) / 2;
  return small;
}

std::vector<Candidate> Batches::next(std::int64_t work) {
  constexpr std::size_t most_scripts = 2048;
  // A JIT compiles nothing of a loop that is much shorter.
  constexpr std::int64_t least_hot_rounds = 100;
  constexpr std::uint64_t hot_runs_per_sustained = 32;
  std::vector<Candidate> batch;
  for (std::int64_t left = work; left > 0 && batch.size() < most_scripts;) {
    if (waiting_.empty()) {
      Candidate candidate = draw(4 * work);
      // Without a JIT, a loop seldom does other than its first round.
      hot_credit_ += cost_of(candidate) / (features_.has("jit") ? 1 : 4);
      if (hot_credit_ > 0 && rounds_for(Heat::hot, candidate.program) >= least_hot_rounds) {
        candidate.heat = ++hot_runs_ % hot_runs_per_sustained == 0 ? Heat::sustained : Heat::hot;
        hot_credit_ -= cost_of(candidate);
      }
      waiting_.push_back(std::move(candidate));
    }
    left -= cost_of(waiting_.front());
    batch.push_back(std::move(waiting_.front()));
    waiting_.pop_front();
  }
  return batch;
}

void Batches::put_back(std::span<Candidate> candidates) {
  waiting_.insert(waiting_.begin(), std::move_iterator(candidates.begin()),
                  std::move_iterator(candidates.end()));
}

}  // namespace tablefuzz::lua
