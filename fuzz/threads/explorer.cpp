// The search: picks scenarios, gives each a share of schedules, and keeps those that show something
// new to come back to.
#include <fmt/format.h>

#include <fstream>

#include "tablefuzz/script/bytes.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/threads/scenarios.h"
#include "tablefuzz/threads/schedules.h"
#include "tablefuzz/threads/threads.h"

namespace tablefuzz::threads {

class Exploration {
 public:
  Exploration(const Plan& plan, std::uint64_t seed)
      : random_(seed), scenarios_(plan, random_.bits()), schedules_(random_.bits()) {}

  Script& next() {
    if (last_ == &probe_) {
      scenarios_.learn_growth(timeline());
    } else if (last_ != nullptr) {
      observe();
    }
    if (spent_ >= share_) {
      if (probe_is_due()) {
        timeline().clear();
        probe_ = Scenarios::growth_probe();
        return *(last_ = &probe_);
      }
      next_scenario();
    }
    return *(last_ = &schedules_.next());
  }

  std::vector<Script> given;  // each is run once, as it is, before any other
  std::vector<Script> kept;
  std::function<void(const Novelty&, bool was_given)> on_kept;

 private:
  // The probe is long, so a fault that shows at once should come before it. It is run again if it
  // was cut short to steer round a known failure.
  bool probe_is_due() {
    constexpr std::size_t kept_before_probe = 8;
    constexpr std::uint64_t scenarios_before_probe = 20;
    if (!scenarios_.threads_insert() || std::ssize(probe_.operations) == Scenarios::probed_keys)
      return false;
    return (probe_.operations.empty() && last_ != &probe_ && kept.size() >= kept_before_probe) ||
           random_.one_in(scenarios_before_probe);
  }

  // Learns from the last script's run.
  void observe() {
    const Novelty novelty = schedules_.observe();
    // Where no two threads touch one atomic or one lock, a switch can change little.
    constexpr std::size_t most_schedules = 24;
    constexpr std::size_t schedules_per_novelty = 4;
    if (spent_ == 0) share_ = std::min(2 + 2 * schedules_.contended_steps(), most_schedules);
    // A long run counts as several.
    constexpr std::size_t steps_per_schedule = 256;
    spent_ += 1 + timeline().step_count / steps_per_schedule;
    if (novelty.count != 0) {
      share_ += schedules_per_novelty;
      kept.push_back(*last_);
      if (on_kept) on_kept(novelty, last_was_given_);
    }
    if (last_was_given_) share_ = 0;
  }

  void next_scenario() {
    last_was_given_ = !given.empty();
    if (last_was_given_) {
      schedules_.start_from(given.back());
      given.pop_back();
    } else if (kept.empty() || random_.one_in(2)) {
      schedules_.start_from(scenarios_.generate());
    } else {
      // The later a script was kept, the rarer what it showed.
      const Script& old = kept[std::max(random_.below(kept.size()), random_.below(kept.size()))];
      schedules_.start_from(random_.one_in(4) ? old : scenarios_.mutate(old));
    }
    spent_ = 0;
  }

  search::Random random_;
  Scenarios scenarios_;
  Schedules schedules_;
  Script probe_;
  Script* last_ = nullptr;
  bool last_was_given_ = false;
  std::size_t spent_ = 0;  // of this scenario's share of schedules
  std::size_t share_ = 0;
};

Explorer::Explorer(const Plan& plan, std::uint64_t seed)
    : exploration_(std::make_unique<Exploration>(plan, seed)) {}

Explorer::~Explorer() = default;

Script& Explorer::next() { return exploration_->next(); }

void search(const Plan& plan, std::uint64_t seed,
            const std::vector<std::filesystem::path>& corpus_folders, bool restarted,
            const std::function<bool()>& going, const std::function<void(Script&)>& run_one) {
  // Several searches may run at once.
  detach_timeline();
  Exploration exploration(plan, seed);
  // One of these scripts may be what ended the last process, and would end each new one.
  std::vector<Script>& corpus = restarted ? exploration.kept : exploration.given;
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
  std::size_t features = 0;
  exploration.on_kept = [&](const Novelty& novelty, bool was_given) {
    // A campaign reads its progress from lines like libFuzzer's, and takes files named as its are.
    features += novelty.count;
    fmt::print(stderr, "#0 NEW cov: {0} ft: {0} corp: {1}\n", features, exploration.kept.size());
    if (corpus_folders.empty() || was_given) return;
    // Each new process meets the same features again, and so writes over the same files.
    std::ofstream(corpus_folders.front() / fmt::format("{:040x}", novelty.first), std::ios::binary)
        << encode(exploration.kept.back());
  };
  while (going()) run_one(exploration.next());
}

}  // namespace tablefuzz::threads
