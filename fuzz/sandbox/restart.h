// Starts this program anew, as a child of itself. A fork is far quicker, but it lacks any threads
// that the subject has started, and it keeps any random seed that the subject draws once for each
// process.
#pragma once

#include "tablefuzz/check/run.h"

namespace tablefuzz {

// How to bring a new process to its call of LinkedBackend::serve_if_restarted.
struct Restart {
  bool possible = false;
  std::vector<std::string> arguments;
  Choices choices;  // those that the plan is made from
};

// What the new process is told.
struct Handover {
  int socket = -1;
  int shared_memory = -1;
  Choices choices;
  std::string search;  // a campaign's orders; with none, it runs the scripts that it is sent
};

// In a child: replaces it with this program. Returns an exit status if that fails.
int restart_program(const std::vector<std::string>& arguments, const Handover& handover);

// The handover, if `restart_program` started this process.
std::optional<Handover> take_handover();

// Whether a fork of this process would lack some of its threads.
bool has_other_threads();

// The file of the running program.
std::string own_program();

}  // namespace tablefuzz
