#include "tablefuzz/search/work.h"

#include <algorithm>
#include <cmath>

#include "tablefuzz/search/verb_kinds.h"

namespace tablefuzz {
namespace {

// Under a hash that makes keys collide, each call passes over many of them. This is the table size
// at which that doubles the cost of a call.
double entries_per_call(HashBehaviour hash) {
  constexpr double on_one_chain = 32;
  if (hash.kind == HashKind::good) return HUGE_VAL;
  return hash.kind == HashKind::identity ? 256 * on_one_chain : on_one_chain;
}

// An upper bound on the entries in the operation's table afterwards. Erasures are ignored, since
// they may miss, and every stored key is counted as new, as it is in a multimap.
double entries_after(const Operation& operation, double own, double other) {
  const VerbInfo& verb = info(operation.verb);
  const auto steps = static_cast<double>(step_count(operation));
  if (verb.family == Family::combine && verb.work == Work::whole_table) {
    if (verb.change == Change::none) return own;
    return verb.is(trait::replaces) || verb.change == Change::swap ? std::max(own, other)
                                                                   : own + other;
  }
  if (verb.verb == Verb::churn) {
    const auto window = static_cast<double>(std::abs(operation.numbers[1] - operation.numbers[0]));
    return std::max(own, std::min(steps / 2, window));
  }
  if (verb.change == Change::load)
    return std::max(own, static_cast<double>(search::amount_of(operation)));
  return verb.change == Change::insert || verb.change == Change::own ? own + steps : own;
}

}  // namespace

std::int64_t estimate_work(const Script& script) {
  constexpr double set_up = 30;
  constexpr double calls_per_cost_entry = 40;
  constexpr double calls_per_collection = 40;
  constexpr double slots_per_call = 8;
  constexpr double most_work = 1e18;
  const double crowding = entries_per_call(script.settings.hash);
  std::array<double, 2> held{};
  double entries = 0;  // in the larger table
  double slots = 0;
  double work = set_up;
  const auto calls = [&](double count) { work += count * (1 + entries / crowding); };
  const auto pass_over_all = [&] {
    calls(entries);
    work += slots / slots_per_call;
  };
  for (const Operation& operation : script.operations) {
    const VerbInfo& verb = info(operation.verb);
    const auto steps = static_cast<double>(step_count(operation));
    const auto amount = static_cast<double>(search::amount_of(operation));
    double& own = held[operation.table];
    own = std::min(entries_after(operation, own, held[1 - operation.table]), most_work);
    entries = std::max(entries, own);
    if (verb.is(trait::makes_room)) slots = std::max(slots, amount);
    if (verb.work == Work::whole_table || verb.family == Family::fault) {
      pass_over_all();
    } else if (verb.work == Work::one_call) {
      work += std::min(amount, entries);
    }
    if (verb.family == Family::lua && !verb.is(trait::makes_room))
      work += amount * (verb.change == Change::collect ? calls_per_collection : 1);
    if (verb.family == Family::cost) work += steps * calls_per_cost_entry;
    calls(steps);
    if (!script.settings.compare_rarely) calls(std::min(entries, 32.0) + 2 * steps);
  }
  pass_over_all();
  // Under the sanitizers, a call on strings takes about as long as five on numbers.
  if (script.settings.elements == Elements::strings) work *= 5;
  return static_cast<std::int64_t>(std::min(work, most_work));
}

}  // namespace tablefuzz
