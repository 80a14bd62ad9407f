// What a user says of a subject, beyond its own contract.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tablefuzz/subject/contract.h"

namespace tablefuzz {

struct Choices {
  std::optional<Exceptions> exceptions = {};  // in place of the contract's
  bool stable_references = false;
  bool stable_reserve = false;
  bool cost = false;
  std::vector<std::string> skip = {};  // verbs, style words, kinds of element, rules and key=N
  bool strict = false;              // no habit is accepted: neither those below nor the contract's
  std::optional<Order> order = {};  // in place of the contract's
  int threads = 1;
  std::vector<std::string> habits = {};  // those that the user has accepted
};

// Those of a fuzz target that runs bare. A target may define this; by default there are none.
Choices default_choices();

}  // namespace tablefuzz
