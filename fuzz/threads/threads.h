// Scripts with threads: running them under a controlled scheduler, finding those that fail, cutting
// them down and drawing them. Each stands in for its one-thread namesake where Plan::threads > 1.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tablefuzz/check/run.h"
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

class Exploration;

// An endless supply of scripts. Run each, here or in a fork, before asking for the next: what its
// threads did decides what is tried after it.
class Explorer {
 public:
  Explorer(const Plan& plan, std::uint64_t seed);
  ~Explorer();

  Script& next();

 private:
  std::unique_ptr<Exploration> exploration_;
};

// Runs an Explorer's scripts while `going`. It starts from the scripts in the folders, and adds to
// the first. `restarted` says that an earlier process of this search has ended.
void search(const Plan& plan, std::uint64_t seed,
            const std::vector<std::filesystem::path>& corpus_folders, bool restarted,
            const std::function<bool()>& going, const std::function<void(Script&)>& run_one);

// As tablefuzz::shrink. Where a call can go only if the switches move, this moves them.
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

  // The last run, which was of this script, with its threads side by side. Empty if none began.
  std::string picture(const Script& script, const PlacesOf& places_of) const;
};

}  // namespace tablefuzz::threads
