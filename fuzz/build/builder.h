// Compiles a user's map, set or adapter into a subject's program.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "tablefuzz/build/installation.h"
#include "tablefuzz/build/subject_choice.h"
#include "tablefuzz/script/settings.h"

namespace tablefuzz::cli {

enum class Instrumentation : std::uint8_t {
  fuzzing,          // sanitizers, and feedback for libFuzzer
  source_coverage,  // sanitizers, and counters for llvm-cov
};

struct BuildOptions {
  Instrumentation instrumentation = Instrumentation::fuzzing;
  // A template is compiled for plain elements and for these kinds: those that a search is to cover,
  // and those of scripts that will be run.
  std::vector<Elements> searched = {};
  std::vector<Elements> needed = {};
  // If set, it is shown programs that are quicker to build, while the next one compiles. They lack
  // optimisation or some of the kinds to be searched. It returns true to end the build with one.
  std::function<bool(const std::filesystem::path& program)> preview = {};
};

// The kinds of elements that a search covers, given the names after --skip.
std::vector<Elements> default_elements(const SubjectChoice& choice,
                                       const std::vector<std::string>& skip);

// The program for a --map, --set or --adapter, or for a built-in subject from its recipe. It comes
// from the cache unless something that it was built from has changed. Progress goes to standard
// error. Throws std::runtime_error, whose first line is the cause and whose rest is the compiler's.
std::filesystem::path build_subject(const SubjectChoice& choice, const BuildOptions& options);

// The names of the public member functions of a --map or --set. None if that cannot be told, as
// under GCC.
std::vector<std::string> public_members(const SubjectChoice& choice);

struct Reproducer {
  std::filesystem::path program;  // empty if it does not build
  std::string errors;
};

// Builds a whole C++ program, which includes the subject's headers itself, with the subject's
// flags, sources, libraries and sanitizers. Nothing of the harness is linked, and nothing is
// printed.
Reproducer build_reproducer(const SubjectChoice& choice, const std::string& source);

}  // namespace tablefuzz::cli
