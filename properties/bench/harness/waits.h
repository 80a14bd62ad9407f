// How long a user waits: for a verdict after an edit, and for the first one. All times are
// wall-clock.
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

  // Changes the header, and returns the seconds to a minimised finding.
  double edit_and_fuzz();
  // The seconds to build a ten-line program that uses the map, with -O1 -g and the sanitizers.
  double build_plainly() const;

 private:
  faults::ScratchFolder folder_;
  std::string header_;
  std::string libraries_;
  int edits_ = 0;
};

// The seconds from a fresh copy of the checkout, or of one of its commits, to the tutorial's
// finding.
double first_run(const std::string& commit = "");

}  // namespace bench
