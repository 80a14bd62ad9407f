// What --json prints.
#pragma once

#include "tablefuzz/campaign/merge.h"
#include "tablefuzz/cli/console.h"

namespace tablefuzz::cli {

std::string json_text(const Summary& summary, const Options& options);
void print_json(const Summary& summary, const Options& options);
void print_json(const Merged& merged);
void print_json(const Plan& plan);

}  // namespace tablefuzz::cli
