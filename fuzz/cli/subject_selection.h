// Which subject a command line means.
#pragma once

#include "tablefuzz/cli/project.h"

namespace tablefuzz::cli {

// Returns the options with their subject filled in. That is the subject that they name, else the
// one that their saved scripts or campaign name, else the file's only one, else the engine. If the
// scripts belong to several subjects, it returns options for each, with that subject's scripts.
// Throws if a script names a subject that cannot be found.
std::vector<Options> select_subjects(const Options& options, const ProjectFile& file);

// The options with the subject that a finding or a campaign names. Such a name may come from a
// stranger, so it only picks among the file's subjects and the built-in ones.
std::optional<Options> by_saved_name(const Options& options, const ProjectFile& file,
                                     const std::string& name);

// The options with the flags of --compile-commands before the user's own. It says on standard error
// where they come from.
Options with_project_flags(Options options);

bool is_built_in(const std::string& name);

}  // namespace tablefuzz::cli
