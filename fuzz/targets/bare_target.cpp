#include "tablefuzz/targets/bare_target.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "tablefuzz/sandbox/linked_backend.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz {
namespace {

Replayer replayer_of(Subject& subject) {
  LinkedBackend::serve_if_restarted(subject);
  return {{subject.contract().name},
          default_choices(),
          [&subject](const Choices& choices, const Checks& /*checks*/) {
            // A fuzzer's driver could mistake a restarted process for a run of its own. So restarts
            // are allowed only where a fork would lose the table's threads.
            return std::make_unique<LinkedBackend>(subject, make_plan(subject.contract(), choices),
                                                   CrashTriage({"addr2line"}), nullptr,
                                                   Restart{has_other_threads(), {}, choices});
          }};
}

}  // namespace

BareTarget::BareTarget()
    : subject_(make_subject()), replayer_(replayer_of(*subject_)), triage_(replayer_, false) {
  for (const std::string& habit : plan().habits.names)
    std::fprintf(stderr, "tablefuzz: habit: %s\n", habit.c_str());
  for (const std::string& path : default_known()) {
    for (const std::string& warning : add_known(list_known(path), replayer_, triage_.causes, true))
      std::fprintf(stderr, "tablefuzz: warning: %s\n", warning.c_str());
  }
}

bool BareTarget::is_known(const Script& script, const Failure& failure, bool searching) {
  Causes& causes = triage_.causes;
  if (causes.failures.entries.empty()) return false;
  if (searching && causes.passes_over(script, failure, scripts_)) return true;
  const auto minimise = [&](const Failure& seen) {
    return causes.minimise(script, seen, Seconds(5));
  };
  // The fuzzer cannot be moved to a plan with another habit, so a difference stops it as a bug
  // does.
  return triage_.classify(script, failure, {.passes_differences = false, .minimise = minimise})
      .bug->known;
}

// A legal blow-up, or a known crash or hang, would end this process. So a script that may meet one
// runs in a child first.
bool BareTarget::survives_in_child(const Script& script, bool searching) {
  const bool forces_hash = script.settings.hash.kind != HashKind::good;
  const bool may_blow_up =
      plan().habits.gives_up_on_collisions && (forces_hash || plan().contract.weak_own_hash);
  const auto& known = triage_.causes.failures.entries;
  if (!may_blow_up &&
      std::none_of(known.begin(), known.end(), [](const auto& each) { return each.fatal; }))
    return true;
  // A blow-up takes as long as hundreds of scripts, so after each, 200 scripts with a bad hash are
  // skipped.
  constexpr int skipped_per_blow_up = 200;
  if (searching && forces_hash && forced_hashes_to_skip_ > 0 && forced_hashes_to_skip_-- > 0)
    return false;

  const Result result = judge_confirming_hang(triage_.backend(), script);
  if (result.stopped_early()) forced_hashes_to_skip_ = skipped_per_blow_up;
  return !result.stopped_early() &&
         !(result.failure && is_known(script, *result.failure, searching));
}

void BareTarget::run(Script& script, bool searching) {
  ++scripts_;
  if (!survives_in_child(script, searching)) return;
  const Result result =
      run_and_pinpoint(script, *subject_, plan(), {.counters = &state_counters()});
  if (!result.failure || is_known(script, *result.failure, searching)) return;
  std::fprintf(stderr, "tablefuzz: %s\n%s%s", result.failure->identity().c_str(),
               to_text(script).c_str(), describe(*result.failure, script).c_str());
  if (const auto habit =
          replayer_.trials().habit_of(script, *result.failure, plan().habits.names, {})) {
    std::fprintf(stderr, "This is a difference: %s. If that is by design, accept the habit %s\n",
                 describe_habit(*habit).c_str(), habit->c_str());
  }
  std::abort();
}

}  // namespace tablefuzz
