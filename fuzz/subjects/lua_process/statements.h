// A script as plain statements and assertions, with every expectation worked out beforehand. This
// is the easiest form to read, and the one in which a JIT sees constant keys side by side.
#pragma once

#include <string>
#include <vector>
#include "tablefuzz/check/failure.h"

#include "spelling.h"

namespace tablefuzz::lua_programs {

struct Statements {
  // A block that runs them this often. An assertion fails as "RULE at step N".
  std::string in_loop(std::int64_t rounds) const;

  std::string declarations;
  std::vector<std::string> lines;
  std::int64_t work = 0;  // of one round, in statements
  // False if it leaves operations out: those whose effect depends on the order of traversal or on
  // the version of Lua, and those that would make it long.
  bool complete = true;
};

// `skipped_rules` are not asserted.
Statements as_statements(const Steps& steps, const std::vector<Rule>& skipped_rules = {});

}  // namespace tablefuzz::lua_programs
