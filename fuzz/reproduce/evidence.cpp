#include "evidence.h"

#include <algorithm>
#include <utility>

#include "tablefuzz/check/projection.h"

namespace tablefuzz::reproducer {
namespace {

// The verbs in which the checker lets a failure strike.
bool takes_failures(Verb verb, const Contract& contract) {
  constexpr VerbSet others{Verb::erase,   Verb::set_cursor,  Verb::reserve,     Verb::rehash,
                           Verb::presize, Verb::self_assign, Verb::copy,        Verb::copy_new,
                           Verb::merge,   Verb::range_new,   Verb::insert_range};
  const Family family = info(verb).family;
  return others.has(verb) || family == Family::store || family == Family::bulk ||
         (family == Family::lookup && !contract.lua_rules());
}

// Turns a nil value into the erasure that it means. False if the step then does nothing.
bool settle_nils(Step& step, const Contract& contract) {
  const VerbInfo& verb = info(step.verb);
  if (!contract.lua_rules() && verb.takes_key && step.key.view().is_nil()) return false;
  if (!verb.takes_value || !step.value.view().is_nil()) return true;
  if (step.verb == Verb::walk_set) {
    step.verb = Verb::walk_erase;
    return contract.verbs.has(Verb::walk_erase);
  }
  if (!contract.verbs.has(Verb::erase)) return false;
  if (contract.lua_rules()) return true;
  step.style = 0;
  return std::exchange(step.verb, Verb::erase) == Verb::set;
}

}  // namespace

Evidence::Evidence(const Script& script, Plan subject_plan)
    : plan(std::move(subject_plan)), settings(project_settings(script.settings, plan.contract)) {
  const Contract& contract = plan.contract;
  std::array<std::int64_t, 4> pending{};
  for (std::size_t index = 0; index < script.operations.size(); ++index) {
    const Operation& operation = script.operations[index];
    const Verb verb = operation.verb;
    if (!contract.verbs.has(verb) ||
        (settings.elements == Elements::move_only && contract.copying_verbs.has(verb))) {
      skipped.add(verb);
    } else if (info(verb).family == Family::fault) {
      // Integers, and the functors that go with them, never throw.
      if (verb != Verb::fail_alloc && settings.elements == Elements::plain) continue;
      pending[static_cast<int>(verb) - static_cast<int>(Verb::fail_alloc)] = operation.numbers[0];
    } else {
      Step step{operation, index, std::exchange(pending, {})};
      step.style &= contract.styles;
      step.key = project_key(operation.key.view(), contract);
      step.value = project_value(operation.value.view(), contract);
      if (!takes_failures(verb, contract)) step.countdown = {};
      if (plan.skips_key(verb, step.key.view())) continue;
      if (settle_nils(step, contract)) steps.push_back(std::move(step));
    }
  }
}

bool Evidence::wants(std::string_view rule) const {
  if (!failure) return plan.checks(*find_rule(rule));
  return std::any_of(
      failure->violations.begin(), failure->violations.end(),
      [rule](const Violation& violation) { return name_of(violation.rule) == rule; });
}

bool Evidence::compares(std::string_view rule) const {
  if (!failure || compares_often) return plan.checks(*find_rule(rule));
  // Any other failure, such as a crash, may come in any of the three.
  const std::string_view broken = name_of(failure->rule());
  return broken == "size" || broken == "walk" || broken == "get" ? rule == broken
                                                                 : plan.checks(*find_rule(rule));
}

bool Evidence::uses(VerbSet verbs) const {
  return std::any_of(steps.begin(), steps.end(),
                     [verbs](const Step& step) { return verbs.has(step.verb); });
}

bool Evidence::uses(Family family) const {
  return std::any_of(steps.begin(), steps.end(),
                     [family](const Step& step) { return info(step.verb).family == family; });
}

bool Evidence::uses_style(Style word) const {
  return std::any_of(steps.begin(), steps.end(),
                     [word](const Step& step) { return (step.style & word) != 0; });
}

bool Evidence::injects(std::size_t fault) const {
  return std::any_of(steps.begin(), steps.end(),
                     [fault](const Step& step) { return step.countdown[fault] != 0; });
}

}  // namespace tablefuzz::reproducer
