// Turns a script's literals and settings into those of a subject, so that any script runs on any.
#pragma once

#include "tablefuzz/subject/contract.h"

namespace tablefuzz {

// In an integer domain, nil stays nil (the operation is then passed over, or erases, for a value),
// a whole number is itself, and anything else is an integer made from its fingerprint.
Datum project_key(Datum key, const Contract& contract);
Datum project_value(Datum value, const Contract& contract);

// The integer keys that tables often reserve, for example to mark an empty slot.
std::vector<std::int64_t> special_keys(const Contract& contract);
bool is_special_key(Datum key, const Contract& contract);

// Resets each setting that the subject cannot follow.
Settings project_settings(Settings settings, const Contract& contract);

}  // namespace tablefuzz
