// Which of the source files that a subject was built from is the table's own.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tablefuzz {

struct FileCoverage {
  std::filesystem::path path;
  std::size_t covered = 0;
  std::size_t lines = 0;
};

// The index of the file with the most lines covered. Those of a header that the user `named` count
// three times, so it wins unless it only wraps the table. `files` must not be empty.
std::size_t own_header(const std::vector<FileCoverage>& files,
                       const std::vector<std::string>& named);

}  // namespace tablefuzz
