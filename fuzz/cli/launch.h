// Starts the program of a subject, from the command.
#pragma once

#include <functional>

#include "tablefuzz/cli/options.h"

namespace tablefuzz::cli {

// Builds the subject's program if it is a user's, and replaces this process with it. Returns an
// exit status only if a quicker build has given the verdict, or the program cannot be run.
int launch_subject(const Options& options);

struct Attached {
  int status = exit_unable;
  bool interrupted = false;
};
// Runs `body` in a child that shares this process's terminal. SIGINT, SIGTERM and SIGHUP are passed
// on.
Attached run_attached(const std::function<int()>& body);

// What the subject's program prints for these options.
std::string output_of_subject(const Options& options);

}  // namespace tablefuzz::cli
