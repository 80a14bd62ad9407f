// Tells a difference from a bug. A failure is a difference if some habit of the closed list
// explains it: the checker has named that habit, or the script passes once the habit is assumed.
// Nothing here accepts a habit; only the user does.
#pragma once

#include "tablefuzz/check/habits.h"
#include "tablefuzz/sandbox/backend.h"

namespace tablefuzz {

// A script that fails because the table has a habit.
struct Difference {
  std::string habit;
  Script script;
  Failure failure;
  HabitNames assumed;  // the habits that were assumed when it failed
  double seconds = 0;  // of search, until it was found
};

// What a fixed set of small scripts, the probes, shows of a table that is allowed no habit.
struct Probed {
  std::vector<Difference> differences;
  std::vector<Script> failing;  // the probes whose failure no habit explains
  std::vector<Script> scripts;  // all that were run
};

class HabitTrials {
 public:
  // Gives the backend whose plan assumes just these habits.
  using BackendUnder = std::function<Backend&(const HabitNames&)>;

  explicit HabitTrials(BackendUnder given) : backend_under(std::move(given)) {}

  // The probes run on the first call. This and the functions below throw Interrupted.
  const Probed& probed();
  // The habit that explains how the script fails under the `assumed` ones. It is one that the
  // probes show, one that the failure itself points to, or one of the `accepted`.
  std::optional<std::string> habit_of(const Script& script, const Failure& failure,
                                      const HabitNames& assumed, const HabitNames& accepted);
  // The same, but only for the habits that the failure itself points to.
  std::optional<std::string> evident_habit_of(const Script& script, const Failure& failure,
                                              const HabitNames& assumed);
  Result judge(const Script& script, const HabitNames& assumed);

  const BackendUnder backend_under;

 private:
  // Whether the script passes its failing step once `habit` is assumed too.
  bool gets_further(const Script& script, const Failure& failure, HabitNames assumed,
                    const std::string& habit);

  std::optional<Probed> probed_;
  bool has_hung_ = false;
};

// The habit that the checker named in the failure, or an empty string.
std::string named_habit(const Failure& failure);

// In probes.cpp.
Probed run_probes(HabitTrials& trials);

}  // namespace tablefuzz
