// Checked operations a second, against the libFuzzer baseline. docs/harness-speed.md has the
// method.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "contenders.h"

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

constexpr std::array ratios{Ratio{"without_bulk_vs_libfuzzer", 1, 0},
                            Ratio{"with_bulk_vs_libfuzzer", 2, 0}, Ratio{"two_jobs_vs_one", 3, 1}};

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
nlohmann::ordered_json summarise(const Rates& rates) {
  nlohmann::ordered_json summary;
  for (std::size_t index = 0; index < setups.size(); ++index)
    summary["operations_per_second"][setups[index].name] = spread_of(rates[index]);
  for (const Ratio& ratio : ratios) {
    Series series = rates[ratio.over];
    for (std::size_t round = 0; round < series.size(); ++round)
      series[round] /= rates[ratio.under][round];
    summary["ratios"][ratio.name] = spread_of(series);
  }
  return summary;
}

void print_rows(const char* title, const nlohmann::ordered_json& rows, double unit) {
  fmt::print("{:28} {:>7} {:>7} {:>7}\n", title, "median", "least", "most");
  for (const auto& row : rows.items()) {
    fmt::print("  {:26}", row.key());
    for (const double figure : row.value()) fmt::print(" {:7.2f}", figure / unit);
    fmt::print("\n");
  }
}

int run_benchmark(int count, char** arguments) {
  unsigned rounds = 5;
  double seconds = 10;
  bool json = false;
  CLI::App app("Checked operations a second, against a plain libFuzzer target.",
               "scripts/bench harness");
  app.option_defaults()->always_capture_default();
  app.add_option("--rounds", rounds, "Turns for each setup")->check(CLI::Range(1, 1000));
  app.add_option("--time", seconds, "Seconds for each turn")->check(CLI::PositiveNumber);
  app.add_flag("--json", json, "Print one JSON object");
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  const nlohmann::ordered_json summary = summarise(measure(rounds, seconds));
  if (json) {
    fmt::print("{}\n", summary.dump(2));
  } else {
    print_rows("million operations a second", summary["operations_per_second"], 1e6);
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
