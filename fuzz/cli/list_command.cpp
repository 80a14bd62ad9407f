#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tablefuzz/cli/commands.h"
#include "tablefuzz/cli/console.h"
#include "tablefuzz/cli/json_output.h"

namespace tablefuzz::cli {
namespace {

std::string keys_of(const Contract& contract) {
  std::string keys = contract.string_keys ? "string keys" : "integer keys";
  switch (contract.domain) {
    case Domain::integers:
      if (contract.string_keys == contract.string_values) return keys + " and values";
      return keys + (contract.string_values ? " and string values" : " and integer values");
    case Domain::integer_set: return keys;
    case Domain::lua51: return "Lua 5.1's keys and values";
    case Domain::lua54: break;
  }
  return "Lua 5.4's keys and values";
}

bool is_usual(const VerbInfo& verb, const Plan& plan) {
  switch (verb.usual_in) {
    case UsualIn::all: return true;
    case UsualIn::maps: return !plan.contract.lua_rules();
    case UsualIn::sorted_maps: return plan.kind.order == Order::sorted;
    case UsualIn::lua: return plan.contract.lua_rules();
    case UsualIn::few: break;
  }
  return false;
}

VerbSet untested(const Plan& plan) {
  VerbSet verbs;
  for (const VerbInfo& verb : all_verbs()) {
    if (is_usual(verb, plan) && !plan.contract.verbs.has(verb.verb)) verbs.add(verb.verb);
  }
  if (plan.store_verb != Verb::set) verbs.add(Verb::set);
  return verbs;
}

}  // namespace

std::string describe_plan(const Plan& plan) {
  const Contract& contract = plan.contract;
  std::vector<std::string> promises{fmt::format("exceptions {}", name_of(contract.exceptions))};
  if (contract.stable_references) promises.emplace_back("stable references");
  if (contract.stable_reserve) promises.emplace_back("no rehash after reserve");
  std::vector<std::string> lines{fmt::format("{}: {}", contract.name, contract.summary)};
  // A table with its own types names them, and its hash, in its notes.
  if (!contract.own_types) {
    const char* hash = contract.follows_hash ? ", and forced hashes" : ", under its own hash";
    lines.push_back(fmt::format("  takes: {}{}", keys_of(contract),
                                plan.kind.order == Order::sorted ? "" : hash));
  }
  lines.push_back(wrapped("promises", promises));
  VerbSet tested = contract.verbs;
  if (plan.store_verb != Verb::set) tested.remove(Verb::set);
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
  for (const std::string& habit : habits_in_words(plan)) lines.push_back("  habit: " + habit);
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
