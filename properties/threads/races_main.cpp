// Each planted concurrency fault under the scheduler and on free-running threads, in seconds of
// processor time.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "free_running.h"
#include "hunt.h"
#include "planted.h"
#include "tablefuzz/script/text.h"

namespace {

using namespace tablefuzz;

struct Limits {
  double seconds = 10;
  int seeds = 5;
  int replays = 100;
  double free_seconds = 10;
};

// "found of seeds | median | worst"
std::string summary(std::vector<double> times, int seeds, double limit) {
  const std::size_t found = times.size();
  std::sort(times.begin(), times.end());
  const auto shown = [&](std::size_t rank) {
    return rank < found ? fmt::format("{:.2f}", times[rank]) : fmt::format(">{}", limit);
  };
  return fmt::format("{} of {} | {} | {}", found, seeds, shown(seeds / 2), shown(seeds - 1));
}

// False if the scheduler missed the fault on some seed, or a replay passed.
bool measure(const planted::Planted& planted, const Limits& limits, bool shows_scripts) {
  const std::unique_ptr<Subject> subject = planted::make_subject(planted.design, planted.fault);
  const Plan plan = hunt::plan_for(*subject, planted.threads);
  std::vector<double> scheduled;
  std::vector<double> free;
  std::size_t most_lines = 0;
  int fewest_replays = limits.replays;
  for (int seed = 1; seed <= limits.seeds; ++seed) {
    if (const auto seconds = hunt::run_freely(*subject, plan, seed, limits.free_seconds))
      free.push_back(*seconds);

    LinkedBackend backend(*subject, plan);
    const auto found = hunt::first_failure(*subject, backend, seed, SIZE_MAX, limits.seconds);
    if (!found) continue;
    scheduled.push_back(found->seconds);
    const Finding finding =
        minimise(backend, found->script, found->failure, std::chrono::minutes(5));
    if (shows_scripts) {
      fmt::print("{}, after {} schedules\n{}", finding.failure.identity(), found->schedules,
                 to_text(finding.script));
    }
    most_lines = std::max(most_lines, finding.script.operations.size());
    int replays = 0;
    for (int tries = 0; tries < limits.replays; ++tries) {
      const std::optional<Failure> again = backend.judge(finding.script, TimeLimit::full).failure;
      replays += again && again->identity() == finding.failure.identity() ? 1 : 0;
    }
    fewest_replays = std::min(fewest_replays, replays);
  }
  fmt::print("| {} | {} | {} | {} | {} of {} | {} |\n", planted.name, planted.threads,
             summary(scheduled, limits.seeds, limits.seconds), most_lines, fewest_replays,
             limits.replays, summary(free, limits.seeds, limits.free_seconds));
  std::fflush(stdout);
  return std::ssize(scheduled) == limits.seeds && fewest_replays == limits.replays;
}

}  // namespace

int main(int count, char** arguments) try {
  Limits limits;
  std::vector<std::string> names;
  names.reserve(std::size(planted::catalogue));
  for (const planted::Planted& planted : planted::catalogue) names.emplace_back(planted.name);
  bool shows_scripts = false;
  CLI::App app("How soon each planted concurrency fault is found.", "scripts/bench races");
  app.option_defaults()->always_capture_default()->delimiter(',');
  app.add_option("--faults", names, "Their names")->check(CLI::IsMember(names));
  app.add_option("--seeds", limits.seeds, "Searches for each fault")->check(CLI::PositiveNumber);
  app.add_option("--time", limits.seconds, "Seconds for each, under the scheduler");
  app.add_option("--free-time", limits.free_seconds, "Seconds for each, on free-running threads");
  app.add_option("--replays", limits.replays, "Replays of each minimised script");
  app.add_flag("--scripts", shows_scripts, "Print those scripts");
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  fmt::print(
      "| fault | threads | scheduled: found | median s | worst s | most lines | fewest replays "
      "| free-running: found | median s | worst s |\n|---|---|---|---|---|---|---|---|---|---|\n");
  std::fflush(stdout);
  bool all_found = true;
  for (const planted::Planted& planted : planted::catalogue) {
    if (std::count(names.begin(), names.end(), planted.name) != 0)
      all_found &= measure(planted, limits, shows_scripts);
  }
  return all_found ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "bench_races: {}\n", error.what());
  return 2;
}
