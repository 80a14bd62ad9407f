#include "waits.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>

#include "tablefuzz/sandbox/process.h"

namespace bench {
namespace {

using tablefuzz::shell_quoted;

constexpr const char* small_header =
    "#include \"" TABLEFUZZ_SOURCE_DIR R"(/docs/examples/probe_map.h"
template <class K, class V, class H = std::hash<K>>
using Edited = my::probe_map<K, V, H>;
)";

// A released map has no bug to find, so one is put around it.
constexpr const char* library_header = R"(#include <{0}>
template <class K, class V, class H = std::hash<K>, class E = std::equal_to<K>,
          class A = std::allocator<std::pair<{2} K, V>>>
struct Edited : {1}<K, V, H, E, A> {{
  using Base = {1}<K, V, H, E, A>;
  using Base::Base;
  void clear() {{
    if (this->size() != 2) Base::clear();
  }}
}};
)";

constexpr const char* ten_lines = R"(#include "edited.h"
int main(int count, char**) {
  Edited<long, long> map;
  for (long key = 0; key < 100 * count; ++key) map.insert({key, key});
  for (long key = 0; key < 50; ++key) map.erase(key);
  long sum = 0;
  for (const auto& entry : map) sum += entry.second;
  const bool found = map.find(sum) != map.end();
  return found || map.size() != 50;
}
)";

// Runs a shell command in the folder, and throws unless it ends with that status.
double seconds_for(const std::filesystem::path& folder, const std::string& command, int status) {
  const auto start = std::chrono::steady_clock::now();
  tablefuzz::Child child(
      {"env", "-C", folder, "XDG_CACHE_HOME=" + (folder / "cache").string(), "sh", "-c", command});
  const tablefuzz::Exit exit = child.wait();
  if (exit.code != status || exit.signal != 0) {
    throw std::runtime_error(command + " failed:\n" + child.output);
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The processor time of the children that have been waited for, and of theirs.
double seconds_of_children() {
  rusage used{};
  getrusage(RUSAGE_CHILDREN, &used);
  return static_cast<double>(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
         static_cast<double>(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

}  // namespace

EditedMap::EditedMap(std::string_view name) : header_(small_header) {
  if (name == "robin_map") {
    header_ = fmt::format(library_header, "tsl/robin_map.h", "tsl::robin_map", "");
  } else if (name == "absl") {
    header_ = fmt::format(library_header, "absl/container/flat_hash_map.h", "absl::flat_hash_map",
                          "const");
    seconds_for(folder_.path(), "pkg-config --libs absl_flat_hash_map >libraries", 0);
    libraries_ = "@libraries";
  }
  std::ofstream(folder_.path() / "ten_lines.cpp") << ten_lines;
  edit_and_fuzz();
}

double EditedMap::edit_and_fuzz() {
  ++edits_;
  std::ofstream(folder_.path() / "edited.h")
      << header_ << "constexpr int edit = " << edits_ << ";\n";
  return seconds_for(folder_.path(),
                     fmt::format("{0} fuzz --map Edited --include edited.h --seed {1} --out out{1}",
                                 shell_quoted(TABLEFUZZ_COMMAND), edits_),
                     1);
}

double EditedMap::build_plainly() const {
  return seconds_for(
      folder_.path(),
      fmt::format("{} -std=c++20 -O1 -g -fsanitize=address,undefined ten_lines.cpp {}",
                  shell_quoted(TABLEFUZZ_COMPILER), libraries_),
      0);
}

FreshCopy::FreshCopy(const std::string& commit) {
  const std::string checkout = shell_quoted(TABLEFUZZ_SOURCE_DIR);
  seconds_for(
      folder_.path(),
      commit.empty()
          ? fmt::format(
                "cp -r {0}/CMake*s.* {0}/engine {0}/fuzz {0}/scripts {0}/docs {0}/LICENSE .",
                checkout)
          : fmt::format(
                "git -C {} archive -o \"$PWD/tree.tar\" --end-of-options {} && tar xf tree.tar",
                checkout, shell_quoted(commit)),
      0);
}

double FreshCopy::run_tutorial() const {
  return seconds_for(folder_.path(), "scripts/tablefuzz fuzz --subject tutorial --seed 1", 1);
}

FreshCopy::CleanRun FreshCopy::run_clean(unsigned seed) const {
  // libstdc++ 12's merge has a bug.
  constexpr std::string_view map = "--map std::unordered_map --include unordered_map --skip merge";
  constexpr double search_seconds = 8;
  const auto processor_seconds = [&](std::string_view removed) {
    const double before = seconds_of_children();
    seconds_for(folder_.path(),
                fmt::format("rm -rf {} && build/default/bin/tablefuzz fuzz {} --time {} --seed {} "
                            "--out out --json >result.json",
                            removed, map, search_seconds, seed),
                0);
    return seconds_of_children() - before;
  };
  const double cold = processor_seconds("cache out");
  const auto result = nlohmann::json::parse(std::ifstream(folder_.path() / "result.json"));
  return {cold - search_seconds, cold - processor_seconds("out"),
          result.at("operations").get<double>() / search_seconds};
}

}  // namespace bench
