#include "tablefuzz/check/failure.h"

#include <fmt/format.h>

#include <algorithm>

#include "tablefuzz/check/run.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz {

std::optional<Rule> find_rule(std::string_view name) {
  const auto* found = std::find(rule_names.begin(), rule_names.end(), name);
  if (found == rule_names.end()) return std::nullopt;
  return static_cast<Rule>(found - rule_names.begin());
}

std::string Failure::identity() const {
  std::string name = fmt::format("{}: {}", name_of(rule()), violations.front().symptom);
  if (position.inside == Hook::audit) name += ", in tablefuzz_audit";
  // A block is freed wrongly long after the change that caused it, so the last change is no clue.
  if (position.change == Change::none || rule() == Rule::allocator) return name;
  if (position.change == Change::own)
    return fmt::format("{}, after call {}", name, name_text(position.own_operation.data()));
  return fmt::format("{}, after {}", name, name_of(position.change));
}

std::string describe(const Failure& failure, const Script& script) {
  const std::size_t step = failure.position.step;
  std::string text =
      step < script.operations.size()
          ? fmt::format("fails at step {}: {}\n", step + 1, to_text(script.operations[step]))
      : failure.position.tick == 0 ? "fails as the table is made, before any step\n"
                                   : "fails after the last step, as the tables are destroyed\n";
  for (const Violation& violation : failure.violations) {
    text +=
        fmt::format("  rule {} ({})\n    expected: {}\n    got:      {}\n", name_of(violation.rule),
                    violation.symptom, violation.expected, violation.got);
  }
  if (failure.position.inside == Hook::audit)
    text += "  It fails inside your tablefuzz_audit, or in what that calls.\n";
  if (failure.position.inside == Hook::operation) {
    text +=
        fmt::format("  It fails inside {}, of your tablefuzz_operations, or in what that calls.\n",
                    name_text(failure.position.own_operation.data()));
  }
  if (failure.position.injected) text += "  It needs an injected failure (a fail- operation).\n";
  return text;
}

}  // namespace tablefuzz
