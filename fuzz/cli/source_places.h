// Where in the table's source a finding is, for --sarif.
#pragma once

#include "tablefuzz/cli/options.h"
#include "tablefuzz/findings/replayer.h"

namespace tablefuzz::cli {

struct SourcePlace {
  enum class Basis : std::uint8_t {
    report,    // a sanitizer, an assertion or the compiler named the line
    coverage,  // failing scripts run the line, and passing ones seldom do
    none,      // it is only the top of the table's file
  };
  std::filesystem::path file;  // absolute
  int line = 1;
  Basis basis = Basis::none;
};

// A few places, the likeliest first. Empty if no file of the table is known. It may run the
// finding's script, and some hundreds like it.
std::vector<SourcePlace> places_in_source(const Finding& finding, Replayer& replayer,
                                          const Options& options);

}  // namespace tablefuzz::cli
