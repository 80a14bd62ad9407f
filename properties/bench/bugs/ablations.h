#pragma once

namespace bench {

// Names the part of the search that ablations.cpp switches off: a contender, without its "no-".
inline constexpr const char* ablation_variable = "SWITCHED_OFF";

}  // namespace bench
