// What an interpreter has, and so what can be asked of it.
#pragma once

#include <set>
#include <string>

#include "tablefuzz/check/plan.h"
#include "tablefuzz/script/script.h"

namespace tablefuzz::lua {

// As probe.lua prints them.
struct Features {
  std::string version;
  std::set<std::string, std::less<>> names;

  bool has(std::string_view name) const { return names.contains(name); }
};

// Its notes say what is left out.
Plan plan_for(const std::string& command, const Features& features, Choices choices);

// Makes each key and value of the script one that this Lua can hold.
void fit_literals(Script& script, const Features& features);

}  // namespace tablefuzz::lua
