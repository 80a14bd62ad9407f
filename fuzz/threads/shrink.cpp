// The ordinary shrinker removes lines and lowers numbers, one at a time. But a switch counts steps,
// so a smaller scenario often fails only under another schedule, which this searches for.
#include <algorithm>

#include "tablefuzz/threads/schedules.h"
#include "tablefuzz/threads/threads.h"

namespace tablefuzz::threads {
namespace {

constexpr std::size_t schedules_per_scenario = 150;
constexpr std::size_t most_scenario_lines = 16;

// The scenario itself, which may fail with fewer switches, and those with one line less.
std::vector<Script> smaller_scenarios(const Script& script) {
  const Script scenario = without_switches(script);
  std::vector<Script> smaller;
  if (scenario.operations.size() > most_scenario_lines) return smaller;
  for (std::size_t index = 0; index < scenario.operations.size(); ++index) {
    Script& less = smaller.emplace_back(scenario);
    less.operations.erase(less.operations.begin() + static_cast<std::ptrdiff_t>(index));
    // A call may do its part in the set-up, with no switch to place it.
    if (scenario.operations[index].thread == 0) continue;
    Script& moved = smaller.emplace_back(scenario);
    moved.operations[index].thread = 0;
    std::stable_partition(moved.operations.begin(), moved.operations.end(),
                          [](const Operation& each) { return each.thread == 0; });
  }
  smaller.push_back(scenario);
  return smaller;
}

// A call that is stopped as soon as it begins may instead begin at its thread's next line.
std::optional<Script> begin_later(const Script& script, const ShrinkOptions& options) {
  for (std::size_t index = 1; index < script.operations.size(); ++index) {
    const Operation& stop = script.operations[index];
    if (stop.verb != Verb::switch_thread || script.operations[index - 1].thread != stop.thread)
      continue;
    Script moved = script;
    std::vector<Operation>& lines = moved.operations;
    const auto after = lines.erase(lines.begin() + static_cast<std::ptrdiff_t>(index));
    std::rotate(after - 1, after, std::find_if(after, lines.end(), [&](const Operation& each) {
                  return each.thread == stop.thread;
                }));
    if (options.may_go_on() && options.fails_at(moved)) return moved;
  }
  return std::nullopt;
}

std::optional<Script> reschedule(const Script& script, const ShrinkOptions& options,
                                 const std::function<Script(Script)>& shrink_lines) {
  const std::size_t size = script.operations.size();
  Schedules schedules(size);
  for (const Script& scenario : smaller_scenarios(script)) {
    schedules.start_from(scenario);
    for (std::size_t tries = 0, failures = 0;
         tries < schedules_per_scenario && failures < 2 && options.may_go_on(); ++tries) {
      const Script candidate = schedules.next();
      const bool fails = options.fails_at(candidate).has_value();
      schedules.observe();
      if (tries > 4 && schedules.contended_steps() == 0) break;
      if (!fails) continue;
      ++failures;
      Script shrunk = shrink_lines(candidate);
      if (shrunk.operations.size() < size) return shrunk;
    }
  }
  return std::nullopt;
}

// The threads that make calls become t1, t2, ... in the order that they first appear.
Script renumbered(Script script) {
  std::array<std::uint8_t, limits::calling_threads + 1> numbers{};
  std::uint8_t last = 0;
  for (Operation& operation : script.operations) {
    if (operation.thread == 0 || operation.thread > limits::calling_threads) continue;
    std::uint8_t& number = numbers[operation.thread];
    if (number == 0) number = ++last;
    operation.thread = number;
  }
  return script;
}

}  // namespace

Script shrink(Script script, const GeneratorOptions& generator_options, ShrinkOptions options) {
  // The ordinary shrinker's random variations of a script would ignore its threads.
  options.most_variations = 0;
  const auto shrink_lines = [&](Script failing) {
    return tablefuzz::shrink(std::move(failing), generator_options, options);
  };
  script = shrink_lines(std::move(script));
  const auto has_switches = [&] {
    return std::any_of(script.operations.begin(), script.operations.end(), is_switch);
  };
  while (has_switches()) {
    std::optional<Script> shorter = begin_later(script, options);
    if (shorter) shorter = shrink_lines(*std::move(shorter));
    if (!shorter) shorter = reschedule(script, options, shrink_lines);
    if (!shorter) break;
    script = *std::move(shorter);
  }
  Script tidy = renumbered(script);
  return tidy != script && options.fails_at(tidy) ? tidy : script;
}

}  // namespace tablefuzz::threads
