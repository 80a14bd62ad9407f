#include "tablefuzz/check/plan.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <stdexcept>

#include "tablefuzz/check/habits.h"
#include "tablefuzz/check/lacks.h"
#include "tablefuzz/check/spelling.h"
#include "tablefuzz/subject/subject.h"

namespace tablefuzz {
namespace {

// Whether the verb is one that the checker can build from the subject's, and is asked to.
bool is_built(const VerbInfo& verb, const Contract& contract, const Choices& choices) {
  if (verb.family == Family::schedule) return choices.threads > 1;
  // Bounded memory is part of every contract. The rules on work are not.
  if (verb.family == Family::cost && !choices.cost &&
      (verb.verb != Verb::cost_memory || choices.threads > 1))
    return false;
  if (verb.verb == Verb::cost_reinsert && !contract.verbs.has(Verb::walk)) return false;
  // Only Lua lets a cursor go on after its entry was erased or overwritten by key.
  if (verb.usual_in == UsualIn::lua && !contract.lua_rules()) return false;
  return !verb.made_of.empty() && contract.verbs.has_all(verb.made_of);
}

bool has_fail_verbs(VerbSet verbs) {
  const VerbSet all = verbs;
  verbs.remove(primitive_verbs({Family::fault}));
  return verbs != all;
}

constexpr std::string_view key_prefix = "key=";

std::int64_t key_to_skip(const std::string& given, const TableKind& kind) {
  std::int64_t key = 0;
  const char* last = given.data() + given.size();
  const auto [end, error] = std::from_chars(given.data() + key_prefix.size(), last, key);
  if (error != std::errc() || end != last || kind.holds_any_datum) {
    throw std::invalid_argument("cannot skip \"" + given + "\": " +
                                (kind.holds_any_datum ? "a Lua-style table reserves no key"
                                                      : "key= takes a signed 64-bit integer"));
  }
  return key;
}

// Applies one --skip. A word may name both a verb and a rule, and then both are skipped.
void skip(const std::string& given, Plan& plan, Contract& contract, VerbSet& skipped_verbs) {
  const std::string name = canonical_name(given);
  if (name.starts_with(key_prefix))
    return plan.skipped_keys.push_back(key_to_skip(given, plan.kind));
  const auto* elements = std::find(elements_names.begin(), elements_names.end(), name);
  if (elements != elements_names.end()) {
    // Every run needs some kind of element, so the last kind stays.
    if (contract.elements.size() > 1)
      std::erase(contract.elements, static_cast<Elements>(elements - elements_names.begin()));
    return;
  }
  const std::optional<Verb> verb = find_verb(name);
  const auto* word = std::find(style::names.begin(), style::names.end(), name);
  const std::optional<Rule> rule = find_rule(name);
  if (verb) skipped_verbs.add(*verb);
  if (word != style::names.end()) contract.styles &= ~(1 << (word - style::names.begin()));
  if (rule) plan.skipped_rules.push_back(*rule);
  if (!verb && word == style::names.end() && !rule)
    throw std::invalid_argument("cannot skip \"" + given +
                                "\": no operation or rule has that name");
}

// Makes the plan one for a cache, and returns the verbs that a cache is not given.
VerbSet plan_for_cache(Plan& plan, Contract& contract, Eviction evicts) {
  if (plan.kind.holds_any_datum || contract.repeated_keys)
    throw std::invalid_argument("--evicts: a Lua-style table or a multimap is no cache");
  if (plan.threads > 1)
    throw std::invalid_argument(
        "--evicts cannot be used with --threads: calls that threads make "
        "at once are judged key by key, and an eviction involves two keys");
  plan.kind.evicts = evicts;
  plan.habits.moves_entries = true;
  contract.follows_modulus = false;
  // These use several entries in an order of the table's own, look keys up in ways that may or may
  // not count as a use, or pass a number that a cache may take for its capacity.
  return {Verb::insert_list,  Verb::list_new,    Verb::list_assign, Verb::insert_range,
          Verb::range_new,    Verb::merge,       Verb::transfer,    Verb::equal,
          Verb::equal_range,  Verb::lower_bound, Verb::upper_bound, Verb::bucket,
          Verb::erase_range,  Verb::buckets_new, Verb::presize,     Verb::cost_churn,
          Verb::cost_reinsert};
}

// Injects no failure, and makes no call that the standard's map would answer by throwing.
void plan_without_exceptions(Plan& plan, Contract& contract, const Choices& choices) {
  if (choices.exceptions.value_or(Exceptions::none) != Exceptions::none) {
    throw std::invalid_argument("--exceptions: " + contract.name +
                                " is built with -fno-exceptions, so nothing may throw through it");
  }
  contract.exceptions = Exceptions::none;
  plan.habits.at_absent_key = Habits::AtAbsentKey::undefined;
  // A cache makes room for itself at its max_size().
  plan.habits.crashes_when_full = !choices.evicts;
  plan.habits.aborts_on_huge_counts = plan.habits.ignores_huge_counts = true;
  contract.notes.emplace_back(
      "built with -fno-exceptions, so not tested: injected failures, and calls that must throw");
}

}  // namespace

bool Plan::skips_key(Verb verb, Datum key) const {
  if (skipped_keys.empty() || key.is_nil()) return false;
  return std::any_of(skipped_keys.begin(), skipped_keys.end(), [&](std::int64_t skipped) {
    return skipped == key.as_integer() || ((info(verb).styles & style::repeated) != 0 &&
                                           skipped == detail::ListItems::twin_of(key).as_integer());
  });
}

bool Plan::checks(Rule rule) const {
  return std::find(skipped_rules.begin(), skipped_rules.end(), rule) == skipped_rules.end();
}

bool Habits::takes_argument(Verb verb, std::int64_t number) const {
  return std::all_of(arguments.begin(), arguments.end(), [&](const ArgumentRange& range) {
    const bool in_form = !range.powers_of_two || std::popcount<std::uint64_t>(number) <= 1;
    return range.verb != verb || (in_form && number >= range.least && number <= range.most);
  });
}

void let_keys_repeat(Plan& plan) {
  Contract& contract = plan.contract;
  plan.kind.repeated_keys = contract.repeated_keys = true;
  // The model of a multimap cannot tell identical entries apart, so it does not know the order of
  // insertion. Nor does it know which of several equivalent keys an entry has.
  if (contract.order == Order::insertion) plan.kind.order = contract.order = Order::none;
  contract.follows_modulus = false;
  contract.styles &= ~style::reentrant;
  // These do not say which of a key's entries they are about.
  contract.verbs.remove({Verb::at, Verb::index, Verb::try_emplace, Verb::insert_or_assign,
                         Verb::update, Verb::emplace_from, Verb::assign_from, Verb::transfer,
                         Verb::scan});
}

Plan make_plan(Contract contract, const Choices& choices) {
  Plan plan;
  plan.has_size = contract.verbs.has(Verb::size);
  plan.has_walk = contract.verbs.has(Verb::walk);
  note_what_it_lacks(contract);
  plan.exceptions_declared = choices.exceptions || contract.exceptions != Exceptions::none;
  if (!plan.exceptions_declared && choices.threads == 1 && has_fail_verbs(contract.verbs))
    contract.exceptions = Exceptions::basic;
  contract.exceptions = choices.exceptions.value_or(contract.exceptions);
  if (contract.built_without_exceptions) plan_without_exceptions(plan, contract, choices);
  contract.stable_references |= choices.stable_references;
  if (contract.stable_references) contract.verbs.add(contract.stable_verbs);
  contract.stable_reserve |= choices.stable_reserve;
  if (contract.largest_count != 0 && choices.threads == 1) contract.styles |= style::huge;
  if (!choices.reentrant) {
    contract.styles &= ~style::reentrant;
  } else if (!contract.verbs.empty() &&
             ((contract.styles & style::reentrant) == 0 || choices.threads > 1 || choices.evicts)) {
    throw std::invalid_argument(
        "--reentrant needs a map template with unique keys and an erase, which can be given our "
        "values; it cannot be used with --threads or --evicts");
  }

  contract.order = choices.order.value_or(contract.order);
  plan.kind = {.order = contract.order, .holds_any_datum = contract.lua_rules()};
  plan.skipped_keys = contract.reserved_keys;
  plan.threads = choices.threads;
  if (choices.threads > 1) plan.roles = roles_of(contract);
  if (choices.threads > 1 && !contract.verbs.empty() && contract.concurrent_verbs.empty() &&
      !contract.roles) {
    throw std::invalid_argument("--threads: " + contract.name +
                                " has no calls that threads may make at once");
  }

  VerbSet skipped = choices.evicts ? plan_for_cache(plan, contract, *choices.evicts) : VerbSet();
  for (const std::string& name : choices.skip) skip(name, plan, contract, skipped);
  // Under an equality with a modulus, other keys would be equal to a skipped one.
  if (!plan.skipped_keys.empty()) contract.follows_modulus = false;
  for (const VerbInfo& verb : all_verbs()) {
    if (verb.is(trait::aliases) && choices.threads > 1) skipped.add(verb.verb);
  }
  std::erase_if(contract.uncompiled, [&skipped](const UncompiledMember& member) {
    const std::optional<Verb> verb = find_verb(canonical_name(member.name));
    return verb && skipped.has(*verb);
  });
  if (contract.order != Order::sorted) skipped.add({Verb::lower_bound, Verb::upper_bound});

  // The skipped verbs are removed twice: first so that nothing is built from one, and then because
  // a built verb may itself be skipped.
  contract.verbs.remove(skipped);
  choose_store_verb(plan, contract);
  for (const VerbInfo& verb : all_verbs()) {
    if (is_built(verb, contract, choices)) contract.verbs.add(verb.verb);
  }
  contract.verbs.remove(skipped);

  // After a failure, only a walk can tell what a multimap holds.
  if (contract.exceptions == Exceptions::none || (contract.repeated_keys && !plan.has_walk)) {
    for (const VerbInfo& verb : all_verbs()) {
      if (verb.family == Family::fault && contract.verbs.has(verb.verb)) {
        plan.uninjected.add(verb.verb);
      }
    }
    contract.verbs.remove(plan.uninjected);
  }
  plan.contract = std::move(contract);
  if (plan.contract.repeated_keys) let_keys_repeat(plan);
  apply_roles(plan);
  for (const std::string& habit : choices.strict ? HabitNames() : plan.contract.habits)
    assume(plan, habit);
  for (const std::string& habit : choices.habits) assume(plan, habit);
  note_roles(plan);
  return plan;
}

}  // namespace tablefuzz
