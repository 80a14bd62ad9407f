#include "contenders.h"

#include <algorithm>
#include <memory>

#include "ablations.h"
#include "baselines/meter.h"
#include "tablefuzz/sandbox/process.h"

namespace bench {
namespace {

using namespace std::chrono_literals;
using faults::Launch;
using faults::Report;

std::filesystem::path program_named(std::string_view prefix, faults::Design design) {
  return std::filesystem::path(CONTENDER_PROGRAMS) /
         (std::string(prefix) + "_" + std::string(name_of(design)));
}

Report search_with_tablefuzz(Launch launch, const Search& search) {
  launch.arguments = {"fuzz", "--seed", std::to_string(search.seed), "--time",
                      std::to_string(search.seconds)};
  launch.with(search.options);
  if (search.integers_only) launch.with("--skip owning");
  if (search.fault != nullptr) launch.planting(*search.fault).with(search.fault->options);
  return run_tablefuzz(launch, search.minimises);
}

// A run that keeps a processor for this long has hung. The wait is not counted as search.
constexpr auto longest_run = 2s;

Report search_with_baseline(Launch launch, const Search& search) {
  const faults::ScratchFolder folder;
  const std::filesystem::path file = folder.path() / "meter";
  const std::unique_ptr<baseline::Meter, void (*)(baseline::Meter*)> meter(
      baseline::map_meter(file), baseline::unmap_meter);
  meter->time_limit = search.seconds;
  meter->integers_only = search.integers_only;
  launch.variables.emplace_back(baseline::meter_variable, file);
  launch.variables.emplace_back("ASAN_OPTIONS", "symbolize=0:hard_rss_limit_mb=2048");
  if (search.fault != nullptr) launch.planting(*search.fault);

  tablefuzz::Child child([&](int /*messages*/) { return launch.execute(); });
  std::optional<tablefuzz::Exit> exit;
  std::uint64_t runs = 0;
  std::chrono::nanoseconds run_began{};
  while (!(exit = child.wait_for(100ms))) {
    if (std::exchange(runs, meter->runs) != meter->runs) run_began = child.cpu_time();
    if (child.cpu_time() - run_began > longest_run) child.kill();
  }
  if (meter->runs == 0)
    throw std::runtime_error(launch.program.string() + " did not start:\n" + child.output);

  Report report{
      .operations = meter->operations, .search_seconds = meter->seconds, .output = child.output};
  if (!exit->success()) {
    report.rule = "any";
    report.reproducer =
        meter->operations_in_failure != 0 ? meter->operations_in_failure : meter->operations_in_run;
  }
  return report;
}

}  // namespace

Report run_search(std::string_view contender, const Search& search) {
  const std::string seed = std::to_string(search.seed);
  if (contender == "tablefuzz")
    return search_with_tablefuzz({faulty_program(search.design)}, search);
  if (contender == "libfuzzer") {
    // By default libFuzzer spends its first seconds on inputs of a few steps, and finds far less.
    Launch launch{program_named(contender, search.design), {"-seed=" + seed}};
    launch.with("-len_control=0 -max_len=1024 -exact_artifact_path=/dev/null");
    return search_with_baseline(launch, search);
  }
  if (contender == "rapidcheck") {
    // More runs than there is time for. RapidCheck reserves memory for each.
    return search_with_baseline({program_named(contender, search.design),
                                 {},
                                 {{"RC_PARAMS", "max_success=2000000 seed=" + seed}}},
                                search);
  }
  const std::string part(contender.substr(contender.find('-') + 1));
  return search_with_tablefuzz(
      {program_named("ablated", search.design), {}, {{ablation_variable, part}}}, search);
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace bench
