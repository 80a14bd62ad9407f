// How fast the harness checks, and how long a user waits for it. docs/harness-speed.md has the
// method.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <deque>
#include <nlohmann/json.hpp>

#include "contenders.h"
#include "driven.h"
#include "tablefuzz/sandbox/process.h"
#include "waits.h"

namespace bench {
namespace {

struct Setup {
  const char* name;
  const char* contender;
  const char* options;
};

constexpr std::array setups{
    Setup{"libfuzzer", "libfuzzer", ""},
    Setup{"without_bulk", "tablefuzz", "--skip fill,drain,churn"},
    Setup{"with_bulk", "tablefuzz", ""},
    Setup{"two_jobs", "tablefuzz", "--skip fill,drain,churn --jobs 2"},
};

// Of two setups, by their indexes.
struct Ratio {
  const char* name;
  std::size_t over;
  std::size_t under;
};

constexpr std::array ratios{Ratio{"with_bulk_vs_libfuzzer", 2, 0},
                            Ratio{"without_bulk_vs_libfuzzer", 1, 0},
                            Ratio{"two_jobs_vs_one", 3, 1}};

// A figure for each round.
using Series = std::vector<double>;
using Rates = std::array<Series, setups.size()>;

Rates measure(unsigned rounds, double seconds) {
  Rates rates;
  for (unsigned round = 1; round <= rounds; ++round) {
    for (std::size_t index = 0; index < setups.size(); ++index) {
      const Setup& setup = setups[index];
      const faults::Report report = run_search(setup.contender, {.design = faults::Design::chained,
                                                                 .seed = round,
                                                                 .seconds = seconds,
                                                                 .options = setup.options,
                                                                 .integers_only = true});
      if (report.found()) throw std::runtime_error("a correct map failed:\n" + report.output);
      rates[index].push_back(static_cast<double>(report.operations) / report.search_seconds);
      fmt::print(stderr, "[{}/{}] {}: {:.0f} a second\n", round, rounds, setup.name,
                 rates[index].back());
    }
  }
  return rates;
}

nlohmann::ordered_json spread_of(const Series& series) {
  const auto [least, most] = std::minmax_element(series.begin(), series.end());
  return {{"median", median(series)}, {"least", *least}, {"most", *most}};
}

// A ratio is taken within each round, where both sides met the same machine.
nlohmann::ordered_json spread_of(Series over, const Series& under) {
  for (std::size_t round = 0; round < over.size(); ++round) over[round] /= under[round];
  return spread_of(over);
}

void add_rates(nlohmann::ordered_json& summary, const Rates& rates) {
  for (std::size_t index = 0; index < setups.size(); ++index)
    summary["operations_per_second"][setups[index].name] = spread_of(rates[index]);
  for (const Ratio& ratio : ratios)
    summary["ratios"][ratio.name] = spread_of(rates[ratio.over], rates[ratio.under]);
}

void add_driver(nlohmann::ordered_json& summary, unsigned rounds, double seconds) {
  const DrivenTable table;
  Series in_process;
  Series driven;
  for (unsigned round = 1; round <= rounds; ++round) {
    in_process.push_back(table.in_process(round, seconds));
    driven.push_back(table.behind_driver(round, seconds));
    fmt::print(stderr, "[{}/{}] uthash: {:.0f} a second in process, {:.0f} behind a driver\n",
               round, rounds, in_process.back(), driven.back());
  }
  summary["operations_per_second"]["adapter"] = spread_of(in_process);
  summary["operations_per_second"]["driver"] = spread_of(driven);
  summary["ratios"]["driver_vs_adapter"] = spread_of(driven, in_process);
}

void add_schedules(nlohmann::ordered_json& summary, unsigned rounds) {
  Series rates;
  for (unsigned round = 1; round <= rounds; ++round) {
    tablefuzz::Child child(std::vector<std::string>{TABLEFUZZ_BENCH_THREADS});
    if (!child.wait().success()) throw std::runtime_error(child.output);
    rates.push_back(std::stod(child.output));
  }
  summary["schedules_per_second"]["striped"] = spread_of(rates);
}

void add_edits(nlohmann::ordered_json& summary, unsigned rounds) {
  for (const std::string_view name : edited_maps) {
    EditedMap map(name);
    Series edits;
    Series builds;
    for (unsigned round = 1; round <= rounds; ++round) {
      builds.push_back(map.build_plainly());
      edits.push_back(map.edit_and_fuzz());
      fmt::print(stderr, "[{}/{}] {}: {:.2f} s from an edit, {:.2f} s to build plainly\n", round,
                 rounds, name, edits.back(), builds.back());
    }
    summary["seconds"][fmt::format("edit_{}", name)] = spread_of(edits);
    summary["seconds"][fmt::format("plain_{}", name)] = spread_of(builds);
    summary["ratios"][fmt::format("edit_vs_plain_{}", name)] = spread_of(edits, builds);
  }
}

// The checkout, and the commit to compare it with if there is one. Each is built when first run.
using Copies = std::deque<FreshCopy>;

// Adds a figure of each copy, and their ratio.
void add_compared(nlohmann::ordered_json& summary, const char* title, const std::string& name,
                  const std::vector<Series>& by_copy) {
  summary[title][name] = spread_of(by_copy.front());
  if (by_copy.size() == 1) return;
  summary[title][name + "_of_commit"] = spread_of(by_copy.back());
  summary["ratios"][name + "_vs_commit"] = spread_of(by_copy.front(), by_copy.back());
}

void add_fresh_runs(nlohmann::ordered_json& summary, const std::string& commit, unsigned rounds) {
  Copies copies(1);
  if (!commit.empty()) copies.emplace_back(commit);
  std::vector<Series> first;
  for (const FreshCopy& copy : copies) {
    fmt::print(stderr, "building a fresh copy\n");
    first.push_back({copy.run_tutorial()});
  }
  add_compared(summary, "seconds", "first_run", first);

  std::vector<Series> outside(copies.size());
  std::vector<Series> building(copies.size());
  std::vector<Series> operations(copies.size());
  for (unsigned round = 1; round <= rounds; ++round) {
    for (std::size_t index = 0; index < copies.size(); ++index) {
      const FreshCopy::CleanRun run = copies[index].run_clean(round);
      fmt::print(stderr, "[{}/{}] a clean run: {:.1f} s outside the search\n", round, rounds,
                 run.outside_search);
      outside[index].push_back(run.outside_search);
      building[index].push_back(run.building);
      operations[index].push_back(run.operations_per_second);
    }
  }
  add_compared(summary, "seconds", "clean_outside", outside);
  add_compared(summary, "seconds", "clean_building", building);
  add_compared(summary, "operations_per_second", "clean_rate", operations);
}

void print_rows(const char* title, const nlohmann::ordered_json& rows, double unit) {
  if (rows.is_null()) return;
  fmt::print("{:30} {:>7} {:>7} {:>7}\n", title, "median", "least", "most");
  for (const auto& row : rows.items()) {
    fmt::print("  {:28}", row.key());
    for (const double figure : row.value()) fmt::print(" {:7.2f}", figure / unit);
    fmt::print("\n");
  }
}

int run_benchmark(int count, char** arguments) {
  unsigned rounds = 5;
  double seconds = 10;
  bool json = false;
  const std::vector<std::string> all_parts{"operations", "driver", "schedules", "edit",
                                           "first-run"};
  std::vector<std::string> parts = all_parts;
  std::string commit;
  CLI::App app("How fast the harness checks, and how long a user waits for it.",
               "scripts/bench harness");
  app.option_defaults()->always_capture_default();
  app.add_option("--rounds", rounds, "Turns for each setup")->check(CLI::Range(1, 1000));
  app.add_option("--time", seconds, "Seconds for each turn")->check(CLI::PositiveNumber);
  app.add_option("--only", parts, "What to measure")
      ->delimiter(',')
      ->check(CLI::IsMember(all_parts));
  app.add_option("--against", commit, "A commit that first-run times too");
  app.add_flag("--json", json, "Print one JSON object");
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  nlohmann::ordered_json summary;
  for (const std::string& part : parts) {
    if (part == "operations") add_rates(summary, measure(rounds, seconds));
    if (part == "driver") add_driver(summary, rounds, seconds);
    if (part == "schedules") add_schedules(summary, rounds);
    if (part == "edit") add_edits(summary, rounds);
    if (part == "first-run") add_fresh_runs(summary, commit, rounds);
  }
  if (json) {
    fmt::print("{}\n", summary.dump(2));
  } else {
    print_rows("million operations a second", summary["operations_per_second"], 1e6);
    print_rows("thousand schedules a second", summary["schedules_per_second"], 1e3);
    print_rows("seconds", summary["seconds"], 1);
    print_rows("ratios", summary["ratios"], 1);
  }
  return 0;
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  try {
    return bench::run_benchmark(count, arguments);
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench_harness: {}\n", error.what());
    return 2;
  }
}
