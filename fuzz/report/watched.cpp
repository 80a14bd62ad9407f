#include "watched.h"

#include "tablefuzz/sandbox/crash_triage.h"
#include "tablefuzz/sandbox/shared_memory.h"
#include "tablefuzz/sandbox/supervisor.h"
#include "tablefuzz/sandbox/wire.h"

namespace tablefuzz::report {

Watched run_watched(Patience patience, const std::function<void(RunOptions, int)>& body) {
  const Shared<Progress> progress;
  const Shared<bool> returned;
  Supervisor supervisor(*progress, call_limit(patience), [&](int socket) {
    body({.progress = &*progress, .on_blow_up = exit_on_blow_up}, socket);
    *returned = true;
    return 0;
  });
  Watched watched;
  while (supervisor.wait() == Supervisor::Event::message)
    watched.messages.push_back(supervisor.message);
  watched.returned = *returned;
  return watched;
}

}  // namespace tablefuzz::report
