#include "tablefuzz/sandbox/coverage.h"

#include <link.h>
#include <sys/time.h>

#include <algorithm>
#include <csignal>
#include <span>

// The linker marks the ends of the compiler's edge counters, if the program has any.
extern "C" {
[[gnu::weak]] extern std::uint8_t __start___sancov_cntrs[];
[[gnu::weak]] extern std::uint8_t __stop___sancov_cntrs[];
// For each of those an address and some flags.
[[gnu::weak]] extern const std::uintptr_t __start___sancov_pcs[];
[[gnu::weak]] void __sanitizer_set_death_callback(void (*callback)());
}

namespace tablefuzz {
namespace {

constexpr std::array<std::uint8_t, 8> bucket_starts{1, 2, 3, 4, 8, 16, 32, 128};

// libFuzzer finds the section by its name, clears it before each run and reads it after.
[[gnu::section("__libfuzzer_extra_counters"), gnu::used]] alignas(64) StateCounters extra_counters;

std::uint8_t* saved_counters = nullptr;

std::span<std::uint8_t> edge_counters() { return {__start___sancov_cntrs, __stop___sancov_cntrs}; }

}  // namespace

StateCounters& state_counters() { return extra_counters; }

std::size_t edge_count() { return __start___sancov_pcs != nullptr ? edge_counters().size() : 0; }

void mark_edges_taken(std::span<std::uint8_t> marks) {
  const std::uint8_t* const counters = __start___sancov_cntrs;
  for (std::size_t edge = 0; edge < marks.size(); ++edge) marks[edge] |= counters[edge];
}

bool takes_new_edge(std::span<const std::uint8_t> marks) {
  return !std::equal(marks.begin(), marks.end(), __start___sancov_cntrs,
                     [](std::uint8_t mark, std::uint8_t count) { return mark != 0 || count == 0; });
}

std::uintptr_t offset_of_edge(std::uint32_t edge) {
  // The first module is the program itself.
  std::uintptr_t base = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* result) {
        *static_cast<std::uintptr_t*>(result) = module->dlpi_addr;
        return 1;
      },
      &base);
  return __start___sancov_pcs[2 * std::size_t{edge}] - base;
}

void clear_counters() {
  std::fill(edge_counters().begin(), edge_counters().end(), 0);
  state_counters().fill(0);
}

std::size_t counter_count() { return state_counters().size() + edge_counters().size(); }

void save_counters() {
  if (saved_counters == nullptr) return;
  std::copy(edge_counters().begin(), edge_counters().end(),
            std::copy(state_counters().begin(), state_counters().end(), saved_counters));
}

void save_counters_in(std::uint8_t* copy) {
  saved_counters = copy;
  if (__sanitizer_set_death_callback != nullptr) __sanitizer_set_death_callback(save_counters);
  std::signal(SIGVTALRM, [](int) { save_counters(); });
  constexpr timeval period{.tv_usec = 20'000};
  constexpr itimerval timer{period, period};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

std::vector<std::uint32_t> features_in(const std::uint8_t* copy) {
  std::vector<std::uint32_t> features;
  for (std::size_t counter = 0; counter < counter_count(); ++counter) {
    if (copy[counter] == 0) continue;
    const auto* after = std::upper_bound(bucket_starts.begin(), bucket_starts.end(), copy[counter]);
    features.push_back(counter * bucket_starts.size() + (after - 1 - bucket_starts.begin()));
  }
  return features;
}

std::vector<std::uint32_t> edges_among(const std::vector<std::uint32_t>& features) {
  std::vector<std::uint32_t> edges;
  for (const std::uint32_t feature : features) {
    const std::uint32_t counter = feature / bucket_starts.size();
    if (counter >= state_counters().size()) edges.push_back(counter - state_counters().size());
  }
  return edges;
}

}  // namespace tablefuzz
