// `show --as cpp`: a script as the simplest C++ program that is seen to fail as it does.
#pragma once

#include "options.h"
#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/subject/subject.h"

namespace tablefuzz::cli {

// Widened so that a script's fail- and cost- operations are shown without being asked for.
Choices choices_to_show(Choices choices, const Contract& contract);

// The backend runs this subject. Throws for a subject that has no C++ form.
int show_as_cpp(const Options& options, Subject& subject, Backend& backend);

}  // namespace tablefuzz::cli
