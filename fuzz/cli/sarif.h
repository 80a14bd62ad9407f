// What --sarif writes: SARIF 2.1.0, which code-review pages show beside the source.
#pragma once

#include "tablefuzz/cli/record.h"

namespace tablefuzz::cli {

// One run, with the findings of all the records. A finding with no place in the source is put on
// `project_file`, or else on its own script.
std::string sarif_text(const std::vector<Record>& records,
                       const std::filesystem::path& project_file);

}  // namespace tablefuzz::cli
