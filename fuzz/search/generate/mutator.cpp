#include "tablefuzz/search/generate/mutator.h"

#include <algorithm>

#include "tablefuzz/search/generate/lua.h"
#include "tablefuzz/search/generate/mutations.h"
#include "tablefuzz/search/generate/scenarios.h"
#include "tablefuzz/search/verb_kinds.h"
#include "tablefuzz/search/work.h"

namespace tablefuzz {
namespace {

using search::OperationGenerator;
using search::Random;
using search::Scenario;

// These arrays are indexed by the class of a script: small, medium, large.
constexpr std::array<std::int64_t, 3> shares{10, 24, 3};
constexpr std::array<std::int64_t, 3> bulk_bounds{64, 2'100, limits::bulk_count};
constexpr std::array<std::int64_t, 3> scenario_work{150, 20'000, 4'000'000};
// Most bugs show in small scripts, so the larger classes start as if they had already done this
// much work.
constexpr std::array<std::int64_t, 3> spent_at_start{0, 10'000, 100'000};

// Unless the rules on work are asked for, the first check of bounded memory waits for this much.
constexpr std::int64_t work_before_cost_trials = 150'000;
// Longer scripts find no more, and are slower to mutate.
constexpr std::size_t most_operations = 256;

// How much of the script's work the operation's numbers account for.
std::int64_t bulk_of(const Operation& operation) {
  const VerbInfo& verb = info(operation.verb);
  if (verb.work == Work::per_step || !search::is_sized(verb)) return step_count(operation);
  return search::amount_of(operation) / (verb.is(trait::makes_room) ? 4 : 1);
}

// Halves the operation's steps or the room that it asks for. False if that changes nothing.
bool halve(Operation& operation) {
  const VerbInfo& verb = info(operation.verb);
  const Operation before = operation;
  if (search::takes_range(verb)) {
    operation.numbers[1] = key_range(operation)[(step_count(operation) - 1) / 2];
  } else if (search::is_sized(verb)) {
    for (std::size_t index = 0; index < verb.numbers.size(); ++index) {
      if (verb.numbers[index].role == Role::amount) operation.numbers[index] /= 2;
    }
  }
  normalise(operation);
  return operation != before;
}

// The scenario, if any, for the next new script of this class. Large scripts are too few to leave
// to chance, so they cycle: `large`, `grown_and_drained`, and two without a scenario.
std::optional<Scenario> scenario_for(std::size_t size_class, std::uint64_t large_turn,
                                     Random& random) {
  constexpr std::array<std::optional<Scenario>, 4> large{Scenario::large,
                                                         Scenario::grown_and_drained};
  constexpr std::array medium{
      Scenario::crowded, Scenario::crowded, Scenario::crowded, Scenario::shrunk,  Scenario::shrunk,
      Scenario::shrunk,  Scenario::churned, Scenario::churned, Scenario::churned, Scenario::sparse};
  if (size_class == 2) return large[large_turn % large.size()];
  if (random.below(3) > size_class) return std::nullopt;
  return size_class == 0 ? Scenario::small : random.pick(medium);
}

}  // namespace

Mutator::Mutator(GeneratorOptions options)
    : options_(std::move(options)),
      spent_(spent_at_start),
      cost_trial_due_(total_spent() +
                      (options_.verbs.has(Verb::cost_churn) ? 0 : work_before_cost_trials)) {
  for (const std::int64_t entries : {1 << 19, 1 << 16, 1 << 12, 1 << 8}) {
    for (const Verb verb : {Verb::cost_memory, Verb::cost_reinsert, Verb::cost_churn}) {
      // Only reinsertion needs the largest size to show, and memory needs many turns, not keys.
      const bool worth_it =
          verb == Verb::cost_memory
              ? entries <= 1 << 12
              : entries >= 1 << 12 && (verb == Verb::cost_reinsert || entries <= 1 << 16);
      if (worth_it && options_.verbs.has(verb))
        cost_trials_.push_back({.verb = verb, .numbers = {entries}});
    }
  }
}

std::size_t Mutator::affordable_class() const {
  std::size_t size_class = shares.size() - 1;
  while (size_class > 0 && spent_[size_class] * shares[0] > spent_[0] * shares[size_class])
    --size_class;
  return size_class;
}

void Mutator::fit_to_class(Script& script, std::size_t size_class) {
  std::vector<Operation>& operations = script.operations;
  std::erase_if(operations,
                [](const Operation& each) { return !search::is_generated(info(each.verb)); });
  if (operations.size() > most_operations) operations.resize(most_operations);
  std::int64_t work = estimate_work(script);
  for (; work > work_bounds[size_class]; work = estimate_work(script)) {
    const auto largest = std::max_element(operations.begin(), operations.end(),
                                          [](const Operation& left, const Operation& right) {
                                            return bulk_of(left) < bulk_of(right);
                                          });
    // A large table with few operations is worth more than the reverse, if there is room for it.
    const bool too_large = 8 * bulk_of(*largest) > work_bounds[size_class] ||
                           bulk_of(*largest) > 4 * std::ssize(operations) * std::ssize(operations);
    if (operations.size() > 8 && !too_large) {
      operations.resize(operations.size() * 3 / 4);
    } else if (!halve(*largest)) {
      operations.pop_back();
    }
  }
  const auto* bound = std::lower_bound(work_bounds.begin(), work_bounds.end(), work);
  spent_[bound - work_bounds.begin()] += work;
}

std::int64_t Mutator::total_spent() const { return spent_[0] + spent_[1] + spent_[2]; }

bool Mutator::is_cost_trial_due() const {
  return !cost_trials_.empty() && total_spent() >= cost_trial_due_;
}

Script Mutator::next_cost_trial() {
  // Owning elements count their copies and their hashes even where a map takes no hasher.
  Script script{.operations = {cost_trials_.back()}};
  cost_trials_.pop_back();
  const auto& elements = options_.elements;
  if (!options_.hashes && elements.size() > 1) script.settings.elements = elements[1];
  // Other scripts must make up for it before the next one runs. With the rules on work, the trials
  // get most of the search while they last; bounded memory alone gets little.
  constexpr std::int64_t small_trial = 200'000;
  const std::int64_t work = estimate_work(script);
  cost_trial_due_ = total_spent() +
                    (options_.verbs.has(Verb::cost_churn) ? (work - small_trial) / 4 : 200 * work);
  return script;
}

Script Mutator::generate(std::uint64_t seed) {
  return is_cost_trial_due() ? next_cost_trial() : generate(seed, affordable_class());
}

Script Mutator::generate(std::uint64_t seed, std::size_t size_class) {
  Random random(seed);
  if (options_.lua_values && size_class == 0 && random.one_in(3)) {
    if (std::optional<Script> script = search::lua_scenario(random, options_)) {
      fit_to_class(*script, size_class);
      return *std::move(script);
    }
  }
  const bool large = size_class == 2;
  const std::optional<Scenario> scenario = scenario_for(size_class, large_turns_, random);
  large_turns_ += large ? 1 : 0;
  // If the options allow only small bulk operations, only the small scenario fits.
  const bool fits = scenario == Scenario::small || options_.most_bulk >= bulk_bounds[1];
  if (scenario && fits && options_.verbs.has(Verb::fill)) {
    // In the scenario `shrunk` the shrinking is what is tested, so it gets a third of the usual
    // work.
    const std::int64_t work = scenario_work[size_class] / (scenario == Scenario::shrunk ? 3 : 1);
    Script script = generate_scenario(random, options_, *scenario, work);
    // Walking or copying a table is cheaper than estimate_work supposes, and these scenarios do
    // much of that.
    std::int64_t spent = estimate_work(script) /
                         (scenario == Scenario::large || scenario == Scenario::sparse ? 3 : 1);
    // It also takes each stored key for a new one that collides with all the rest, and so may
    // overrate a script hundreds of times. One such would use up the share of its class for
    // seconds.
    if (!large && !options_.repeated_keys) spent = std::min(spent, 2 * work_bounds[size_class]);
    spent_[size_class] += spent;
    return script;
  }
  OperationGenerator generator(random, options_, bulk_bounds[size_class]);
  Script script{generator.settings(), {}};
  if (large && !random.one_in(4))
    script.settings = {.elements = script.settings.elements, .compare_rarely = true};
  const auto length =
      static_cast<std::size_t>(large ? random.between(2, 12) : 2 + random.magnitude(100));
  script.operations.reserve(length + 4);
  if (options_.verbs.has(Verb::fill) && (size_class > 0 || random.one_in(4))) {
    if (random.one_in(3)) generator.append(script.operations);
    generator.append(script.operations, Verb::fill);
  }
  while (script.operations.size() < length) generator.append(script.operations);
  fit_to_class(script, size_class);
  return script;
}

void Mutator::mutate(Script& script, std::uint64_t seed) {
  Random random(seed);
  const std::size_t size_class = affordable_class();
  // A fresh script has settings and keys that no edit of an old one would arrive at.
  if (is_cost_trial_due() || script.operations.empty() || (size_class == 2 && large_turns_ < 2) ||
      random.one_in(size_class == 0 ? 4 : 2) ||
      estimate_work(script) > 2 * work_bounds[size_class]) {
    script = generate(random.bits());
    return;
  }
  OperationGenerator generator(random, options_, bulk_bounds[size_class]);
  for (std::int64_t edits = random.magnitude(4); edits > 0; --edits)
    search::mutate_once(script, generator);
  // Otherwise the corpus would fill with scripts that compare often, which are slow but cover more.
  script.settings.compare_rarely = !random.one_in(8);
  fit_to_class(script, size_class);
}

Script Mutator::cross_over(const Script& first, const Script& second, std::uint64_t seed) {
  Random random(seed);
  Script script = first;
  script.settings.compare_rarely = !random.one_in(8);
  script.operations.resize(random.between(0, std::ssize(first.operations)));
  script.operations.insert(
      script.operations.end(),
      second.operations.begin() + random.between(0, std::ssize(second.operations)),
      second.operations.end());
  fit_to_class(script, affordable_class());
  return script;
}

}  // namespace tablefuzz
