// The C++ reproducer of a planted fault fails with the fault, and passes without it.
#include <algorithm>
#include <iostream>
#include <sstream>

#include "launch.h"
#include "session.h"
#include "tablefuzz/reproduce/shell.h"

namespace faults {
namespace {

using tablefuzz::shell_quoted;

std::size_t lines_of_code(const std::string& program) {
  std::istringstream stream(program);
  std::size_t count = 0;
  for (std::string line; std::getline(stream, line);) {
    count += line.empty() || line.starts_with("//") ? 0 : 1;
  }
  return count;
}

class Reproducer : public tablefuzz::Session {
 protected:
  // Returns the program.
  static std::string expect_reproduced(const FaultInfo& fault) {
    SCOPED_TRACE(fault.name);
    const std::string name(fault.name);
    const std::string planting = std::string(fault_variable) + '=' + name + ' ';
    const std::string header = shell_quoted(header_of(fault.design).string());
    // The program has its subject already. These options say what a reproducer is built from.
    const std::string sources = fault.design == Design::adapter
                                    ? "--adapter " + header
                                    : "--map Faulty --include " + header;
    const std::string flags = shell_quoted("-I" TABLEFUZZ_SOURCE_DIR "/engine/include") + ' ' +
                              shell_quoted(FAULTS_CATALOGUE);

    const tablefuzz::Said shown = run(
        0, planting + shell_quoted(faulty_program(fault.design).string()) +
               " --tablefuzz show --as cpp " +
               shell_quoted(TABLEFUZZ_SOURCE_DIR "/properties/faults/witnesses/" + name + ".ops") +
               ' ' + std::string(fault.options) + ' ' + sources + " -- " + flags);
    EXPECT_EQ(shown.err, "");
    // The opening comment may quote a sanitizer, which names our types.
    const std::size_t code = shown.out.find("\n#include");
    EXPECT_NE(code, std::string::npos) << shown.out;
    EXPECT_EQ(shown.out.find("tablefuzz::", code), std::string::npos) << shown.out;
    write("repro.cpp", shown.out);
    run(0, shell_quoted(CXX_COMPILER) +
               " -std=c++20 -fsanitize=address,undefined -fno-sanitize-recover=all repro.cpp " +
               flags);
    SCOPED_TRACE(shown.out);
    run(0, "export ASAN_OPTIONS=symbolize=0; ./a.out && ! " + planting + "./a.out");
    return shown.out;
  }

  static std::string expect_reproduced(Fault fault) {
    return expect_reproduced(*std::ranges::find(catalogue(), fault, &FaultInfo::fault));
  }
};

TEST_F(Reproducer, OfAMapIsAFewPlainCalls) {
  const std::string program = expect_reproduced(Fault::assign_reports_insertion);
  EXPECT_LE(lines_of_code(program), 11U) << program;
  EXPECT_TRUE(tablefuzz::holds(program, "<int, int>"));
}

TEST_F(Reproducer, KeepsTheElementSizeThatPicksAMapsLayout) {
  expect_reproduced(Fault::copy_shares_boxes);
}
TEST_F(Reproducer, OfAnEngine) { expect_reproduced(Fault::fraction_truncated); }
TEST_F(Reproducer, OfAnAdapter) { expect_reproduced(Fault::scan_counts_upwards); }
TEST_F(Reproducer, OfACost) { expect_reproduced(Fault::purge_leaves_no_room); }

// It takes minutes, so it runs only with --gtest_also_run_disabled_tests.
TEST_F(Reproducer, DISABLED_OfEveryPlantedFaultHasAMedianOfAtMost25Lines) {
  std::vector<std::size_t> lengths;
  for (const FaultInfo& fault : catalogue()) {
    if (fault.fault == Fault::distance_in_16_bits) continue;  // Its program takes quadratic time.
    lengths.push_back(lines_of_code(expect_reproduced(fault)));
    std::cout << fault.name << ": " << lengths.back() << " lines" << std::endl;
  }
  std::ranges::sort(lengths);
  std::cout << "median: " << lengths[lengths.size() / 2] << " lines\n";
  EXPECT_LE(lengths[lengths.size() / 2], 25U);
}

}  // namespace
}  // namespace faults
