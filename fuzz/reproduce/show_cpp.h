// `show --as cpp`: a script as one C++ file that needs nothing of ours.
#pragma once

#include <functional>

#include "options.h"
#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/subject/subject.h"

namespace tablefuzz::cli {

// Widened so that a script's fail- and cost- operations are shown without being asked for.
Choices choices_to_show(Choices choices, const Contract& contract);

// Runs a script on the subject, and gives its failure if it has one.
using Judge = std::function<std::optional<Failure>(const Script&)>;

// Throws for a subject that has no C++ form.
std::string cpp_reproducer(const Script& script, const SubjectChoice& choice, Subject& subject,
                           const Plan& plan, const Judge& judge);

// The backend runs this subject.
int show_as_cpp(const Options& options, Subject& subject, Backend& backend);

}  // namespace tablefuzz::cli
