// What the commands say to people. With --json it all goes to standard error.
#pragma once

#include <chrono>
#include <cstdio>

#include "tablefuzz/check/habits.h"
#include "tablefuzz/cli/options.h"
#include "tablefuzz/cli/summary.h"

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
  // A preview holds its remarks back until this, or until it shows a finding.
  void release();
  // One line that is redrawn on a terminal, and elsewhere repeated now and then.
  void progress(std::string_view text);

  // The script, the failing step, expected and got, and the command that replays it.
  void show(const Finding& finding);
  // One line for each.
  void list(const std::vector<Finding>& findings);
  // Ends a summary with what is known and the warnings, prints it as JSON if that is asked for, and
  // gives the exit status.
  int conclude(const Summary& summary);

 private:
  void show_bug(const Finding& finding);
  void show_difference(const Finding& finding);
  std::string how_to_accept(const std::vector<std::string>& habits) const;
  void write(std::FILE* stream, std::string_view text);

  const Options& options_;
  bool holding_;
  std::string held_;
  bool on_terminal_;
  bool progress_showing_ = false;
  std::chrono::steady_clock::time_point started_;
  std::chrono::steady_clock::time_point next_progress_;
};

// "1 finding", "12,345 findings"
std::string counted(std::uint64_t count, std::string_view noun);
// "3 findings (1 bug, 2 differences)"
std::string counted_by_kind(const std::vector<Finding>& findings);
std::vector<std::string> habits_in_words(const Plan& plan);
std::vector<std::string> names_of(VerbSet verbs);
// "label: a, b, c", folded to a terminal's width.
std::string wrapped(std::string_view label, const std::vector<std::string>& words);

}  // namespace tablefuzz::cli
