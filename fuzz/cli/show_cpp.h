// `show --as cpp`: a script as the simplest C++ program that is seen to fail as it does.
#pragma once

#include "tablefuzz/cli/options.h"
#include "tablefuzz/findings/replayer.h"
#include "tablefuzz/subject/subject.h"

namespace tablefuzz::cli {

// The backend runs this subject. Throws for a subject that has no C++ form.
int show_as_cpp(const Options& options, Subject& subject, Replayer& replayer);

}  // namespace tablefuzz::cli
