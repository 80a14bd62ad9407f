// The failures that a search is to get past.
#pragma once

#include "tablefuzz/check/failure.h"
#include "tablefuzz/search/known_failure_filter.h"

namespace tablefuzz {

class KnownFailures {
 public:
  struct Entry {
    std::vector<std::string> identities;  // its own, and what a search has taken it for
    std::string script;                   // in byte form, up to its failing step
    bool fatal = false;
    bool overwrites = false;
    std::size_t repeats = 0;  // how many searching processes it has ended since it was known
  };

  void add(Script script, const Failure& failure);
  // Null for a failure that is not known.
  Entry* find(const Failure& failure);
  // What steers scripts around them all.
  KnownFailureFilter filter() const;

  std::vector<Entry> entries;
};

}  // namespace tablefuzz
