#include "tablefuzz/check/plan.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <stdexcept>

#include "tablefuzz/check/habits.h"
#include "tablefuzz/check/spelling.h"

namespace tablefuzz {
namespace {

TableKind kind_of(const Contract& contract) {
  const bool lua = contract.lua_rules();
  return {.order = contract.order,
          .holds_any_datum = lua,
          .whole_reals_are_integers = contract.domain == Domain::lua54,
          .erasing_may_insert = lua,
          .edits_keep_traversals = lua,
          .only_stores_may_fail = lua,
          .strong_in_every_call = lua};
}

// Whether the verb is one that the checker can build from the subject's, and is asked to.
bool is_built(const VerbInfo& verb, const VerbSet& served, const TableKind& kind,
              const Choices& choices) {
  if (verb.family == Family::schedule) return choices.threads > 1;
  // Bounded memory is part of every contract. The rules on work are not.
  if (verb.family == Family::cost && !choices.cost &&
      (verb.verb != Verb::cost_memory || choices.threads > 1))
    return false;
  if (verb.made_of.has(Verb::step) && !kind.edits_keep_traversals) return false;
  return !verb.made_of.empty() && served.has_all(verb.made_of);
}

bool injects(VerbSet verbs) {
  const VerbSet all = verbs;
  verbs.remove(primitive_verbs({Family::fault}));
  return verbs != all;
}

// A subject with only one kind keeps it, since every run needs some.
void skip_elements(Contract& contract, Elements elements) {
  if (contract.elements.size() > 1) std::erase(contract.elements, elements);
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

Datum value_after(const Plan& plan, Verb verb, Datum held, Datum given) {
  const Change change = info(verb).change;
  if (change == Change::none) return held;
  if (change == Change::erase || change == Change::clear) return {};
  if (verb == Verb::update) {
    if (held.is_nil()) return held;
    const std::uint64_t sum = fingerprint(held) + fingerprint(given);
    const int spare_bits = 64 - plan.contract.value_bits;
    return Datum::integer(static_cast<std::int64_t>(sum << spare_bits) >> spare_bits);
  }
  if (change == Change::resize) return held;
  if (held.is_nil()) return verb == Verb::index ? Datum::integer(0) : given;
  return plan.habits.overwriting.has(verb) ? given : held;
}

std::optional<std::int64_t> legal_matches(const Plan& plan, Verb verb, std::size_t held) {
  if (info(verb).change == Change::insert) {
    // Nothing defines what an insert says when keys repeat, or when it overwrites by habit.
    const bool overwrites_by_habit =
        held != 0 && plan.habits.overwriting.has(verb) && !Habits().overwriting.has(verb);
    // But one that says whether it inserted declares that keys do not repeat, whatever its habits.
    if ((plan.kind.repeated_keys && !plan.habits.keeps_both) || overwrites_by_habit)
      return std::nullopt;
  }
  const bool counts_all = verb == Verb::count || verb == Verb::erase;
  return static_cast<std::int64_t>(counts_all ? held : std::min<std::size_t>(held, 1));
}

void let_keys_repeat(Plan& plan) {
  Contract& contract = plan.contract;
  plan.kind.repeated_keys = contract.repeated_keys = true;
  // The model does not tell apart entries that are the same, nor keys that are only equivalent.
  if (contract.order == Order::insertion) plan.kind.order = contract.order = Order::none;
  contract.follows_modulus = false;
  // These do not say which of a key's entries they are about.
  contract.verbs.remove({Verb::at, Verb::index, Verb::try_emplace, Verb::insert_or_assign,
                         Verb::update, Verb::emplace_from, Verb::assign_from, Verb::transfer,
                         Verb::scan});
}

Plan make_plan(Contract contract, const Choices& choices) {
  Plan plan;
  plan.has_size = contract.verbs.has(Verb::size);
  plan.has_walk = contract.verbs.has(Verb::walk);
  plan.exceptions_declared = choices.exceptions || contract.exceptions != Exceptions::none;
  if (!plan.exceptions_declared && choices.threads == 1 && injects(contract.verbs))
    contract.exceptions = Exceptions::basic;
  contract.exceptions = choices.exceptions.value_or(contract.exceptions);
  contract.stable_references |= choices.stable_references;
  if (contract.stable_references) contract.verbs.add(contract.stable_verbs);
  contract.stable_reserve |= choices.stable_reserve;

  contract.order = choices.order.value_or(contract.order);
  plan.kind = kind_of(contract);
  plan.skipped_keys = contract.reserved_keys;
  plan.threads = choices.threads;
  if (choices.threads > 1 && !contract.verbs.empty() && contract.concurrent_verbs.empty()) {
    throw std::invalid_argument("--threads: " + contract.name +
                                " has no calls that threads may make at once");
  }

  VerbSet skipped;
  for (const std::string& given : choices.skip) {
    const std::string name = canonical_name(given);
    if (name.starts_with(key_prefix)) {
      plan.skipped_keys.push_back(key_to_skip(given, plan.kind));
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
  // A coarser equality would take other keys for a skipped one.
  if (!plan.skipped_keys.empty()) contract.follows_modulus = false;
  for (const VerbInfo& verb : all_verbs()) {
    if (verb.is(trait::aliases) && choices.threads > 1) skipped.add(verb.verb);
  }
  std::erase_if(contract.uncompiled, [&skipped](const UncompiledMember& member) {
    const std::optional<Verb> verb = find_verb(canonical_name(member.name));
    return verb && skipped.has(*verb);
  });
  if (contract.order != Order::sorted) skipped.add({Verb::lower_bound, Verb::upper_bound});

  // Before, so that nothing is built from a skipped verb, and after, for the built verbs
  // themselves.
  contract.verbs.remove(skipped);
  for (const VerbInfo& verb : all_verbs()) {
    if (is_built(verb, contract.verbs, plan.kind, choices)) contract.verbs.add(verb.verb);
  }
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
  if (plan.contract.repeated_keys) let_keys_repeat(plan);
  for (const std::string& habit : choices.strict ? HabitNames() : plan.contract.habits)
    assume(plan, habit);
  for (const std::string& habit : choices.habits) assume(plan, habit);
  return plan;
}

}  // namespace tablefuzz
