// The commands that run a subject. Each returns the exit status.
#pragma once

#include "options.h"
#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/sandbox/crash_triage.h"

namespace tablefuzz::cli {

// The first argument of a subject's program when the command runs it, and libFuzzer does not.
inline constexpr std::string_view runner_flag = "--tablefuzz";

// Whichever of those below the options name.
int run_command(const Options& options, Backend& backend, CrashTriage& triage);

int list_command(const Options& options, const Plan& plan);
int search_command(const Options& options, Backend& backend,
                   CrashTriage& triage);  // fuzz and check
int replay_command(const Options& options, Backend& backend);
int minimise_command(const Options& options, Backend& backend);
int merge_command(const Options& options, Backend& backend);

// What the subject takes and promises, and what will and will not be tested.
std::string describe_plan(const Plan& plan);

// Prints the summary if --json asks for it, and gives the exit status.
struct Summary;
int conclude(const Options& options, const Summary& summary);

// Every input under the options' paths. Throws for a missing path, and for a folder with no inputs
// unless the command only starts from them.
std::vector<std::filesystem::path> inputs_of(const Options& options);

// Runs `body`, and turns an exception into a message and exit_unable.
int guarded(const std::function<int()>& body);

}  // namespace tablefuzz::cli
