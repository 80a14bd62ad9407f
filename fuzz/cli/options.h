// How the command works. main.cpp parses the command line into Options, adds those of
// tablefuzz.toml (project.h), and decides which subject is meant (subject_selection.h). It then
// builds that subject's program if need be, and executes it with the same options (launch.h). There
// runner_main.cpp parses them again and runs one of commands.h, which print through console.h. A
// Lua interpreter needs no program, so for --lua the command runs commands.h itself.
#pragma once

#include "tablefuzz/build/subject_choice.h"
#include "tablefuzz/options/option_info.h"

namespace CLI {
class App;
}

namespace tablefuzz::cli {

inline constexpr int exit_passed = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_unable = 2;  // main gives this for any exception

enum class Command : std::uint8_t {
  list,
  fuzz,
  check,
  replay,
  minimise,
  show,
  merge,
  report,
  mutate,
  init,
  accept
};

struct Options {
  Command command = Command::list;
  SubjectChoice subject;
  Choices choices;
  std::vector<std::filesystem::path> paths;
  std::vector<std::string> accepted;  // the habits that `accept` names

  // A member for each RUN row of subject/option_table.h.
  TABLEFUZZ_OPTIONS(TABLEFUZZ_OPTION_NONE, TABLEFUZZ_OPTION_NONE, TABLEFUZZ_OPTION_MEMBER,
                    TABLEFUZZ_OPTION_NONE)

  // The command and its options as text. To change an option, edit these and call parsed_again.
  std::string command_word;
  OptionWords words;
};

// Returns nothing if the line has been dealt with already: by --help, or by a command that `extend`
// added. Throws if an option is wrong on its own.
std::optional<Options> parse_command_line(std::vector<std::string> arguments,
                                          void (*extend)(CLI::App&) = nullptr);
// Throws if the options do not fit together.
void check_together(const Options& options);

// The command line for the options' command word, paths and words. It leaves out the options that
// this command does not take.
std::vector<std::string> arguments_of(const Options& options);
Options parsed_again(const Options& options);

// The subject as its options name it: "engine", or "tsl::robin_map".
std::string label_of(const SubjectChoice& subject);
// The names by which a finding may know the subject. Its name in tablefuzz.toml comes first.
std::vector<std::string> subject_names(const Options& options);

// What the user typed to run tablefuzz, quoted for the shell.
std::string own_command();
// The shell command that runs `command` on the file with this subject and these promises.
std::string command_line_for(const Options& options, std::string_view command,
                             const std::filesystem::path& file);

}  // namespace tablefuzz::cli
