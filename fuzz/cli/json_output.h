// What --json prints.
#pragma once

#include "options.h"
#include "tablefuzz/campaign/campaign.h"
#include "tablefuzz/campaign/merge.h"

namespace tablefuzz::cli {

// Of fuzz, check, replay or minimise.
struct Summary {
  std::string subject;
  std::vector<Finding> findings;
  std::uint64_t scripts = 0;
  std::uint64_t operations = 0;
  double search_seconds = 0;
  bool interrupted = false;
  std::optional<std::uint64_t> seed;
  VerbSet skipped;
  std::vector<std::string> never_reached;
  std::vector<std::string> habits;
  std::vector<std::string> warnings;
};

void print_json(const Summary& summary, const Options& options);
void print_json(const Merged& merged);
void print_json(const Plan& plan);

}  // namespace tablefuzz::cli
