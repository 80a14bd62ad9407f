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
    const std::size_t novelties = schedules.observe();
    // Where no two threads touch one atomic or one lock, a switch can change little.
    constexpr std::size_t most_schedules = 48;
    if (++runs == 1) share = std::min(2 + 2 * schedules.contended_steps(), most_schedules);
    if (novelties == 0) return;
    features += novelties;
    share += most_schedules;
    kept.push_back(*last);
    if (on_kept) on_kept(*last);
  }

  void next_scenario() {
    if (!given.empty()) {
      schedules.start_from(given.back());
      given.pop_back();
    } else if (kept.empty() || random.one_in(2)) {
      schedules.start_from(scenarios.generate());
    } else {
      // The later a script was kept, the rarer what it showed.
      const Script& old = kept[std::max(random.below(kept.size()), random.below(kept.size()))];
      schedules.start_from(random.one_in(3) ? old : scenarios.mutate(old));
    }
    runs = 0;
  }

  search::Random random;
  Scenarios scenarios;
  Schedules schedules;
  bool probed = false;
  Script probe;
  Script* last = nullptr;
  std::size_t runs = 0;  // of this scenario
  std::size_t share = 0;
  std::size_t features = 0;
  std::vector<Script> given;  // to start from
  std::vector<Script> kept;
  std::function<void(const Script&)> on_kept;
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
  if (state.runs >= state.share) {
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
            const std::vector<std::filesystem::path>& corpus_folders,
            const std::function<bool()>& going, const std::function<void(Script&)>& run_one) {
  // Several searches may run at once.
  detach_timeline();
  Explorer explorer(plan, seed);
  Explorer::State& state = explorer.state();
  for (const std::filesystem::path& folder : corpus_folders) {
    for (const std::filesystem::path& file : list_inputs(folder)) {
      try {
        Script script = load_script(file);
        const auto in_a_thread = [](const Operation& each) { return each.thread != 0; };
        if (std::any_of(script.operations.begin(), script.operations.end(), in_a_thread))
          state.given.push_back(std::move(script));
      } catch (const ScriptError&) {
        continue;  // another search may be writing it
      }
    }
  }
  state.on_kept = [&](const Script& script) {
    // A campaign reads its progress from lines like libFuzzer's.
    fmt::print(stderr, "#0 NEW cov: {0} ft: {0} corp: {1}\n", state.features, state.kept.size());
    if (corpus_folders.empty()) return;
    const std::string bytes = encode(script);
    std::ofstream(corpus_folders.front() / fmt::format("{:016x}", std::hash<std::string>()(bytes)),
                  std::ios::binary)
        << bytes;
  };
  while (going()) run_one(explorer.next());
}

}  // namespace tablefuzz::threads
