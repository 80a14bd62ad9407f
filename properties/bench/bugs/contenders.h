// One search by tablefuzz, by tablefuzz with a part switched off, or by a baseline.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "launch.h"

namespace bench {

inline constexpr std::array<std::string_view, 6> contender_names{
    "tablefuzz", "libfuzzer", "rapidcheck", "no-mutator", "no-counters", "no-long-scripts"};

struct Search {
  faults::Design design;
  const faults::FaultInfo* fault = nullptr;
  unsigned seed = 1;
  double seconds = 10;
  std::string options = {};    // For tablefuzz, besides those of the fault.
  bool integers_only = false;  // Of a map's keys and values.
  bool minimises = true;
};

inline bool is_baseline(std::string_view contender) {
  return contender == "libfuzzer" || contender == "rapidcheck";
}

// Whether the contender has a test of the design at all.
inline bool can_search(std::string_view contender, faults::Design design) {
  return !is_baseline(contender) || design <= faults::Design::engine;
}

// Starts from an empty corpus. A baseline's finding has the rule "any".
faults::Report run_search(std::string_view contender, const Search& search);

// `values` must not be empty.
double median(std::vector<double> values);

}  // namespace bench
