// The main of each subject's program. The command runs it with runner_flag; on its own it is a
// libFuzzer target.
#include <unistd.h>

#include <cstdio>
#include <iostream>

#include "tablefuzz/build/installation.h"
#include "tablefuzz/campaign/campaign.h"
#include "tablefuzz/cli/commands.h"
#include "tablefuzz/cli/lua_commands.h"
#include "tablefuzz/cli/show_cpp.h"
#include "tablefuzz/sandbox/linked_backend.h"

extern "C" {
int LLVMFuzzerRunDriver(int* count, char*** arguments,
                        int (*test)(const std::uint8_t*, std::size_t));
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

// The checker counts leaks itself, for each script, and leaks a corrupt table on purpose. A small
// quarantine stays in the processor's cache, and still outlasts a script. Pages that go back to the
// system would only be faulted in again by the next script.
const char* __asan_default_options() {
  return "detect_leaks=0:quarantine_size_mb=8:thread_local_quarantine_size_kb=256:"
         "malloc_context_size=8:allocator_release_to_os_interval_ms=-1";
}
const char* __ubsan_default_options() { return "print_stacktrace=1"; }
}

namespace tablefuzz::cli {
namespace {

#ifdef TABLEFUZZ_HAS_LIBFUZZER
constexpr LinkedBackend::GuidedSearch guided_search = search_with_libfuzzer;
constexpr bool has_libfuzzer = true;
#else
constexpr LinkedBackend::GuidedSearch guided_search = nullptr;
constexpr bool has_libfuzzer = false;
#endif

// Sends standard output to the descriptor from now on.
void redirect_output(int descriptor) {
  std::cout.flush();
  std::fflush(stdout);
  dup2(descriptor, STDOUT_FILENO);
}

int run_linked(const std::vector<std::string>& arguments) {
  const std::unique_ptr<Subject> subject = make_subject();
  LinkedBackend::serve_if_restarted(*subject, guided_search, search_after_restart);
  // With no arguments, the command is only checking that this program can start.
  if (arguments.empty()) return exit_passed;
  if (const char* output = std::getenv(output_variable)) {
    redirect_output(std::stoi(output));
    close(std::stoi(output));
    unsetenv(output_variable);
  }
  const std::optional<Options> options = parse_command_line(arguments);
  if (!options) return exit_passed;
  if (options->command == Command::fuzz && !has_libfuzzer)
    throw std::runtime_error("`fuzz` needs libFuzzer, which comes with Clang; `check` does not");

  const auto make_backend = [&](const Choices& choices, const Checks& /*checks*/) {
    const std::filesystem::path& symbolizer = toolchain().symbolizer;
    return std::make_unique<LinkedBackend>(
        *subject, make_plan(subject->contract(), choices),
        CrashTriage({symbolizer.empty() ? "addr2line" : symbolizer.string()}), guided_search,
        Restart{true, {std::string(runner_flag)}, choices});
  };
  if (options->show_as == "cpp") {
    // A script may have cost operations although no option asks for them.
    Options showing = *options;
    showing.choices.cost = true;
    Replayer replayer = replayer_for(showing, make_backend);
    return show_as_cpp(*options, *subject, replayer);
  }
  Replayer replayer = replayer_for(*options, make_backend);
  if (options->show_as == "lua") return show_as_lua(*options, &replayer);
  return run_command(*options, replayer, subject.get());
}

}  // namespace
}  // namespace tablefuzz::cli

int main(int count, char** arguments) {
  using namespace tablefuzz::cli;
  if (count > 1 && arguments[1] == runner_flag) {
    const int status = guarded([&] { return run_linked({arguments + 2, arguments + count}); });
    // What the subject prints as the program ends is no part of the result.
    redirect_output(STDERR_FILENO);
    return status;
  }
#ifdef TABLEFUZZ_HAS_LIBFUZZER
  return LLVMFuzzerRunDriver(&count, &arguments, LLVMFuzzerTestOneInput);
#else
  std::fputs("This program was built without libFuzzer. Run it through `tablefuzz check`.\n",
             stderr);
  return exit_unable;
#endif
}
