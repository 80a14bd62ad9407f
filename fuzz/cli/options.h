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

enum class Command : std::uint8_t { list, fuzz, check, replay, minimise, show, merge, report };

struct Options {
  Command command = Command::list;
  SubjectChoice subject;
  Choices choices;
  std::vector<std::filesystem::path> paths;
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
};

// Nothing if the line has been dealt with: by --help, or by a command that `extend` added. Throws
// if it is wrong.
std::optional<Options> parse_command_line(std::vector<std::string> arguments,
                                          void (*extend)(CLI::App&) = nullptr);

// The subject as people know it: "engine", or "tsl::robin_map".
std::string label_of(const SubjectChoice& subject);

// The shell command that runs `command` on the file with this subject and these promises.
std::string command_line_for(const Options& options, std::string_view command,
                             const std::filesystem::path& file);

}  // namespace tablefuzz::cli
