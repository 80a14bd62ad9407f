#include "job.h"

#include <unistd.h>

#include <bit>
#include <bitset>
#include <cinttypes>
#include <csignal>

#include "tablefuzz/sandbox/wire.h"
#include "tablefuzz/script/bytes.h"

namespace tablefuzz {

// What the process leaves for the campaign. It lasts from one process to the next.
struct Job::Board {
  Progress progress;
  StateGrid grid{};
  std::uint64_t scripts = 0;
  std::uint64_t operations = 0;
  std::uint64_t cut_short = 0;
  std::uint64_t enumerated = 0;
  // For this many more scripts, those that force a hash are passed over.
  std::uint64_t calm_scripts = 0;
  std::bitset<256> cost_trials;  // those that have begun, by verb and order of size
  std::size_t input_size = 0;
  std::array<char, 1 << 20> input;  // the script that is running, or that failed
};

namespace {

// The job as its own process sees it.
class JobWorker final : public Worker {
 public:
  JobWorker(Job::Board& board, Known known, GeneratorOptions allowed, SearchSetup setup,
            std::uint64_t seed, std::uint64_t quota, int socket)
      : board_(board),
        known_(std::move(known)),
        allowed_(std::move(allowed)),
        setup_(std::move(setup)),
        seed_(seed),
        quota_(quota),
        socket_(socket) {}

  const GeneratorOptions& allowed() const override { return allowed_; }
  std::uint64_t seed() const override { return seed_; }
  bool going() const override { return !reported_ && board_.scripts < quota_; }
  SearchSetup setup() override { return setup_; }

  void prepare(Script& script, std::string_view bytes) override {
    constexpr std::uint64_t scripts_per_detour = 1024;
    // A cost trial has nothing in common with other failures, and is run only once.
    const bool is_trial =
        script.operations.size() == 1 && info(script.operations[0].verb).family == Family::cost;
    const bool calm = board_.calm_scripts > 0;
    board_.calm_scripts -= calm ? 1 : 0;
    if ((is_trial && !claim_trial(script.operations[0])) ||
        (calm && script.settings.hash.kind != HashKind::good)) {
      script = {};
      bytes = {};
    } else if (!known_.filter.empty() && !is_trial) {
      if (prepared_++ % scripts_per_detour == 0) known_.filter.choose(seed_ + prepared_);
      known_.filter.apply(script);
      bytes = {};
    }
    post(bytes.empty() ? encode(script, board_.input.size()) : bytes);
  }

  void ran(const Script& script, const Result& result) override {
    if (reported_) return;
    ++board_.scripts;
    board_.operations += result.operations;
    board_.cut_short += result.cut_short ? 1 : 0;
    if (!result.failure || known_.identities.contains(result.failure->identity())) return;
    post(encode(script, board_.input.size()));
    wire::send(socket_, wire::pack(wire::Reply{result, {}}));
    reported_ = true;
  }

 private:
  // False if this or an earlier process has begun the trial. Each new one would spend its first
  // seconds on the same trials.
  bool claim_trial(const Operation& trial) {
    const auto verb =
        static_cast<std::size_t>(trial.verb) - static_cast<std::size_t>(Verb::cost_churn);
    const std::size_t index =
        64 * verb + std::bit_width(static_cast<std::uint64_t>(trial.numbers[0]));
    const bool begun = board_.cost_trials.test(index);
    board_.cost_trials.set(index);
    return !begun;
  }

  void post(std::string_view bytes) {
    board_.input_size = bytes.copy(board_.input.data(), board_.input.size());
  }

