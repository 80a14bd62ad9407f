#include "tablefuzz/sandbox/linked_backend.h"

#include "run_features.h"
#include "tablefuzz/check/habits.h"
#include "tablefuzz/sandbox/shared_memory.h"
#include "tablefuzz/sandbox/wire.h"
#include "tablefuzz/script/bytes.h"
#include "tablefuzz/search/enumerator.h"
#include "tablefuzz/search/long_scripts.h"
#include "tablefuzz/search/mutator.h"

namespace tablefuzz {
namespace {

// Takes turns between the enumeration, while it lasts, and random scripts.
void search_blindly(Worker& worker, const RunScript& run_script) {
  constexpr std::uint64_t enumerated_per_random = 8;
  std::uint64_t* const enumerated = worker.setup().enumerated;
  Enumerator enumerator(worker.allowed());
  if (enumerated != nullptr) enumerator.skip(*enumerated);
  Mutator mutator(worker.allowed());
  for (std::uint64_t turn = 0; worker.going(); ++turn) {
    std::optional<Script> script;
    if (enumerated != nullptr && turn % (enumerated_per_random + 1) != 0)
      script = enumerator.next();
    if (script) {
      ++*enumerated;
    } else {
      script = mutator.generate(mix(worker.seed()) + turn);
    }
    run_script(*script, {});
  }
}

}  // namespace

// A fork that runs the scripts it is sent.
class LinkedBackend::Sandbox {
 public:
  explicit Sandbox(LinkedBackend& backend, Trace* trace = nullptr)
      : backend_(backend),
        trace_(trace),
        supervisor_(*progress_, {}, [this](int socket) { return serve(socket); }) {}

  // Whether it can be asked again. Abandoned tables leak, so it is not kept for ever.
  bool usable() const {
    constexpr int most_failures = 500;
    return alive_ && failures_ < most_failures;
  }

  wire::Reply ask(wire::Request request, Patience patience) {
    supervisor_.child.output.clear();
    supervisor_.limit = call_limit(patience);
    alive_ = false;
    wire::send(supervisor_.child.message_socket(), wire::pack(std::move(request)));
    const Supervisor::Event event = supervisor_.wait();
    if (event == Supervisor::Event::hung)
      return {CrashTriage::hang(*progress_, supervisor_.allowed_seconds(), backend_.plan_), {}};
    if (event == Supervisor::Event::exited)
      return {backend_.triage_.examine(supervisor_.exit, supervisor_.child.output, *progress_,
                                       backend_.plan_),
              {}};
    alive_ = true;
    wire::Reply reply = wire::unpack_reply(supervisor_.message);
    failures_ += reply.result.failure || reply.result.cut_short ? 1 : 0;
    return reply;
  }

 private:
  int serve(int socket) {
    while (const std::optional<std::string> message = wire::receive(socket)) {
      const wire::Request request = wire::unpack_request(*message);
      const Script script = decode(request.script);
      if (request.wants_features) clear_features();
      wire::Reply reply;
      reply.result = run(script, backend_.subject_, backend_.plan_,
                         {.progress = &*progress_,
                          .counters = &state_counters(),
                          .stop_tick = request.stop_tick,
                          .work_limit = request.work_limit,
                          .on_blow_up = exit_on_blow_up,
                          .trace = trace_});
      if (request.wants_features) reply.features = collect_features();
      wire::send(socket, wire::pack(std::move(reply)));
    }
    return 0;
  }

  LinkedBackend& backend_;
  Trace* trace_;
  Shared<Progress> progress_;
  bool alive_ = true;
  int failures_ = 0;
  Supervisor supervisor_;
};

LinkedBackend::LinkedBackend(Subject& subject, Plan plan, CrashTriage triage,
                             GuidedSearch guided_search)
    : subject_(subject),
      plan_(std::move(plan)),
      triage_(std::move(triage)),
      guided_search_(guided_search) {
  plan_ = learn_habits(plan_, [this](const Script& script, const Plan& trial) {
    plan_ = trial;
    return Sandbox(*this).ask({encode(script)}, Patience::full).result;
  });
}

LinkedBackend::~LinkedBackend() = default;

Result LinkedBackend::judge(const Script& script, Patience patience) {
  return judge_within(script, patience, std::nullopt);
}

Result LinkedBackend::judge_within(const Script& script, Patience patience,
                                   std::optional<std::uint64_t> work_limit) {
  const std::string bytes = encode(script);
  const auto run_to = [&](std::optional<std::uint64_t> stop_tick) {
    const wire::Request request{.script = bytes, .stop_tick = stop_tick, .work_limit = work_limit};
    if (patience == Patience::full) return Sandbox(*this).ask(request, patience).result;
    if (!shared_sandbox_ || !shared_sandbox_->usable())
      shared_sandbox_ = std::make_unique<Sandbox>(*this);
    return shared_sandbox_->ask(request, patience).result;
  };
  Result result = run_to(std::nullopt);
  if (!result.failure) return result;
  // A call that is known not to return need not be waited for again at each look back.
  if (result.failure->rule() == Rule::hang) patience = Patience::brief;
  result.failure = pinpoint(*std::move(result.failure),
                            [&](std::uint64_t tick) { return run_to(tick).failure; });
  return result;
}

void LinkedBackend::record(const Script& script, const std::optional<Failure>& failure,
                           Trace& trace) {
  wire::Request request{.script = encode(script)};
  if (failure) request.stop_tick = failure->position.tick;
  const bool hangs = failure && failure->rule() == Rule::hang;
  Sandbox(*this, &trace).ask(request, hangs ? Patience::brief : Patience::full);
}

std::pair<Result, std::vector<std::uint32_t>> LinkedBackend::cover(const Script& script) {
  wire::Reply reply = Sandbox(*this).ask({encode(script), std::nullopt, true}, Patience::full);
  return {std::move(reply.result), std::move(reply.features)};
}

void LinkedBackend::search(Worker& worker) {
  SearchSetup setup = worker.setup();
  setup.run_options.on_blow_up = exit_on_blow_up;
  const RunScript run_one = [&](Script& script, std::string_view bytes) {
    if (!worker.going()) return;
    worker.prepare(script, bytes);
    worker.ran(script, setup.pinpoints
                           ? run_and_pinpoint(script, subject_, plan_, setup.run_options)
                           : run(script, subject_, plan_, setup.run_options));
  };
  LongScripts long_scripts(worker.allowed(), worker.seed());
  const RunScript run_script = [&](Script& script, std::string_view bytes) {
    long_scripts.keep_up_with(script);
    while (Script* long_script = worker.going() ? long_scripts.next() : nullptr) {
      run_one(*long_script, {});
      // What it covered is no credit to the script that libFuzzer is trying.
      clear_features();
    }
    run_one(script, bytes);
  };
  if (setup.corpus_folders.empty() || guided_search_ == nullptr)
    return search_blindly(worker, run_script);
  setup.run_options.counters = &state_counters();
  guided_search_(worker, run_script);
}

}  // namespace tablefuzz
