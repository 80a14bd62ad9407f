// The differences that one search finds. It begins by assuming no habit, not even an accepted one,
// and assumes each habit as the table shows it. So the search goes on past every difference, and an
// accepted habit that never shows can be pointed out.
#pragma once

#include "tablefuzz/findings/replayer.h"

namespace tablefuzz {

class Differences {
 public:
  // With `probes`, the habits that the probes show are assumed from the start. Without, the
  // accepted habits are.
  explicit Differences(Replayer& replayer, bool probes = true);

  // The backend whose plan has the habits that are assumed so far.
  Backend& backend() { return trials_.backend_under(assumed_); }

  // Assumes each habit that explains how the script failed on `backend()`, if the user has accepted
  // it or the checker has named it. Returns how the script fails then, if it still does.
  std::optional<Failure> get_past(const Script& script, Failure failure);
  // Whether a habit explains this minimised failure. If so, it is assumed from now on.
  bool explains(const Finding& finding);

  // Scripts that must pass before the search may say that it found nothing: the probes whose
  // failure no habit explains, a check that memory stays bounded, and the huge counts that fail.
  std::vector<Script> closing_scripts();

  // A minimised finding for each habit that has shown and is not accepted.
  std::vector<Finding> findings();
  // A warning for each accepted habit that has not shown.
  std::vector<std::string> unused_habits();

  double seconds_searched = 0;  // set by the search, for Finding::seconds

 private:
  void assume(Difference difference);

  Replayer& replayer_;
  HabitTrials& trials_;
  bool probes_;
  HabitNames assumed_;
  std::vector<Difference> shown_;
  std::map<std::string, Finding> minimised_;  // by habit
};

}  // namespace tablefuzz
