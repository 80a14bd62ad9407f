#include "watched.h"

#include "tablefuzz/sandbox/crash_triage.h"
#include "tablefuzz/sandbox/shared_memory.h"
#include "tablefuzz/sandbox/watchdog.h"
#include "tablefuzz/sandbox/wire.h"

namespace tablefuzz::report {

Watched run_watched(Patience patience, const std::function<void(RunOptions, int)>& body) {
  const Shared<Progress> progress;
  const Shared<bool> returned;
  Child child([&](int socket) {
    body({.progress = &*progress, .on_blow_up = exit_on_blow_up}, socket);
    *returned = true;
    return 0;
  });
  Watchdog watchdog(*progress, patience);
  while (!child.wait_for(Watchdog::interval) && !watchdog.is_hung(child) && !interrupted())
    continue;
  child.kill();

  Watched watched{.returned = *returned};
  while (std::optional<std::string> message = wire::take(child.messages))
    watched.messages.push_back(*std::move(message));
  return watched;
}

}  // namespace tablefuzz::report
