// --threads, through the command.
#include "session.h"

namespace tablefuzz {
namespace {

using Threads = Session;

std::string adapter(const std::string& file) {
  return " --threads 2 --adapter '" TABLEFUZZ_SOURCE_DIR "/" + file + "'";
}

TEST_F(Threads, ARaceIsFoundReplayedKnownAndPrintedAsCpp) {
  const std::string table = adapter("properties/threads/striped_adapter.cpp");
  const std::string faulty = "FAULT=value_read_after_unlock tablefuzz ";
  const std::string search = "check --seed 1 --runs 2000 --skip erase,clear" + table;
  const Said found = run(1, faulty + search + " --out out");
  EXPECT_TRUE(holds(found.err, "will test, from 2 threads at once: get, set, insert, "));
  EXPECT_TRUE(holds(found.out, "FAILED race: data race at striped_table.h:"));
  EXPECT_TRUE(holds(found.out, "  | t1 "));

  run(1, "TSAN_OPTIONS=halt_on_error=0:report_bugs=0 " + faulty + "replay out/findings" + table);
  // Beside a library that the sanitizer cannot see into, the race may be false.
  const Said doubted = run(2, "LD_PRELOAD=libtbb.so.12 " + faulty + "replay out/findings" + table);
  EXPECT_TRUE(holds(doubted.err, "data race at striped_table.h:"));
  EXPECT_TRUE(holds(doubted.err, "Previous "));
  EXPECT_TRUE(holds(doubted.err, "which may be false"));
  run(0, "tablefuzz replay out/findings" + table);
  const Said going = run(0, faulty + search + " --out more --known out/findings --keep-going");
  EXPECT_TRUE(holds(going.out, "known, and still failing: out/findings/race-"));

  write("race.ops", "set 1 1\nt2: get 1\nt1: set 1 2\n");
  const Said program = run(0, faulty + "show --as cpp race.ops" + table);
  EXPECT_TRUE(holds(program.out, "std::thread t2("));
  EXPECT_TRUE(holds(program.err, "only `replay` is certain"));
  EXPECT_FALSE(holds(program.err, "does not compile"));
  // Its own command finds the hooks, which the table's header includes. Whether the program then
  // fails is left to the kernel.
  write("repro.cpp", program.out);
  run(0, R"(eval "$(sed -n 's|^// \(c++ .*\) && .*|\1|p' repro.cpp) -fsyntax-only")");
}

TEST_F(Threads, AWalkThatIsNotSafeBesideWritersIsADifference) {
  const std::string table = adapter("properties/threads/walked_adapter.cpp");
  const std::string search = "tablefuzz check --seed 3 --runs 1500" + table;
  const Said found = run(1, search + " --out out");
  EXPECT_TRUE(holds(found.err, "threads that write: 1"));
  EXPECT_TRUE(holds(found.err, "though not declared concurrent: for_each\n"));
  EXPECT_TRUE(holds(found.out, "for_each is not safe beside writers"));
  EXPECT_TRUE(holds(found.out, "(0 bugs, 1 difference)"));
  run(0, search + " --out accepted --habit unsafe-beside-writers=for_each");

  write("missed.ops", "fill 1 2\nt1: walk\nt1: switch 2\nt2: erase 1\nt2: size\n");
  const Said program = run(0, "tablefuzz show --as cpp missed.ops" + table);
  EXPECT_TRUE(holds(program.out, "met += key == 2U;"));
  EXPECT_TRUE(holds(program.out, "if (!(size == 1)) ++differs;"));
  EXPECT_FALSE(holds(program.err, "does not compile"));
}

TEST_F(Threads, TheShippedAdaptersPass) {
  // libcuckoo has a real data race when it adds locks: see docs/found-bugs.md.
  const std::string check = "tablefuzz check --seed 1 --runs 200";
  run(0, check + adapter("docs/examples/libcuckoo_adapter.cpp") + " --out a --skip race");
  const Said tbb = run(0, check + adapter("docs/examples/tbb_adapter.cpp") + " --out b -- -ltbb");
  EXPECT_TRUE(holds(tbb.out, "ThreadSanitizer cannot see into libtbb"));
}

}  // namespace
}  // namespace tablefuzz