  Job::Board& board_;
  Known known_;
  GeneratorOptions allowed_;
  SearchSetup setup_;
  std::uint64_t seed_;
  std::uint64_t quota_;
  int socket_;
  std::uint64_t prepared_ = 0;
  bool reported_ = false;
};

}  // namespace

Job::Job(Backend& backend, CrashTriage& triage, const CampaignOptions& options,
         const Folder& folder, unsigned index)
    : backend_(backend),
      triage_(triage),
      options_(options),
      folder_(folder),
      index_(index),
      quota_(options.runs
                 ? *options.runs / options.jobs + (index < *options.runs % options.jobs ? 1 : 0)
                 : UINT64_MAX),
      board_(std::make_unique<Shared<Board>>()) {}

Job::~Job() = default;

bool Job::done() const { return !child_ && (*board_)->scripts >= quota_; }

std::uint64_t Job::enumerated() const { return (*board_)->enumerated; }

void Job::add_to(Tally& tally) const {
  const Board& board = **board_;
  tally.extend({board.scripts, board.operations, board.cut_short, 0, board.grid});
}

void Job::start(const Known& known) {
  // A search is less sure of a hang than a judgement is, since restarting costs it more.
  constexpr int search_patience = 4;
  Board& board = **board_;
  SearchSetup setup{.shares_corpus = options_.jobs > 1,
                    .restarted = starts_ > 0,
                    .pinpoints = options_.keep_going,
                    .run_options = {.progress = &board.progress,
                                    .grid = &board.grid,
                                    .time_limit = std::chrono::seconds(5)},
                    .enumerated = index_ == 0 ? &board.enumerated : nullptr};
  if (options_.guided) setup.corpus_folders = {folder_.incoming(), folder_.corpus()};
  const std::uint64_t seed = mix(mix(mix(options_.seed) + index_) + starts_++);
  board.progress.running = false;
  child_.emplace(board.progress, call_limit(Patience::brief, search_patience), [&](int socket) {
    JobWorker worker(board, known, generator_options_for(backend_.plan()), setup, seed, quota_,
                     socket);
    backend_.search(worker);
    return 0;
  });
  start_bytes_ = child_->child.resident_bytes();
  log_read_ = 0;
}

// Reads libFuzzer's counts off its log, and keeps only the end of that, for a crash's report.
void Job::read_log() {
  constexpr std::size_t kept_bytes = 1 << 17;
  std::string& log = child_->child.output;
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

bool Job::tend(const Known& known, std::chrono::milliseconds moment) {
  // Abandoned tables and libFuzzer's own records add up. A new process sheds them.
  constexpr std::size_t most_gained_bytes = std::size_t{400} << 20;
  constexpr std::size_t bytes_per_entry = 512;
  if (done()) return false;
  if (!child_) start(known);
  const Progress& progress = (*board_)->progress;
  const Supervisor::Event event = child_->poll(moment);
  exit_ = event == Supervisor::Event::exited ? std::optional(child_->exit) : std::nullopt;
  read_log();
  reply_ = event == Supervisor::Event::message ? std::optional(child_->message) : std::nullopt;
  const bool swollen = child_->child.resident_bytes() >
                       start_bytes_ + most_gained_bytes + bytes_per_entry * progress.entries;
  // The running script may be what swelled it, so that is judged on its own as a hang is.
  hung_ = !exit_ && !reply_ && (event == Supervisor::Event::hung || (swollen && progress.running));
  const bool over = exit_ || reply_ || hung_ || swollen;
  if (over && !exit_) child_->child.kill();
  return over;
}

// A table that outgrows its own heap to escape each hopeless hash ends one process after another,
// and none lives to reach a large table. So now and then one is spared those hashes.
void Job::count_giving_up() {
  constexpr std::uint64_t endings_per_calm = 16;
  constexpr std::uint64_t calm_scripts = 8000;
  Board& board = **board_;
  ++board.cut_short;
  if (++endings_ % endings_per_calm == 0) board.calm_scripts = calm_scripts;
}

Result Job::last_result() {
  Board& board = **board_;
  if (reply_) return wire::unpack_reply(*reply_).result;
  if (hung_) {
    ++board.scripts;
    return CrashTriage::hang(board.progress, child_->allowed_seconds(), backend_.plan());
  }
  // A kill from outside, or for the machine's lack of memory, is no fault of the subject's.
  if (!exit_ || exit_->signal == SIGKILL) return {};
  if (board.progress.running) {
    ++board.scripts;
    Result result = triage_.examine(*exit_, child_->child.output, board.progress, backend_.plan());
    if (result.cut_short) count_giving_up();
    return result;
  }
  if (exit_->success()) return {};
  constexpr std::size_t shown_bytes = 4000;
  const std::string& log = child_->child.output;
  throw std::runtime_error("the search could not go on:\n" +
                           log.substr(log.size() - std::min(log.size(), shown_bytes)));
}

std::optional<Suspect> Job::wind_up() {
  Result result = last_result();
  stop();
  if (!result.failure) return std::nullopt;
  const Board& board = **board_;
  return Suspect{decode({board.input.data(), board.input_size}), *std::move(result.failure)};
}

}  // namespace tablefuzz
