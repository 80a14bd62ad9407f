// What the command does with tablefuzz.toml: it finds the file, takes options from it, and adds to
// it in `init` and `accept`.
#pragma once

#include "tablefuzz/cli/options.h"
#include "tablefuzz/options/project_file.h"

namespace tablefuzz::cli {

// The file in the working folder or the nearest above it. If there is none, the result has no
// subjects. Throws std::runtime_error, as "FILE:LINE: cause", for anything wrong in it.
ProjectFile find_project_file();

// The options, with those that they leave open taken from the file's subject of that name and from
// the keys above all subjects.
Options with_file(Options options, const ProjectFile& file, const std::string& name = "");

// Replaces the file whole or not at all, through any link, and keeps its owner and mode.
void save_project_file(const std::filesystem::path& path, const std::string& text);

// `init`: adds the options' subject to the file in the working folder.
int init_command(const Options& options);
// `accept`: adds habits to a subject in the file. They are those that the options name, or else
// those that the last run showed.
int accept_command(const Options& options, const ProjectFile& file);

}  // namespace tablefuzz::cli
