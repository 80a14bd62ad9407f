// The result of fuzz, check, replay or minimise.
#pragma once

#include "tablefuzz/campaign/own_header.h"
#include "tablefuzz/sandbox/finding.h"

namespace tablefuzz::cli {

struct Summary {
  std::string subject;
  std::vector<Finding> findings;
  std::vector<Finding> known;
  std::uint64_t scripts = 0;
  std::uint64_t operations = 0;
  double search_seconds = 0;
  bool interrupted = false;
  std::optional<std::uint64_t> seed;
  VerbSet skipped;
  std::vector<std::string> never_reached;
  std::vector<std::string> never_called;  // of the table's public members
  std::optional<FileCoverage> header;     // the table's own, in lines that branch
  std::vector<std::string> habits;
  std::vector<std::string> warnings;
  std::vector<std::string> unchecked;  // the inputs that neither failed nor can be said to pass

  bool searched_too_little = false;

  // Whether some of what was asked for has not been checked.
  bool incomplete() const { return !unchecked.empty() || interrupted || searched_too_little; }
};

}  // namespace tablefuzz::cli
