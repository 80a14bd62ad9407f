#pragma once

#include "tablefuzz/campaign/folder.h"

namespace tablefuzz {

// Warnings for a search that has found nothing, if that means little.
std::vector<std::string> why_little_was_tested(Backend& backend, const Tally& tally);

}  // namespace tablefuzz
