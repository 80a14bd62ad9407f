#include "tablefuzz/script/load.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <set>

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

// A file of any other name is taken for a script, since one that is passed over would seem to pass.
bool is_input(const fs::path& file) {
  static const std::set<std::string> other_extensions{
      ".md",    ".markdown", ".rst", ".adoc", ".pdf", ".png",   ".svg",   ".html",  ".json", ".xml",
      ".sarif", ".toml",     ".yml", ".yaml", ".log", ".c",     ".cc",    ".cpp",   ".h",    ".hpp",
      ".lua",   ".py",       ".rs",  ".go",   ".sh",  ".cmake", ".bazel", ".build", ".ini",  ".db"};
  static const std::set<std::string> other_stems{"readme",     "license",  "licence",   "copying",
                                                 "cmakelists", "makefile", "codeowners"};
  std::string name = file.filename();
  for (char& letter : name)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const fs::path lower = name;
  return lower.extension() == ".ops" ||
         (!other_extensions.contains(lower.extension()) && !other_stems.contains(lower.stem()));
}

}  // namespace

Script read_script(std::string_view input, std::string_view source) {
  if (!is_byte_form(input)) return parse_text(input, source);
  try {
    if (decodes_within_limits(input)) return decode(input);
    throw ScriptError(fmt::format("the script is past the limit of {} operations or {} steps",
                                  limits::operations, limits::steps));
  } catch (const ScriptError& error) {
    throw ScriptError(fmt::format("{}: {}", source, error.what()));
  }
}

Script load_script(const fs::path& file) { return read_script(read_file(file), file.string()); }

std::vector<fs::path> list_inputs(const fs::path& path) {
  if (!fs::exists(path)) throw ScriptError(no_such_path(path));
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

std::vector<fs::path> list_known(const fs::path& path) {
  return fs::exists(path) || path.has_extension() ? list_inputs(path) : std::vector<fs::path>();
}

std::string no_such_path(const std::string& path) {
  std::string slashed = path;
  std::replace(slashed.begin(), slashed.end(), '\\', '/');
  const std::string cause = path + ": no such file or folder";
  return slashed == path
             ? cause
             : fmt::format("{}; write / in place of each backslash, as in {}", cause, slashed);
}

}  // namespace tablefuzz
