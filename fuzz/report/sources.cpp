#include "tablefuzz/report/sources.h"

#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <fstream>

#include "tablefuzz/campaign/own_header.h"
#include "tablefuzz/report/html.h"
#include "tablefuzz/report/supervised.h"
#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/sandbox/shared_memory.h"
#include "tablefuzz/sandbox/symbolizer.h"
#include "tablefuzz/script/load.h"

// Null in a program that was compiled without counters.
extern "C" {
[[gnu::weak]] void __llvm_profile_set_filename(const char* name);
[[gnu::weak]] int __llvm_profile_write_file();
}

namespace tablefuzz::report {
namespace {

namespace fs = std::filesystem;

// A folder for profiles. Its name starts with a dot, so that one which a kill leaves behind is
// never read as scripts.
class ScratchFolder {
 public:
  explicit ScratchFolder(const fs::path& parent)
      : path(fs::absolute(parent) / (".report-" + std::to_string(getpid()))) {
    fs::create_directories(path / "profiles");
  }
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  const fs::path path;
};

// Writes profiles into `folder`, and says how many scripts they count. A child that dies takes its
// counts with it, so the scripts before the fatal one are run again without it.
std::size_t profile_scripts(Subject& subject, const Plan& plan,
                            const std::vector<fs::path>& scripts, const fs::path& folder) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 2min;
  struct Place {
    std::size_t script = 0;
    std::size_t counted = 0;
  };
  const Shared<Place> place;
  std::size_t counted = 0;
  const auto profile = [&](std::size_t first, std::size_t end) {
    *place = {first, 0};
    const auto run_them = [&](RunOptions options, int /*socket*/) {
      options.time_limit = 5s;
      for (; place->script < end && std::chrono::steady_clock::now() < deadline; ++place->script) {
        try {
          run(load_script(scripts[place->script]), subject, plan, options);
          ++place->counted;
        } catch (const ScriptError&) {
          // A running campaign may have moved it.
        }
      }
      // By a relative name, since % in a folder's name would be read as a pattern.
      fs::current_path(folder);
      const std::string name = std::to_string(first) + ".profraw";
      __llvm_profile_set_filename(name.c_str());
      if (__llvm_profile_write_file() != 0) place->counted = 0;
    };
    const bool returned = run_supervised(TimeLimit::full, run_them).returned;
    counted += returned ? place->counted : 0;
    return returned;
  };
  for (std::size_t first = 0; first < scripts.size() && !interrupted();) {
    if (profile(first, scripts.size())) break;
    const std::size_t fatal = place->script;
    if (fatal > first) profile(first, fatal);
    first = fatal + 1;
  }
  return counted;
}

// Throws std::runtime_error with what the tool said.
void run_llvm_tool(const std::vector<std::string>& command, const fs::path& output) {
  constexpr std::size_t most_bytes = 1000;
  Child child([&](int) {
    return std::freopen(output.c_str(), "w", stdout) != nullptr ? execute(command) : 1;
  });
  if (!child.wait().success())
    throw std::runtime_error(command.front() + " failed: " + clipped(child.output, most_bytes));
}

std::vector<SourceFile> read_profiles(const CoverageTools& tools, const fs::path& scratch) {
  const fs::path merged = scratch / "merged.profdata";
  const fs::path trace = scratch / "trace.lcov";
  run_llvm_tool({tools.llvm_profdata, "merge", "-o", merged, scratch / "profiles"}, "/dev/null");
  run_llvm_tool({tools.llvm_cov, "export", "-format=lcov", "-skip-functions", "-instr-profile",
                 merged, fs::canonical("/proc/self/exe")},
                trace);
  std::ifstream lines(trace);
  return read_lcov(lines);
}

// Whether the header is one of the C library or of Lua's API. llvm-cov counts a macro as lines of
// the header that defines it, which would list these as part of the table.
bool holds_only_interface(const fs::path& header) {
  constexpr std::array<std::string_view, 16> names{
      "assert", "ctype",  "errno",  "inttypes", "limits",  "math",   "setjmp",  "stdint",
      "stdio",  "stdlib", "string", "lua",      "lauxlib", "lualib", "luaconf", "luajit"};
  const fs::path folder = header.parent_path().filename();
  return folder == "bits" || folder == "sys" ||
         (header.extension() == ".h" &&
          std::count(names.begin(), names.end(), header.stem().string()) != 0);
}

bool is_of_the_subject(const SourceFile& file) {
  const std::string path = file.path.lexically_normal();
  const auto has = [&path](const char* part) { return path.find(part) != std::string::npos; };
  if (has("/include/tablefuzz/") || has("/include/c++/") || has("/lib/clang/")) return false;
  // Among the built-in adapters, only the tutorial's folder holds a table.
  if (has("/share/tablefuzz/subjects/")) return path.ends_with("/tutorial_table.h");
  // The command's own few lines around a user's template.
  if (file.path.filename() == generated_source) return false;
  if (!path.starts_with("/usr/include/")) return !file.runs.empty();
  // An installed library's header includes much that the table has no use for.
  return file.covered() != 0 && !holds_only_interface(file.path);
}

}  // namespace

