// Compiles a user's map, set or adapter into a subject's program.
//
// request.h checks the user's options, and says what source to generate. A map is compiled once for
// each type of elements, in parallel, and linked with the prebuilt harness (installation.h). If a
// member of the map does not compile, compiler.h reads its name from the errors and tries again
// without it. Every object and program is kept in a cache (cache.h) until one of its inputs
// changes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "tablefuzz/build/request.h"

namespace tablefuzz::cli {

enum class Instrumentation : std::uint8_t {
  fuzzing,          // sanitizers, and feedback for libFuzzer
  source_coverage,  // sanitizers, and counters for llvm-cov
};

// docs/install.md says what each costs and saves.
enum class Effort : std::uint8_t {
  quick,      // -O0
  light,      // optimised, but then made into machine code as at -O0
  optimised,  // -O1
};

// How `mutate` has its own copies of the table's files compiled in their place.
struct Overlay {
  Arguments flags;  // for each compile that reads the table's source
  // Told of each compile that fails, before any member is left out for it. It may throw, to end the
  // build. Several threads may call it at once.
  std::function<void(const Arguments& command, const std::string& errors)> on_errors = {};
};

struct BuildOptions {
  Instrumentation instrumentation = Instrumentation::fuzzing;
  // A template is compiled for plain elements and for these kinds: those that a search is to cover,
  // and those of scripts that will be run.
  std::vector<Elements> searched = {};
  std::vector<Elements> needed = {};
  // If set, it is called with up to two quicker builds, each while the next one compiles. Those
  // lack optimisation or some of the kinds to be searched. If it returns true, that build is the
  // result.
  std::function<bool(const std::filesystem::path& program)> preview = {};
  Overlay overlay = {};
  // For every kind of elements but plain. A short search does not repay the full effort.
  Effort other_effort = Effort::optimised;
};

// The program for a --map, --set or --adapter, or for a built-in subject from its recipe. It comes
// from the cache unless something that it was built from has changed. Progress goes to standard
// error. Throws std::runtime_error, whose first line is the cause and whose rest is the compiler's.
std::filesystem::path build_subject(const SubjectChoice& choice, const BuildOptions& options);

// The names of the public member functions of a --map or --set. None if that cannot be told, as
// under GCC.
std::vector<std::string> public_members(const SubjectChoice& choice);

// For each translation unit that holds the table's code, the compiler and the arguments that parse
// it. The last argument is the source, which is /dev/null if the code is all in headers.
std::vector<Arguments> parse_commands(const SubjectChoice& choice);

struct Reproducer {
  std::filesystem::path program;  // empty if it does not build
  std::string errors;
};

// Builds a whole C++ program, which includes the subject's headers itself, with the subject's
// flags, sources, libraries and sanitizers. Nothing of the harness is linked, and nothing is
// printed.
Reproducer build_reproducer(const SubjectChoice& choice, const std::string& source);

}  // namespace tablefuzz::cli
