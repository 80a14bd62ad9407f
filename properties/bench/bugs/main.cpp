// How soon tablefuzz and its baselines find each planted fault. docs/finding-bugs.md has the
// method.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <atomic>
#include <future>

#include "contenders.h"
#include "scores.h"

namespace bench {
namespace {

// A word picks the fault or design of that name, or all that the baselines can express.
std::vector<const faults::FaultInfo*> faults_picked(const std::vector<std::string>& words) {
  const auto picks = [](const std::string& word, const faults::FaultInfo& fault) {
    return word == fault.name || word == name_of(fault.design) ||
           (word == "expressible" && fault.baselines_lack.empty());
  };
  const auto all = faults::catalogue();
  for (const std::string& word : words) {
    if (std::none_of(all.begin(), all.end(), [&](const auto& fault) { return picks(word, fault); }))
      throw std::runtime_error(fmt::format("\"{}\" picks no fault", word));
  }
  std::vector<const faults::FaultInfo*> picked;
  for (const faults::FaultInfo& fault : all) {
    const auto picks_it = [&](const std::string& word) { return picks(word, fault); };
    if (words.empty() || std::any_of(words.begin(), words.end(), picks_it))
      picked.push_back(&fault);
  }
  return picked;
}

// The contenders take turns on each fault and seed, so that they share the machine's moods.
void plan_trials(Results& results, unsigned first_seed, unsigned seeds) {
  for (unsigned seed = first_seed; seed < first_seed + seeds; ++seed) {
    for (const faults::FaultInfo* fault : results.faults) {
      for (const std::string& contender : results.contenders) {
        if (can_search(contender, fault->design))
          results.trials.push_back({fault, contender, seed});
      }
    }
  }
}

void run_trials(Results& results, unsigned parallel) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < results.trials.size(); index = next++) {
      Trial& trial = results.trials[index];
      trial.report =
          run_search(trial.contender, {.design = trial.fault->design,
                                       .fault = trial.fault,
                                       .seed = trial.seed,
                                       .seconds = results.time_limit,
                                       .options = results.keep_going ? "--keep-going" : "",
                                       .minimises = !results.search_only});
      fmt::print(stderr, "[{}/{}] {}, seed {}, {}: {} in {:.3f} s\n", index + 1,
                 results.trials.size(), trial.fault->name, trial.seed, trial.contender,
                 trial.report.found() ? "found" : "nothing", trial.report.search_seconds);
    }
  };
  std::vector<std::future<void>> workers(parallel);
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
}

int run_benchmark(int count, char** arguments) {
  Results results{.contenders = {"tablefuzz", "libfuzzer", "rapidcheck"}};
  std::vector<std::string> words;
  unsigned first_seed = 1;
  unsigned seeds = 5;
  unsigned parallel = 1;
  bool json = false;

  CLI::App app("How soon each contender finds each planted fault.", "scripts/bench bugs");
  app.option_defaults()->always_capture_default()->delimiter(',');
  app.add_option("--faults", words, "Names of faults or designs, or expressible (default: all)");
  app.add_option("--contenders", results.contenders, "Who searches")
      ->check(
          CLI::IsMember(std::vector<std::string>(contender_names.begin(), contender_names.end())));
  app.add_option("--seeds", seeds, "Searches for each fault")->check(CLI::Range(1, 1000));
  app.add_option("--first-seed", first_seed, "The first one's seed")->check(CLI::Range(1, 1 << 30));
  app.add_option("--time", results.time_limit, "Seconds for each")->check(CLI::PositiveNumber);
  app.add_option("--parallel", parallel, "Searches at once")->check(CLI::Range(1, 256));
  CLI::Option* search_only = app.add_flag("--search-only", results.search_only,
                                          "Skip minimising, which takes most of the time");
  app.add_flag("--keep-going", results.keep_going,
               "Let tablefuzz search for the whole time, and count its findings")
      ->excludes(search_only);
  app.add_flag("--json", json, "Print one JSON object");
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  results.faults = faults_picked(words);
  plan_trials(results, first_seed, seeds);
  run_trials(results, parallel);
  json ? print_json(results) : print_table(results);
  return 0;
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  try {
    return bench::run_benchmark(count, arguments);
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench_bugs: {}\n", error.what());
    return 2;
  }
}
