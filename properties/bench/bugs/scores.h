// The results of the searches, as a table or as JSON.
#pragma once

#include <string>
#include <vector>

#include "launch.h"

namespace bench {

struct Trial {
  const faults::FaultInfo* fault;
  std::string contender;
  unsigned seed;
  faults::Report report = {};
};

struct Results {
  std::vector<const faults::FaultInfo*> faults;
  std::vector<std::string> contenders;
  double time_limit = 10;
  bool search_only = false;
  bool keep_going = false;
  std::vector<Trial> trials;
};

void print_table(const Results& results);
void print_json(const Results& results);

}  // namespace bench
