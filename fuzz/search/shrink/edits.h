// Edits of a whole script, from which the passes make their candidates. Each returns the script as
// its comment says.
#pragma once

#include "tablefuzz/script/script.h"

namespace tablefuzz::search {

// Without the operations from `first` to before `end`.
Script without(const Script& script, std::size_t first, std::size_t end);
// With every integer key, those of ranges too, multiplied by `factor` and moved by `distance`.
Script scaled(Script script, std::uint64_t factor, std::int64_t distance);
// With `factor` times as many keys or rounds in each bulk operation.
Script lengthened(Script script, std::int64_t factor);
// With at most `most` keys or rounds in each bulk operation, and a churn's window no wider.
Script shortened(Script script, std::int64_t most);
// Each key once, in order of first use.
std::vector<Literal> distinct_keys(const Script& script);
// With the key `from` replaced by `to`.
Script renamed(Script script, const Literal& from, const Literal& to);
// With its keys renumbered as 1, 2, 3 in the order that they first appear.
Script numbered_by_first_use(const Script& script);
// Renumbers the keys as 1, 2, 3 in their own order, which a failure in a sorted table may depend
// on.
Script numbered_by_rank(const Script& script);
// With each fill of one key as the `set` that it stands for.
Script without_single_fills(Script script);

}  // namespace tablefuzz::search
