// Runs subjects one after another, each in a child, for one exit status and one set of results.
#pragma once

#include <functional>

#include "tablefuzz/cli/project.h"

namespace tablefuzz::cli {

// For --all: the options of every subject of the file. Of the given scripts, a finding goes to its
// own subject, and any other script to all of them.
std::vector<Options> all_subjects(const Options& given, const ProjectFile& file);

// Calls `run` in a child for each of `runs`, and then writes what `given` asks for. Under --all the
// runs share --time and --runs. The status is 1 if any has a finding, and else 2 if any could not
// do its job.
int run_gate(const Options& given, const ProjectFile& file, const std::vector<Options>& runs,
             const std::function<int(const Options&)>& run);

}  // namespace tablefuzz::cli
