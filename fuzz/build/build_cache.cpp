#include "build_cache.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <utility>

namespace tablefuzz::cli {

namespace fs = std::filesystem;

namespace {

// A campaign goes on running its program after a newer one is built, so old ones stay for a time.
constexpr std::chrono::days keep_unused_for{7};

std::string digest_of(const std::string& bytes) {
  return fmt::format("{:016x}", std::hash<std::string>()(bytes));
}

fs::path cache_root() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && fs::path(cache).is_absolute()) return fs::path(cache) / "tablefuzz";
  const char* home = std::getenv("HOME");
  if (home == nullptr) throw std::runtime_error("set XDG_CACHE_HOME to a folder to build in");
  return fs::absolute(home) / ".cache" / "tablefuzz";
}

// The manifest of a program: a line for each input, with its digest and its path.
std::string manifest_of(const Files& inputs) {
  std::string text;
  for (const fs::path& input : inputs) {
    text += digest_of(read_whole(input)) + ' ' + input.string() + '\n';
  }
  return text;
}

fs::path program_for(const fs::path& folder, const std::string& manifest) {
  return folder / ("subject-" + digest_of(manifest));
}

void remove_unused_programs(const fs::path& root) {
  const auto limit = fs::file_time_type::clock::now() - keep_unused_for;
  // Other runs change the cache meanwhile, and a file that is missed goes next time.
  std::error_code error;
  for (fs::recursive_directory_iterator at(root, error), end; at != end; at.increment(error)) {
    if (at->path().filename().string().starts_with("subject-") &&
        at->last_write_time(error) < limit) {
      fs::remove(at->path(), error);
    }
  }
}

}  // namespace

CacheEntry::CacheEntry(const std::vector<std::string>& key)
    : folder_(cache_root() / digest_of(fmt::format("{}", fmt::join(key, {"\0", 1})))) {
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

CacheEntry::~CacheEntry() { close(lock_); }

std::optional<fs::path> CacheEntry::fresh_program() const {
  Files inputs;
  std::istringstream lines(read_whole(folder_ / "manifest"));
  for (std::string digest, path; lines >> digest && std::getline(lines >> std::ws, path);) {
    inputs.insert(path);
  }
  // The name holds the inputs' digests, so a torn manifest names no program.
  fs::path program = program_for(folder_, manifest_of(inputs));
  std::error_code missing;
  fs::last_write_time(program, opened_, missing);
  if (missing) return std::nullopt;
  return program;
}

fs::path CacheEntry::keep(const fs::path& program, const Files& inputs) const {
  Files outside;
  for (const fs::path& input : inputs) {
    if (input.parent_path() != folder_) outside.insert(fs::absolute(input));
  }
  std::string manifest = manifest_of(outside);
  write_whole(folder_ / "manifest", manifest);

  // An input that was saved during the build may not be what was compiled.
  const auto now = fs::file_time_type::clock::now();
  for (const fs::path& input : outside) {
    std::error_code missing;
    const auto saved = fs::last_write_time(input, missing);
    if (saved >= opened_ && saved <= now) manifest += "changed";
  }
  fs::path kept = program_for(folder_, manifest);
  fs::rename(program, kept);
  remove_unused_programs(folder_.parent_path());
  return kept;
}

std::string read_whole(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return std::move(text).str();
}

void write_whole(const fs::path& file, const std::string& text) {
  std::ofstream stream(file, std::ios::binary);
  if (!(stream << text).flush()) throw std::runtime_error("cannot write " + file.string());
}

Files parse_depfile(const std::string& text) {
  Files files;
  std::string name;
  const auto finish = [&] {
    if (!name.empty()) files.insert(std::exchange(name, {}));
  };
  for (std::size_t at = text.find(':') + 1; at < text.size(); ++at) {
    const char letter = text[at];
    const char next = text[at + 1];
    if ((letter == '\\' && (next == ' ' || next == '#')) || (letter == '$' && next == '$')) {
      name += text[++at];
    } else if (letter == ' ' || letter == '\n' || (letter == '\\' && next == '\n')) {
      finish();
    } else {
      name += letter;
    }
  }
  finish();
  return files;
}

}  // namespace tablefuzz::cli
