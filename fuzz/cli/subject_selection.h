// Which subject a command line means.
#pragma once

#include "tablefuzz/cli/project_file.h"

namespace tablefuzz::cli {

// The options with their subject settled: the one that they name, else the one that their saved
// scripts or campaign name, else the file's only one, else the engine. There are several where the
// scripts belong to several, each with its own. Throws if a name cannot be found, rather than run
// a script on a table that it says nothing of.
std::vector<Options> select_subjects(const Options& options, const ProjectFile& file);

// The options with the subject that a finding or a campaign names. Such a name only picks among the
// file's subjects and our own programs.
std::optional<Options> by_saved_name(const Options& options, const ProjectFile& file,
                                     const std::string& name);

bool is_built_in(const std::string& name);

}  // namespace tablefuzz::cli
