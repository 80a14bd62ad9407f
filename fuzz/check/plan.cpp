#include "tablefuzz/check/plan.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <stdexcept>

#include "tablefuzz/check/failure.h"

namespace tablefuzz {
namespace {

// Adds the verbs that the checker builds from others, where it has those.
void add_built_verbs(Contract& contract, bool cost) {
  VerbSet& verbs = contract.verbs;
  const bool sets = verbs.has(Verb::set);
  const bool erases = verbs.has(Verb::erase);
  if (sets) verbs.add(Verb::fill);
  if (erases) verbs.add(Verb::drain);
  if (sets && erases) verbs.add(Verb::churn);
  if (verbs.has(Verb::step) && contract.lua_rules()) {
    if (sets) verbs.add(Verb::set_cursor);
    if (erases) verbs.add(Verb::erase_cursor);
  }
  if (cost && sets) verbs.add(Verb::cost_reinsert);
  if (cost && sets && erases) verbs.add({Verb::cost_churn, Verb::cost_memory});
}

// A subject with only one kind keeps it, since every run needs some.
void skip_elements(Contract& contract, Elements elements) {
  if (contract.elements.size() > 1) std::erase(contract.elements, elements);
}

std::string canonical(std::string name) {
  for (char& letter : name) {
    letter =
        letter == '_' ? '-' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return name;
}

constexpr std::string_view key_prefix = "key=";

std::int64_t key_to_skip(const std::string& given, const Contract& contract) {
  std::int64_t key = 0;
  const char* last = given.data() + given.size();
  const auto [end, error] = std::from_chars(given.data() + key_prefix.size(), last, key);
  if (error != std::errc() || end != last || contract.lua_rules()) {
    throw std::invalid_argument("cannot skip \"" + given + "\": " +
                                (contract.lua_rules() ? "a Lua-style table reserves no key"
                                                      : "key= takes a signed 64-bit integer"));
  }
  return key;
}

}  // namespace

bool Plan::skips_key(Verb verb, Datum key) const {
  if (skipped_keys.empty() || key.is_nil()) return false;
  return std::any_of(skipped_keys.begin(), skipped_keys.end(), [&](std::int64_t skipped) {
    return skipped == key.as_integer() ||
           (verb == Verb::insert_list && skipped == (key.as_integer() ^ 1));
  });
}

bool Plan::checks(Rule rule) const {
  return std::find(skipped_rules.begin(), skipped_rules.end(), rule) == skipped_rules.end();
}

Plan make_plan(Contract contract, const Choices& choices) {
  Plan plan;
  plan.has_size = contract.verbs.has(Verb::size);
  plan.has_walk = contract.verbs.has(Verb::walk);
  contract.exceptions = choices.exceptions.value_or(contract.exceptions);
  contract.stable_references |= choices.stable_references;
  if (contract.stable_references) contract.verbs.add(contract.stable_verbs);
  contract.stable_reserve |= choices.stable_reserve;

  contract.order = choices.order.value_or(contract.order);
  plan.strict = choices.strict;
  plan.threads = choices.threads;

  VerbSet skipped;
  for (const std::string& given : choices.skip) {
    const std::string name = canonical(given);
    if (name.starts_with(key_prefix)) {
      plan.skipped_keys.push_back(key_to_skip(given, contract));
      // A coarser equality would take other keys for this one.
      contract.follows_modulus = false;
      continue;
    }
    const std::optional<Verb> verb = find_verb(name);
    const auto* word = std::find(style::names.begin(), style::names.end(), name);
    const std::optional<Rule> rule = find_rule(name);
    const auto* elements = std::find(elements_names.begin(), elements_names.end(), name);
    if (elements != elements_names.end()) {
      skip_elements(contract, static_cast<Elements>(elements - elements_names.begin()));
      continue;
    }
    if (verb) skipped.add(*verb);
    if (word != style::names.end()) contract.styles &= ~(1 << (word - style::names.begin()));
    if (rule) plan.skipped_rules.push_back(*rule);
    if (!verb && word == style::names.end() && !rule) {
      throw std::invalid_argument("cannot skip \"" + given +
                                  "\": no operation or rule has that name");
    }
  }
  // Before, so that nothing is built from a skipped verb, and after, for the built verbs
  // themselves.
  contract.verbs.remove(skipped);
  add_built_verbs(contract, choices.cost);
  contract.verbs.remove(skipped);

  // After a failure, only a walk can tell what the table holds.
  if (contract.exceptions == Exceptions::none || !plan.has_walk) {
    for (const VerbInfo& verb : all_verbs()) {
      if (verb.family == Family::fault && contract.verbs.has(verb.verb)) {
        plan.uninjected.add(verb.verb);
      }
    }
    contract.verbs.remove(plan.uninjected);
  }
  plan.contract = std::move(contract);
  return plan;
}

}  // namespace tablefuzz
