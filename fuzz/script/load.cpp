#include "tablefuzz/script/load.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "tablefuzz/script/bytes.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz {
namespace {

namespace fs = std::filesystem;

// Reads the file in pieces, so that a pipe works too and an endless input is refused at the limit.
std::string read_file(const fs::path& file) {
  if (fs::is_directory(file)) throw ScriptError(file.string() + ": a folder, not a file");
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw ScriptError(fmt::format("{}: {}", file.string(), std::strerror(errno)));
  std::string input;
  std::array<char, 1 << 16> piece;
  while (stream.read(piece.data(), piece.size()).gcount() > 0) {
    input.append(piece.data(), stream.gcount());
    if (input.size() > limits::file_bytes) {
      throw ScriptError(
          fmt::format("{}: past the limit of {} MiB", file.string(), limits::file_bytes >> 20));
    }
  }
  if (stream.bad()) throw ScriptError(fmt::format("{}: {}", file.string(), std::strerror(errno)));
  return input;
}

bool is_input(const fs::path& file) {
  constexpr std::array<std::string_view, 7> companions{".md",  ".json", ".html", ".xml",
                                                       ".log", ".cpp",  ".lua"};
  return std::count(companions.begin(), companions.end(), file.extension().string()) == 0 &&
         file.stem() != "README";
}

}  // namespace

Script read_script(std::string_view input, std::string_view source) {
  if (!is_byte_form(input)) return parse_text(input, source);
  try {
    Script script = decode(input);
    if (within_limits(script)) return script;
    throw ScriptError(fmt::format("the script is past the limit of {} operations or {} steps",
                                  limits::operations, limits::steps));
  } catch (const ScriptError& error) {
    throw ScriptError(fmt::format("{}: {}", source, error.what()));
  }
}

Script load_script(const fs::path& file) { return read_script(read_file(file), file.string()); }

std::vector<fs::path> list_inputs(const fs::path& path) {
  if (!fs::exists(path)) throw ScriptError(path.string() + ": no such file or folder");
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_directory() && access(entry->path().c_str(), R_OK | X_OK) != 0) {
      throw ScriptError(fmt::format("{}: {}", entry->path().string(), std::strerror(errno)));
    } else if (entry->is_regular_file() && is_input(entry->path())) {
      files.push_back(entry->path());
    }
  }
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace tablefuzz
