// What --junit writes.
#pragma once

#include <string>
#include <vector>

namespace tablefuzz::cli {

struct TestCase {
  std::string name;
  double seconds = 0;
  // At most one of these two: a bug's identity or "difference: HABIT", or else why it neither
  // passed nor failed.
  std::string failure;
  std::string skipped;
  std::string details;
  std::string error;  // why it could not be run, in place of a failure
};

struct TestSuite {
  std::string name;
  std::vector<TestCase> cases;
};

// Any bytes may be in the texts.
std::string junit_xml(const std::vector<TestSuite>& suites);

}  // namespace tablefuzz::cli
