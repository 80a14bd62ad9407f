// How many slips `mutate` judges in a minute, against building the table again for each, and how
// its memory grows with the number of slips. The table is a copy of the engine's Lua51Table.
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tablefuzz/mutate/slip.h"
#include "tablefuzz/sandbox/process.h"

namespace {

namespace fs = std::filesystem;
using tablefuzz::mutate::Slip;
using tablefuzz::mutate::Slips;
using Words = std::vector<std::string>;

constexpr std::size_t rebuilds = 3;

struct Cost {
  double seconds = 0;  // of processor time, with every process that it started
  // Of the command's own process, once it judges slips. A child that a slip makes grow is ended at
  // the limit that a search has.
  std::size_t peak_bytes = 0;
};

double seconds_of_children() {
  rusage used{};
  getrusage(RUSAGE_CHILDREN, &used);
  return static_cast<double>(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
         static_cast<double>(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

Cost run(const std::string& command, const fs::path& out, const Words& options) {
  const std::string adapter = TABLEFUZZ_SOURCE_DIR "/fuzz/subjects/engine/lua51_subject.cpp";
  Words words{TABLEFUZZ_COMMAND, command, "--adapter", adapter, "--out", out, "--seed", "1"};
  words.insert(words.end(), options.begin(), options.end());
  words.insert(words.end(), {"--", "-iquote."});
  Cost cost{-seconds_of_children()};
  tablefuzz::Child child(words);
  std::optional<tablefuzz::Exit> exit;
  while (!(exit = child.wait_for(std::chrono::milliseconds(50)))) {
    if (exists(out / "slips/journal"))
      cost.peak_bytes = std::max(cost.peak_bytes, child.resident_bytes());
  }
  if (exit->signal != 0 || exit->code > 1)
    throw std::runtime_error(command + " failed:\n" + child.output);
  cost.seconds += seconds_of_children();
  return cost;
}

// Drops the slip's statement from the file itself, has `fuzz` look for that, and puts it back.
double seconds_to_rebuild(const Slip& slip) {
  std::stringstream original;
  original << std::ifstream(slip.file).rdbuf();
  std::string text = original.str();
  std::size_t line_begin = 0;
  for (std::size_t line = 1; line < slip.line; ++line) line_begin = text.find('\n', line_begin) + 1;
  std::ofstream(slip.file) << text.insert(line_begin + slip.column - 1, "if (true) {} else ");
  fs::remove_all("rebuilt");
  const double seconds = run("fuzz", "rebuilt", {"--time", "1"}).seconds;
  std::ofstream(slip.file) << original.str();
  return seconds;
}

nlohmann::ordered_json measure() {
  fs::copy(TABLEFUZZ_SOURCE_DIR "/engine/include/luatable", "luatable",
           fs::copy_options::recursive);
  const Cost whole = run("mutate", "all", {});
  const Slips slips = tablefuzz::mutate::load_slips(tablefuzz::mutate::results_file("all")).value();
  const Cost tenth = run("mutate", "tenth", {"--sample", std::to_string(slips.all.size() / 10)});

  // A sample of the dropped statements that were caught, whose searches end soonest.
  using tablefuzz::mutate::Fate;
  std::vector<Slip> dropped;
  std::copy_if(slips.all.begin(), slips.all.end(), std::back_inserter(dropped),
               [](const Slip& slip) {
                 return slip.change.starts_with("drop") && slip.fate == Fate::caught;
               });
  double rebuild_seconds = 0;
  for (std::size_t index = 0; index < rebuilds; ++index)
    rebuild_seconds += seconds_to_rebuild(dropped.at(index * dropped.size() / rebuilds)) / rebuilds;

  // Neither way is credited with the slips that are never run, which coverage could rule out.
  const auto count = [](std::size_t number) { return static_cast<double>(number); };
  const double tried = count(slips.judged() - slips.count(Fate::never_run));
  return {{"slips_run", tried},
          {"slips_caught", slips.count(Fate::caught)},
          {"slips_a_minute", 60 * tried / whole.seconds},
          {"slips_a_minute_rebuilding", 60 / rebuild_seconds},
          {"speed_vs_rebuilding", tried * rebuild_seconds / whole.seconds},
          {"peak_mib", count(whole.peak_bytes) / (1 << 20)},
          {"peak_mib_of_a_tenth", count(tenth.peak_bytes) / (1 << 20)},
          {"memory_vs_a_tenth", count(whole.peak_bytes) / count(tenth.peak_bytes)}};
}

}  // namespace

int main(int count, char** arguments) {
  const bool as_json = count == 2 && arguments[1] == std::string_view("--json");
  std::string folder = fs::temp_directory_path() / "tablefuzz-bench-XXXXXX";
  if ((count > 1 && !as_json) || mkdtemp(folder.data()) == nullptr) {
    std::fputs("usage: bench_mutate [--json]\n", stderr);
    return 2;
  }
  int status = 0;
  try {
    fs::current_path(folder);
    setenv("XDG_CACHE_HOME", (folder + "/cache").c_str(), 1);
    const nlohmann::ordered_json figures = measure();
    if (as_json) std::puts(figures.dump().c_str());
    for (const auto& figure : figures.items()) {
      if (!as_json) fmt::print("{:34}{:10.2f}\n", figure.key(), figure.value().get<double>());
    }
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    status = 2;
  }
  fs::remove_all(folder);
  return status;
}
