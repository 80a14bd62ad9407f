#include "tablefuzz/sandbox/linked_backend.h"

#include <unistd.h>

#include <algorithm>

#include "tablefuzz/reproduce/cpp.h"
#include "tablefuzz/sandbox/shared_memory.h"
#include "tablefuzz/sandbox/wire.h"
#include "tablefuzz/script/bytes.h"
#include "tablefuzz/threads/threads.h"

namespace tablefuzz {
namespace {

Result run_here(const Script& script, Subject& subject, const Plan& plan,
                const RunOptions& options) {
  return plan.threads > 1 ? threads::run(script, subject, plan, options)
                          : run(script, subject, plan, options);
}

// What a child shares with its parent. A copy of its counters follows.
struct SandboxState {
  Progress progress;
  bool serving = false;

  std::uint8_t* counters() { return reinterpret_cast<std::uint8_t*>(this + 1); }
};

// In a child: runs the scripts that it is sent.
int serve(Subject& subject, const Plan& plan, int socket, SandboxState& state, Trace* trace) {
  const auto on_blow_up = [] {
    save_counters();
    exit_on_blow_up();
  };
  state.serving = true;
  while (const std::optional<std::string> message = wire::receive(socket)) {
    const auto request = wire::unpack<wire::Request>(*message);
    if (request.wants_features) {
      clear_counters();
      save_counters_in(state.counters());
    }
    const Result result = run_here(decode(request.script), subject, plan,
                                   {.progress = &state.progress,
                                    .counters = &state_counters(),
                                    .stop_tick = request.stop_tick,
                                    .work_limit = request.work_limit,
                                    .on_blow_up = on_blow_up,
                                    .trace = trace,
                                    .gives_huge_counts = true});
    save_counters();
    wire::send(socket, wire::pack(result));
  }
  return 0;
}

}  // namespace

// A child that runs the scripts it is sent: a fork, or this program started anew.
class LinkedBackend::Sandbox {
 public:
  explicit Sandbox(LinkedBackend& backend, bool anew = false, Trace* trace = nullptr)
      : backend_(backend),
        restarted_((anew && backend.restart_.possible) || !backend.forks_),
        supervisor_(state_->progress, {}, [&](int socket) {
          if (!restarted_) return serve(backend.subject_, backend.plan_, socket, *state_, trace);
          return restart_program(backend.restart_.arguments,
                                 {socket, state_.descriptor(), backend.restart_.choices});
        }) {}

  // Whether it can be asked again. Each failure leaks its tables, so a child is replaced after 500.
  bool usable() const {
    constexpr int most_failures = 500;
    return alive_ && failures_ < most_failures;
  }

  std::vector<std::uint32_t> features() const { return features_in(state_->counters()); }

  Result ask(const wire::Request& request, TimeLimit time_limit) {
    std::string& output = supervisor_.child.output;
    output.clear();
    supervisor_.limit = call_limit(time_limit);
    alive_ = false;
    wire::send(supervisor_.child.message_socket(), wire::pack(request));
    const Supervisor::Event event = supervisor_.wait();
    if (event == Supervisor::Event::message) {
      auto result = wire::unpack<Result>(supervisor_.message);
      alive_ = true;
      failures_ += result.failure || result.stopped_early() ? 1 : 0;
      return result;
    }
    if (event == Supervisor::Event::hung)
      return CrashTriage::hang(state_->progress, supervisor_.allowed_seconds(), backend_.plan_);
    if (state_->serving)
      return backend_.triage_.examine(supervisor_.exit, output, state_->progress, backend_.plan_);
    if (!restarted_ || !backend_.forks_)
      throw std::runtime_error("cannot start a process for the subject:\n" + output);
    // A test program with a main of its own may never reach serve_if_restarted. Use forks from now
    // on.
    backend_.restart_.possible = false;
    return Sandbox(backend_).ask(request, time_limit);
  }

