// What --json prints.
#pragma once

#include "options.h"
#include "summary.h"
#include "tablefuzz/campaign/merge.h"

namespace tablefuzz::cli {

void print_json(const Summary& summary, const Options& options);
void print_json(const Merged& merged);
void print_json(const Plan& plan);

}  // namespace tablefuzz::cli
