// What a reproducer has to do, and what it has to notice.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "tablefuzz/check/failure.h"
#include "tablefuzz/check/plan.h"
#include "tablefuzz/script/script.h"

namespace tablefuzz::reproducer {

// An operation that reaches the subject, with its key, value and style in the subject's terms.
struct Step : Operation {
  std::size_t index = 0;  // in the script
  // By Fault: which call fails, or 0 for none.
  std::array<std::int64_t, 4> countdown{};

  bool fallible() const { return countdown != decltype(countdown){}; }
};

struct Evidence {
  Evidence(const Script& script, Plan subject_plan);

  // With no failure to aim at, a reproducer checks every rule.
  bool wants(std::string_view rule) const;
  // Whether a comparison of a table with its model is to check `size`, `walk` or `get`.
  bool compares(std::string_view rule) const;
  bool wants_at(const Step& step) const { return !failure || failure->position.step == step.index; }
  bool uses(VerbSet verbs) const;
  bool uses(Family family) const;
  bool uses_style(Style word) const;
  bool injects(std::size_t fault) const;

  Plan plan;
  Settings settings;
  std::vector<Step> steps;
  VerbSet skipped;

  std::optional<Failure> failure;
  // Whether the failure needs the tables to be compared with their models after each step.
  bool compares_often = true;
  // Whether it needs hashers and equalities that differ from each other.
  bool stateful = true;
};

}  // namespace tablefuzz::reproducer
