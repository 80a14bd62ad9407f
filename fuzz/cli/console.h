// What the commands say to people. With --json it all goes to standard error.
#pragma once

#include <chrono>
#include <cstdio>

#include "tablefuzz/campaign/own_header.h"
#include "tablefuzz/check/habits.h"
#include "tablefuzz/cli/options.h"
#include "tablefuzz/findings/saved_script.h"

namespace tablefuzz::cli {

// The result of fuzz, check, replay or minimise.
struct Summary {
  std::string subject;
  std::vector<Finding> findings;
  std::vector<Finding> known;
  std::uint64_t scripts = 0;
  std::uint64_t operations = 0;
  double search_seconds = 0;
  bool interrupted = false;
  std::optional<std::uint64_t> seed;
  VerbSet skipped;
  std::vector<std::string> never_reached;
  std::vector<std::string> never_called;  // of the table's public members
  std::optional<FileCoverage> header;     // the table's own, in lines that branch
  std::vector<std::string> habits;
  std::vector<std::string> warnings;
  std::vector<std::string> unchecked;  // the inputs that neither failed nor can be said to pass

  bool searched_too_little = false;

  // Whether some of what was asked for has not been checked.
  bool incomplete() const { return !unchecked.empty() || interrupted || searched_too_little; }
};

class Console {
 public:
  explicit Console(const Options& options);
  // Takes the progress line away, so that an error's message starts a line of its own.
  ~Console() { write(stderr, ""); }

  // Prints a part of the result, on standard output.
  void say(std::string_view text);
  // Prints a remark, on standard error.
  void note(std::string_view text);
  // A quick build (Options::preview) prints no remarks until this is called or it shows a finding.
  void release();
  // One line that is redrawn on a terminal, and elsewhere repeated now and then.
  void progress(std::string_view text);

  // The script, the failing step, expected and got, and the command that replays it.
  void show(const Finding& finding, const Plan& plan);
  // Prints one line for each finding.
  void list(const std::vector<Finding>& findings);
  // Ends a summary with what is known and the warnings, prints it as JSON if that is asked for, and
  // gives the exit status.
  int conclude(const Summary& summary);

 private:
  void show_bug(const Finding& finding);
  void show_difference(const Finding& finding, const Plan& plan);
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
