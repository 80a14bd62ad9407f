// Replays what corpus/ holds for the subject that this program is linked with.

#include <gtest/gtest.h>

#include "tablefuzz/testing/suite.h"

namespace tablefuzz {
namespace {

namespace fs = std::filesystem;
using detail::Suite;

fs::path corpus() { return fs::path(TABLEFUZZ_SOURCE_DIR) / "corpus"; }
std::string subject_name() { return make_subject()->contract().name; }

void expect_all_pass(const fs::path& folder) {
  Suite suite(make_subject(), {});
  const std::vector<fs::path> inputs = Suite::inputs(folder);
  ASSERT_FALSE(inputs.empty());
  for (const fs::path& input : inputs) {
    const std::optional<std::string> report = suite.replay(input);
    // Only the engine is sure to have every operation that the regressions use.
    const bool lacks_an_operation = report && subject_name() != "engine" &&
                                    report->find("is left out by this subject") != report->npos;
    if (report && !lacks_an_operation) ADD_FAILURE_AT(input.c_str(), 1) << *report;
  }
}

TEST(Corpus, Passes) { expect_all_pass(corpus() / subject_name()); }

TEST(Corpus, RegressionsFailOnTheTutorialAlone) {
  const fs::path folder = corpus() / "regressions";
  if (subject_name() != "tutorial") return expect_all_pass(folder);

  Suite suite(make_subject(), {});
  const std::vector<fs::path> inputs = Suite::inputs(folder / "tutorial");
  ASSERT_FALSE(inputs.empty());
  for (const fs::path& input : inputs) {
    // A file that does not parse would fail too, but with nothing expected of the table.
    EXPECT_NE(suite.replay(input).value_or("").find("expected"), std::string::npos) << input;
  }
}

}  // namespace
}  // namespace tablefuzz
