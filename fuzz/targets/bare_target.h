// A subject under a fuzzer that is not ours to supervise. It must give the verdicts of `fuzz`.
#pragma once

#include "tablefuzz/sandbox/replayer.h"

namespace tablefuzz {

// The scripts, or folders of them, whose failures a bare target passes over. A target may define
// this; by default there are none.
std::vector<std::string> default_known();

class BareTarget {
 public:
  // Of make_subject(), default_choices() and default_known().
  BareTarget();

  const Plan& plan() { return replayer_.backend().plan(); }
  // Shows a failure as a fuzzer expects one: by aborting. `searching` is false while the fuzzer
  // only runs its files.
  void run(Script& script, bool searching);

 private:
  bool survives_in_child(const Script& script, bool searching);
  bool is_known(const Script& script, const Failure& failure, bool searching);

  std::unique_ptr<Subject> subject_;
  Replayer replayer_;
  Causes known_;
  std::uint64_t scripts_ = 0;
  int forced_hashes_to_skip_ = 0;
};

}  // namespace tablefuzz
