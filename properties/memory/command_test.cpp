// The command sees each misuse of memory, and prints a program that shows it too.
#include "session.h"

namespace tablefuzz {
namespace {

class CarelessTable : public Session {
 protected:
  static void expect_found_and_reproduced(const std::string& script, const std::string& words) {
    const std::string rest =
        " slip.ops --adapter '" TABLEFUZZ_SOURCE_DIR "/properties/memory/careless_table.cpp'";
    write("slip.ops", script);
    EXPECT_TRUE(holds(run(1, "tablefuzz replay --strict" + rest).out, words));
    // It warns of a program that does not fail as the script does.
    const Said shown = run(0, "tablefuzz show --strict --as cpp" + rest);
    EXPECT_FALSE(holds(shown.err, "warning")) << shown.err;
    EXPECT_TRUE(holds(shown.out, "-D_GLIBCXX_ASSERTIONS"));
  }
};

TEST_F(CarelessTable, EachSlipIsFoundAndReproduced) {
  expect_found_and_reproduced("set 1001 1", "leak: pages");
  expect_found_and_reproduced("fresh-memory 0\nset 1002 1", "get: missing");
  expect_found_and_reproduced("set 1003 1", "__n < this->size()");
  expect_found_and_reproduced("set 1004 1", "member access within null pointer");
}

}  // namespace
}  // namespace tablefuzz
