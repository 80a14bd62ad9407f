// How long a user waits: for a verdict after an edit, for the first one, and for a pass.
#pragma once

#include <array>
#include <string>

#include "launch.h"

namespace bench {

inline constexpr std::array<std::string_view, 3> edited_maps{"small", "robin_map", "absl"};

// A header that holds a map with a bug, in a folder with a build cache of its own.
class EditedMap {
 public:
  // Searches once, as a user has done before any edit.
  explicit EditedMap(std::string_view name);

  // Changes the header, and returns the wall-clock seconds to a minimised finding.
  double edit_and_fuzz();
  // The seconds to build a ten-line program that uses the map, with -O1 -g and the sanitizers.
  double build_plainly() const;

 private:
  faults::ScratchFolder folder_;
  std::string header_;
  std::string libraries_;
  int edits_ = 0;
};

// A fresh copy of the checkout, or of one of its commits.
class FreshCopy {
 public:
  explicit FreshCopy(const std::string& commit = "");

  // The wall-clock seconds to the tutorial's finding. The first call builds the copy.
  double run_tutorial() const;

  struct CleanRun {
    double outside_search;  // seconds of processor time in all, less those 8
    double building;        // the same, less those of the same run once its program is cached
    double operations_per_second;
  };
  // Searches a correct map for 8 s, from an empty build cache. Call `run_tutorial` first.
  CleanRun run_clean(unsigned seed) const;

 private:
  faults::ScratchFolder folder_;
};

}  // namespace bench
