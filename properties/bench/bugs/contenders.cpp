#include "contenders.h"

#include <algorithm>
#include <memory>

#include "ablations.h"
#include "baselines/meter.h"
#include "tablefuzz/sandbox/process.h"

namespace bench {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using faults::Launch;
using faults::Report;

fs::path program_named(std::string_view prefix, faults::Design design) {
  return fs::path(CONTENDER_PROGRAMS) / (std::string(prefix) + "_" + std::string(name_of(design)));
}

Report search_with_tablefuzz(Launch launch, const Search& search) {
  launch.arguments = {"fuzz", "--seed", std::to_string(search.seed), "--time",
                      std::to_string(search.seconds)};
  launch.with(search.options);
  if (search.integers_only) launch.with("--skip owning,strings,large,throwing-move,copy-only");
  if (search.fault != nullptr) launch.planting(*search.fault).with(search.fault->options);
  return run_tablefuzz(launch, search.minimises);
}

using MappedMeter = std::unique_ptr<baseline::Meter, void (*)(baseline::Meter*)>;

// A run that keeps a processor for this long has hung. The wait is not counted as search.
constexpr auto longest_run = 3s;

Launch for_baseline(Launch launch, const Search& search) {
  launch.variables.emplace_back("ASAN_OPTIONS", "symbolize=0:hard_rss_limit_mb=2048");
  if (search.fault != nullptr) launch.planting(*search.fault);
  return launch;
}

Report search_with_baseline(Launch launch, const Search& search) {
  const faults::ScratchFolder folder;
  const fs::path file = folder.path() / "meter";
  const MappedMeter meter(baseline::map_meter(file), baseline::unmap_meter);
  meter->time_limit = search.seconds;
  meter->integers_only = search.integers_only;
  launch = for_baseline(std::move(launch), search);
  launch.variables.emplace_back(baseline::meter_variable, file);

  tablefuzz::Child child([&](int /*messages*/) { return launch.execute(); });
  std::optional<tablefuzz::Exit> exit;
  std::uint64_t runs = 0;
  std::chrono::nanoseconds run_began{};
  while (!(exit = child.wait_for(100ms))) {
    if (std::exchange(runs, meter->runs) != meter->runs) run_began = child.cpu_time();
    const bool only_shrinks = !search.minimises && meter->operations_in_failure != 0;
    if (only_shrinks || child.cpu_time() - run_began > longest_run) child.kill();
  }
  if (meter->runs == 0)
    throw std::runtime_error(launch.program.string() + " did not start:\n" + child.output);

  Report report{
      .operations = meter->operations, .search_seconds = meter->seconds, .output = child.output};
  if (!exit->success()) {
    report.rule = "any";
    report.findings = 1;
    report.reproducer =
        meter->operations_in_failure != 0 ? meter->operations_in_failure : meter->operations_in_run;
  }
  return report;
}

// Lets -minimize_crash overwrite the input with smaller ones, for at most as long as a search.
void minimise_with_libfuzzer(Launch launch, const fs::path& input, const Search& search) {
  launch = for_baseline(std::move(launch), search);
  launch.with("-minimize_crash=1 -runs=5000").arguments.push_back(input);
  tablefuzz::Child child([&](int /*messages*/) { return launch.execute(); });
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::duration<double>(search.seconds);
  while (!child.wait_for(100ms) && std::chrono::steady_clock::now() < deadline) continue;
}

Report search_with_libfuzzer(const Search& search) {
  const faults::ScratchFolder folder;
  const fs::path input = folder.path() / "input";
  const Launch target{program_named("libfuzzer", search.design),
                      {"-seed=" + std::to_string(search.seed), "-timeout=1",
                       "-exact_artifact_path=" + input.string()}};
  // By default libFuzzer spends its first seconds on inputs of a few steps, and finds far less.
  Report report = search_with_baseline(Launch(target).with("-len_control=0 -max_len=1024"), search);
  if (!report.found() || !search.minimises || !fs::exists(input)) return report;

  minimise_with_libfuzzer(target, input, search);
  Launch replay = target;
  replay.arguments.push_back(input);
  if (const Report smaller = search_with_baseline(replay, search); smaller.found())
    report.reproducer = std::min(report.reproducer, smaller.reproducer);
  return report;
}

}  // namespace

Report run_search(std::string_view contender, const Search& search) {
  const std::string seed = std::to_string(search.seed);
  if (contender == "tablefuzz")
    return search_with_tablefuzz({faulty_program(search.design)}, search);
  if (contender == "libfuzzer") return search_with_libfuzzer(search);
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
