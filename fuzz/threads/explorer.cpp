// Chooses the scripts of a search with threads. It picks a scenario, which is the calls of each
// thread, and runs it under a number of schedules. A script that shows something new is kept, and
// later scenarios are often mutations of the kept ones.
#include <fmt/format.h>

#include <fstream>

#include "tablefuzz/script/bytes.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/threads/scenarios.h"
#include "tablefuzz/threads/schedules.h"
#include "tablefuzz/threads/threads.h"

namespace tablefuzz::threads {

class Explorer::Exploration {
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

  void join_campaign(const std::vector<std::filesystem::path>& corpus_folders, bool restarted) {
    // Other jobs run at the same time, and must not share this one's timeline.
    detach_timeline();
    prints_progress_ = true;
    if (!corpus_folders.empty()) corpus_folder_ = corpus_folders.front();
    // After a restart the scripts are not all run again: one may have ended the last process, and
    // would end each new one.
    std::vector<Script>& corpus = restarted ? kept_ : given_;
    for (const std::filesystem::path& folder : corpus_folders) {
      for (const std::filesystem::path& file : list_inputs(folder)) {
        try {
          Script script = load_script(file);
          if (has_threads(script)) corpus.push_back(std::move(script));
        } catch (const ScriptError&) {
          continue;  // another job may be writing it
        }
      }
    }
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
      keep_last(novelty);
    }
    if (last_was_given_) share_ = 0;
  }

  // A campaign reads its progress from lines like libFuzzer's, and gathers files that are named as
  // libFuzzer's are, with 40 hexadecimal digits.
  void keep_last(const Novelty& novelty) {
    kept_.push_back(*last_);
    features_ += novelty.count;
    if (prints_progress_)
      fmt::print(stderr, "#0 NEW cov: {0} ft: {0} corp: {1}\n", features_, kept_.size());
    if (corpus_folder_.empty() || last_was_given_) return;
    // The name is that of the first new feature. So a restarted process, which meets the same
    // features again, overwrites these files and does not add to them.
    std::ofstream(corpus_folder_ / fmt::format("{:040x}", novelty.first), std::ios::binary)
        << encode(kept_.back());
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

  search::Random random_;
  Scenarios scenarios_;
  Schedules schedules_;
  std::vector<Script> given_;  // each is run once, as it is, before any other
  std::vector<Script> kept_;   // those that showed something new
  std::filesystem::path corpus_folder_;
  bool prints_progress_ = false;
  std::size_t features_ = 0;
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

void Explorer::join_campaign(const std::vector<std::filesystem::path>& corpus_folders,
                             bool restarted) {
  exploration_->join_campaign(corpus_folders, restarted);
}

}  // namespace tablefuzz::threads
