// Reads and writes the file of a finding. Comments above the script say how it failed, on which
// subject and under which options. They hold only names, so a stranger's file can run nothing:
//
//   # get: missing, after erase
//   # subject: my::map
//   # checks: cost exceptions=basic
//   # flaky: 3 of 40
//   # habit: full-at=64
#pragma once

#include <set>

#include "tablefuzz/findings/finding.h"

namespace tablefuzz {

// The options that add checks, by name: "cost", "exceptions=basic".
using Checks = std::set<std::string>;
// --stress-jit is not a member of Choices, since only a Lua interpreter has it.
inline constexpr const char* stress_jit_check = "stress-jit";

Checks checks_of(const Choices& choices);
// Adds each check whose option the choices leave unset. It never adds `threads`, for which the
// subject must be compiled differently.
Choices with_checks(Choices choices, const Checks& checks);

struct Origin {
  std::string identity;
  // The subject that it failed on. Version 0.1.0 did not say, so there may be none, or several of
  // which it is one.
  std::vector<std::string> subjects;
  std::optional<Checks> checks;
  Reproduction reproduction;
  bool is_finding = false;  // it has an identity, or lies among a campaign's findings
  std::string habit;        // the habit that a difference showed; naming it does not accept it
  bool is_blank = false;    // the file holds nothing but comments
};

struct SavedScript {
  std::filesystem::path file;
  Script script;
  Origin origin;

  // The checks that it was saved with. If a finding lists none, as in version 0.1.0, they are
  // inferred from its rule and its operations.
  Checks checks() const;
  // How many threads make its calls.
  int threads() const;
};

// What a difference on this subject is a difference from.
inline const char* standard_for(const Contract& contract) {
  return contract.lua_rules() ? "Lua's manual" : "std::unordered_map";
}

// Throws ScriptError.
SavedScript load_saved(const std::filesystem::path& file);
std::string to_text(const Origin& origin, const Script& script);

}  // namespace tablefuzz
