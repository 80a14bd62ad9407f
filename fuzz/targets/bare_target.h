// A bare target is a subject's program that libFuzzer, AFL++ or OSS-Fuzz runs directly, with no
// campaign around it. entry.cpp defines the functions that such a fuzzer calls, and they pass each
// script to a BareTarget. That runs it in the fuzzer's own process, and must give the same verdicts
// as `tablefuzz fuzz`. In a campaign, the same functions pass the scripts to a SearchLoop instead.
#pragma once

#include "tablefuzz/findings/triage.h"

namespace tablefuzz {

// The scripts, or folders of them, whose failures a bare target passes over. A target may define
// this; by default there are none.
std::vector<std::string> default_known();

class BareTarget {
 public:
  // Tests make_subject(), with default_choices() and default_known().
  BareTarget();

  const Plan& plan() { return triage_.backend().plan(); }
  // Prints a failure that is not known, and aborts, as a fuzzer expects. `searching` is false while
  // the fuzzer only runs the files that it was given.
  void run(Script& script, bool searching);

 private:
  bool survives_in_child(const Script& script, bool searching);
  bool is_known(const Script& script, const Failure& failure, bool searching);

  std::unique_ptr<Subject> subject_;
  Replayer replayer_;
  Triage triage_;
  std::uint64_t scripts_ = 0;
  int forced_hashes_to_skip_ = 0;
};

}  // namespace tablefuzz
