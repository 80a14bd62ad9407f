#include "tablefuzz/subjects/lua_process/batches.h"

#include <algorithm>
#include <random>

namespace tablefuzz::lua {
namespace {

template <class Item>
Item take_first(std::deque<Item>& items) {
  Item first = std::move(items.front());
  items.pop_front();
  return first;
}

GeneratorOptions for_small_scripts(GeneratorOptions options) {
  options.most_bulk = std::min<std::int64_t>(options.most_bulk, 24);
  options.verbs.remove({Verb::cost_memory, Verb::walk_hot});
  return options;
}

// One seed script runs `cost-memory`. More runs would differ only in length, so they need --cost.
// The same goes for `walk-hot` and --stress-jit.
GeneratorOptions for_large_scripts(GeneratorOptions options, Emphasis emphasis) {
  if (!emphasis.memory) options.verbs.remove(Verb::cost_memory);
  if (!emphasis.jit) options.verbs.remove(Verb::walk_hot);
  return options;
}

}  // namespace

std::int64_t cost_of(const Candidate& candidate) {
  const Program& program = candidate.program;
  return program.questions.work() * rounds_for(candidate.warmup, program) +
         std::ssize(program.body) + 100;
}

BatchSource::BatchSource(Worker& worker, const ScriptRunner& runner, const Features& features,
                         Emphasis emphasis)
    : worker_(worker),
      runner_(runner),
      features_(features),
      emphasis_(emphasis),
      small_scripts_(for_small_scripts(worker.allowed())),
      large_scripts_(for_large_scripts(worker.allowed(), emphasis)),
      seed_(mix(worker.seed())),
      seeds_(seed_scripts(worker.allowed())) {
  const SearchSetup setup = worker.setup();
  if (setup.corpus_folders.empty() && setup.enumerated != nullptr) {
    enumerator_.emplace(worker.allowed());
    enumerator_->skip(*setup.enumerated);
  }
  if (!setup.restarted) return;
  // After a restart, keep a random half of the seeds. Otherwise a seed that killed the search would
  // kill it every time.
  for (std::deque<Script>* scripts :
       {&seeds_.small, &seeds_.stressed, &seeds_.hot, &seeds_.large}) {
    std::shuffle(scripts->begin(), scripts->end(), std::mt19937_64(seed_));
    scripts->resize(scripts->size() / 2);
  }
}

Candidate BatchSource::make(Script script, JitWarmup warmup, bool stresses_jit) {
  worker_.prepare(script, {});
  fit_literals(script, features_);
  auto kept = std::make_unique<Script>(std::move(script));
  Program program = runner_.write(*kept, {.stresses_jit = stresses_jit});
  return {std::move(kept), std::move(program), warmup, stresses_jit};
}

// Whether this run of the script is to stress the JIT: 1 in 8 do, or 7 in 8 with --stress-jit.
bool BatchSource::draw_stress(const Script& script) {
  return (mix(~seed_) % 8 == 0) != emphasis_.jit && runner_.can_stress_jit(script);
}

Script BatchSource::generate(Mutator& mutator) {
  Script script = mutator.generate(++seed_);
  if (seed_ % 2 == 0) mutator.mutate(script, mix(seed_));
  // Comparisons are most of the work, and their loops keep a JIT from compiling the script's calls
  // together. So three scripts in four compare rarely.
  if (mix(seed_) % 4 != 0) script.settings.compare_rarely = true;
  return script;
}

Candidate BatchSource::draw_small(bool is_slow) {
  if (std::optional<Script> next =
          enumerator_ && ++seed_ % 4 != 0 ? enumerator_->next() : std::nullopt) {
    Candidate enumerated = make(*std::move(next));
    enumerated.is_enumerated = true;
    return enumerated;
  }
  constexpr std::size_t few_operations = 8;
  Script script = generate(small_scripts_);
  if (is_slow && script.operations.size() > few_operations)
    script.operations.resize(few_operations);
  const bool stresses_jit = draw_stress(script);
  Candidate small = make(std::move(script), JitWarmup::once, stresses_jit);

  // A JIT does not compile a loop of many fewer rounds than this.
  constexpr std::int64_t least_hot_rounds = 100;
  constexpr std::uint64_t hot_runs_per_sustained = 32;
  // Without a JIT, later rounds seldom differ from the first, so loops get a small share.
  const std::int64_t quarters = emphasis_.jit ? 24 : features_.has("jit") ? 8 : 1;
  hot_credit_ += quarters * cost_of(small) / 4;
  if (hot_credit_ > 0 && rounds_for(JitWarmup::hot, small.program) >= least_hot_rounds) {
    small.warmup =
        ++hot_runs_ % hot_runs_per_sustained == 0 ? JitWarmup::sustained : JitWarmup::hot;
    hot_credit_ -= cost_of(small);
  }
  return small;
}

Candidate BatchSource::draw(bool is_slow) {
  if (!seeds_.small.empty()) return make(take_first(seeds_.small));
  if (!seeds_.stressed.empty()) return make(take_first(seeds_.stressed), JitWarmup::once, true);
  if (!next_large_ && !seeds_.hot.empty())
    next_large_ = make(take_first(seeds_.hot), JitWarmup::hot);
  if (!next_large_ && !seeds_.large.empty()) next_large_ = make(take_first(seeds_.large));
  // A fast Lua runs the hot and large seeds at once. Any other large script waits for its credit.
  if (next_large_ && !is_slow && !has_drawn_large_) return *std::exchange(next_large_, {});
  if (!next_large_) {
    constexpr std::int64_t most_slow_work = 100'000;
    has_drawn_large_ = true;
    Script script = generate(large_scripts_);
    const bool stresses_jit = draw_stress(script);
    next_large_ = make(std::move(script), JitWarmup::once, stresses_jit);
    if (is_slow && cost_of(*next_large_) > most_slow_work) next_large_.reset();
  }
  if (next_large_ && large_credit_ >= cost_of(*next_large_)) {
    large_credit_ -= cost_of(*next_large_);
    return *std::exchange(next_large_, {});
  }
  Candidate small = draw_small(is_slow);
  large_credit_ += cost_of(small) / 3;
  return small;
}

std::vector<Candidate> BatchSource::next(double seconds, double speed) {
  constexpr std::size_t most_scripts = 2048;
  // Lua 5.4 does about ten times this, and a Lua in JavaScript a fifth.
  constexpr double slow_speed = 600'000;
  std::vector<Candidate> batch;
  for (double left = seconds * speed; left > 0 && batch.size() < most_scripts;) {
    batch.push_back(waiting_.empty() ? draw(speed < slow_speed) : take_first(waiting_));
    left -= static_cast<double>(cost_of(batch.back()));
  }
  return batch;
}

void BatchSource::put_back(std::span<Candidate> candidates) {
  waiting_.insert(waiting_.begin(), std::move_iterator(candidates.begin()),
                  std::move_iterator(candidates.end()));
}

}  // namespace tablefuzz::lua
