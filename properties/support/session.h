// A user at a shell, in an empty folder whose path has spaces.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "tablefuzz/sandbox/process.h"

namespace tablefuzz {

// What the tutorial's table gets wrong, and any right one passes.
inline constexpr const char* overwrite_script = "set 1 1\nset 1 2\n";
// The subject in trapped_table.cpp.
inline constexpr const char* trapped = " --adapter \"$TRAPPED_TABLE\"";

struct Said {
  std::string out;
  std::string err;
  nlohmann::json json() const { return nlohmann::json::parse(out); }
};

testing::AssertionResult holds(const std::string& text, const std::string& part);
// Waits for it, and fails the test if it never comes true.
void await(const std::function<bool()>& condition);

class Session : public testing::Test {
 protected:
  using Files = std::map<std::string, std::string>;

  void SetUp() override;
  void TearDown() override;

  // Runs a line of shell, which must exit with `status`.
  static Said run(int status, const std::string& line);
  static void write(const std::filesystem::path& file, const std::string& contents);
  static std::string read(const std::filesystem::path& file);
  // The contents of each file under the folder, by its path.
  static Files files_in(const std::filesystem::path& folder);

 private:
  std::filesystem::path start_;
  std::filesystem::path scratch_;
};

}  // namespace tablefuzz
