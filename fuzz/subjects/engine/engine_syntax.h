// How an engine table is declared in a C++ reproducer.
#pragma once

#include "tablefuzz/subject/source.h"

namespace tablefuzz {

struct EngineNames {
  std::string header = "<luatable/hash.h>";  // the table's own, unless the user names that
  std::string table;  // a template that takes a hash policy, and perhaps an allocator
  std::string own_hash = "luatable::Lua51Hash";
  bool is_seeded = false;  // its own hash is constructed from a seed, and is otherwise random
  bool takes_allocator = true;
  std::vector<std::string> flags = {};
};

std::vector<detail::CppSyntax> engine_syntaxes(const EngineNames& names,
                                               const detail::CppNeeds& needs);

}  // namespace tablefuzz
