// How the commands reach a subject: linked into this program, or behind an interpreter.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "tablefuzz/check/run.h"
#include "tablefuzz/sandbox/crash_triage.h"
#include "tablefuzz/sandbox/supervisor.h"
#include "tablefuzz/search/generator_options.h"

namespace tablefuzz {

// Runs a script, and may first edit it. Its byte form comes too, if that is at hand.
using RunScript = std::function<void(Script& script, std::string_view bytes)>;

GeneratorOptions generator_options_for(const Plan& plan);

// Where the table states of a run go, for libFuzzer to read beside its own counters.
StateCounters& state_counters();

// How many edges of the subject's code were compiled with a counter.
std::size_t edge_count();
// Of the features that Backend::cover gives, the edges alone, however often each was taken.
std::vector<std::uint32_t> edges_among(const std::vector<std::uint32_t>& features);

// What a search in this program's own process needs besides.
struct SearchSetup {
  // For libFuzzer, which adds to the first. With none, the search is random and exhaustive.
  std::vector<std::filesystem::path> corpus_folders;
  bool shares_corpus = false;
  bool restarted = false;
  // Whether a failure needs its exact identity at once, to be told from the known ones.
  bool pinpoints = true;
  RunOptions run_options;
  // How far the enumeration has got, if this worker does it.
  std::uint64_t* enumerated = nullptr;
  // A byte for each edge, which is set once a script has taken it.
  std::span<std::uint8_t> edges_taken;
  // If set, the search runs this and ends.
  std::optional<Script> only_script;
};

// A search, as its own child process sees it.
class Worker {
 public:
  virtual const GeneratorOptions& allowed() const = 0;
  virtual std::uint64_t seed() const = 0;
  // False once the search should return. It is killed soon after in any case.
  virtual bool going() const = 0;
  // Counts a script that ran, and hands on its failure unless that is a known one. The campaign
  // runs it again, and reports it as flaky if it then passes. Only a hang must come back.
  virtual void ran(const Script& script, const Result& result) = 0;

  virtual SearchSetup setup() { return {}; }
  // Before a script runs in this process: steers it around known failures, and leaves a copy for
  // the campaign in case the process dies. `bytes` is its byte form, if that is at hand.
  virtual void prepare(Script& /*script*/, std::string_view /*bytes*/) {}

 protected:
  ~Worker() = default;
};

class Backend {
 public:
  virtual ~Backend() = default;
  virtual const Plan& plan() const = 0;

  // Runs one script apart from this process: a crash or a hang is a failure like any other.
  virtual Result judge(const Script& script, TimeLimit time_limit) = 0;
  // The same, in a process that shares nothing with earlier ones, not even a hash's random seed.
  virtual Result judge_anew(const Script& script, TimeLimit time_limit) {
    return judge(script, time_limit);
  }

  // Runs the script apart from this process, as far as its failure if it has one, and records the
  // calls that are made.
  virtual void record(const Script& script, const std::optional<Failure>& failure,
                      Trace& trace) = 0;

  // The real calls that lead to the failure, as lines in the subject's language. May be empty.
  virtual std::string calls(const Script& /*script*/, const Failure& /*failure*/) { return ""; }

  // Looks for failing scripts. Called in a child process.
  virtual void search(Worker& worker) = 0;

  // Judges the script, and also gives a number for each thing that its run covered.
  virtual std::pair<Result, std::vector<std::uint32_t>> cover(const Script& /*script*/,
                                                              TimeLimit /*time_limit*/) {
    throw std::runtime_error("this subject gives no coverage to merge by");
  }
  // The "path:line:column" of each edge in the table's own source, or an empty string.
  virtual std::vector<std::string> places_of(const std::vector<std::uint32_t>& edges) {
    return std::vector<std::string>(edges.size());
  }
  // The table's member functions that scripts have called so far. None if that cannot be told.
  virtual std::vector<std::string> members_called() const { return {}; }

  // In a child that is about to search. If the subject cannot run in a fork, this becomes a new
  // process that carries out the orders, and returns an exit status only if it cannot.
  virtual std::optional<int> restart_search(int /*socket*/, int /*shared_memory*/,
                                            const std::string& /*orders*/) {
    return std::nullopt;
  }

  // For the deaths of searching processes.
  virtual CrashTriage& triage() {
    static CrashTriage plain;
    return plain;
  }
};

}  // namespace tablefuzz
