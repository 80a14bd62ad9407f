// The search: picks scenarios, gives each a share of schedules, and keeps those that show something
// new to come back to.
#include <fmt/format.h>

#include <fstream>

#include "scenarios.h"
#include "schedules.h"
#include "tablefuzz/script/bytes.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/threads/threads.h"

namespace tablefuzz::threads {

struct Explorer::State {
  State(const Plan& plan, std::uint64_t seed)
      : random(seed), scenarios(plan, random.bits()), schedules(random.bits()) {}

  // Learns from the last script's run.
  void observe() {
    if (last == nullptr) return;
    if (last == &probe) return scenarios.learn_growth(timeline());
    const Novelty novelty = schedules.observe();
    // Where no two threads touch one atomic or one lock, a switch can change little.
    constexpr std::size_t most_schedules = 24;
    constexpr std::size_t schedules_per_novelty = 4;
    if (spent == 0) share = std::min(2 + 2 * schedules.contended_steps(), most_schedules);
    // A long run counts as several.
    constexpr std::size_t steps_per_schedule = 256;
    spent += 1 + timeline().step_count / steps_per_schedule;
    if (novelty.count != 0) {
      features += novelty.count;
      share += schedules_per_novelty;
      kept.push_back(*last);
      if (on_kept) on_kept(novelty.first);
    }
    if (last_was_given) share = 0;
  }

  void next_scenario() {
    last_was_given = !given.empty();
    if (last_was_given) {
      schedules.start_from(given.back());
      given.pop_back();
    } else if (kept.empty() || random.one_in(2)) {
      schedules.start_from(scenarios.generate());
    } else {
      // The later a script was kept, the rarer what it showed.
      const Script& old = kept[std::max(random.below(kept.size()), random.below(kept.size()))];
      schedules.start_from(random.one_in(3) ? old : scenarios.mutate(old));
    }
    spent = 0;
  }

  search::Random random;
  Scenarios scenarios;
  Schedules schedules;
  bool probed = false;
  Script probe;
  Script* last = nullptr;
  std::size_t spent = 0;  // of this scenario's share of schedules
  std::size_t share = 0;
  std::size_t features = 0;
  std::vector<Script> given;  // each is run once, as it is, before any other
  bool last_was_given = false;
  std::vector<Script> kept;
  std::function<void(std::uint64_t first_feature)> on_kept;
};

Explorer::Explorer(const Plan& plan, std::uint64_t seed)
    : state_(std::make_unique<State>(plan, seed)) {}

Explorer::~Explorer() = default;

Script& Explorer::next() {
  // The probe is long, so a fault that shows at once should come before it.
  constexpr std::size_t kept_before_probe = 8;
  constexpr std::uint64_t scenarios_before_probe = 20;
  State& state = *state_;
  state.observe();
  if (state.spent >= state.share) {
    if (!state.probed &&
        (state.kept.size() >= kept_before_probe || state.random.one_in(scenarios_before_probe))) {
      state.probed = true;
      if (std::optional<Script> probe = state.scenarios.growth_probe()) {
        timeline().clear();
        return *(state.last = &(state.probe = *std::move(probe)));
      }
    }
    state.next_scenario();
  }
  return *(state.last = &state.schedules.next());
}

void search(const Plan& plan, std::uint64_t seed,
            const std::vector<std::filesystem::path>& corpus_folders, bool restarted,
            const std::function<bool()>& going, const std::function<void(Script&)>& run_one) {
  // Several searches may run at once.
  detach_timeline();
  Explorer explorer(plan, seed);
  Explorer::State& state = explorer.state();
  // One of these scripts may be what ended the last process, and would end each new one.
  std::vector<Script>& corpus = restarted ? state.kept : state.given;
  for (const std::filesystem::path& folder : corpus_folders) {
    for (const std::filesystem::path& file : list_inputs(folder)) {
      try {
        Script script = load_script(file);
        if (has_threads(script)) corpus.push_back(std::move(script));
      } catch (const ScriptError&) {
        continue;  // another search may be writing it
      }
    }
  }
  state.on_kept = [&](std::uint64_t first_feature) {
    // A campaign reads its progress from lines like libFuzzer's, and takes files named as its are.
    fmt::print(stderr, "#0 NEW cov: {0} ft: {0} corp: {1}\n", state.features, state.kept.size());
    if (corpus_folders.empty() || state.last_was_given) return;
    // Each new process meets the same features again, and so writes over the same files.
    std::ofstream(corpus_folders.front() / fmt::format("{:040x}", first_feature), std::ios::binary)
        << encode(state.kept.back());
  };
  while (going()) run_one(explorer.next());
}

}  // namespace tablefuzz::threads
