// The manual's example of a Subject is a correct table, and is really checked.

#include "subject_support.h"

namespace tablefuzz {
namespace {

TEST(OwnSubject, PassesRandomScriptsInItsPromisedOrderAndFailsInAnother) {
  const std::unique_ptr<Subject> subject = make_subject();
  expect_random_scripts_pass(*subject);
  EXPECT_EQ(verdict_on(*subject, "set 2 1\nset 1 1", {.order = Order::insertion}),
            "order: not as inserted");
}

}  // namespace
}  // namespace tablefuzz
