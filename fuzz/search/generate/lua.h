// Scripts for what only a Lua table does. Each feature needs a state that chance seldom makes: a
// list without holes, an absent key under a handler, a weak table.
#pragma once

#include <optional>

#include "tablefuzz/search/generate/operation_generator.h"

namespace tablefuzz::search {

// For an operation of Family::lua: keeps its positions near a short list's, and its loops short.
void choose_lua_arguments(Operation& operation, Random& random);

// Nothing if the subject has no verb of Family::lua.
std::optional<Script> lua_scenario(Random& random, const GeneratorOptions& options);

}  // namespace tablefuzz::search
