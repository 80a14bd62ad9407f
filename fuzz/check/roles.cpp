#include "tablefuzz/check/roles.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "tablefuzz/check/plan.h"
#include "tablefuzz/check/spelling.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz {
namespace {

// concurrent_operations speaks for each of the user's operations that has no declaration itself.
constexpr std::string_view all_operations = "operations";
// No script's thread calls these: the checker does, before and after the threads.
constexpr std::array<std::string_view, 6> members_never_shared{"max_size", "capacity", "audit",
                                                               "save",     "load",     "copy_from"};

std::vector<Roles::Member> standard_members() {
  constexpr bool reads = false;
  return {{"get", {Verb::get}, Standing::promised, {}, reads},
          {"set", {Verb::set}, Standing::promised},
          {"insert", {Verb::insert}, Standing::promised},
          {"update", {Verb::update}, Standing::promised},
          {"erase", {Verb::erase}, Standing::promised},
          {"set_2", {Verb::set_by}, Standing::tried, 2},
          {"set_3", {Verb::set_by}, Standing::tried, 3},
          {"set_4", {Verb::set_by}, Standing::tried, 4},
          {"size", {Verb::size}, Standing::tried, {}, reads},
          {"for_each", {Verb::walk}, Standing::tried, {}, reads},
          {"scan", {Verb::scan}, Standing::tried, {}, reads},
          {"erase_if", {Verb::walk_erase, Verb::erase_if}, Standing::tried},
          {"clear", {Verb::clear}, Standing::tried},
          {"reserve", {Verb::reserve}, Standing::tried},
          {"maintain", {Verb::maintain}, Standing::tried}};
}

// A name as it can stand in concurrent_NAME: the operation "erase-below" is erase_below.
std::string as_identifier(std::string_view name) {
  std::string identifier = canonical_name(name);
  std::replace_if(
      identifier.begin(), identifier.end(), [](unsigned char each) { return !std::isalnum(each); },
      '_');
  return identifier;
}

VerbSet served_verbs_of(const Roles::Member& member, const Contract& contract) {
  if (member.verbs.has(Verb::set_by) && member.number > contract.ways_to_set) return {};
  VerbSet lacking = member.verbs;
  lacking.remove(contract.verbs);
  VerbSet served = member.verbs;
  served.remove(lacking);
  return served;
}

[[noreturn]] void refuse_roles(const Contract& contract, const std::string& reason) {
  throw std::invalid_argument(
      fmt::format("--threads: the roles of {} cannot all hold: {}", contract.name, reason));
}

void refuse_unknown_member(const Contract& contract, const std::string& name,
                           const std::vector<Roles::Member>& members) {
  std::vector<std::string> names(members_never_shared.begin(), members_never_shared.end());
  names.emplace_back(all_operations);
  for (const Roles::Member& member : members) names.push_back(member.name);
  if (std::count(names.begin(), names.end(), as_identifier(name)) != 0) return;
  refuse_roles(contract, fmt::format("concurrent_{} names no member of an Adapter, and none of "
                                     "tablefuzz_operations; the nearest is concurrent_{}",
                                     name, nearest_names(name, names, 1).front()));
}

std::optional<bool> declaration_of(const DeclaredRoles& declared, std::string_view name) {
  for (const DeclaredRoles::Member& member : declared.members) {
    if (as_identifier(member.name) == name) return member.concurrent;
  }
  return std::nullopt;
}

// A member whose name only begins like a declaration is the table's own business.
void refuse_misdeclared(const Contract& contract, const std::string& name,
                        const std::vector<Roles::Member>& members) {
  const auto declares = [&name](std::string_view member, bool is_own) {
    return as_identifier(name) == fmt::format("concurrent_{}", member) ||
           (is_own && as_identifier(name) == fmt::format("read_only_{}", member));
  };
  const bool is_count = name == "writers";
  if (!is_count && !declares(all_operations, true) &&
      std::none_of(members.begin(), members.end(), [&](const Roles::Member& member) {
        return declares(member.name, member.verbs.has(Verb::call));
      }))
    return;
  throw std::invalid_argument(fmt::format(
      "--threads: {} has a member {}, which is private or no constant. Declare it in public, as "
      "in `static constexpr {} {} = {};`, or rename it if it declares no role",
      contract.name, name, is_count ? "int" : "bool", name, is_count ? "1" : "true"));
}

bool is_read_only(const DeclaredRoles& declared, std::string_view operation) {
  return std::any_of(declared.read_only.begin(), declared.read_only.end(), [&](const auto& name) {
    return name == all_operations || as_identifier(name) == operation;
  });
}

void refuse_if_nothing_is_shared(const Contract& contract, const Roles& roles) {
  const auto promises = [&roles](bool writing) {
    return std::any_of(roles.members.begin(), roles.members.end(), [writing](const auto& each) {
      return each.writes == writing && each.standing == Standing::promised;
    });
  };
  const std::optional<std::int64_t> writers = contract.roles.value().writers;
  if (writers > 0 && !promises(true)) {
    refuse_roles(contract, fmt::format("writers is {}, but no member that writes is concurrent",
                                       writers.value_or(0)));
  }
  if (promises(false) || (promises(true) && roles.writers > 1)) return;
  refuse_roles(contract, fmt::format("concurrent_get is false and {}, so no two calls may be made "
                                     "at once",
                                     writers ? fmt::format("writers is {}", *writers)
                                             : "so is that of each member that writes"));
}

void list_concurrent_verbs(Plan& plan) {
  VerbSet& verbs = plan.contract.concurrent_verbs = {};
  for (const Roles::Member& member : plan.roles.members) {
    if (is_shared(member.standing)) verbs.add(member.verbs);
  }
  // A table without `set` serves it through another member.
  verbs.remove(Verb::set);
  if (is_shared(standing_of(plan, {Verb::set}))) verbs.add(Verb::set);
}

}  // namespace

