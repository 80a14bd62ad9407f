// Where built subjects are kept, each until a file that it was built from changes.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace tablefuzz::cli {

using Files = std::set<std::filesystem::path>;

// The folder for one way to build one subject. Another run that wants it waits while this lives.
class CacheEntry {
 public:
  // `key` is all that the build depends on, other than the contents of files.
  explicit CacheEntry(const std::vector<std::string>& key);
  ~CacheEntry();
  CacheEntry(const CacheEntry&) = delete;
  CacheEntry& operator=(const CacheEntry&) = delete;

  const std::filesystem::path& folder() const { return folder_; }

  std::optional<std::filesystem::path> fresh_program() const;
  // Moves the program to its lasting name, which it returns.
  std::filesystem::path keep(const std::filesystem::path& program, const Files& inputs) const;

 private:
  std::filesystem::path folder_;
  int lock_ = -1;
  std::filesystem::file_time_type opened_;
};

// Empty if it cannot be read.
std::string read_whole(const std::filesystem::path& file);
void write_whole(const std::filesystem::path& file, const std::string& text);

// The prerequisites in a rule that a compiler wrote for make.
Files parse_depfile(const std::string& text);

}  // namespace tablefuzz::cli
