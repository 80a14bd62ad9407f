#include "tablefuzz/cli/driver_commands.h"

#include <fmt/format.h>

#include "tablefuzz/cli/commands.h"
#include "tablefuzz/cli/lua_commands.h"
#include "tablefuzz/subjects/driver/backend.h"

namespace tablefuzz::cli {
namespace {

int show_driver_test(const Options& options, Replayer& replayer) {
  const SavedScript saved = load_saved(options.paths.front());
  const Verdict verdict = replayer.replay(saved, {.expects_failure = true});
  const std::optional<Failure>& failure = verdict.result.failure;
  const driver::PrintedTest test =
      static_cast<driver::DriverBackend&>(*verdict.backend).print_test(saved.script, failure);
  fmt::print("{}", test.text);
  if (test.is_for_the_shell)
    fmt::print(stderr, "the driver does not serve `source`, so this test is for the shell\n");
  if (!failure) {
    fmt::print(stderr, "warning: the script passes on {}, so the test only makes its calls\n",
               replayer.subject());
  } else if (test.misses_failure) {
    fmt::print(stderr,
               "warning: the script fails, but this test does not; `replay` shows the failure\n");
  }
  return exit_passed;
}

}  // namespace

int run_driver(const Options& options) {
  const process::KeeperWait keepers;
  Replayer replayer = replayer_for(options, [&](const Choices& choices, const Checks& /*checks*/) {
    return std::make_unique<driver::DriverBackend>(options.subject.driver, choices);
  });
  if (options.command != Command::show) return run_command(options, replayer, nullptr);
  if (options.show_as == "lua") return show_as_lua(options, &replayer);
  return show_driver_test(options, replayer);
}

}  // namespace tablefuzz::cli
