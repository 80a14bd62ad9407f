#include "tablefuzz/campaign/folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <thread>

#include "tablefuzz/campaign/files.h"
#include "tablefuzz/script/bytes.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz {
namespace {

namespace fs = std::filesystem;

std::string contents_of(const fs::path& file) {
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();
  return contents.str();
}

constexpr std::array subfolder_names{"findings", "duplicates", "originals", "pending"};
const char* name_of(Subfolder subfolder) {
  return subfolder_names[static_cast<std::size_t>(subfolder)];
}

bool is_whole(const std::string& bytes) {
  try {
    return encode(decode(bytes)) == bytes;
  } catch (const ScriptError&) {
    return false;
  }
}

// libFuzzer names an input by its SHA-1.
bool is_libfuzzers(const fs::path& file) {
  constexpr std::size_t sha1_digits = 40;
  const std::string name = file.filename();
  return name.size() == sha1_digits && name.find_first_not_of("0123456789abcdef") == name.npos;
}

fs::path corpus_name(std::string_view bytes) { return digest(bytes, 16); }

}  // namespace

SavedScript load_finding(const fs::path& file) {
  SavedScript saved = load_saved(file);
  const fs::path subfolder = fs::absolute(file).lexically_normal().parent_path();
  if (std::count(subfolder_names.begin(), subfolder_names.end(), subfolder.filename().string()) ==
      0)
    return saved;
  saved.origin.is_finding = true;
  if (saved.origin.subjects.empty())
    saved.origin.subjects = Folder(subfolder.parent_path()).subjects_of_unnamed_findings();
  return saved;
}

Folder::~Folder() {
  std::error_code ignored;
  if (!scratch_.empty()) fs::remove_all(scratch_, ignored);
  if (lock_ >= 0) close(lock_);
}

void Folder::lock() {
  make_folder(root_);
  make_folder(corpus());
  make_folder(incoming());
  const fs::path file = root_ / ".lock";
  lock_ = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock_ < 0)
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
  // The children of a run that was just killed hold the lock for a moment longer.
  constexpr int most_tries = 50;
  for (int tries = 0; flock(lock_, LOCK_EX | LOCK_NB) != 0; ++tries) {
    if (tries == most_tries) {
      throw std::runtime_error(
          root_.string() + " is in use by another run; give this one its own --out, or use --jobs");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

std::vector<fs::path> Folder::inputs_in(const char* name) const {
  return fs::exists(root_ / name) ? list_inputs(root_ / name) : std::vector<fs::path>{};
}

fs::path Folder::make_scratch() {
  scratch_ = root_ / ".scratch";
  make_folder(scratch_);
  return scratch_;
}

std::vector<fs::path> Folder::files(Subfolder subfolder) const {
  return inputs_in(name_of(subfolder));
}

fs::path Folder::save(Subfolder subfolder, const Origin& origin, const Script& script) {
  const std::string text = to_text(origin, script);
  const std::string rule = origin.identity.substr(0, origin.identity.find(':'));
  // Four digits are easy to read, but may be another script's too. Then more are used.
  for (std::size_t digits = 4;; digits += 4) {
    fs::path file =
        root_ / name_of(subfolder) / fmt::format("{}-{}.ops", rule, digest(text, digits));
    if (digits < 16 && fs::exists(file) && contents_of(file) != text) continue;
    try {
      write_file(file, text);
    } catch (const std::system_error& error) {
      throw std::runtime_error(
          fmt::format("{}\nThis failing script is not saved:\n{}", error.what(), text));
    }
    return file;
  }
}

fs::path Folder::move(const fs::path& file, Subfolder subfolder) {
  make_folder(root_ / name_of(subfolder));
  fs::path moved =
      root_ / name_of(subfolder) /
      fmt::format("{}-{}.ops", file.stem().string(), digest(contents_of(file), 16).substr(8));
  fs::rename(file, moved);
  return moved;
}

void Folder::add_to_corpus(const Script& script) {
  const std::string bytes = encode(script);
  write_file(corpus() / corpus_name(bytes), bytes, false);
}

void Folder::gather_incoming() {
  for (const fs::path& file : inputs_in("incoming")) {
    // --out may name a folder that already held one called "incoming".
    if (!is_libfuzzers(file)) continue;
    const std::string bytes = contents_of(file);
    if (is_whole(bytes)) {
      fs::rename(file, corpus() / corpus_name(bytes));
    } else {
      fs::remove(file);
    }
  }
}

}  // namespace tablefuzz
