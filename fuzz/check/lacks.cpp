#include "tablefuzz/check/lacks.h"

#include <fmt/format.h>

namespace tablefuzz {
namespace {

// The first that the table has, or else `set`.
Verb best_store_verb(VerbSet verbs) {
  for (const Verb verb : {Verb::set, Verb::insert_or_assign, Verb::insert, Verb::insert_two,
                          Verb::emplace, Verb::try_emplace}) {
    if (verbs.has(verb)) return verb;
  }
  return Verb::set;
}

}  // namespace

void choose_store_verb(Plan& plan, Contract& contract) {
  plan.store_verb = best_store_verb(contract.verbs);
  if (plan.store_verb == Verb::set) return;
  contract.verbs.add(Verb::set);
  if (contract.concurrent_verbs.has(plan.store_verb)) contract.concurrent_verbs.add(Verb::set);
}

void note_what_it_lacks(Contract& contract) {
  const VerbSet verbs = contract.verbs;
  if (verbs.empty() || contract.lua_rules()) return;
  std::vector<std::string>& notes = contract.notes;
  if (const Verb store = best_store_verb(verbs); store != Verb::set) {
    const bool overwrites =
        Habits::always_overwriting.has(store) || contract.domain == Domain::integer_set;
    notes.push_back(fmt::format("{}it has no set, so a script's set and fill call {}",
                                overwrites ? "" : "not tested: overwriting; ", info(store).name));
  }
  if (!verbs.has(Verb::erase)) {
    notes.emplace_back(
        "not tested: erasing by key, the reuse of freed slots, and memory at a constant size, "
        "since it has no erase");
  }
  if (!verbs.has(Verb::walk)) {
    notes.push_back(fmt::format(
        "not tested: iteration and its order, since it cannot walk its entries; an entry that it "
        "should not hold shows only {}if its key is looked up",
        verbs.has(Verb::size) ? "in its size, or " : ""));
  }
}

}  // namespace tablefuzz
