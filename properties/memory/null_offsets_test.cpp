// An offsetof through a null pointer may be accepted. A read through one may not.
#include <gtest/gtest.h>

#include "storing.h"

extern "C" {
std::size_t offset_of_previous();
long key_of_no_node();
struct link* next_of_no_node();
}

namespace tablefuzz {
namespace {

void take_offset() { EXPECT_EQ(offset_of_previous(), 16U); }
void read_key() { key_of_no_node(); }
void read_link() { next_of_no_node(); }

template <void (*Also)()>
std::string verdict_with_habit(bool accepted) {
  SubjectOf<Storing<Also>> subject;
  Plan plan = make_plan(subject.contract());
  plan.habits.offsetof_through_null = accepted;
  return verdict_of(run(parse_text("fill 1 2"), subject, plan));
}

TEST(NullOffsets, OneEndsARunUnlessItIsAccepted) {
  EXPECT_EQ(verdict_with_habit<take_offset>(true), "passed");
#ifdef __clang__  // GCC folds the expression to a constant, and checks nothing.
  EXPECT_DEATH(verdict_with_habit<take_offset>(false), "member access within null pointer");
#endif
}

TEST(NullOffsets, AReadThroughNullEndsItEvenThen) {
  EXPECT_DEATH(verdict_with_habit<read_key>(true), "load of null pointer|SEGV");
  EXPECT_DEATH(verdict_with_habit<read_link>(true), "load of address|SEGV");
}

}  // namespace
}  // namespace tablefuzz
