#include "tablefuzz/mutate/trials.h"

#include <algorithm>
#include <ctime>
#include <deque>
#include <utility>

#include "tablefuzz/mutate/switch.h"
#include "tablefuzz/script/bytes.h"
#include "tablefuzz/search/generate/mutator.h"

namespace tablefuzz::mutate {
namespace {

// A slip's surveyed scripts may do this much work in all, and so may its new ones, for each new
// script that --runs-each allows.
constexpr std::int64_t work_per_script = 400;
constexpr std::int64_t least_surveyed_work = 50'000;
// A slip may make the table so slow that this work would take minutes. So a process stops once it
// has taken this long for each unit of its budget, which is several times the usual.
constexpr Seconds most_time_per_work(5e-6);
// A trial that known failures or a table's giving up have ended this often goes no further.
constexpr int most_restarts = 100;

std::int64_t new_work(const Bench& bench) {
  return work_per_script *
         static_cast<std::int64_t>(std::min<std::uint64_t>(bench.runs_each, INT32_MAX));
}

// The surveyed scripts in which the slip changes a value. The cheapest get two thirds of the
// budget. The rest goes to a random few of the others, since some slips show only in a large table.
std::vector<const SurveyedScript*> scripts_for(std::size_t slip, const Survey& survey,
                                               const Bench& bench) {
  const std::int64_t budget = std::max(least_surveyed_work, new_work(bench));
  std::vector<const SurveyedScript*> chosen;
  std::vector<std::pair<std::uint64_t, const SurveyedScript*>> others;
  std::int64_t work = 0;
  for (const SurveyedScript& script : survey.scripts) {
    if (!script.changes[slip]) continue;
    if (3 * work < 2 * budget) {
      work += chosen.emplace_back(&script)->work;
    } else {
      others.emplace_back(mix(bench.seed + others.size()), &script);
    }
  }
  std::sort(others.begin(), others.end());
  for (const auto& [rank, script] : others) {
    if (work + script->work <= budget) work += chosen.emplace_back(script)->work;
  }
  return chosen;
}

// In a child.
void search_with_slip(std::size_t slip, const Survey& survey, const Bench& bench,
                      const ScriptProcess::Runner& runner) {
  std::uint64_t& turn = runner.state.turn;
  switch_on(slip);
  const std::vector<const SurveyedScript*> surveyed = scripts_for(slip, survey, bench);
  const auto has_time = [limit = Seconds(1) + most_time_per_work * new_work(bench)] {
    return Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC) < limit;
  };
  while (turn < surveyed.size() && has_time()) runner.run(decode(surveyed[turn++]->bytes));

  std::vector<std::string> parents;
  for (const SurveyedScript& script : survey.scripts) {
    if (script.is_parent && (surveyed.empty() ? script.reaches[slip] : script.changes[slip]))
      parents.push_back(script.bytes);
  }
  Mutator mutator(generator_options_for(runner.plan));
  KnownFailureFilter filter = bench.known.filter();
  std::vector<std::uint8_t> marks(slip + 1);
  mark_slips_in(marks);
  for (std::int64_t work = 0;
       turn < surveyed.size() + bench.runs_each && work < new_work(bench) && has_time();) {
    const std::uint64_t seed = mix(mix(mix(bench.seed) + slip) + turn++);
    Script script = parents.empty() ? Script() : decode(parents[seed % parents.size()]);
    mutator.mutate(script, seed);
    filter.choose(seed);
    filter.apply(script);
    marks[slip] = 0;
    work += work_of(script, runner.run(script));
    if ((marks[slip] & gave_other_value) == 0) continue;
    // Scripts that only reach the slip give way to the first in which it matters.
    if (!std::exchange(runner.state.changed_a_value, true)) parents.clear();
    parents.push_back(encode(script));
  }
}

// One of the jobs, and the slip that it is trying.
class Trial {
 public:
  Trial(Bench& bench, const Survey& survey)
      : bench_(bench), survey_(survey), process_(bench.subject, bench.backend.plan()) {}

  void begin(std::size_t number) {
    slip = number;
    restarts_ = 0;
    process_.state().turn = 0;
    process_.state().changed_a_value = (survey_.marks[number] & gave_other_value) != 0;
    start();
  }

  Fate poll(std::chrono::milliseconds moment) {
    using Kind = ScriptProcess::News::Kind;
    const ScriptProcess::News news = process_.poll(moment);
    if (news.kind == Kind::none) return Fate::unjudged;
    if (news.failure && is_caught_by(process_.latest_script(), *news.failure)) return Fate::caught;
    if (news.kind == Kind::ended && ++restarts_ < most_restarts) {
      start();
      return Fate::unjudged;
    }
    return process_.state().changed_a_value || news.kind == Kind::ended ? Fate::unnoticed
                                                                        : Fate::same_value;
  }

  std::optional<std::size_t> slip;

 private:
  void start() {
    process_.start([this](const ScriptProcess::Runner& runner) {
      search_with_slip(slip.value(), survey_, bench_, runner);
    });
  }

  bool is_caught_by(const Script& script, const Failure& failure) {
    if (bench_.fails_without_slips(script, failure)) return false;
    if (bench_.known.entries.empty()) return true;
    // Only the backend gives a failure its full identity. With the full limit it uses a new fork.
    switch_on(slip);
    const Result result = bench_.backend.judge(script, TimeLimit::full);
    switch_on(std::nullopt);
    return bench_.known.find(result.failure.value_or(failure)) == nullptr;
  }

  Bench& bench_;
  const Survey& survey_;
  ScriptProcess process_;
  int restarts_ = 0;
};

}  // namespace

void try_slips(Bench& bench, const Survey& survey, const std::vector<std::size_t>& numbers,
               unsigned jobs, const TrialListener& listener) {
  std::deque<std::size_t> waiting;
  for (const std::size_t slip : numbers) {
    const std::uint8_t mark = survey.marks[slip];
    if (mark == 0 || mark == did_not_fit) {
      listener.judged(slip, mark == 0 ? Fate::never_run : Fate::misfit);
    } else {
      waiting.push_back(slip);
    }
  }
  std::deque<Trial> trials;
  while (trials.size() < jobs) trials.emplace_back(bench, survey);
  const auto moment = std::max(Supervisor::interval / jobs, std::chrono::milliseconds(1));
  for (std::size_t left = waiting.size(); left > 0; listener.progress()) {
    for (Trial& trial : trials) {
      if (!trial.slip && waiting.empty()) continue;
      if (!trial.slip) {
        trial.begin(waiting.front());
        waiting.pop_front();
      }
      const Fate fate = trial.poll(moment);
      if (fate == Fate::unjudged) continue;
      listener.judged(std::exchange(trial.slip, std::nullopt).value(), fate);
      --left;
    }
  }
}

}  // namespace tablefuzz::mutate
