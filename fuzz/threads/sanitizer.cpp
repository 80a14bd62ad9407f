#include "tablefuzz/threads/sanitizer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <link.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "tablefuzz/threads/threads.h"
#include "tablefuzz/threads/timeline.h"

extern "C" {
// Defined with the hooks.
[[gnu::weak]] extern const bool tablefuzz_thread_hooks;
// The builder's list of the archives, objects and inline assembly that ThreadSanitizer cannot see
// into.
[[gnu::weak]] extern const char tablefuzz_without_tsan[];
}

namespace tablefuzz::threads {
namespace {

struct Libraries {
  std::vector<std::string> without_sanitizer;
  std::vector<std::string> shared_with_sanitizer;
};

// Whether the library is one that the sanitizer knows, or one that only the harness uses.
bool is_runtime(std::string_view name) {
  constexpr std::array<std::string_view, 19> prefixes{
      "linux-",   "ld-",       "libc.",    "libm.",   "libdl.",       "librt.",    "libpthread.",
      "libgcc_s", "libstdc++", "libc++",   "libtsan", "libresolv.",   "libunwind", "libatomic.",
      "libfmt.",  "libgtest",  "libgmock", "libtoml", "librapidcheck"};
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [name](std::string_view prefix) { return name.starts_with(prefix); });
}

Libraries linked_libraries() {
  std::vector<std::filesystem::path> files;
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t /*size*/, void* found) {
        if (*module->dlpi_name != '\0')
          static_cast<decltype(files)*>(found)->emplace_back(module->dlpi_name);
        return 0;
      },
      &files);
  Libraries libraries;
  for (const std::filesystem::path& file : files) {
    if (is_runtime(file.filename().string())) continue;
    std::ostringstream bytes;
    bytes << std::ifstream(file, std::ios::binary).rdbuf();
    const bool instrumented = bytes.str().find("__tsan_") != std::string::npos;
    (instrumented ? libraries.shared_with_sanitizer : libraries.without_sanitizer)
        .push_back(file.filename().string());
  }
  if (tablefuzz_without_tsan != nullptr && *tablefuzz_without_tsan != '\0')
    libraries.without_sanitizer.emplace_back(tablefuzz_without_tsan);
  return libraries;
}

const Libraries& libraries() {
  static const Libraries found = linked_libraries();
  return found;
}

}  // namespace

RacePolicy& race_policy() {
  static auto* const policy = new RacePolicy;
  return *policy;
}

std::string doubt_about_races() {
  if (libraries().without_sanitizer.empty()) return "";
  return fmt::format(
      "ThreadSanitizer reports a data race, which may be false: it cannot see the synchronisation "
      "in {}.\nGive a library's sources, or build it as an archive with -fsanitize=thread; have a "
      "table use the compiler's atomics. --skip race goes on without this rule.",
      fmt::join(libraries().without_sanitizer, ", "));
}

bool hooks_see_all_atomics() {
  return libraries().without_sanitizer.empty() && libraries().shared_with_sanitizer.empty();
}

void require_sanitizer() {
  if (__tsan_acquire == nullptr || &tablefuzz_thread_hooks == nullptr) {
    throw std::runtime_error(
        "threads need a program that is built with ThreadSanitizer and the scheduler's hooks: in "
        "CMake, call tablefuzz_enable_threads(TARGET) in place of tablefuzz_enable_sanitizers");
  }
  timeline();
  libraries();
}

std::vector<std::string> warnings() {
  std::vector<std::string> lines;
  if (!libraries().without_sanitizer.empty()) {
    lines.push_back(
        fmt::format("ThreadSanitizer cannot see into {}. Races there are not seen, threads do not "
                    "switch at the atomic operations there, and no load is made stale",
                    fmt::join(libraries().without_sanitizer, ", ")));
  }
  if (!libraries().shared_with_sanitizer.empty()) {
    lines.push_back(fmt::format(
        "threads do not switch at the atomic operations of a shared library, and no load is made "
        "stale; link statically: {}",
        fmt::join(libraries().shared_with_sanitizer, ", ")));
  }
  return lines;
}

}  // namespace tablefuzz::threads
