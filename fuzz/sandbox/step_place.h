// Names the line at which a thread made a step, for the picture of a finding with threads.
#pragma once

#include <string>
#include <vector>

namespace tablefuzz {

// As place_of, for a stack of named frames. If that place is in the table's own wrapper of an
// atomic or a lock, the wrapper's caller comes first: "table.h:88 (in atomics.h:12)".
std::string step_place_of(const std::vector<std::string>& frames);

}  // namespace tablefuzz
