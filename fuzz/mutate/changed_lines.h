// What --base keeps.
#pragma once

#include "tablefuzz/mutate/places.h"

namespace tablefuzz::mutate {

// Removes the places in lines that are as they were at a Git revision. A file that the revision
// lacks has changed in every line. One outside all repositories that have the revision has not
// changed. Throws std::runtime_error if that is so of every file.
void keep_changed_lines(Places& places, const std::string& revision);

}  // namespace tablefuzz::mutate
