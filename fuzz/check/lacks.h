// Tables with less: those that cannot overwrite, erase or walk. What they have is tested, and the
// contract's notes say what that leaves unchecked. without_walk.cpp has the comparison that takes
// the place of a walk.
#pragma once

#include "tablefuzz/check/plan.h"

namespace tablefuzz {

// Chooses Plan::store_verb. If that is not `set`, it adds `set` to the contract as a built verb.
void choose_store_verb(Plan& plan, Contract& contract);

// Adds a note for each of the three that the subject's own contract lacks.
void note_what_it_lacks(Contract& contract);

}  // namespace tablefuzz
