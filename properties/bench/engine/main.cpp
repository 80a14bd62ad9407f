// Times the engine's tables and their peers, taking turns, with Google Benchmark.
#include <benchmark/benchmark.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <malloc.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <climits>
#include <memory>
#include <stdexcept>

#include "report.h"
#include "workload.h"

namespace bench {
namespace {

using Makers = std::array<MakeTrial*, contender_names.size()>;

MakeTrial* load_module(const char* path) {
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void* maker = library != nullptr ? dlsym(library, "make_lua_api") : nullptr;
  if (maker == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<MakeTrial*>(maker);
}

// Keeps each run's CPU time, which other programs on the machine disturb less than real time.
struct Collector : benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) nanoseconds.push_back(run.GetAdjustedCPUTime());
  }

  std::vector<double> nanoseconds;
};

void time_trial(benchmark::State& state, Trial* trial) {
  // The last contender left its own data in the caches.
  trial->reset();
  trial->run();
  for ([[maybe_unused]] auto run : state) {
    state.PauseTiming();
    trial->reset();
    state.ResumeTiming();
    trial->run();
  }
}

Cell measure(const Workload& workload, const Makers& makers, int rounds) {
  constexpr std::size_t operations_per_turn = 1 << 18;
  const auto runs =
      static_cast<int>(std::max<std::size_t>(1, operations_per_turn / workload.operations));

  std::vector<std::unique_ptr<Trial>> trials;
  benchmark::ClearRegisteredBenchmarks();
  for (MakeTrial* make : makers) {
    trials.emplace_back(make(workload));
    benchmark::RegisterBenchmark("turn", time_trial, trials.back().get())->Iterations(runs);
  }

  Cell cell{workload.row, workload.size};
  for (int round = 0; round < rounds; ++round) {
    Collector collector;
    benchmark::RunSpecifiedBenchmarks(&collector);
    for (std::size_t i = 0; i < trials.size(); ++i) {
      cell.by_contender[i].nanoseconds.push_back(collector.nanoseconds.at(i) /
                                                 static_cast<double>(workload.operations));
    }
  }

  const auto entries = static_cast<double>(workload.tables * workload.size);
  const std::uint64_t checksum = trials.front()->checksum();
  for (std::size_t i = 0; i < trials.size(); ++i) {
    cell.by_contender[i].bytes_per_entry = static_cast<double>(trials[i]->table_bytes()) / entries;
    if (i > 0 && trials[i]->checksum() != checksum) {
      throw std::runtime_error(
          fmt::format("{} and {} disagree", contender_names[0], contender_names[i]));
    }
  }
  return cell;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  using namespace bench;
  const std::vector<std::string> all_rows(row_names.begin(), row_names.end());
  std::vector<std::string> rows = all_rows;
  std::vector<std::size_t> sizes{16, 1'000, 1'500, 1'000'000};
  int rounds = 7;
  bool json = false;
  bool quick = false;

  CLI::App app("Times Lua51Table and FlatTable against their peers.");
  app.add_flag("--json", json, "Print one JSON object");
  auto* sizes_option =
      app.add_option("--size", sizes, "Entries in a table")->check(CLI::Range(16, 4'000'000));
  auto* rounds_option =
      app.add_option("--rounds", rounds, "Turns for each contender")->check(CLI::Range(1, 1000));
  app.add_option("--row", rows, "Only these rows")->check(CLI::IsMember(all_rows));
  app.add_flag("--quick", quick, "Three rounds, without the million-entry tables")
      ->excludes(sizes_option, rounds_option);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (quick) {
    sizes.pop_back();
    rounds = 3;
  }

  // Freed memory stays with the process. Otherwise a contender's page faults would depend on what
  // the one before it had freed.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);

  const Makers makers{
      make_lua51_table, make_lua_core, make_flat_table,           make_boost,
      make_absl,        make_std,      load_module(LUA54_MODULE), load_module(LUAJIT_MODULE)};
  std::vector<Cell> cells;
  for (const std::string& name : rows) {
    const auto row =
        static_cast<Row>(std::find(all_rows.begin(), all_rows.end(), name) - all_rows.begin());
    fmt::print(stderr, "timing {}\n", name);
    for (const std::size_t size : sizes)
      cells.push_back(measure(Workload(row, size), makers, rounds));
  }
  json ? print_json(cells) : print_table(cells);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "bench_engine: {}\n", error.what());
  return 2;
}
