// Sets ThreadSanitizer up, and decides which of its reports stand.
#include <string_view>

#include "tablefuzz/threads/endings.h"
#include "tablefuzz/threads/sanitizer.h"

extern "C" int __tsan_get_report_data(const void* report, const char** kind, int* count,
                                      int* stacks, int* accesses, int* locations, int* mutexes,
                                      int* threads, int* thread_ids, void** sleep_trace,
                                      std::size_t trace_size);

namespace {

bool is_of_a_data_race(const void* report) {
  const char* kind = "";
  int unused = 0;
  void* no_trace = nullptr;
  __tsan_get_report_data(report, &kind, &unused, &unused, &unused, &unused, &unused, &unused,
                         &unused, &no_trace, 1);
  return std::string_view(kind).starts_with("data-race");
}

}  // namespace

extern "C" {

// The linker is told to find this symbol, which makes it take all the hooks from their archive.
extern const bool tablefuzz_thread_hooks;
const bool tablefuzz_thread_hooks = true;

// The first report ends the process, with raw frames as AddressSanitizer leaves them. An order of
// locks that could deadlock is not reported: the search finds the deadlock, if there is one.
const char* __tsan_default_options() {
  return "halt_on_error=1:symbolize=0:stack_trace_format='    #%n %p  (%m+%o)':detect_deadlocks=0:"
         "report_thread_leaks=0:report_signal_unsafe=0:die_after_fork=0:atexit_sleep_ms=0:"
         "handle_abort=1:handle_sigill=1:allocator_may_return_null=1";
}

// The runtime calls this after it has printed a report. The process ends here, so that
// halt_on_error=0 in a user's TSAN_OPTIONS cannot let the script pass.
void __tsan_on_report(const void* report) {
  using namespace tablefuzz::threads;
  exit_after_report(is_of_a_data_race(report) ? std::string_view(race_policy().doubt) : "");
}

}  // extern "C"

namespace __tsan {

class ReportDesc;

// The runtime calls this before it prints a report, and drops the report if it returns true.
bool OnReport(const ReportDesc* report, bool suppressed) {
  return suppressed || (tablefuzz::threads::race_policy().skipped && is_of_a_data_race(report));
}

}  // namespace __tsan
