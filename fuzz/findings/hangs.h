// Judging a script that seemed to hang in a search. The full limit on a call grows with the table,
// up to 10 minutes, and a search of a few seconds must not wait for that.
#pragma once

#include "tablefuzz/sandbox/backend.h"

namespace tablefuzz {

struct SuspectedHang {
  Script script;                   // the suspect, or a smaller script that fails
  std::optional<Failure> failure;  // of any kind; none if the script is only slow
  bool is_undecided = false;       // a call had not returned, but was still within its limit
};

// Runs the script under the full limit, for at most `allowance` of processor time. If a call is
// still running then, it looks for a smaller script, whose limit is shorter.
SuspectedHang judge_suspected_hang(Backend& backend, const Script& script, Seconds allowance);

}  // namespace tablefuzz
