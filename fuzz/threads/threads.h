// Tests a concurrent table, where Plan::threads is more than 1. A script then gives calls to
// several threads, and its `switch` operations say when one thread gives way to another. A
// scheduler lets only one thread run at a time, and can switch at each atomic operation and each
// lock, so a script runs the same way every time.
//
// ThreadSanitizer finds data races. The scheduler finds deadlocks and livelocks. The results of the
// calls must be linearizable: the model must give the same results for some order of them. An
// Explorer chooses the scripts for a search, and `run` and `shrink` here replace the functions of
// those names for one thread.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tablefuzz/check/run.h"
#include "tablefuzz/search/script_source.h"
#include "tablefuzz/search/shrink/shrinker.h"

namespace tablefuzz::threads {

bool has_threads(const Script& script);

// Throws unless this program has ThreadSanitizer and the scheduler's hooks. Call it before forking
// the processes that run scripts: it also sets up the memory that they report through.
void require_sanitizer();

// One line for each thing in this program that the scheduler or the sanitizer cannot see into.
std::vector<std::string> warnings();

// Call it in a child process, which must not fork afterwards. A data race, a deadlock and a
// livelock each end that process.
Result run(const Script& script, Subject& subject, const Plan& plan, RunOptions options = {});

// The deadlock or livelock that ended a process, if one did. Throws std::runtime_error if it ended
// because it could not be judged.
std::optional<Violation> violation_of_exit(int code, std::string_view output);

// If a process ended on a report of a data race that may be false: why it may be.
std::optional<std::string> doubt_of_exit(int code, std::string_view output);

// An endless source of scripts with threads. Run each, here or in a fork, before asking for the
// next: what its threads did decides what is tried after it.
class Explorer final : public ScriptSource {
 public:
  Explorer(const Plan& plan, std::uint64_t seed);
  ~Explorer() override;

  // Call it before `next`, in a campaign's job. The explorer starts from the scripts in the
  // folders, adds to the first folder, and prints its progress as libFuzzer does. `restarted` says
  // that an earlier process of the job has ended.
  void join_campaign(const std::vector<std::filesystem::path>& corpus_folders, bool restarted);
  Script& next() override;

 private:
  struct Campaign {
    bool is_joined = false;
    std::filesystem::path corpus_folder;
    std::size_t features = 0;
    std::size_t kept = 0;  // scripts
  };
  class Exploration;

  Campaign campaign_;
  std::vector<std::unique_ptr<Exploration>> explorations_;  // for 2 threads, for 3, and so on
  std::size_t turn_ = 0;
};

// As tablefuzz::shrink. If a call can be removed only by moving the switches, it moves them.
Script shrink(Script script, const GeneratorOptions& generator_options, ShrinkOptions options);

// The "file:line" in the table's own code for each stack of a sanitizer's raw frames, or "".
using PlacesOf =
    std::function<std::vector<std::string>(const std::vector<std::vector<std::string>>& stacks)>;

// While it lives, runs also note where in the source each thread gave way.
class Recording {
 public:
  Recording();
  ~Recording();
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  // Draws the last run, which must have been of this script, with its threads side by side. Empty
  // if no thread began.
  std::string picture(const Script& script, const PlacesOf& places_of) const;
};

}  // namespace tablefuzz::threads
