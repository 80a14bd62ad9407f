// What a failure needs in order to happen. Two bugs can share an identity, and differ in this.
#pragma once

#include <set>

#include "tablefuzz/sandbox/backend.h"

namespace tablefuzz {

struct Conditions {
  // The script, cut down in steps so small that it does not turn into another bug's script. One
  // that cannot be run often, such as that of a crash, is left as it was.
  Script script;
  bool is_reduced = false;
  // The script's uncommon ingredients, such as "swap" or "a negative key", and those of them that
  // the failure cannot do without.
  std::set<std::string> has;
  std::set<std::string> needs;
  bool injected = false;
  // Whether it still fails with any other keys, under a good hash. Where keys must collide or land
  // in one slot, how many of them it takes is chance. Otherwise that number marks the bug.
  bool any_keys_do = false;
  // How many keys it stores, unless it also sets the table's capacity.
  std::optional<std::size_t> stores;
  bool changes_one_key_at_a_time = false;
};

// Runs some hundred scripts. Throws Interrupted.
Conditions conditions_of(Backend& backend, const Script& script, const Failure& failure);

// Whether a later failure has the conditions of an earlier one. One bug may need a somewhat larger
// table to show under another identity.
bool meets(const Conditions& later, const Conditions& earlier, bool same_identity = true);

}  // namespace tablefuzz