Roles roles_of(const Contract& contract) {
  if (!contract.roles) return {};
  const DeclaredRoles& declared = *contract.roles;
  Roles roles{standard_members()};
  for (std::size_t index = 0; index < contract.own_operations.size(); ++index) {
    const std::string name = as_identifier(contract.own_operations[index]);
    roles.members.push_back({name,
                             {Verb::call},
                             Standing::tried,
                             static_cast<std::int64_t>(index),
                             !is_read_only(declared, name)});
  }
  for (const std::string& name : declared.misdeclared)
    refuse_misdeclared(contract, name, roles.members);
  for (const DeclaredRoles::Member& member : declared.members)
    refuse_unknown_member(contract, member.name, roles.members);
  const std::int64_t writers = declared.writers.value_or(roles.writers);
  if (writers < 0) refuse_roles(contract, fmt::format("writers is {}, which is no count", writers));
  roles.writers = static_cast<int>(std::min<std::int64_t>(writers, roles.writers));

  for (Roles::Member& member : roles.members) {
    member.verbs = served_verbs_of(member, contract);
    std::string_view name = member.name;
    if (member.verbs.has(Verb::call) && !declaration_of(declared, name)) name = all_operations;
    const std::optional<bool> concurrent = declaration_of(declared, name);
    const bool is_barred = member.writes && writers == 0;
    if (concurrent.value_or(false) && (member.verbs.empty() || is_barred)) {
      refuse_roles(contract,
                   fmt::format("concurrent_{} is true, but {}", name,
                               member.verbs.empty() ? "it has no " + member.name : "writers is 0"));
    }
    if (concurrent) member.standing = *concurrent ? Standing::promised : Standing::alone;
    if (is_barred) member.standing = Standing::alone;
  }
  std::erase_if(roles.members, [](const Roles::Member& member) { return member.verbs.empty(); });
  refuse_if_nothing_is_shared(contract, roles);
  return roles;
}

void apply_roles(Plan& plan) {
  if (!plan.roles.members.empty()) list_concurrent_verbs(plan);
}

