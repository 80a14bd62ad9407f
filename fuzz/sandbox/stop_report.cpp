#include "tablefuzz/sandbox/stop_report.h"

#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <span>

#include "tablefuzz/sandbox/coverage.h"

namespace tablefuzz {
namespace {

constexpr const char* inherited_variable = "TABLEFUZZ_REPORT_STOPS";

struct StopSignal {
  int signal;
  const char* name;
  bool is_deliberate;
};
constexpr std::array<StopSignal, 6> stops{{{SIGABRT, "abort", true},
                                           {SIGILL, "ILL", true},
                                           {SIGTRAP, "TRAP", true},
                                           {SIGSEGV, "SEGV", false},
                                           {SIGBUS, "BUS", false},
                                           {SIGFPE, "FPE", false}}};

struct Frame {
  int number = 0;
  std::uintptr_t address = 0;
  // Printing starts at this return address, or at the frame that a signal interrupted. The frames
  // before that belong to this file.
  std::uintptr_t first = 0;
};

// The heap may be broken, so nothing here allocates.
int print_if_in_module(dl_phdr_info* module, std::size_t /*size*/, void* data) {
  const Frame& frame = *static_cast<Frame*>(data);
  const std::uintptr_t offset = frame.address - module->dlpi_addr;
  const std::span segments(module->dlpi_phdr, module->dlpi_phnum);
  if (std::none_of(segments.begin(), segments.end(), [offset](const auto& segment) {
        return segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz;
      }))
    return 0;
  std::array<char, PATH_MAX> program{};
  const bool is_program = *module->dlpi_name == '\0' &&
                          readlink("/proc/self/exe", program.data(), program.size() - 1) > 0;
  std::fprintf(stderr, "    #%d %#" PRIxPTR " (%s+%#" PRIxPTR ")\n", frame.number, frame.address,
               is_program ? program.data() : module->dlpi_name, offset);
  return 1;
}

_Unwind_Reason_Code print_frame(_Unwind_Context* context, void* data) {
  constexpr int most_frames = 32;
  Frame& frame = *static_cast<Frame*>(data);
  int was_interrupted = 0;
  const std::uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
  if (frame.number == 0 && was_interrupted == 0 && address != frame.first) return _URC_NO_REASON;
  // A return address may already belong to the line after the call.
  frame.address = was_interrupted != 0 ? address : address - 1;
  dl_iterate_phdr(print_if_in_module, &frame);
  return ++frame.number < most_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void report(const char* name, const void* first) {
  save_counters();
  // An assertion's text may still be in the buffer of stdout.
  fflush_unlocked(stdout);
  std::fprintf(stderr, "\n%s%s\n", stop_headline.data(), name);
  Frame frame{.first = reinterpret_cast<std::uintptr_t>(first)};
  _Unwind_Backtrace(print_frame, &frame);
  fflush_unlocked(stderr);
}

void on_signal(int signal) {
  for (const StopSignal& stop : stops) {
    if (stop.signal == signal) report(stop.name, nullptr);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// The exit handlers that a fork has inherited are its parent's, and must not run.
void on_exit_call(int status, void* /*unused*/) {
  report("exit", __builtin_return_address(0));
  _exit(status);
}

[[maybe_unused]] const bool inherited =
    std::getenv(inherited_variable) != nullptr && (report_stops(), true);

}  // namespace

void report_stops() {
  setenv(inherited_variable, "1", 1);
  for (const StopSignal& stop : stops) {
    struct sigaction before {};
    sigaction(stop.signal, nullptr, &before);
    // A sanitizer says more about a bad access than this can.
    if (stop.is_deliberate || before.sa_handler == SIG_DFL) std::signal(stop.signal, on_signal);
  }
  on_exit(on_exit_call, nullptr);
  at_quick_exit([] { report("exit", __builtin_return_address(0)); });
}

}  // namespace tablefuzz
