// What `replay --junit` writes.
#pragma once

#include <filesystem>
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

// Any bytes may be in the texts.
std::string junit_xml(std::string_view suite, const std::vector<TestCase>& cases);

// Throws if the file exists and is not XML. Otherwise `replay --junit a.ops b.ops`, where the user
// forgot the option's value, would write over a script.
void check_junit_path(const std::filesystem::path& file);

// Writes a report of one error, so that an earlier run's results are not taken for this one's. If
// that cannot be done, it removes the file.
void write_junit_error(const std::filesystem::path& file, const std::string& error);

}  // namespace tablefuzz::cli
