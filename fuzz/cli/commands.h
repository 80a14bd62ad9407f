// The commands that run a subject. Each returns the exit status.
#pragma once

#include "tablefuzz/cli/options.h"
#include "tablefuzz/findings/replayer.h"

namespace tablefuzz::cli {

// The first argument of a subject's program when the command runs it, and libFuzzer does not.
inline constexpr std::string_view runner_flag = "--tablefuzz";
// The environment variable that tells a subject's program which descriptor to make its standard
// output when its main begins.
inline constexpr const char* output_variable = "TABLEFUZZ_OUTPUT";

Replayer replayer_for(const Options& options, Replayer::MakeBackend make);

// Runs the command that the options name. `subject` is null unless it is linked into this
// program.
int run_command(const Options& options, Replayer& replayer, Subject* subject);

int list_command(const Options& options, const Plan& plan);
int search_command(const Options& options, Replayer& replayer);  // fuzz and check
int replay_command(const Options& options, Replayer& replayer);
int minimise_command(const Options& options, Replayer& replayer);
int merge_command(const Options& options, Backend& backend);
int mutate_command(const Options& options, Replayer& replayer, Subject& subject);
// `replayer` is null if there is nothing to run.
int report_command(const Options& options, Replayer* replayer, Subject* subject);

inline bool searches(const Options& options) {
  return options.command == Command::fuzz || options.command == Command::check ||
         options.command == Command::mutate;
}

// What the subject takes and promises, and what will and will not be tested.
std::string describe_plan(const Plan& plan);

// Every input under the options' paths. Throws for a missing path, and for a folder with no inputs
// unless the command only starts from them.
std::vector<std::filesystem::path> inputs_of(const Options& options);
// Those under --known, where a folder may be empty.
std::vector<std::filesystem::path> known_of(const Options& options);

// Runs `body`, and turns an exception into a message and exit_unable.
int guarded(const std::function<int()>& body);

}  // namespace tablefuzz::cli
