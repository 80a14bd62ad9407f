// Threads that are stuck inside a table cannot be taken out of it, so such a run ends its process.
// violation_of_exit reads the reason back in the parent.
#pragma once

#include <string_view>

#include "tablefuzz/check/failure.h"

namespace tablefuzz::threads {

[[noreturn]] void exit_with(const Violation& violation);
// Ends the process because the run cannot be judged. This does not allocate, so it may be called
// from within the sanitizer.
[[noreturn]] void exit_unable(std::string_view reason);
// Ends the process once the sanitizer has printed a report. `doubt` says why the report may be
// false, or is empty.
[[noreturn]] void exit_after_report(std::string_view doubt);

}  // namespace tablefuzz::threads
