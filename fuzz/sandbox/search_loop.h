// The search loop of `fuzz`, `check` and GoogleTest, with or without threads. It joins three parts:
//
//   a ScriptSource   chooses the next script;
//   a function       runs it, in this process or in a child;
//   a Worker         steers it around known failures, takes its result, and says when to stop.
//
// libFuzzer cannot be a source, since it has a loop of its own. It calls SearchLoop::step instead.
#pragma once

#include <filesystem>

#include "tablefuzz/check/run.h"
#include "tablefuzz/search/generate/long_scripts.h"
#include "tablefuzz/search/script_source.h"

namespace tablefuzz {

// Runs a script, and may first edit it. `bytes` is its byte form, or empty if the caller has none.
using RunScript = std::function<void(Script& script, std::string_view bytes)>;

// How a campaign wants one of its processes to search.
struct SearchSetup {
  // A guided search starts from these, and adds to the first. With none, the search is unguided.
  std::vector<std::filesystem::path> corpus_folders;
  bool shares_corpus = false;  // other processes add to the first folder too
  bool restarted = false;      // an earlier process of this job has ended
  // Whether to `pinpoint` each failure at once, so that it can be told from the known ones.
  bool pinpoints = true;
  RunOptions run_options;
  // How many scripts of the enumeration have run. Null if this process is not to enumerate.
  std::uint64_t* enumerated = nullptr;
  // If set, the search runs this script and no other.
  std::optional<Script> only_script;
};

// Whoever a search works for: a job of a campaign, or one case of a GoogleTest property.
class Worker {
 public:
  virtual const GeneratorOptions& allowed() const = 0;
  virtual std::uint64_t seed() const = 0;
  virtual SearchSetup setup() { return {}; }

  // False once the search should return.
  virtual bool going() const = 0;
  // Call it before each script runs. It may edit the script to avoid known failures. A campaign
  // also copies the script here, in case the process dies. `bytes` is as for RunScript.
  virtual void prepare(Script& /*script*/, std::string_view /*bytes*/) {}
  // Call it with each result. A campaign runs a failing script again. If it then passes, a hang is
  // dropped and any other failure is reported as flaky.
  virtual void ran(const Script& script, const Result& result) = 0;

 protected:
  ~Worker() = default;
};

class SearchLoop {
 public:
  SearchLoop(Worker& worker, std::function<Result(const Script&)> run_script)
      : worker_(worker), run_script_(std::move(run_script)) {}

  // From now on, LongScripts get their share of the work, between the other scripts.
  void add_long_scripts() { long_scripts_.emplace(worker_.allowed(), worker_.seed()); }

  // Steps through the source's scripts, until it has no more or the worker stops.
  void run(ScriptSource& source);
  // Runs any long scripts that are due, and then this one. It is a RunScript.
  void step(Script& script, std::string_view bytes);

 private:
  void run_one(Script& script, std::string_view bytes);

  Worker& worker_;
  std::function<Result(const Script&)> run_script_;
  std::optional<LongScripts> long_scripts_;
};

}  // namespace tablefuzz
