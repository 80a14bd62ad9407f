// What the commands say to people. With --json it all goes to standard error.
#pragma once

#include <chrono>
#include <cstdio>

#include "options.h"
#include "tablefuzz/sandbox/finding.h"

namespace tablefuzz::cli {

class Console {
 public:
  explicit Console(const Options& options);
  // Takes the progress line away, so that an error's message starts a line of its own.
  ~Console() { write(stderr, ""); }

  // A part of the result.
  void say(std::string_view text);
  // A remark along the way.
  void note(std::string_view text);
  // One line that is redrawn on a terminal, and elsewhere repeated now and then.
  void progress(std::string_view text);

  // The script, the failing step, expected and got, and the command that replays it.
  void show(const Finding& finding);
  // One line for each.
  void list(const std::vector<Finding>& findings);

 private:
  void write(std::FILE* stream, std::string_view text);

  const Options& options_;
  bool on_terminal_;
  bool progress_showing_ = false;
  std::chrono::steady_clock::time_point started_;
  std::chrono::steady_clock::time_point next_progress_;
};

// "1 finding", "12,345 findings"
std::string counted(std::uint64_t count, std::string_view noun);
std::vector<std::string> names_of(VerbSet verbs);
// "label: a, b, c", folded to a terminal's width.
std::string wrapped(std::string_view label, const std::vector<std::string>& words);

}  // namespace tablefuzz::cli
