// The launchers in docs/examples, each on its own Lua.
#include <cstdlib>

#include "session.h"

namespace tablefuzz {
namespace {

class Launcher : public Session {
 protected:
  static void expect_to_run_scripts(const std::string& command) {
    write("a.ops", "fill 1 40\nset \"a\" 0.5\nerase 7\nwalk\nget \"a\"");
    EXPECT_TRUE(holds(run(0, "tablefuzz replay a.ops --lua '" + command + "'").out, "1 passed"));
    // A reproducer is judged by the exit status.
    write("fails.lua", "error('on purpose')");
    EXPECT_TRUE(holds(run(1, command + " fails.lua").err, "on purpose"));
  }
};

TEST_F(Launcher, OfGopherLuaRunsScripts) {
  run(0, "GO111MODULE=off GOPATH=/usr/share/gocode go build -o gopher-lua '" TABLEFUZZ_SOURCE_DIR
         "/docs/examples/gopher-lua/main.go'");
  expect_to_run_scripts("./gopher-lua");
}

TEST_F(Launcher, OfFengariRunsScripts) {
  if (std::system("node -e 'require(\"fengari\")' 2>/dev/null") != 0)
    GTEST_SKIP() << "Debian has no fengari: install it with npm, and set NODE_PATH";
  run(0, "cp '" TABLEFUZZ_SOURCE_DIR "/docs/examples/fengari.js' .");
  expect_to_run_scripts("node fengari.js");
}

}  // namespace
}  // namespace tablefuzz