std::size_t SourceFile::covered() const {
  return std::count_if(runs.begin(), runs.end(), [](const auto& line) { return line.second != 0; });
}

void SourceCoverage::lead_with_own_header(const std::vector<std::string>& named) {
  if (files.empty()) return;
  std::vector<FileCoverage> counts;
  counts.reserve(files.size());
  for (const SourceFile& file : files) counts.push_back({file.path, file.covered()});
  const auto own = files.begin() + static_cast<std::ptrdiff_t>(own_header(counts, named));
  std::rotate(files.begin(), own, own + 1);
}

std::size_t SourceCoverage::lines() const {
  std::size_t sum = 0;
  for (const SourceFile& file : files) sum += file.runs.size();
  return sum;
}

std::size_t SourceCoverage::covered() const {
  std::size_t sum = 0;
  for (const SourceFile& file : files) sum += file.covered();
  return sum;
}

std::vector<SourceFile> read_lcov(std::istream& trace) {
  std::vector<SourceFile> files;
  for (std::string line; std::getline(trace, line);) {
    std::size_t number = 0;
    std::uint64_t runs = 0;
    if (line.starts_with("SF:")) files.push_back({line.substr(3)});
    if (!files.empty() && std::sscanf(line.c_str(), "DA:%zu,%" SCNu64, &number, &runs) == 2)
      files.back().runs[number] = runs;
  }
  std::erase_if(files, [](const SourceFile& file) { return !is_of_the_subject(file); });
  std::sort(files.begin(), files.end(), [](const SourceFile& left, const SourceFile& right) {
    return std::pair(right.covered(), left.path) < std::pair(left.covered(), right.path);
  });
  return files;
}

SourceCoverage measure_sources(Subject& subject, const Plan& plan,
                               const std::vector<fs::path>& scripts, const CoverageTools& tools,
                               const fs::path& folder) {
  if (!tools.present()) {
    return {.why_none =
                "It needs a tablefuzz that was built with Clang, and that Clang's llvm-cov and "
                "llvm-profdata (Debian's package llvm), which were not found."};
  }
  if (scripts.empty()) {
    return {.why_none =
                "The folder holds no script to run. The fuzz command keeps a corpus, and check "
                "keeps none."};
  }
  if (__llvm_profile_write_file == nullptr) {
    return {.why_none =
                "The subject could not be compiled with counters for llvm-cov. The command "
                "printed the cause."};
  }
  SourceCoverage coverage{.scripts_given = scripts.size()};
  try {
    const ScratchFolder scratch(folder);
    coverage.scripts_counted = profile_scripts(subject, plan, scripts, scratch.path / "profiles");
    if (coverage.scripts_counted == 0) return {.why_none = "No saved script ran to its end."};
    coverage.files = read_profiles(tools, scratch.path);
  } catch (const std::runtime_error& error) {
    return {.why_none = error.what()};
  }
  if (coverage.files.empty()) {
    coverage.why_none =
        "The table's code is in a library that is already compiled, or in the standard library, "
        "and neither has counters.";
  }
  return coverage;
}

}  // namespace tablefuzz::report
