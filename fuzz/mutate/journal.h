// The verdicts so far, so that a run which was interrupted or killed can go on where it stopped.
//
// The file's first line is a key: a digest of everything that a verdict depends on. Each further
// line is a slip's number and its fate.
#pragma once

#include <fstream>

#include "tablefuzz/mutate/slip.h"

namespace tablefuzz::mutate {

class Journal {
 public:
  explicit Journal(std::filesystem::path file) : file_(std::move(file)) {}

  // Gives the slips the fates that were recorded under this key. False if the file has another key.
  bool resume(const std::string& key, Slips& slips) const;
  // Starts the file anew, with the fates that the slips have.
  void begin(const std::string& key, const Slips& slips);
  // Throws std::runtime_error if the line cannot be written.
  void record(std::size_t slip, Fate fate);

 private:
  std::filesystem::path file_;
  std::ofstream stream_;
};

}  // namespace tablefuzz::mutate