 private:
  LinkedBackend& backend_;
  bool restarted_;
  Shared<SandboxState> state_{-1, counter_count()};
  bool alive_ = true;
  int failures_ = 0;
  Supervisor supervisor_;
};

LinkedBackend::LinkedBackend(Subject& subject, Plan plan, CrashTriage triage,
                             GuidedSearch guided_search, Restart restart)
    : subject_(subject),
      plan_(std::move(plan)),
      triage_(std::move(triage)),
      guided_search_(guided_search),
      restart_(std::move(restart)) {
  if (plan_.threads > 1) {
    threads::require_sanitizer();
    // The scheduler reports through memory that only a fork shares.
    restart_.possible = false;
  }
  forks_ = !restart_.possible || !has_other_threads();
}

LinkedBackend::~LinkedBackend() = default;

void LinkedBackend::serve_if_restarted(Subject& subject, GuidedSearch guided_search,
                                       RestartedSearch search) {
  const std::optional<Handover> handover = take_handover();
  if (!handover) return;
  Plan plan = make_plan(subject.contract(), handover->choices);
  if (handover->search.empty()) {
    const Shared<SandboxState> state(handover->shared_memory, counter_count());
    _exit(serve(subject, plan, handover->socket, *state, nullptr));
  }
  LinkedBackend backend(subject, std::move(plan), CrashTriage(), guided_search);
  _exit(search(backend, *handover));
}

std::optional<int> LinkedBackend::restart_search(int socket, int shared_memory,
                                                 const std::string& orders) {
  if (forks_) return std::nullopt;
  return restart_program(restart_.arguments, {socket, shared_memory, restart_.choices, orders});
}

Result LinkedBackend::judge(const Script& script, TimeLimit time_limit) {
  std::unique_ptr<Sandbox> own;
  return judge_in(time_limit == TimeLimit::brief ? shared_sandbox_ : own, script, time_limit,
                  false);
}

Result LinkedBackend::judge_anew(const Script& script, TimeLimit time_limit) {
  std::unique_ptr<Sandbox> own;
  return judge_in(own, script, time_limit, true);
}

Result LinkedBackend::judge_in(std::unique_ptr<Sandbox>& sandbox, const Script& script,
                               TimeLimit time_limit, bool anew,
                               std::vector<std::uint32_t>* features) {
  wire::Request request{.script = encode(script), .wants_features = features != nullptr};
  if (work_limit_for != nullptr) request.work_limit = work_limit_for(script);
  // `pinpoint` runs the script again, up to earlier ticks. Under the full limit each of those runs
  // has a fork to itself. A process that was started anew is kept for them all, since another would
  // seed its hashes differently.
  const bool reuses = time_limit == TimeLimit::brief || anew || !forks_;
  const auto run_to = [&](std::optional<std::uint64_t> stop_tick) {
    request.stop_tick = stop_tick;
    if (!reuses || !sandbox || !sandbox->usable()) sandbox = std::make_unique<Sandbox>(*this, anew);
    return sandbox->ask(request, time_limit);
  };
  std::optional<threads::Recording> recording;
  if (plan_.threads > 1 && time_limit == TimeLimit::full) recording.emplace();
  Result result = run_to(std::nullopt);
  if (features != nullptr) *features = sandbox->features();
  if (result.failure && recording) {
    const auto places = [this](const std::vector<std::vector<std::string>>& stacks) {
      return triage_.symbolizer.places_of(stacks);
    };
    result.failure->log.insert(0, recording->picture(script, places) + '\n');
  }
  if (!result.failure || plan_.threads > 1) return result;
  // Once a hang is confirmed, the runs that pinpoint it need only the brief limit.
  if (hangs(result)) time_limit = TimeLimit::brief;
  // After 20 s, pinpointing gives up, and the failure keeps the position that it has by then.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  result.failure = pinpoint(*std::move(result.failure), [&](std::uint64_t tick) {
    return std::chrono::steady_clock::now() < deadline ? run_to(tick).failure : std::nullopt;
  });
  return result;
}

void LinkedBackend::record(const Script& script, const std::optional<Failure>& failure,
                           Trace& trace) {
  wire::Request request{.script = encode(script)};
  if (failure) request.stop_tick = failure->position.tick;
  const bool is_hang = failure && failure->rule() == Rule::hang;
  if (forks_) {
    Sandbox(*this, false, &trace).ask(request, is_hang ? TimeLimit::brief : TimeLimit::full);
  } else if (!failure || !is_fatal(*failure)) {
    // Only a fork shares a trace's memory, and only this process has the subject's threads.
    run(script, subject_, plan_,
        {.stop_tick = request.stop_tick, .trace = &trace, .gives_huge_counts = true});
  }
}

std::string LinkedBackend::calls(const Script& script, const Failure& failure) {
  // A picture of the threads, in the failure's log, shows their calls.
  if (plan_.threads > 1) return "";
  Trace trace;
  if (!record_failure(*this, script, failure, trace) || trace.overflowed()) return "";
  Trace with_comparisons(true);
  const bool compares = needs_comparisons(trace);
  if (compares) record_failure(*this, script, failure, with_comparisons);
  const TracedRun run{plan_, script, trace, &failure, compares ? &with_comparisons : nullptr};
  return cpp_calls(subject_, run);
}

std::pair<Result, std::vector<std::uint32_t>> LinkedBackend::cover(const Script& script,
                                                                   TimeLimit time_limit) {
  std::unique_ptr<Sandbox> own;
  std::vector<std::uint32_t> features;
  Result result = judge_in(time_limit == TimeLimit::brief ? shared_sandbox_ : own, script,
                           time_limit, false, &features);
  return {std::move(result), std::move(features)};
}

std::vector<std::string> LinkedBackend::places_of(const std::vector<std::uint32_t>& edges) {
  std::vector<std::uintptr_t> offsets(edges.size());
  std::transform(edges.begin(), edges.end(), offsets.begin(), offset_of_edge);
  return triage_.symbolizer.lines_at(own_program(), offsets);
}

std::vector<std::string> LinkedBackend::members_called() const {
  // Only forks share the record of calls.
  return forks_ ? subject_.members_called() : std::vector<std::string>();
}

void LinkedBackend::search(Worker& worker) {
  SearchSetup setup = worker.setup();
  setup.run_options.on_blow_up = exit_on_blow_up;
  SearchLoop loop(worker, [&](const Script& script) {
    return setup.pinpoints && plan_.threads == 1
               ? run_and_pinpoint(script, subject_, plan_, setup.run_options)
               : run_here(script, subject_, plan_, setup.run_options);
  });
  if (setup.only_script) return loop.step(*setup.only_script, {});
  if (plan_.threads > 1) {
    threads::Explorer explorer(plan_, worker.seed());
    explorer.join_campaign(setup.corpus_folders, setup.restarted);
    return loop.run(explorer);
  }
  loop.add_long_scripts();
  if (setup.corpus_folders.empty() || guided_search_ == nullptr) {
    UnguidedScripts scripts(worker.allowed(), worker.seed(), setup.enumerated);
    return loop.run(scripts);
  }
  setup.run_options.counters = &state_counters();
  guided_search_(worker, [&](Script& script, std::string_view bytes) { loop.step(script, bytes); });
}

}  // namespace tablefuzz
