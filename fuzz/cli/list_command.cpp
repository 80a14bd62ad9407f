#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands.h"
#include "console.h"
#include "json_output.h"

namespace tablefuzz::cli {
namespace {

std::string_view keys_of(const Contract& contract) {
  switch (contract.domain) {
    case Domain::integers: return "integer keys and values";
    case Domain::integer_set: return "integer keys";
    case Domain::lua51: return "Lua 5.1's keys and values";
    case Domain::lua54: break;
  }
  return "Lua 5.4's keys and values";
}

// Whether the user could expect a table of this kind to be tested with the verb.
bool is_of_its_kind(const VerbInfo& verb, const Plan& plan) {
  constexpr VerbSet lua_only{Verb::length,     Verb::next,    Verb::erase_cursor,
                             Verb::set_cursor, Verb::presize, Verb::collect};
  constexpr VerbSet lua_too{Verb::get,  Verb::set,        Verb::erase,    Verb::size,
                            Verb::walk, Verb::walk_erase, Verb::walk_set, Verb::step};
  constexpr VerbSet sorted_only{Verb::lower_bound, Verb::upper_bound};
  // Few tables have these, and the rest need an option.
  constexpr VerbSet unusual{Verb::insert_two, Verb::set_by,   Verb::update,
                            Verb::scan,       Verb::maintain, Verb::reload};
  if (unusual.has(verb.verb) || verb.is(trait::strict) || verb.family == Family::cost ||
      verb.family == Family::fault || verb.family == Family::schedule)
    return false;
  const bool needs_lua = lua_only.has(verb.verb) || verb.family == Family::lua;
  if (plan.contract.lua_rules()) return needs_lua || lua_too.has(verb.verb);
  return !needs_lua && (!sorted_only.has(verb.verb) || plan.kind.order == Order::sorted);
}

VerbSet untested(const Plan& plan) {
  VerbSet verbs;
  for (const VerbInfo& verb : all_verbs()) {
    if (is_of_its_kind(verb, plan) && !plan.contract.verbs.has(verb.verb)) verbs.add(verb.verb);
  }
  return verbs;
}

}  // namespace

std::string describe_plan(const Plan& plan) {
  const Contract& contract = plan.contract;
  std::vector<std::string> promises{fmt::format("exceptions {}", name_of(contract.exceptions))};
  if (contract.stable_references) promises.emplace_back("stable references");
  if (contract.stable_reserve) promises.emplace_back("no rehash after reserve");
  std::vector<std::string> lines{fmt::format("{}: {}", contract.name, contract.summary)};
  // Otherwise its notes name the types and the hash.
  if (!contract.own_types) {
    const char* hash = contract.follows_hash ? ", and forced hashes" : ", under its own hash";
    lines.push_back(fmt::format("  takes: {}{}", keys_of(contract),
                                plan.kind.order == Order::sorted ? "" : hash));
  }
  lines.push_back(wrapped("promises", promises));
  VerbSet tested = contract.verbs;
  for (const VerbInfo& verb : all_verbs()) {
    if (plan.threads > 1 && !contract.concurrent_verbs.has(verb.verb)) tested.remove(verb.verb);
  }
  lines.push_back(wrapped(plan.threads > 1
                              ? fmt::format("will test, from {} threads at once", plan.threads)
                              : "will test",
                          names_of(tested)));
  if (const VerbSet lacking = untested(plan); !lacking.empty() && plan.threads == 1)
    lines.push_back(wrapped("will not test", names_of(lacking)));
  std::vector<std::string> rules;
  for (const Rule rule : plan.skipped_rules) rules.emplace_back(name_of(rule));
  if (!rules.empty()) lines.push_back(wrapped("rules skipped", rules));
  for (const std::string& note : contract.notes) lines.push_back("  " + note);
  for (const std::string& habit : plan.habits.notes) lines.push_back("  habit: " + habit);
  return fmt::format("{}", fmt::join(lines, "\n"));
}

int list_command(const Options& options, const Plan& plan) {
  if (options.json) {
    print_json(plan);
  } else {
    Console(options).say(describe_plan(plan));
  }
  return exit_passed;
}

}  // namespace tablefuzz::cli
