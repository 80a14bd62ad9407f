// The command line, parsed.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tablefuzz/build/subject_choice.h"
#include "tablefuzz/check/plan.h"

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
  init,
  accept
};

// One of a command's options, as words.
struct OptionWords {
  enum class Kind : std::uint8_t { flag, single, list };
  std::string name;  // without its dashes
  Kind kind = Kind::single;
  bool describes_subject = false;   // or what is checked; a replay needs it too
  std::vector<std::string> values;  // none unless it was given; "true" for a plain flag
};

struct Options {
  Command command = Command::list;
  SubjectChoice subject;
  Choices choices;
  std::vector<std::filesystem::path> paths;
  std::vector<std::filesystem::path> known;
  std::filesystem::path out = "tablefuzz-out";
  double seconds = 30;
  std::optional<std::uint64_t> runs;
  std::optional<std::uint64_t> seed;
  unsigned jobs = 1;
  bool stress_jit = false;
  bool keep_going = false;
  bool json = false;
  std::string show_as = "text";
  std::filesystem::path junit;
  bool edges_only = false;
  std::vector<std::string> accepted;  // the habits that `accept` names

  // What the command tells a subject's program, by options that --help leaves out.
  std::string name_in_file;  // the subject's, in tablefuzz.toml; `accept` works if there is one
  // The options that came from there, with "flags" once for each flag and "habit" for each habit.
  std::vector<std::string> from_file;
  bool preview = false;  // it is a quick build, and says nothing unless a script fails

  // The same again as words, to be edited and parsed anew.
  std::string command_word;
  std::vector<OptionWords> words;
  // Null if the command has no such option.
  OptionWords* words_of(std::string_view name);
};

// Nothing if the line has been dealt with: by --help, or by a command that `extend` added. Throws
// if an option is wrong on its own.
std::optional<Options> parse_command_line(std::vector<std::string> arguments,
                                          void (*extend)(CLI::App&) = nullptr);
// Throws if they do not fit together.
void check_together(const Options& options);

// The command line that has the options' words, paths and compiler arguments.
std::vector<std::string> arguments_of(const Options& options);
// After a change to those.
Options parsed_again(const Options& options);

// The subject as its options name it: "engine", or "tsl::robin_map".
std::string label_of(const SubjectChoice& subject);
// Its name in tablefuzz.toml if it has one, and that label.
std::vector<std::string> subject_names(const Options& options);

// The shell command that runs `command` on the file with this subject and these promises.
std::string command_line_for(const Options& options, std::string_view command,
                             const std::filesystem::path& file);

}  // namespace tablefuzz::cli
