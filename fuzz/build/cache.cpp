#include "tablefuzz/build/cache.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "tablefuzz/build/search_paths.h"

namespace tablefuzz::cli {

namespace fs = std::filesystem;

namespace {

std::string digest_of(const std::string& bytes) {
  return fmt::format("{:016x}", std::hash<std::string>()(bytes));
}

// A file's version comes from its contents, but that of a system or large file from its inode's
// time of change, which no program can set back. Reading those would take a quarter of the wait
// after an edit.
std::string version_of(const fs::path& file) {
  constexpr off_t most_bytes_to_read = 256 << 10;
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return "missing";
  if (status.st_size <= most_bytes_to_read && !file.native().starts_with("/usr/")) {
    return digest_of(read_whole(file));
  }
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

fs::path cache_root() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && fs::path(cache).is_absolute()) return fs::path(cache) / "tablefuzz";
  const char* home = std::getenv("HOME");
  if (home == nullptr) throw std::runtime_error("set XDG_CACHE_HOME to a folder to build in");
  return fs::absolute(home) / ".cache" / "tablefuzz";
}

Files read_list(const fs::path& file) {
  Files list;
  std::istringstream lines(read_whole(file));
  for (std::string path; std::getline(lines, path);) list.insert(list.end(), path);
  return list;
}

void write_list(const fs::path& file, const Files& list) {
  std::string text;
  for (const fs::path& path : list) text += path.native() + '\n';
  write_whole(file, text);
}

}  // namespace

CacheEntry::CacheEntry(const Arguments& command, const Arguments& parts)
    : key_(with_response_files(command)), parts_(fmt::to_string(fmt::join(parts, "\n"))) {
  key_.push_back(toolchain().version);
  for (const char* name :
       {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "PKG_CONFIG_PATH"}) {
    const char* value = std::getenv(name);
    std::istringstream folders(fmt::format("{}:{}", name, value == nullptr ? "" : value));
    for (std::string folder; std::getline(folders, folder, ':');) key_.push_back(folder);
  }
  folder_ = cache_root() / digest_of(fmt::to_string(fmt::join(key_, "\n\n")));
  std::error_code error;
  fs::create_directories(folder_, error);
  if (!error) lock_ = open((folder_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock_ < 0) {
    throw std::runtime_error(
        fmt::format("cannot write to the build cache {}: set XDG_CACHE_HOME to another folder",
                    folder_.parent_path().string()));
  }
  flock(lock_, LOCK_EX);
  opened_ = fs::file_time_type::clock::now();
}

CacheEntry::~CacheEntry() {
  flock(lock_, LOCK_UN);  // a process that was forked meanwhile shares the lock
  close(lock_);
}

// The name holds a digest of both lists, so a list that was only half written matches no file.
fs::path CacheEntry::name_for(const Files& inputs, const Files& sought,
                              const std::vector<std::string>& findable) const {
  std::string state = parts_;
  for (const fs::path& input : inputs) state += input.native() + version_of(input);
  for (const fs::path& name : sought) state += name.native();
  for (const std::string& file : findable) state += file;
  return folder_ / ("built-" + digest_of(state));
}

std::optional<fs::path> CacheEntry::fresh_file() const {
  const Files inputs = read_list(folder_ / "inputs");
  const Files sought = read_list(folder_ / "sought");
  fs::path file = name_for(inputs, sought, findable_files(inputs, sought, key_));
  std::error_code missing;
  fs::last_write_time(file, opened_, missing);
  if (missing) return std::nullopt;
  return file;
}

fs::path CacheEntry::keep(const fs::path& file, Files inputs) const {
  std::erase_if(inputs, [root = folder_.parent_path().native() + '/'](const fs::path& input) {
    return input.native().starts_with(root);
  });
  inputs.merge(libraries_named(inputs, key_));
  inputs.merge(members_of_thin_archives(inputs));
  const Files sought = names_sought(inputs, key_);
  std::vector<std::string> watched = findable_files(inputs, sought, key_);
  fs::path kept = name_for(inputs, sought, watched);
  watched.insert(watched.end(), inputs.begin(), inputs.end());
  const auto now = fs::file_time_type::clock::now();
  const bool changed = std::any_of(watched.begin(), watched.end(), [&](const std::string& input) {
    std::error_code missing;
    const auto saved = fs::last_write_time(input, missing);
    return saved >= opened_ && saved <= now;
  });
  // An input that was saved during the build may not be what was compiled.
  if (changed) kept += fmt::format("-{}", now.time_since_epoch().count());
  write_list(folder_ / "inputs", inputs);
  write_list(folder_ / "sought", sought);
  fs::rename(file, kept);
  return kept;
}

Files inputs_of_cached(const fs::path& file) { return read_list(file.parent_path() / "inputs"); }

void remove_unused_from_cache() {
  // A campaign goes on running its program after a newer one is built, so old ones stay for 7 days.
  const auto limit = fs::file_time_type::clock::now() - std::chrono::days(7);
  // Other runs change the cache meanwhile, and a file that is missed goes next time.
  std::error_code error;
  for (fs::recursive_directory_iterator at(cache_root(), error), end; at != end;
       at.increment(error)) {
    const std::string name = at->path().filename();
    if ((name.starts_with("built-") || name.starts_with("subject-") ||
         name.starts_with("partial-")) &&
        at->last_write_time(error) < limit) {
      fs::remove(at->path(), error);
    }
  }
}

}  // namespace tablefuzz::cli
