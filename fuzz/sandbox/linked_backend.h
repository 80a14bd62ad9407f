// A subject that is linked into this program. It only ever runs in children of this process.
#pragma once

#include <memory>

#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/sandbox/restart.h"

namespace tablefuzz {

class LinkedBackend final : public Backend {
 public:
  // Runs libFuzzer, which calls `run` with each script. Programs that have libFuzzer pass this in,
  // so that the others need not link it.
  using GuidedSearch = void (*)(Worker& worker, const RunScript& run);
  // Carries out Handover::search, and gives the exit status.
  using RestartedSearch = int (*)(Backend& backend, const Handover& handover);

  LinkedBackend(Subject& subject, Plan plan, CrashTriage triage = CrashTriage(),
                GuidedSearch guided_search = nullptr, Restart restart = {});
  ~LinkedBackend() override;

  // Call it early. In a process that a backend has started anew (see restart.h), it does what that
  // backend asks and exits. In any other process it returns.
  static void serve_if_restarted(Subject& subject, GuidedSearch guided_search = nullptr,
                                 RestartedSearch search = nullptr);

  const Plan& plan() const override { return plan_; }
  Result judge(const Script& script, TimeLimit time_limit) override;
  Result judge_anew(const Script& script, TimeLimit time_limit) override;
  void record(const Script& script, const std::optional<Failure>& failure, Trace& trace) override;
  std::string calls(const Script& script, const Failure& failure) override;
  void search(Worker& worker) override;
  std::pair<Result, std::vector<std::uint32_t>> cover(const Script& script,
                                                      TimeLimit time_limit) override;
  std::vector<std::string> places_of(const std::vector<std::uint32_t>& edges) override;
  std::vector<std::string> members_called() const override;
  std::optional<int> restart_search(int socket, int shared_memory,
                                    const std::string& orders) override;
  CrashTriage& triage() override { return triage_; }

  // If set, it gives each script's RunOptions::work_limit.
  std::optional<std::uint64_t> (*work_limit_for)(const Script&) = nullptr;

 private:
  class Sandbox;

  Result judge_in(std::unique_ptr<Sandbox>& sandbox, const Script& script, TimeLimit time_limit,
                  bool anew, std::vector<std::uint32_t>* features = nullptr);

  Subject& subject_;
  Plan plan_;
  CrashTriage triage_;
  GuidedSearch guided_search_;
  Restart restart_;
  bool forks_ = true;  // the subject has no thread that a fork would lose
  // Brief runs share one child for as long as it lives, since a fork costs as much as a hundred
  // short runs.
  std::unique_ptr<Sandbox> shared_sandbox_;
};

}  // namespace tablefuzz
