// A finding's file. Its opening comments say where it comes from, in names that are never run:
//
//   # get: missing, after erase
//   # subject: my::map
//   # checks: cost exceptions=basic
//   # flaky: 3 of 40
//   # habit: full-at=64
#pragma once

#include <set>

#include "tablefuzz/sandbox/finding.h"

namespace tablefuzz {

// The options that add checks, by name: "cost", "exceptions=basic".
using Checks = std::set<std::string>;
// It is not among the Choices, since only an interpreter has it.
inline constexpr const char* stress_jit_check = "stress-jit";

Checks checks_of(const Choices& choices);
// Adds those that the choices leave open, but for threads, which need a build of their own.
Choices with_checks(Choices choices, const Checks& checks);

struct Origin {
  std::string identity;
  // The subject that it failed on. Version 0.1.0 did not say, so there may be none, or several of
  // which it is one.
  std::vector<std::string> subjects;
  std::optional<Checks> checks;
  Reproduction reproduction;
  bool is_finding = false;  // it has an identity, or lies among a campaign's findings
  std::string habit;        // that it showed, if it is a difference; this accepts nothing
  bool is_blank = false;    // the file holds nothing but comments
};

struct SavedScript {
  std::filesystem::path file;
  Script script;
  Origin origin;

  // Those that it was saved with, or failing that those that it plainly needs.
  Checks checks() const;
  // How many make its calls at once.
  int threads() const;
};

// Throws ScriptError.
SavedScript load_saved(const std::filesystem::path& file);
std::string to_text(const Origin& origin, const Script& script);

}  // namespace tablefuzz
