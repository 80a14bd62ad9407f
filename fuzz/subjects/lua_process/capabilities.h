// Narrows the plan and the scripts to the features that an interpreter has.
#pragma once

#include <set>
#include <string>

#include "tablefuzz/check/plan.h"
#include "tablefuzz/script/script.h"

namespace tablefuzz::lua {

// What probe.lua found. It has the list of names.
struct Features {
  std::string version;
  std::set<std::string, std::less<>> names;

  bool has(std::string_view name) const { return names.contains(name); }
};

// The contract's notes tell the user what is left out.
Plan plan_for(const std::string& command, const Features& features, Choices choices);

// Replaces each key or value that this Lua cannot hold, such as a 64-bit integer, by one that it
// can.
void fit_literals(Script& script, const Features& features);

}  // namespace tablefuzz::lua
