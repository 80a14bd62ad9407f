#include "tablefuzz/search/shrink/shrinker.h"

#include "tablefuzz/search/generate/mutations.h"
#include "tablefuzz/search/shrink/passes.h"
#include "tablefuzz/search/work.h"

namespace tablefuzz {
namespace {

using namespace search;

void run_passes(Gate& gate) {
  constexpr std::array passes{
      remove_spans,  simplify_settings, shrink_numbers,  replace_forced_hash, simplify_verbs,
      lower_threads, rename_keys,       simplify_values, gather_into_bulk,    remove_pairs};
  Complexity before;
  do {
    before = complexity_of(gate.best());
    for (const auto pass : passes) {
      if (gate.open()) pass(gate);
    }
  } while (complexity_of(gate.best()) < before && gate.open());
}

// A failure may depend on the lookups of a full comparison. In a long script, removing any
// operation shifts when those happen, so little could be removed at a time. This switches most
// comparisons off, and `simplify_settings` switches them on again once the script is short.
void compare_rarely_while_long(Gate& gate) {
  constexpr std::size_t long_script = 256;
  if (gate.size() < long_script || gate.best().settings.compare_rarely) return;
  Script candidate = gate.best();
  candidate.settings.compare_rarely = true;
  gate.offer_if_no_longer(std::move(candidate));
}

// The options with only the script's own verbs, `set`, `erase` and the bulk verbs.
GeneratorOptions narrowed_to(const Script& script, GeneratorOptions options) {
  VerbSet verbs;
  for (const Verb verb : {Verb::set, Verb::erase, Verb::fill, Verb::drain, Verb::churn}) {
    if (options.verbs.has(verb)) verbs.add(verb);
  }
  for (const Operation& operation : script.operations) verbs.add(operation.verb);
  options.verbs = verbs;
  return options;
}

// Many single operations, none of which can go, often do what two bulk ones would. This generates
// short scripts from the same verbs, in the hope of the same failure.
Script generated_like(const Script& script, Random& random, const GeneratorOptions& options) {
  constexpr std::int64_t most_generated = 6;
  const auto steps = complexity_of(script).steps;
  OperationGenerator generator(random, options, 2 * steps);
  Script candidate{script.settings, {}};
  if (random.one_in(2)) candidate.settings.hash = generator.hash();
  if (options.verbs.has(Verb::fill)) generator.append(candidate.operations, Verb::fill);
  for (std::int64_t left = random.between(0, most_generated); left > 0; --left)
    generator.append(candidate.operations);
  if (random.one_in(2)) generator.append(candidate.operations, script.operations.back().verb);
  return candidate;
}

// The script with a few edits, and mostly with one operation less.
Script varied(Script script, Random& random, const GeneratorOptions& options) {
  constexpr std::int64_t most_bulk = 64;
  if (!random.one_in(4)) {
    script.operations.erase(script.operations.begin() +
                            random.between(0, std::ssize(script.operations) - 1));
  }
  OperationGenerator generator(random, options, most_bulk);
  for (std::int64_t edits = random.magnitude(3); edits > 0; --edits) vary_once(script, generator);
  return script;
}

// When no operation can be removed, a quite different script may still be shorter. This takes a
// random walk among scripts that fail in the same way and are no longer.
void try_variations(Gate& gate, const ShrinkOptions& options) {
  constexpr std::size_t short_enough = 3;
  constexpr std::size_t worth_generating = 6;
  const std::int64_t most_work = 2 * estimate_work(gate.best()) + work_bounds[0];
  const GeneratorOptions narrow = narrowed_to(gate.best(), gate.generator_options);
  Random random(gate.size());
  for (std::size_t tries = 0;
       tries < options.most_variations * gate.size() && gate.size() > short_enough && gate.open() &&
       options.may_vary(gate.size());
       ++tries) {
    const std::size_t size = gate.size();
    const bool generates = size >= worth_generating && random.below(size) >= 4;
    Script candidate = generates ? generated_like(gate.best(), random, narrow)
                                 : varied(gate.best(), random, gate.generator_options);
    if (estimate_work(candidate) > most_work) continue;
    if (gate.offer_if_no_longer(std::move(candidate)) && generates) remove_spans(gate);
  }
}

}  // namespace

void propose_simpler(Script script, const GeneratorOptions& generator_options,
                     const ShrinkOptions& options) {
  Gate gate(std::move(script), generator_options, options);
  shorten_all_bulk(gate);
  run_passes(gate);
}

Script shrink(Script script, const GeneratorOptions& generator_options,
              const ShrinkOptions& options) {
  Gate gate(std::move(script), generator_options, options);
  shorten_all_bulk(gate);
  // This cuts the script after its failing step.
  gate.offer_if_no_longer(gate.best());
  compare_rarely_while_long(gate);
  run_passes(gate);

  Gate varying(gate.best(), generator_options, options);
  try_variations(varying, options);
  if (varying.size() == gate.size()) return gate.best();
  run_passes(varying);
  return varying.best();
}

}  // namespace tablefuzz
