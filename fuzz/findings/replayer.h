// Runs saved scripts on one subject, for `replay`, `report`, a resumed campaign, --known and
// GoogleTest. Only this decides that a saved script has passed: it must not fail, and all of it
// must have run under the checks that found it. A Replayer also owns the subject's backends, one
// for each set of checks and assumed habits.
#pragma once

#include <map>
#include <memory>

#include "tablefuzz/findings/causes.h"
#include "tablefuzz/findings/habit_trials.h"
#include "tablefuzz/findings/saved_script.h"

namespace tablefuzz {

struct Verdict {
  enum class Status : std::uint8_t {
    failed,
    passed,
    passed_elsewhere,  // it passed here, but was found on another subject
    ended_early,       // it is no finding, and the table legally gave up before its end
    unchecked,         // it did not fail, but an operation or a check was left out
  };
  Status status = Status::passed;
  Result result;
  std::string reason;          // for the last three statuses, a sentence that says why
  Backend* backend = nullptr;  // the one that ran it
  // If it failed only by a difference: as in Finding.
  std::string habit;
  std::string difference;
};

struct ReplayOptions {
  // Whether a finding also gets the checks that found it.
  bool adds_checks = true;
  // A finding that passes is tried again, in case it is flaky. With this, any script is.
  bool expects_failure = false;
  bool tries_again = true;  // if false, no script is
  Seconds time_for_flaky = std::chrono::minutes(1);
};

class Replayer {
 public:
  using MakeBackend = std::function<std::unique_ptr<Backend>(const Choices&, const Checks&)>;

  // `names` are those that the subject goes by, the best first. `checks` adds to the choices' own.
  Replayer(std::vector<std::string> names, Choices choices, MakeBackend make, Checks checks = {});

  // Its trials hold pointers to it.
  Replayer(const Replayer&) = delete;
  Replayer& operator=(const Replayer&) = delete;

  // The backend for the choices as they were given, with the standing habits.
  Backend& backend() { return trials().backend_under(standing_habits()); }
  HabitTrials& trials() { return trials_with({}); }

  // The habits that the user has accepted. There are none under --strict.
  const HabitNames& accepted_habits() const { return choices_.habits; }
  // The accepted habits, without any binding one that the probes no longer show. To assume that
  // would fail a table which has been corrected.
  const HabitNames& standing_habits();
  bool accepts(const std::string& habit) const {
    return covers(accepted_habits(), habit) || covers(known_habits, habit);
  }
  HabitNames known_habits;  // those that the scripts of --known show

  const std::string& subject() const { return names_.front(); }
  // False only if the script is known to be another subject's finding.
  bool may_own(const SavedScript& saved) const;
  // The opening comments to save with a finding that `finder` ran.
  Origin origin_of(const Finding& finding, const Backend& finder) const;

  // Throws Interrupted.
  Verdict replay(const SavedScript& saved, const ReplayOptions& options = {});

 private:
  HabitTrials& trials_with(Checks checks);
  Verdict judge_past_differences(const Script& script, const Checks& checks);
  std::string why_unchecked(const SavedScript& saved, const Result& result,
                            const Backend& runner) const;
  const Checks& checks_in(const Backend& runner) const;

  std::vector<std::string> names_;
  Choices choices_;
  Checks checks_;
  MakeBackend make_;
  std::map<std::pair<Checks, HabitNames>, std::unique_ptr<Backend>> backends_;
  std::map<Checks, HabitTrials> trials_;
  std::optional<HabitNames> standing_;
};

// Runs the scripts of --known, and adds their failures to the causes. Returns a warning for each
// that shows no bug. If the caller `searches`, a script that fails only with checks that the search
// lacks is left out.
std::vector<std::string> add_known(const std::vector<std::filesystem::path>& files,
                                   Replayer& replayer, Causes& causes, bool searches);

// A script that the user names is a regression script, unless it is one of the known files or has
// no extension, as a corpus's files have none. Without known files, there is nothing to tell apart.
Input input_of(const std::filesystem::path& file, const std::vector<std::filesystem::path>& known);

// The finding of a script that has failed, confirmed in new processes.
Finding finding_of(const SavedScript& saved, const Verdict& verdict);

}  // namespace tablefuzz
