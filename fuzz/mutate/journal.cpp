#include "tablefuzz/mutate/journal.h"

#include <fmt/format.h>

#include <cstdio>

#include "tablefuzz/campaign/files.h"

namespace tablefuzz::mutate {
namespace {

std::string journal_line(std::size_t slip, Fate fate) {
  return fmt::format("{} {}\n", slip, static_cast<int>(fate));
}

}  // namespace

bool Journal::resume(const std::string& key, Slips& slips) const {
  std::ifstream lines(file_);
  std::string line;
  if (!std::getline(lines, line) || line != key) return false;
  while (std::getline(lines, line)) {
    std::size_t slip = 0;
    unsigned fate = 0;
    // A kill may have cut the last line short.
    if (std::sscanf(line.c_str(), "%zu %u", &slip, &fate) == 2 && slip < slips.all.size() &&
        fate <= static_cast<unsigned>(Fate::misfit))
      slips.all[slip].fate = static_cast<Fate>(fate);
  }
  return true;
}

void Journal::begin(const std::string& key, const Slips& slips) {
  std::string text = key + '\n';
  for (std::size_t slip = 0; slip < slips.all.size(); ++slip) {
    if (slips.all[slip].fate != Fate::unjudged) text += journal_line(slip, slips.all[slip].fate);
  }
  write_file(file_, text);
  stream_.open(file_, std::ios::app);
}

void Journal::record(std::size_t slip, Fate fate) {
  if (!(stream_ << journal_line(slip, fate)).flush())
    throw std::runtime_error("cannot write " + file_.string());
}

}  // namespace tablefuzz::mutate
