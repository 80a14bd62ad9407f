// A trace as C++: the calls that were made, and the one check that fails.
#pragma once

#include <string>
#include <vector>

#include "tablefuzz/check/plan.h"
#include "tablefuzz/check/trace.h"
#include "tablefuzz/script/script.h"

namespace tablefuzz {

// A run that was traced.
struct TracedRun {
  const Plan& plan;
  const Script& script;
  const Trace& trace;
  const Failure* failure;  // null if the script passed
  // The same run with its comparisons kept, if needs_comparisons. A check may borrow its calls.
  const Trace* with_comparisons = nullptr;
};

// Whether the check that fails is between two calls, of which only one is in the trace.
bool needs_comparisons(const Trace& trace);

// The ways in which the subject can be declared for this run, the simplest first.
std::vector<detail::CppSyntax> cpp_syntaxes(const Subject& subject, const TracedRun& run);

// The statements alone, to show beside a finding. Empty if the subject has no C++ form.
std::string cpp_calls(const Subject& subject, const TracedRun& run);

// What a program needs of the user's.
struct CppSources {
  std::vector<std::string> headers;  // to include
  std::string pasted;                // to stand in the program as it is
  std::vector<std::string> flags;
  std::string hooks_folder = {};  // what to search for tablefuzz/hooks.h, if `headers` include it
};

// A whole program, which fails if the table does as it did in the run.
std::string cpp_program(const TracedRun& run, const detail::CppSyntax& syntax,
                        const CppSources& sources);

// For programs that arrange the calls otherwise, as on threads.
struct CppCall {
  std::string statements;
  std::string matches;  // expressions for what it answered; empty where it says nothing
  std::string value;
};
// One for each of the trace's calls. The answers are read only of the steps from `first_read` on.
std::vector<CppCall> cpp_each_call(const TracedRun& run, const detail::CppSyntax& syntax,
                                   std::size_t first_read);
// All that comes before `main`.
std::string cpp_preamble(const TracedRun& run, const detail::CppSyntax& syntax,
                         const CppSources& sources);

}  // namespace tablefuzz
