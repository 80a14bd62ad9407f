#include "tablefuzz/campaign/job_worker.h"

#include <algorithm>
#include <bit>

#include "tablefuzz/campaign/campaign.h"
#include "tablefuzz/sandbox/shared_memory.h"
#include "tablefuzz/script/bytes.h"
#include "tablefuzz/search/work.h"

namespace tablefuzz {
namespace {

class JobWorker final : public Worker {
 public:
  JobWorker(const Plan& plan, JobState& state, wire::SearchOrders orders, int socket)
      : state_(state),
        orders_(std::move(orders)),
        filter_(orders_.known.filter()),
        allowed_(generator_options_for(plan)),
        socket_(socket) {}

  const GeneratorOptions& allowed() const override { return allowed_; }
  std::uint64_t seed() const override { return state_.seed; }
  bool going() const override { return !reported_ && state_.scripts < state_.quota; }

  SearchSetup setup() override {
    return {.corpus_folders = {orders_.corpus_folders.begin(), orders_.corpus_folders.end()},
            .shares_corpus = state_.shares_corpus,
            .restarted = state_.starts > 1,
            .pinpoints = state_.pinpoints,
            .run_options = {.progress = &state_.progress,
                            .grid = &state_.grid,
                            .time_limit = std::chrono::seconds(state_.runs_input ? 60 : 5),
                            // A crash can be told from a known one only by its full report.
                            .uses_small_blocks = !state_.runs_input && !knows_a_crash()},
            .enumerated = state_.enumerates ? &state_.enumerated : nullptr,
            .only_script = state_.runs_input ? std::optional(state_.input_script()) : std::nullopt};
  }

  void prepare(Script& script, std::string_view bytes) override {
    if (state_.runs_input) return;
    // A cost trial is a script of one cost- operation. It runs only once, and is not filtered.
    const bool is_trial =
        script.operations.size() == 1 && info(script.operations[0].verb).family == Family::cost;
    const bool needs_good_hash = state_.good_hash_scripts > 0;
    state_.good_hash_scripts -= needs_good_hash ? 1 : 0;
    if ((state_.omits_large_scripts && estimate_work(script) > work_bounds[1]) ||
        (is_trial && !claim_trial(script.operations[0])) ||
        (needs_good_hash && script.settings.hash.kind != HashKind::good)) {
      script = {};
      bytes = {};
    } else if (!filter_.empty() && !is_trial) {
      if (prepared_++ % scripts_per_choice() == 0) filter_.choose(state_.seed + prepared_);
      filter_.apply(script);
      bytes = {};
    }
    if (bytes.empty()) return state_.set_input(encode(script, state_.input.size()));
    state_.set_input(bytes);
  }

  void ran(const Script& script, const Result& result) override {
    if (reported_) return;
    ++state_.scripts;
    state_.operations += result.operations;
    state_.cut_short += result.stopped_early() ? 1 : 0;
    if (result.failure) report(script, result, *result.failure);
    mark_edges_taken(state_.edges_taken());
  }

 private:
  // Sends the campaign a failure with a new identity, or a sample of those with a known one.
  void report(const Script& script, const Result& result, const Failure& failure) {
    state_.awaits_answer = !state_.runs_input && failure.rule() != Rule::hang &&
                           orders_.known.find(failure) != nullptr;
    if (state_.awaits_answer && !state_.sampler.chooses(script, failure, state_.scripts) &&
        !takes_new_edge(state_.edges_taken()))
      return;
    state_.set_input(encode(script, state_.input.size()));
    wire::send(socket_, wire::pack(result));
    // After a sample, wait until the campaign has judged it. A seed then gives the same search
    // however long that takes.
    reported_ = !state_.awaits_answer || !wire::receive(socket_);
  }

  // The filter may choose to drop every use of a verb, so it chooses again after 64 scripts. If a
  // known failure kills the process, a choice that avoids it is kept for 1,024.
  std::uint64_t scripts_per_choice() const { return knows_a_crash() ? 1024 : 64; }

  bool knows_a_crash() const {
    const std::vector<KnownFailures::Entry>& known = orders_.known.entries;
    return std::any_of(known.begin(), known.end(), [](const auto& each) { return each.fatal; });
  }

  // False if this process or an earlier one has begun the trial. Otherwise each new process would
  // spend its first seconds on the same trials.
  bool claim_trial(const Operation& trial) {
    auto begun = state_.cost_trials[static_cast<std::size_t>(trial.verb)]
                                   [std::bit_width(static_cast<std::uint64_t>(trial.numbers[0]))];
    if (begun) return false;
    begun = true;
    return true;
  }

  JobState& state_;
  wire::SearchOrders orders_;
  KnownFailureFilter filter_;
  GeneratorOptions allowed_;
  int socket_;
  std::uint64_t prepared_ = 0;
  bool reported_ = false;
};

}  // namespace

Script JobState::input_script() const { return decode({input.data(), input_size}); }

int work(Backend& backend, JobState& state, wire::SearchOrders orders, int socket) {
  JobWorker worker(backend.plan(), state, std::move(orders), socket);
  backend.search(worker);
  return 0;
}

int search_after_restart(Backend& backend, const Handover& handover) {
  const Shared<JobState> state(handover.shared_memory, edge_count());
  return work(backend, *state, wire::unpack<wire::SearchOrders>(handover.search), handover.socket);
}

}  // namespace tablefuzz
