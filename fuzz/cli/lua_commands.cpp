#include "tablefuzz/cli/lua_commands.h"

#include <fmt/format.h>

#include "tablefuzz/script/load.h"

namespace tablefuzz::cli {

int show_as_lua(const Options& options, Replayer* replayer, const LuaProgramFails& fails) {
  const SavedScript saved = load_saved(options.paths.front());
  const bool stress_jit = options.stress_jit || saved.checks().contains(stress_jit_check);
  const Verdict verdict =
      replayer != nullptr ? replayer->replay(saved, {.expects_failure = true}) : Verdict();
  const std::optional<Failure>& failure = verdict.result.failure;
  if (!failure || !verdict.backend->plan().kind.holds_any_datum) {
    fmt::print("{}", lua_without_subject(saved.script, stress_jit,
                                         replayer == nullptr ? saved.origin.identity : ""));
    if (replayer == nullptr) return exit_passed;
    fmt::print(stderr, "{}the script {} on {}, so the program checks every answer\n",
               failure ? "warning: " : "", failure ? "fails, but not as a Lua," : "passes",
               replayer->subject());
    return exit_passed;
  }

  const auto record = [&](Trace& trace) { verdict.backend->record(saved.script, failure, trace); };
  const LuaReproducer reproducer =
      lua_reproducer(verdict.backend->plan(), *failure, record, fails, stress_jit);
  fmt::print("{}", reproducer.program);
  if (reproducer.passes) {
    fmt::print(stderr,
               "warning: the script fails, but this program does not; "
               "`replay` shows the failure\n");
  } else if (!fails) {
    fmt::print(stderr,
               "the program has not been run, since {} is no interpreter; "
               "--lua COMMAND in its place would run it\n",
               replayer->subject());
  }
  return exit_passed;
}

}  // namespace tablefuzz::cli
