// Prints a traced run as a C++ program: the calls that were made, and the one check that failed.
//
// While a run is traced, the subject records the source of each call (subject/source.h), and the
// checker records what it expected of the last one. cpp_statements.h turns a recorded call into
// statements, cpp_body.h adds an assertion for the expectation, and cpp_program.cpp puts the
// includes and the subject's declarations in front. Nothing here compiles the program:
// cli/show_cpp.cpp does, to find the simplest declarations with which it still fails.
#pragma once

#include <string>
#include <vector>

#include "tablefuzz/check/plan.h"
#include "tablefuzz/check/trace.h"
#include "tablefuzz/script/script.h"

namespace tablefuzz {

struct TracedRun {
  const Plan& plan;
  const Script& script;
  const Trace& trace;
  const Failure* failure;  // null if the script passed
  // If needs_comparisons: a second trace of the run, which also holds the calls by which the
  // checker compared the table with its model. The assertion may use one of those calls.
  const Trace* with_comparisons = nullptr;
};

// Whether the failed check compares the results of two calls, of which the trace holds only one.
bool needs_comparisons(const Trace& trace);

// The ways in which the subject can be declared for this run, the simplest first.
std::vector<detail::CppSyntax> cpp_syntaxes(const Subject& subject, const TracedRun& run);

// The statements alone, to show beside a finding. Empty if the subject has no C++ form.
std::string cpp_calls(const Subject& subject, const TracedRun& run);

// The user's code that the program needs.
struct CppSources {
  std::vector<std::string> headers;  // to include
  std::string pasted;                // to copy into the program unchanged
  std::vector<std::string> flags;
  std::string hooks_folder = {};  // the -I folder for tablefuzz/hooks.h, if `headers` include it
};

// A whole program, which fails if the table does as it did in the run.
std::string cpp_program(const TracedRun& run, const detail::CppSyntax& syntax,
                        const CppSources& sources);

// All that comes before `main`.
std::string cpp_preamble(const TracedRun& run, const detail::CppSyntax& syntax,
                         const CppSources& sources);

}  // namespace tablefuzz
