// The shrinker's passes, in the order that it runs them.
#pragma once

#include "tablefuzz/search/shrink/gate.h"

namespace tablefuzz::search {

void shorten_all_bulk(Gate& gate);
void remove_spans(Gate& gate);
void simplify_settings(Gate& gate);
void shrink_numbers(Gate& gate);
void replace_forced_hash(Gate& gate);
void simplify_verbs(Gate& gate);
void lower_threads(Gate& gate);
void rename_keys(Gate& gate);
void simplify_values(Gate& gate);
void gather_into_bulk(Gate& gate);
void remove_pairs(Gate& gate);

}  // namespace tablefuzz::search
