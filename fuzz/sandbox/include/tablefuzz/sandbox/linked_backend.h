// A subject that is linked into this program. It only ever runs in forks of this process.
#pragma once

#include <memory>

#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/sandbox/crash_triage.h"

namespace tablefuzz {

// Of the features that `cover` gives, the edges alone, however often each was taken.
std::vector<std::uint32_t> edges_among(const std::vector<std::uint32_t>& features);

class LinkedBackend final : public Backend {
 public:
  // Runs libFuzzer, which calls the function with each script. It is given by the programs that
  // have libFuzzer, so that the others need not link it.
  using GuidedSearch = void (*)(Worker& worker, const RunScript& run);

  // Adds the habits that the subject shows to the plan.
  LinkedBackend(Subject& subject, Plan plan, CrashTriage triage = CrashTriage(),
                GuidedSearch guided_search = nullptr);
  ~LinkedBackend() override;

  const Plan& plan() const override { return plan_; }
  Result judge(const Script& script, Patience patience) override;
  // As `judge`, with RunOptions::work_limit.
  Result judge_within(const Script& script, Patience patience,
                      std::optional<std::uint64_t> work_limit);
  void record(const Script& script, const std::optional<Failure>& failure, Trace& trace) override;
  void search(Worker& worker) override;
  std::pair<Result, std::vector<std::uint32_t>> cover(const Script& script) override;

 private:
  class Sandbox;

  Subject& subject_;
  Plan plan_;
  CrashTriage triage_;
  GuidedSearch guided_search_;
  // Brief judgements share one for as long as it lives, since a fork costs a hundred short runs.
  std::unique_ptr<Sandbox> shared_sandbox_;
};

}  // namespace tablefuzz