void note_roles(Plan& plan) {
  if (plan.roles.members.empty()) return;
  Contract& contract = plan.contract;
  const auto note = [&contract](std::string_view label, const auto& names) {
    if (!names.empty())
      contract.notes.push_back(fmt::format("{}: {}", label, fmt::join(names, ", ")));
  };
  const auto names_with = [&plan](Standing standing) {
    std::vector<std::string> names;
    for (const Roles::Member& member : plan.roles.members) {
      if (member.standing == standing && !served_verbs_of(member, plan.contract).empty())
        names.push_back(member.name);
    }
    return names;
  };
  if (plan.roles.writers < plan.threads)
    contract.notes.push_back(fmt::format("threads that write: {}", plan.roles.writers));
  note("tried beside writers, though not declared concurrent", names_with(Standing::tried));
  note("called only while no other thread is in the table", names_with(Standing::alone));
  note("accepted as unsafe beside writers, and so called only alone",
       names_with(Standing::excused));
  std::vector<std::string_view> with_writer;
  for (const Roles::Member& member : plan.roles.members) {
    if (plan.roles.writers == 1 && member.verbs.has(Verb::call) && member.writes &&
        is_shared(member.standing) && contract.verbs.has(Verb::call))
      with_writer.push_back(member.name);
  }
  note("called only on the writer's thread, unless you declare read_only_NAME", with_writer);
  std::vector<std::string_view> untested;
  for (const std::string_view name : members_never_shared) {
    if (declaration_of(contract.roles.value(), name).value_or(false)) untested.push_back(name);
  }
  note("not tested beside writers, though declared concurrent", untested);
}

void excuse_member(Plan& plan, std::string_view name) {
  for (Roles::Member& member : plan.roles.members) {
    if (member.standing != Standing::tried || member.name != as_identifier(name)) continue;
    member.standing = Standing::excused;
    list_concurrent_verbs(plan);
  }
}

const Roles::Member* member_of(const Plan& plan, const Operation& operation) {
  const Verb verb = operation.verb == Verb::set ? plan.store_verb : operation.verb;
  std::int64_t number = operation.numbers[0];
  if (verb == Verb::call) {
    const std::optional<std::size_t> index =
        find_name(plan.contract.own_operations, operation.name);
    number = index ? static_cast<std::int64_t>(*index) : -1;
  }
  for (const Roles::Member& member : plan.roles.members) {
    if (member.verbs.has(verb) && member.number.value_or(number) == number) return &member;
  }
  return nullptr;
}

Standing standing_of(const Plan& plan, const Operation& operation) {
  if (const Roles::Member* member = member_of(plan, operation)) return member->standing;
  const bool is_listed =
      plan.roles.members.empty() && plan.contract.concurrent_verbs.has(operation.verb);
  return is_listed || info(operation.verb).family == Family::schedule ? Standing::promised
                                                                      : Standing::alone;
}

bool writes(const Plan& plan, const Operation& operation) {
  const Roles::Member* member = operation.verb == Verb::call ? member_of(plan, operation) : nullptr;
  return member != nullptr ? member->writes : writes(operation.verb);
}

Writers::Writers(const Plan& plan) : plan_(plan), most_(plan.roles.writers) {}

std::string why_barred(const Plan& plan, const Script& script, Verb verb) {
  Writers writers(plan);
  for (const Operation& operation : script.operations) {
    const Roles::Member* member = operation.thread != 0 ? member_of(plan, operation) : nullptr;
    if (member == nullptr || member->standing == Standing::excused ||
        !plan.contract.verbs.has(operation.verb))
      continue;
    const bool is_alone = member->standing == Standing::alone;
    if ((!is_alone && writers.admit(operation)) || operation.verb != verb) continue;
    return fmt::format("Its thread t{} may not call {}, since the adapter declares {}.",
                       int{operation.thread}, member->name,
                       is_alone && !(member->writes && plan.roles.writers == 0)
                           ? "that it is not concurrent"
                           : fmt::format("writers = {}", plan.roles.writers));
  }
  return "";
}

std::vector<std::string> tried_members(const Plan& plan, const Script& script) {
  std::vector<std::string> names;
  for (const Operation& operation : script.operations) {
    const Roles::Member* member = operation.thread != 0 ? member_of(plan, operation) : nullptr;
    if (member != nullptr && member->standing == Standing::tried &&
        std::count(names.begin(), names.end(), member->name) == 0)
      names.push_back(member->name);
  }
  return names;
}

}  // namespace tablefuzz
