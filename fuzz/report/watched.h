#pragma once

#include "tablefuzz/sandbox/backend.h"

namespace tablefuzz::report {

struct Watched {
  bool returned = false;              // it neither died nor hung
  std::vector<std::string> messages;  // those that it sent, also before it died
};

// Calls `body` in a child, under a watchdog. It is given the options to run scripts with, and a
// socket for wire::send.
Watched run_watched(Patience patience, const std::function<void(RunOptions, int socket)>& body);

}  // namespace tablefuzz::report
