// Compiles a user's map, set or adapter into a subject's program.
#pragma once

#include <cstdint>
#include <filesystem>

#include "tablefuzz/build/installation.h"
#include "tablefuzz/build/subject_choice.h"

namespace tablefuzz::cli {

enum class Instrumentation : std::uint8_t {
  fuzzing,          // sanitizers, and feedback for libFuzzer
  source_coverage,  // sanitizers, and counters for llvm-cov
};

// The program for a --map, --set or --adapter, or for a built-in subject from its recipe. It comes
// from the cache unless something that it was built from has changed. Progress goes to standard
// error. Throws std::runtime_error, whose first line is the cause and whose rest is the compiler's.
std::filesystem::path build_subject(
    const SubjectChoice& choice, Instrumentation instrumentation,
    const Installation& installation = Installation::of_this_command());

}  // namespace tablefuzz::cli
