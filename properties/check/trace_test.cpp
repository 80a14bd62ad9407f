// What a run records of its calls, for findings and reproducers to be printed from.
#include <gtest/gtest.h>

#include "plain_table.h"

namespace tablefuzz {
namespace {

// The verbs of the trace's calls, with the rounds of each loop.
std::string outline(const Trace& trace) {
  std::string text;
  for (const TracedCall& call : trace.calls()) {
    if (call.kind != TracedCall::Kind::call) continue;
    text += info(call.call.verb).name;
    text += call.rounds > 1 ? " x" + std::to_string(call.rounds) + "; " : "; ";
  }
  return text;
}

template <class BentTable>
void trace_run(const std::string& script, Trace& trace) {
  SubjectOf<BentTable> subject;
  run(parse_text(script), subject, make_plan(subject.contract()), {.trace = &trace});
}

TEST(Trace, ABulkOperationIsOneLoopAndComparisonsThatPassAreLeftOut) {
  Trace trace;
  trace_run<PlainTable>("fill 1 3000\nget 7\nchurn 1 3000 50", trace);
  EXPECT_EQ(outline(trace), "set x3000; get; erase x50; set x50; ");
  EXPECT_FALSE(trace.has_failure());
}

TEST(Trace, ItEndsWithTheCallThatFailedAndSaysWhatWasLegal) {
  struct Keeping : PlainTable {
    Answer store(const Call& call) override {
      return holds(call.key) ? Answer{} : PlainTable::store(call);
    }
  };
  Trace trace;
  trace_run<Keeping>("set 1 1\nset 1 2\nset 3 3", trace);
  ASSERT_EQ(outline(trace), "set; set; get; ");
  EXPECT_TRUE(trace.calls().back().comparison);
  EXPECT_EQ(trace.expectation().kind, Expectation::Kind::value);
  EXPECT_EQ(trace.expectation().value, Datum::integer(2));
}

TEST(Trace, ItKeepsComparisonsIfAskedTo) {
  Trace trace(true);
  trace_run<PlainTable>("set 1 1", trace);
  EXPECT_EQ(outline(trace), "set; size; walk; get; get; ");
}

}  // namespace
}  // namespace tablefuzz
