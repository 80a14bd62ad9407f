// The scripts that open a search through an interpreter, so that even a slow one meets every kind
// of key and every call in its first seconds.
#pragma once

#include <deque>

#include "tablefuzz/script/script.h"

namespace tablefuzz::lua {

// Each has some of `verbs` to show. The small ones come first.
std::deque<Script> seed_scripts(VerbSet verbs);

}  // namespace tablefuzz::lua
