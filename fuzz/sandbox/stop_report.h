// Makes a child print its stack when the subject stops it: by abort, a trap or exit. A sanitizer
// does that only for signals, and only under options that a test or a fuzzer may not have set.
#pragma once

#include <string_view>

namespace tablefuzz {

// The report's first line is this, and then "abort", "exit" or a signal's name, such as "ILL".
// Frames follow in the form that Symbolizer::name_frames reads.
inline constexpr std::string_view stop_headline = "tablefuzz: stopped by ";

// Call it in a child. It still holds if the child starts this program anew.
void report_stops();

}  // namespace tablefuzz
