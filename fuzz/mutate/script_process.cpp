#include "tablefuzz/mutate/script_process.h"

#include <unistd.h>

#include <csignal>

#include "tablefuzz/sandbox/wire.h"
#include "tablefuzz/script/bytes.h"
#include "tablefuzz/search/work.h"

namespace tablefuzz::mutate {
namespace {

// The first byte of a message says which kind it is.
constexpr char failure_mark = 'F';
constexpr char message_mark = 'M';

}  // namespace

Result ScriptProcess::Runner::run(const Script& script) const {
  const std::string bytes = encode(script, state.script.size());
  state.script_size = bytes.copy(state.script.data(), state.script.size());
  // A slip may make the table very slow without making it hang. A large script gets the 5 s that a
  // search gives it, or it would stop before its table is compared.
  const std::chrono::seconds time_limit(estimate_work(script) > work_bounds[1] ? 5 : 1);
  Result result = tablefuzz::run(script, subject, plan,
                                 {.progress = &state.progress,
                                  .time_limit = time_limit,
                                  .on_blow_up = exit_on_blow_up,
                                  .gives_huge_counts = true});
  if (!result.failure) return result;
  wire::send(socket, failure_mark + wire::pack(result));
  _exit(0);
}

void ScriptProcess::Runner::send(const std::string& message) const {
  wire::send(socket, message_mark + message);
}

void ScriptProcess::start(const std::function<void(const Runner&)>& body) {
  // As in a search: from 0.2 s for a call, and more for a large table.
  constexpr double time_factor = 4;
  state_->progress.running = false;
  supervisor_.emplace(state_->progress, call_limit(TimeLimit::brief, time_factor), [&](int socket) {
    body({*state_, subject_, plan_, socket});
    return 0;
  });
}

ScriptProcess::News ScriptProcess::poll(std::chrono::milliseconds moment) {
  using Event = Supervisor::Event;
  stop_if_interrupted();
  Supervisor& supervisor = supervisor_.value();
  const Progress& progress = state_->progress;
  const Event event = supervisor.poll(moment);
  if (event == Event::none) return {};
  if (event == Event::message && supervisor.message.starts_with(message_mark))
    return {News::Kind::message, supervisor.message.substr(1)};

  News news{News::Kind::ended};
  if (event == Event::message) {
    news.failure = wire::unpack<Result>(supervisor.message.substr(1)).failure;
  } else if (event == Event::hung) {
    news.failure = CrashTriage::hang(progress, supervisor.allowed_seconds(), plan_).failure;
  } else if (progress.running && supervisor.exit.signal != SIGKILL) {
    // Without a symbolizer, which would take longer than all the rest.
    news.failure =
        CrashTriage().examine(supervisor.exit, supervisor.child.output, progress, plan_).failure;
  } else if (supervisor.exit.success()) {
    news.kind = News::Kind::finished;
  }
  supervisor_.reset();
  return news;
}

Script ScriptProcess::latest_script() const {
  return decode({state_->script.data(), state_->script_size});
}

}  // namespace tablefuzz::mutate
