// `report`: one HTML page on a campaign.
#pragma once

#include "options.h"
#include "tablefuzz/sandbox/backend.h"

namespace tablefuzz::cli {

// In the command. Settles which subject is meant, and hands over to its program if it has one.
int start_report(Options options, std::vector<std::string> arguments);

// Writes the page. `subject` is null unless it is linked into this program, and `backend` is null
// if there is nothing to run.
int report_command(const Options& options, Backend* backend, Subject* subject);

}  // namespace tablefuzz::cli
