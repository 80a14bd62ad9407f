#include "tablefuzz/campaign/job_pool.h"

#include <algorithm>

namespace tablefuzz {

JobPool::JobPool(Backend& backend, const CampaignOptions& options,
                 const std::vector<std::string>& corpus_folders)
    : backend_(&backend), options_(options) {
  for (unsigned index = 0; index < options.jobs; ++index)
    jobs_.emplace_back(backend, options, corpus_folders, index);
}

void JobPool::add_slow_scripts() {
  if (backend_->plan().threads == 1)
    slow_scripts_ = slow_scripts(generator_options_for(backend_->plan()));
}

bool JobPool::jobs_are_done() const {
  return std::all_of(jobs_.begin(), jobs_.end(), [](const Job& job) { return job.done(); });
}

// Under --runs, the clock must not decide anything, or a seed would not repeat its search. So 1,000
// scripts count as a second, and the slow scripts run after all the others.
bool JobPool::is_slow_script_due() const {
  constexpr double scripts_per_second = 1000;
  if (slow_scripts_.empty()) return false;
  const Seconds due = slow_scripts_.front().due;
  if (!options_.runs) return searched >= due;
  return jobs_are_done() &&
         Seconds(static_cast<double>(*options_.runs) / scripts_per_second) >= due;
}

bool JobPool::has_work() const {
  return !jobs_are_done() || is_slow_script_due() || (slow_job_ && !slow_job_->done());
}

std::optional<Suspect> JobPool::watch(Job& job, const KnownFailures& known,
                                      std::chrono::milliseconds moment) {
  const auto start = std::chrono::steady_clock::now();
  const bool has_news = job.watch(known, moment);
  // A longer wait means that the search stood still, as after Ctrl-Z.
  searched += std::min<Seconds>(std::chrono::steady_clock::now() - start, Seconds(1));
  return has_news ? job.finish() : std::nullopt;
}

std::optional<Suspect> JobPool::watch(std::size_t index, const KnownFailures& known) {
  return watch(jobs_[index], known,
               std::max(Supervisor::interval / options_.jobs, std::chrono::milliseconds(1)));
}

std::optional<Suspect> JobPool::watch_slow_script(const KnownFailures& known) {
  if (!slow_job_ || slow_job_->done()) {
    if (!is_slow_script_due()) return std::nullopt;
    running_slow_script_ = std::move(slow_scripts_.front());
    slow_scripts_.erase(slow_scripts_.begin());
    slow_job_.emplace(*backend_, options_, running_slow_script_.script);
    slow_job_began_ = searched;
  }
  if (!running_slow_script_.is_worth_going_on(slow_job_->calls(),
                                              (searched - slow_job_began_).count(),
                                              options_.seconds - searched.count())) {
    slow_job_.reset();
    return std::nullopt;
  }
  std::optional<Suspect> suspect = watch(*slow_job_, known, std::chrono::milliseconds(1));
  if (!suspect || !backend_->plan().checks(suspect->failure.rule())) return std::nullopt;
  cut_after_failure(suspect->script, suspect->failure);
  return suspect;
}

void JobPool::stop() {
  for (Job& job : jobs_) job.stop();
  if (slow_job_) slow_job_->stop();
}

void JobPool::use(Backend& backend) {
  if (&backend == backend_) return;
  stop();
  backend_ = &backend;
  for (Job& job : jobs_) job.use(backend);
  if (slow_job_) slow_job_->use(backend);
}

std::uint64_t JobPool::scripts() const {
  std::uint64_t sum = 0;
  for (const Job& job : jobs_) sum += job.scripts();
  return sum;
}

std::vector<bool> JobPool::edges_taken() const {
  std::vector<bool> taken(edge_count());
  for (std::uint32_t edge = 0; edge < taken.size(); ++edge) {
    taken[edge] = std::any_of(jobs_.begin(), jobs_.end(),
                              [edge](const Job& job) { return job.has_taken(edge); });
  }
  return taken;
}

void JobPool::add_to(Tally& tally) const {
  CoverageSample best;
  for (const Job& job : jobs_) {
    job.add_to(tally);
    if (job.coverage().features > best.features) best = job.coverage();
  }
  tally.search_seconds = best.seconds = searched.count();
  // Samples are kept at least 3% apart in time, so they are dense at first, while coverage climbs.
  constexpr double sample_spacing = 1.03;
  std::vector<CoverageSample>& timeline = tally.timeline;
  if (timeline.size() >= 2 && best.seconds < sample_spacing * timeline[timeline.size() - 2].seconds)
    timeline.pop_back();
  if (best.features != 0) timeline.push_back(best);
}

}  // namespace tablefuzz
