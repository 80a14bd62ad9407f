// The sandbox runs a subject in child processes, so that a crash or a hang is a failure like any
// other. The commands see only a Backend: LinkedBackend for a subject that is linked into this
// program, and another for a Lua interpreter. A new way to reach a table is a new Backend, which
// needs only `plan`, `judge`, `record` and `search`.
//
// A backend starts a Child (process.h) and exchanges messages with it (wire.h). A Supervisor kills
// the child if a call does not return. If the child dies, CrashTriage makes a Failure of its last
// output, with a Symbolizer to name the source lines.
#pragma once

#include <string>
#include <vector>

#include "tablefuzz/sandbox/coverage.h"
#include "tablefuzz/sandbox/crash_triage.h"
#include "tablefuzz/sandbox/search_loop.h"
#include "tablefuzz/sandbox/supervisor.h"

namespace tablefuzz {

class Backend {
 public:
  virtual ~Backend() = default;
  virtual const Plan& plan() const = 0;

  // Runs one script in another process.
  virtual Result judge(const Script& script, TimeLimit time_limit) = 0;
  // The same, in a process that shares nothing with earlier ones, not even a hash's random seed.
  virtual Result judge_anew(const Script& script, TimeLimit time_limit) {
    return judge(script, time_limit);
  }
  // Runs the script in another process, up to its failure if it has one, and records its calls.
  virtual void record(const Script& script, const std::optional<Failure>& failure,
                      Trace& trace) = 0;
  // The real calls that lead to the failure, as lines in the subject's language. May be empty.
  virtual std::string calls(const Script& /*script*/, const Failure& /*failure*/) { return ""; }

  // Runs scripts until the worker stops, usually with a SearchLoop. A campaign calls this in a
  // child process, so it may crash.
  virtual void search(Worker& worker) = 0;
  // A campaign calls this first, in that child. If the subject cannot run in a fork, it replaces
  // the child with a new process that carries out the orders, and returns an exit status only if
  // that fails. Otherwise it returns nothing.
  virtual std::optional<int> restart_search(int /*socket*/, int /*shared_memory*/,
                                            const std::string& /*orders*/) {
    return std::nullopt;
  }
  // What examines that child's output if it dies.
  virtual CrashTriage& triage() {
    static CrashTriage plain;
    return plain;
  }

  // As `judge`, and also gives the features that the run covered; see coverage.h.
  virtual std::pair<Result, std::vector<std::uint32_t>> cover(const Script& /*script*/,
                                                              TimeLimit /*time_limit*/) {
    throw std::runtime_error("this subject gives no coverage to merge by");
  }
  // The "path:line:column" of each edge, or an empty string if it is not in the table's own source.
  virtual std::vector<std::string> places_of(const std::vector<std::uint32_t>& edges) {
    return std::vector<std::string>(edges.size());
  }
  // The table's member functions that scripts have called so far. Empty if that is not recorded.
  virtual std::vector<std::string> members_called() const { return {}; }
};

// What the generators may put in a script that is to run under this plan.
GeneratorOptions generator_options_for(const Plan& plan);

bool hangs(const Result& result);
// Judges with the brief time limit. On a busy machine a slow call can exceed that, so a script
// that seems to hang is judged again with the full limit.
Result judge_confirming_hang(Backend& backend, const Script& script);

// Records the script's calls, with up to 200 tries if it is flaky. False if it never failed.
bool record_failure(Backend& backend, const Script& script, const Failure& failure, Trace& trace);

// Drops the operations after the one that failed.
void cut_after_failure(Script& script, const Failure& failure);

}  // namespace tablefuzz
