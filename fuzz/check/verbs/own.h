// The checks of the user's own hooks: `call`, which makes one of tablefuzz_operations, and
// tablefuzz_audit.
#pragma once

#include "tablefuzz/check/checked_table.h"

namespace tablefuzz::check {

// The call that the operation stands for, or nothing if the subject has no operation of that name
// or cannot make it under these settings.
std::optional<Call> own_call_for(const Operation& operation, const Contract& contract,
                                 const Settings& settings);

// An operation is handed a copy of all that the table should hold, and may walk it. So that a run
// stays linear, the entries that its calls are handed are limited, in proportion to its other work.
class OwnCalls {
 public:
  // The script's last operation is made whatever that costs.
  void check(CheckedTable& checked, const Call& call, bool is_last);
  bool passed_over_any() const { return passed_over_; }

 private:
  bool can_afford(const CheckedTable& checked);

  std::uint64_t spent_ = 0;
  bool passed_over_ = false;
};

void check_own_audit(CheckedTable& checked);

}  // namespace tablefuzz::check
