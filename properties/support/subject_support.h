// Ways to run a subject in this area's tests.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include "tablefuzz/check/run.h"
#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/script/text.h"
#include "tablefuzz/search/generate/mutator.h"

namespace tablefuzz {

// "RULE: SYMPTOM" for the first broken rule, or "passed".
inline std::string verdict_on(Subject& subject, const std::string& text,
                              const Choices& choices = {}) {
  const Result result = run(parse_text(text), subject, make_plan(subject.contract(), choices));
  if (!result.skipped.empty()) return "skipped";
  if (!result.failure) return "passed";
  return std::string(name_of(result.failure->rule())) + ": " +
         result.failure->violations.front().symptom;
}

inline void expect_random_scripts_pass(Subject& subject, const Choices& choices = {}) {
  constexpr std::uint64_t scripts = 200;
  const Plan plan = make_plan(subject.contract(), choices);
  GeneratorOptions allowed = generator_options_for(plan);
  allowed.most_bulk = 40;
  Mutator mutator(allowed);
  std::uint64_t operations = 0;
  for (std::uint64_t seed = 1; seed <= scripts; ++seed) {
    const Script script = mutator.generate(seed);
    const Result result = run(script, subject, plan);
    ASSERT_FALSE(result.failure) << describe(*result.failure, script) << to_text(script);
    operations += result.operations;
  }
  EXPECT_GT(operations, 5 * scripts);
}

inline std::string verbs_served(const Subject& subject) {
  const VerbSet verbs = subject.contract().verbs;
  std::string names;
  for (const VerbInfo& verb : all_verbs()) {
    if (verb.family != Family::fault && verbs.has(verb.verb)) {
      names += (names.empty() ? "" : " ") + std::string(verb.name);
    }
  }
  return names;
}

}  // namespace tablefuzz
