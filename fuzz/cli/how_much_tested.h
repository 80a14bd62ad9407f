// What a search covered of the table, and whether that is so little that it proves nothing.
#pragma once

#include "tablefuzz/campaign/campaign.h"
#include "tablefuzz/cli/console.h"

namespace tablefuzz::cli {

// The public member functions of a --map or --set that no script of the tally has called.
std::vector<std::string> never_called(const SubjectChoice& subject, const Tally& tally);

// Adds the coverage of the table's own header, the members never called, and warnings.
void add_how_much_tested(const Options& options, Backend& backend, const CampaignResult& result,
                         Summary& summary);

}  // namespace tablefuzz::cli
