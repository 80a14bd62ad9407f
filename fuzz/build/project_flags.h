// --compile-commands: finds the entry of the project's build that uses the table, and takes its
// flags. compile_entry.h reads the file, include_scanner.h finds what each entry includes, and
// entry_flags.h decides which flags are taken.
#pragma once

#include "tablefuzz/build/installation.h"
#include "tablefuzz/build/subject_choice.h"

namespace tablefuzz::cli {

struct ProjectFlags {
  Arguments flags;
  std::string note;  // whole lines on which entry they come from, and on what was left out
};

// Throws std::runtime_error if the file is wrong, or if none of its entries uses the table.
ProjectFlags project_flags(const SubjectChoice& choice);

}  // namespace tablefuzz::cli
