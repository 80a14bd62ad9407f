// The main of each subject's program. The command runs it with runner_flag; on its own it is a
// libFuzzer target.
#include <cstdio>

#include "commands.h"
#include "report_command.h"
#include "show_cpp.h"
#include "tablefuzz/build/installation.h"
#include "tablefuzz/campaign/campaign.h"
#include "tablefuzz/sandbox/linked_backend.h"

extern "C" {
int LLVMFuzzerRunDriver(int* count, char*** arguments,
                        int (*test)(const std::uint8_t*, std::size_t));
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

// The checker counts leaks itself, for each script, and leaks a corrupt table on purpose. A small
// quarantine stays in the processor's cache, and still outlasts a script.
const char* __asan_default_options() {
  return "detect_leaks=0:quarantine_size_mb=8:thread_local_quarantine_size_kb=256:malloc_context_"
         "size=8";
}
const char* __ubsan_default_options() { return "print_stacktrace=1"; }
}

namespace tablefuzz::cli {
namespace {

std::vector<std::string> symbolizer_command() {
  const std::filesystem::path& symbolizer = toolchain().symbolizer;
  if (symbolizer.empty()) return {"addr2line"};
  return {symbolizer.string(), "--output-style=GNU"};
}

int run_linked(const Options& options) {
#ifdef TABLEFUZZ_HAS_LIBFUZZER
  constexpr LinkedBackend::GuidedSearch guided_search = search_with_libfuzzer;
#else
  constexpr LinkedBackend::GuidedSearch guided_search = nullptr;
  if (options.command == Command::fuzz) {
    throw std::runtime_error("`fuzz` needs libFuzzer, which comes with Clang; `check` does not");
  }
#endif
  const std::unique_ptr<Subject> subject = make_subject();
  CrashTriage triage(symbolizer_command());
  const bool shows = options.command == Command::show;
  const Contract contract = subject->contract();
  const Choices choices = shows ? choices_to_show(options.choices, contract) : options.choices;
  LinkedBackend backend(*subject, make_plan(contract, choices), triage, guided_search);
  if (shows) return show_as_cpp(options, *subject, backend);
  if (options.command == Command::report) return report_command(options, &backend, subject.get());
  return run_command(options, backend, triage);
}

}  // namespace
}  // namespace tablefuzz::cli

int main(int count, char** arguments) {
  using namespace tablefuzz::cli;
  if (count > 1 && arguments[1] == runner_flag) {
    return guarded([&] {
      const std::optional<Options> options = parse_command_line({arguments + 2, arguments + count});
      return options ? run_linked(*options) : exit_passed;
    });
  }
#ifdef TABLEFUZZ_HAS_LIBFUZZER
  return LLVMFuzzerRunDriver(&count, &arguments, LLVMFuzzerTestOneInput);
#else
  std::fputs("This program was built without libFuzzer. Run it through `tablefuzz check`.\n",
             stderr);
  return exit_unable;
#endif
}
