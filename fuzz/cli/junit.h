#pragma once

#include <string>
#include <vector>

namespace tablefuzz::cli {

struct TestCase {
  std::string name;
  double seconds = 0;
  // At most one of these two: its identity, or why it neither passed nor failed.
  std::string failure;
  std::string skipped;
  std::string details;
};

// Any bytes may be in the texts.
std::string junit_xml(std::string_view suite, const std::vector<TestCase>& cases);

}  // namespace tablefuzz::cli
