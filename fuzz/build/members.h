// The public members of a user's class, and those of an Adapter that seem to be misspelt.
#pragma once

#include <string>
#include <vector>

namespace tablefuzz::cli {

struct PublicMembers {
  std::vector<std::string> functions;
  std::vector<std::string> constants;
};

// Reads what Clang's -code-completion-at prints after "table.".
PublicMembers offered_members(const std::string& completions);

// A warning for each member of an Adapter that looks like one which it lacks. Most of its members
// are optional, so one under a wrong name would go untested without a word.
std::vector<std::string> misspelt_members(const PublicMembers& members);

}  // namespace tablefuzz::cli
