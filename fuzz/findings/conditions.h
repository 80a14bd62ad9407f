// What a failure needs in order to happen. Two bugs can share an identity, and differ in this.
#pragma once

#include <set>

#include "tablefuzz/sandbox/backend.h"

namespace tablefuzz {

struct Conditions {
  // The script, reduced in steps so small that it does not turn into the script of another bug. One
  // that is too slow to run often, as a crash is, is left as it was, and `is_reduced` is false.
  Script script;
  bool is_reduced = false;
  // The script's uncommon ingredients, such as "swap" or "a negative key", and those of them that
  // the failure cannot do without.
  std::set<std::string> has;
  std::set<std::string> needs;
  bool injected = false;  // it fails after an injected failure
  // Whether it still fails with any other keys, under a good hash. If so, `stores` is a mark of the
  // bug. If keys must collide or land in one slot, that number is chance.
  bool any_keys_do = false;
  // How many stores the script makes. Nothing if it also sets the table's capacity.
  std::optional<std::size_t> stores;
  bool changes_one_key_at_a_time = false;
};

// Runs a few hundred scripts. Throws Interrupted.
Conditions conditions_of(Backend& backend, const Script& script, const Failure& failure);

// Whether the later failure has all that the earlier one needs, at a similar size, and so may be
// the same bug. The sizes may differ by a quarter. They may differ threefold if the identities
// differ, or if a script changes many keys in one call.
bool meets(const Conditions& later, const Conditions& earlier, bool same_identity = true);

// Whether a call of the verb changes no entry but that of its key.
bool changes_one_key(const VerbInfo& verb);

}  // namespace tablefuzz
