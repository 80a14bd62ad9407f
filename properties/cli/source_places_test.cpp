// The lines of a table that a failure's text names.
#include "tablefuzz/cli/source_places.h"

#include <gtest/gtest.h>

namespace tablefuzz::cli {
namespace {

using Basis = SourcePlace::Basis;
using Lines = std::vector<std::pair<int, Basis>>;

Lines lines_in(const std::string& log) {
  SubjectChoice subject;
  subject.adapter = TABLEFUZZ_SOURCE_DIR "/properties/threads/striped_adapter.cpp";
  const Failure failure{{{Rule::linearizable, "get", "", ""}}, {}, log};
  Lines lines;
  for (const SourcePlace& place : reported_places(failure, subject)) {
    EXPECT_EQ(place.file, subject.adapter);
    lines.emplace_back(place.line, place.basis);
  }
  return lines;
}

TEST(SourcePlaces, AStaleLoadComesFirstAndAThreadsStopIsOnlyAnEstimate) {
  const std::string picture = "t1\nset 1 1\n  stops at striped_adapter.cpp:17\n";
  EXPECT_EQ(lines_in(picture), (Lines{{17, Basis::schedule}}));
  EXPECT_EQ(lines_in(picture + "\nt2's load at striped_adapter.cpp:14 is stale, as C++ allows:\n"
                               "  it sees   0, the atomic's initial value\n"
                               "  it misses 1, which t1 stored at striped_adapter.cpp:13\n"),
            (Lines{{14, Basis::stale_load}, {13, Basis::stale_load}, {17, Basis::schedule}}));
}

}  // namespace
}  // namespace tablefuzz::cli
