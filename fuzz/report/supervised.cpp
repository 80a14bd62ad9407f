#include "tablefuzz/report/supervised.h"

#include "tablefuzz/sandbox/crash_triage.h"
#include "tablefuzz/sandbox/shared_memory.h"
#include "tablefuzz/sandbox/supervisor.h"
#include "tablefuzz/sandbox/wire.h"

namespace tablefuzz::report {

Supervised run_supervised(TimeLimit time_limit, const std::function<void(RunOptions, int)>& body) {
  const Shared<Progress> progress;
  const Shared<bool> returned;
  Supervisor supervisor(*progress, call_limit(time_limit), [&](int socket) {
    body({.progress = &*progress, .on_blow_up = exit_on_blow_up}, socket);
    *returned = true;
    return 0;
  });
  Supervised supervised;
  while (supervisor.wait() == Supervisor::Event::message)
    supervised.messages.push_back(supervisor.message);
  supervised.returned = *returned;
  return supervised;
}

}  // namespace tablefuzz::report
