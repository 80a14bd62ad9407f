#include "tablefuzz/script/script.h"

#include <algorithm>
#include <cstdlib>

#include "tablefuzz/script/huge_counts.h"

namespace tablefuzz {

KeyRange key_range(const Operation& operation) {
  const auto [first, last, stride] = operation.numbers;
  return {first, last < first ? -stride : stride, std::abs(last - first) / stride + 1};
}

std::vector<LoopCall> loop_of(const Operation& bulk) {
  if (bulk.verb != Verb::churn)
    return {{bulk.verb == Verb::fill ? Verb::set : Verb::erase, key_range(bulk)}};
  const auto [first, last, rounds] = bulk.numbers;
  return {{Verb::erase, {first, 1, rounds}}, {Verb::set, {last + 1, 1, rounds}}};
}

std::int64_t step_count(const Operation& operation) {
  const VerbInfo& verb = info(operation.verb);
  if (verb.work != Work::per_step) return 1;
  if (verb.family != Family::bulk) return operation.numbers[0];
  return operation.verb == Verb::churn ? 2 * operation.numbers[2] : key_range(operation).count;
}

void normalise(Operation& operation) {
  const VerbInfo& verb = info(operation.verb);
  if (verb.family != Family::own) operation.name.clear();
  if (!verb.takes_key) operation.key = {};
  if (!verb.takes_value) operation.value = {};
  operation.style &= verb.styles;
  for (std::size_t index = 0; index < operation.numbers.size(); ++index) {
    std::int64_t& number = operation.numbers[index];
    number = index < verb.numbers.size()
                 ? std::clamp(number, verb.numbers[index].least, verb.numbers[index].most)
                 : 0;
  }
  if ((operation.style & style::huge) != 0) operation.numbers[0] %= last_huge_index + 1;
  if (operation.verb == Verb::fill || operation.verb == Verb::drain) {
    const KeyRange keys = key_range(operation);
    if (keys.count > limits::bulk_count) operation.numbers[1] = keys[limits::bulk_count - 1];
  }
}

int version_of(const Script& script) {
  const auto holds_script = [&script](const detail::Version& version) {
    const auto holds = [&version](const Operation& operation) {
      return static_cast<unsigned>(operation.verb) < version.verbs &&
             (operation.style & ~version.styles) == 0 && operation.thread <= version.threads;
    };
    return static_cast<unsigned>(script.settings.elements) < version.elements &&
           (version.has_fresh_memory || !script.settings.fresh_memory) &&
           std::all_of(script.operations.begin(), script.operations.end(), holds);
  };
  return std::find_if(detail::versions.begin(), detail::versions.end() - 1, holds_script)->number;
}

bool within_limits(const Script& script) {
  std::int64_t steps = 0;
  for (const Operation& operation : script.operations) steps += step_count(operation);
  return script.operations.size() <= limits::operations && steps <= limits::steps;
}

}  // namespace tablefuzz
