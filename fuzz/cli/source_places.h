// Where in the table's source a finding is, for --sarif.
#pragma once

#include "tablefuzz/cli/options.h"
#include "tablefuzz/findings/replayer.h"

namespace tablefuzz::cli {

struct SourcePlace {
  enum class Basis : std::uint8_t {
    report,      // a sanitizer, an assertion or the compiler named the line
    stale_load,  // it has a load that was stale, or a store that such a load saw or missed
    schedule,    // the picture of the threads' turns names it, as where one of them stopped
    coverage,    // failing scripts run the line, and passing ones seldom do
    none,        // it is only the top of the table's file
  };
  std::filesystem::path file;  // absolute
  int line = 1;
  Basis basis = Basis::none;
};

// The places that the failure's own text names, the likeliest first.
std::vector<SourcePlace> reported_places(const Failure& failure, const SubjectChoice& subject);

// A few places, the likeliest first. Empty if no file of the table is known. It may run the
// finding's script, and some hundreds like it.
std::vector<SourcePlace> places_in_source(const Finding& finding, Replayer& replayer,
                                          const Options& options);

}  // namespace tablefuzz::cli
