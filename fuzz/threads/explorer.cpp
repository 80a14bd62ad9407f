// Chooses the scripts of a search with threads. It picks a scenario, which is the calls of each
// thread, and runs it under a number of schedules. A script that shows something new is kept, and
// later scenarios are often mutations of the kept ones.
//
// Each number of threads, from 2 up, has an exploration of its own, and they take turns. So a
// search with three threads runs, among its scripts, all that the same seed gives with two.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "tablefuzz/script/bytes.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/threads/scenarios.h"
#include "tablefuzz/threads/schedules.h"
#include "tablefuzz/threads/threads.h"

namespace tablefuzz::threads {

namespace {

// The number of threads whose exploration a saved script belongs to.
int calling_threads_of(const Script& script) {
  int highest = 2;
  for (const Operation& operation : script.operations) {
    if (operation.thread <= limits::calling_threads)
      highest = std::max<int>(highest, operation.thread);
  }
  return highest;
}

}  // namespace

class Explorer::Exploration {
 public:
  Exploration(const Plan& plan, int threads, std::uint64_t seed, Campaign& campaign)
      : threads_(threads),
        campaign_(campaign),
        random_(seed),
        scenarios_(plan, threads, random_.bits()),
        schedules_(random_.bits()) {}

  // Learns from the run of the script that `next` gave last.
  void observe() {
    if (last_ == &probe_) {
      scenarios_.learn_growth(timeline());
    } else if (last_ != nullptr) {
      observe_schedule();
    }
  }

  bool is_between_scenarios() const { return spent_ >= share_; }
  bool has_given_scripts() const { return !given_.empty(); }

  Script& next() {
    if (is_between_scenarios()) {
      if (probe_is_due()) {
        timeline().clear();
        probe_ = scenarios_.growth_probe();
        return *(last_ = &probe_);
      }
      next_scenario();
    }
    return *(last_ = &schedules_.next());
  }

  // With `runs`, the script is run as it is before any other. Otherwise it is only mutated.
  void start_from(Script script, bool runs) {
    (runs ? given_ : kept_).push_back(std::move(script));
  }

 private:
  // The growth probe finds the sizes at which the table grows. It is long, so it waits until 8
  // scripts are kept, and a shallow bug is found first. If it was shortened to avoid a known
  // failure, it is tried again after about 20 scenarios.
  bool probe_is_due() {
    constexpr std::size_t kept_before_probe = 8;
    constexpr std::uint64_t scenarios_before_probe = 20;
    if (!scenarios_.threads_insert() || std::ssize(probe_.operations) == Scenarios::probed_keys)
      return false;
    return (probe_.operations.empty() && last_ != &probe_ && kept_.size() >= kept_before_probe) ||
           random_.one_in(scenarios_before_probe);
  }

  void observe_schedule() {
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
      keep_last(novelty);
    }
    if (last_was_given_) share_ = 0;
  }

  // A campaign reads its progress from lines like libFuzzer's, and gathers files that are named as
  // libFuzzer's are, with 40 hexadecimal digits.
  void keep_last(const Novelty& novelty) {
    kept_.push_back(*last_);
    campaign_.features += novelty.count;
    ++campaign_.kept;
    if (campaign_.is_joined)
      fmt::print(stderr, "#0 NEW cov: {0} ft: {0} corp: {1}\n", campaign_.features, campaign_.kept);
    if (campaign_.corpus_folder.empty() || last_was_given_) return;
    // The name is that of the first new feature. So a restarted process, which meets the same
    // features again, overwrites these files and does not add to them.
    const std::string name = fmt::format("{:x}{:039x}", threads_ - 2, novelty.first);
    std::ofstream(campaign_.corpus_folder / name, std::ios::binary) << encode(kept_.back());
  }

  void next_scenario() {
    last_was_given_ = !given_.empty();
    if (last_was_given_) {
      schedules_.start_from(given_.back());
      given_.pop_back();
    } else if (kept_.empty() || random_.one_in(2)) {
      schedules_.start_from(scenarios_.generate());
    } else {
      // A script that was kept later showed something rarer, so later ones are preferred.
      const Script& old = kept_[std::max(random_.below(kept_.size()), random_.below(kept_.size()))];
      schedules_.start_from(random_.one_in(4) ? old : scenarios_.mutate(old));
    }
    spent_ = 0;
  }

  int threads_;
  Campaign& campaign_;
  search::Random random_;
  Scenarios scenarios_;
  Schedules schedules_;
  std::vector<Script> given_;  // each is run once, as it is, before any other
  std::vector<Script> kept_;   // those that showed something new
  Script probe_;
  Script* last_ = nullptr;
  bool last_was_given_ = false;
  std::size_t spent_ = 0;  // of this scenario's share of schedules
  std::size_t share_ = 0;
};

Explorer::Explorer(const Plan& plan, std::uint64_t seed) {
  for (int threads = 2; threads <= std::max(plan.threads, 2); ++threads) {
    explorations_.push_back(std::make_unique<Exploration>(plan, threads, seed, campaign_));
    seed = mix(seed + 1);
  }
  turn_ = explorations_.size() - 1;
}

Explorer::~Explorer() = default;

Script& Explorer::next() {
  explorations_[turn_]->observe();
  if (explorations_[turn_]->is_between_scenarios()) {
    const auto given = std::find_if(explorations_.begin(), explorations_.end(),
                                    [](const auto& each) { return each->has_given_scripts(); });
    turn_ = given != explorations_.end() ? given - explorations_.begin()
                                         : (turn_ + 1) % explorations_.size();
  }
  return explorations_[turn_]->next();
}

void Explorer::join_campaign(const std::vector<std::filesystem::path>& corpus_folders,
                             bool restarted) {
  // Other jobs run at the same time, and must not share this one's timeline.
  detach_timeline();
  campaign_.is_joined = true;
  if (!corpus_folders.empty()) campaign_.corpus_folder = corpus_folders.front();
  for (const std::filesystem::path& folder : corpus_folders) {
    for (const std::filesystem::path& file : list_inputs(folder)) {
      try {
        Script script = load_script(file);
        if (!has_threads(script)) continue;
        const std::size_t place =
            std::min<std::size_t>(calling_threads_of(script) - 2, explorations_.size() - 1);
        // After a restart the scripts are not all run again: one may have ended the last process,
        // and would end each new one.
        explorations_[place]->start_from(std::move(script), !restarted);
        if (restarted) ++campaign_.kept;
      } catch (const ScriptError&) {
        continue;  // another job may be writing it
      }
    }
  }
}

}  // namespace tablefuzz::threads
