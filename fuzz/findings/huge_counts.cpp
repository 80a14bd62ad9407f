#include "tablefuzz/findings/huge_counts.h"

#include <fmt/format.h>

#include <set>

#include "tablefuzz/script/text.h"

namespace tablefuzz {
namespace {

constexpr std::uint64_t two_to(int power) { return std::uint64_t{1} << power; }

// Where an int, an unsigned or a size_t overflows; and where a count of 8 or 16 bytes each, or of
// four slots each, does.
constexpr std::uint64_t tried_counts[] = {
    UINT64_MAX,     two_to(63) + 1, two_to(63),     two_to(63) - 1, two_to(62),
    two_to(61) + 1, two_to(60),     two_to(32) + 1, two_to(32),     two_to(32) - 1,
    two_to(31) + 1, two_to(31),     two_to(31) - 1};

// The table has spare room, so that it shows if it shrinks. It must go on working afterwards.
Script script_for(const Plan& plan, Verb verb, std::uint64_t count) {
  const char* roomy = plan.contract.verbs.has(Verb::reserve) ? "reserve" : "rehash";
  return parse_text(
      fmt::format("{} 128\nfill 1 3\n{} {}\nfill 4 40\nerase 1\n", roomy, info(verb).name, count));
}
constexpr std::size_t huge_step = 2;  // of that script

}  // namespace

std::vector<Script> huge_count_scripts(const Plan& plan) {
  std::vector<Script> scripts;
  if ((plan.contract.styles & style::huge) == 0) return scripts;
  for (const VerbInfo& verb : all_verbs()) {
    if ((verb.styles & style::huge) == 0 || !plan.contract.verbs.has(verb.verb)) continue;
    for (const std::uint64_t count : tried_counts) {
      if (count <= plan.contract.largest_count)
        scripts.push_back(script_for(plan, verb.verb, count));
    }
  }
  return scripts;
}

std::vector<Script> failing_huge_counts(Backend& backend) {
  std::vector<Script> failing;
  std::set<std::pair<Verb, std::string>> seen;
  for (Script& script : huge_count_scripts(backend.plan())) {
    const std::optional<Failure> failure = backend.judge(script, TimeLimit::brief).failure;
    if (failure && seen.emplace(script.operations[huge_step].verb, failure->identity()).second)
      failing.push_back(std::move(script));
  }
  return failing;
}

}  // namespace tablefuzz
