#pragma once

#include "tablefuzz/cli/project_file.h"

namespace tablefuzz::cli {

// `accept`: adds the habits that the options name, or else those that the last run showed, to the
// subject in the file.
int accept_command(const Options& options, const ProjectFile& file);

}  // namespace tablefuzz::cli
