// Runs the subject in a child process, so that a crash or a hang costs the page only one picture or
// profile.
#pragma once

#include "tablefuzz/sandbox/backend.h"

namespace tablefuzz::report {

struct Supervised {
  bool returned = false;              // it neither died nor hung
  std::vector<std::string> messages;  // those that it sent, also before it died
};

// Calls `body` in a child, under a Supervisor. It is given the options to run scripts with, and a
// socket for wire::send.
Supervised run_supervised(TimeLimit time_limit,
                          const std::function<void(RunOptions, int socket)>& body);

}  // namespace tablefuzz::report
