#include "tablefuzz/campaign/job.h"

#include <cinttypes>
#include <csignal>
#include <utility>

#include "tablefuzz/script/bytes.h"

namespace tablefuzz {
namespace {

using Event = Supervisor::Event;

// A search allows a call four times the brief limit, since a false hang costs a restart.
constexpr double search_time_factor = 4;

}  // namespace

Job::Job(Backend& backend, const CampaignOptions& options, std::vector<std::string> corpus_folders,
         unsigned index)
    : backend_(&backend),
      corpus_folders_(std::move(corpus_folders)),
      seed_(mix(mix(options.seed) + index)),
      limit_(call_limit(TimeLimit::brief, search_time_factor)) {
  if (options.runs)
    state_->quota = *options.runs / options.jobs + (index < *options.runs % options.jobs ? 1 : 0);
  state_->shares_corpus = options.jobs > 1;
  state_->enumerates = index == 0;
  // They would take most of a preview's time, and the full search runs them anyway.
  state_->omits_large_scripts = options.preview;
  state_->pinpoints = options.keep_going || !options.known.empty();
}

Job::Job(Backend& backend, const CampaignOptions& options, const Script& script)
    : backend_(&backend), seed_(options.seed), limit_(call_limit(TimeLimit::full)) {
  state_->quota = 1;
  state_->runs_input = true;
  state_->set_input(encode(script));
}

void Job::add_to(Tally& tally) const {
  tally.extend({state_->scripts, state_->operations, state_->cut_short, 0, state_->grid});
}

void Job::start(const KnownFailures& known) {
  state_->seed = mix(seed_ + state_->starts++);
  state_->progress.running = false;
  supervisor_.emplace(state_->progress, limit_, [&](int socket) {
    const wire::SearchOrders orders{corpus_folders_, known};
    const std::optional<int> status =
        backend_->restart_search(socket, state_.descriptor(), wire::pack(orders));
    return status ? *status : work(*backend_, *state_, orders, socket);
  });
  start_bytes_ = supervisor_->child.resident_bytes();
  log_read_ = 0;
}

// Reads libFuzzer's counts off its log, and keeps only the end of that, for a crash's report.
void Job::read_log() {
  constexpr std::size_t kept_bytes = 1 << 17;
  std::string& log = supervisor_->child.output;
  const std::size_t latest = log.rfind(" cov: ");
  CoverageSample sample;
  if (latest != std::string::npos && latest >= log_read_ &&
      std::sscanf(log.substr(latest, 100).c_str(),
                  " cov: %" SCNu64 " ft: %" SCNu64 " corp: %" SCNu64, &sample.edges,
                  &sample.features, &sample.inputs) == 3 &&
      sample.features >= coverage_.features) {
    coverage_ = sample;
  }
  if (log.size() > 2 * kept_bytes) log.erase(0, log.size() - kept_bytes);
  log_read_ = log.size();
}

bool Job::watch(const KnownFailures& known, std::chrono::milliseconds moment) {
  // Tables that were leaked after a failure add up, and so do libFuzzer's records. So a process is
  // replaced once it has gained 400 MiB, beyond what its tables need.
  constexpr std::size_t most_gained_bytes = std::size_t{400} << 20;
  constexpr std::size_t bytes_per_entry = 512;
  if (done()) return false;
  if (std::exchange(owes_answer_, false) && supervisor_)
    wire::send(supervisor_->child.message_socket(), "");
  if (!supervisor_) start(known);
  event_ = supervisor_->poll(moment);
  read_log();
  if (event_ != Event::none) return true;
  const Progress& progress = state_->progress;
  if (state_->runs_input ||
      supervisor_->child.resident_bytes() <=
          start_bytes_ + most_gained_bytes + bytes_per_entry * progress.entries) {
    return false;
  }
  // The running script may be what took the memory. Treating it as hung has it run again by itself.
  supervisor_->child.kill();
  if (progress.running) event_ = Event::hung;
  return true;
}

// Some tables legally run out of memory under every colliding hash. That ends the process each
// time, so no process would live long enough to reach a large table. After every 16 such deaths,
// the next 8,000 scripts therefore run only if they have a good hash.
void Job::count_giving_up() {
  constexpr std::uint64_t give_ups_before_good_hash = 16;
  constexpr std::uint64_t good_hash_scripts = 8000;
  ++state_->cut_short;
  if (++give_ups_ % give_ups_before_good_hash == 0) state_->good_hash_scripts = good_hash_scripts;
}

Result Job::last_result() {
  const Progress& progress = state_->progress;
  if (event_ == Event::message) return wire::unpack<Result>(supervisor_->message);
  if (event_ == Event::hung) {
    ++state_->scripts;
    // The default plan keeps the failure even under --skip hang, since it may prove to be no hang.
    return CrashTriage::hang(progress, supervisor_->allowed_seconds(), Plan());
  }
  // A kill from outside, or for the machine's lack of memory, is no fault of the subject's.
  const Exit exit = supervisor_->exit;
  if (event_ != Event::exited || exit.signal == SIGKILL) return {};
  const std::string& log = supervisor_->child.output;
  if (progress.running) {
    ++state_->scripts;
    Result result = backend_->triage().examine(exit, log, progress, backend_->plan());
    if (result.stopped_early()) count_giving_up();
    return result;
  }
  if (exit.success()) return {};
  constexpr std::size_t shown_bytes = 4000;
  throw std::runtime_error("the search could not go on:\n" +
                           log.substr(log.size() - std::min(log.size(), shown_bytes)));
}

std::optional<Suspect> Job::finish() {
  Result result = last_result();
  owes_answer_ = event_ == Event::message && state_->awaits_answer;
  if (owes_answer_) return Suspect{state_->input_script(), result.failure.value(), true};
  const bool was_killed = event_ == Event::exited && supervisor_->exit.signal == SIGKILL;
  stop();
  // A job with one script is done now, unless its process was killed from outside.
  if (state_->runs_input && !was_killed) state_->scripts = state_->quota;
  if (!result.failure) return std::nullopt;
  return Suspect{state_->input_script(), *std::move(result.failure)};
}

}  // namespace tablefuzz
