#include "tablefuzz/search/generate/mutations.h"

#include <algorithm>
#include <iterator>

#include "tablefuzz/search/verb_kinds.h"

namespace tablefuzz::search {
namespace {

// Edits the script at the operation of this index. Returns false if it does not apply there.
using Mutation = bool (*)(Script& script, std::size_t at, OperationGenerator& generator);

auto place(Script& script, std::size_t index) {
  return script.operations.begin() + static_cast<std::ptrdiff_t>(index);
}

std::size_t span_from(const Script& script, std::size_t at, Random& random) {
  return random.magnitude(static_cast<std::int64_t>(script.operations.size() - at));
}

bool insert_operations(Script& script, std::size_t at, OperationGenerator& generator) {
  // Appended, so that they see only what comes before them, and then rotated into place.
  std::vector<Operation> rest(std::make_move_iterator(place(script, at)),
                              std::make_move_iterator(script.operations.end()));
  script.operations.resize(at);
  for (std::int64_t left = generator.random.magnitude(4); left > 0; --left) {
    generator.append(script.operations);
  }
  std::move(rest.begin(), rest.end(), std::back_inserter(script.operations));
  return true;
}

bool append_operations(Script& script, std::size_t /*at*/, OperationGenerator& generator) {
  for (std::int64_t left = generator.random.magnitude(32); left > 0; --left) {
    generator.append(script.operations);
  }
  return true;
}

bool repeat_operations(Script& script, std::size_t at, OperationGenerator& generator) {
  const std::vector<Operation> repeated(
      place(script, at), place(script, at + span_from(script, at, generator.random)));
  const std::size_t target =
      generator.random.between(static_cast<std::int64_t>(at), std::ssize(script.operations));
  script.operations.insert(place(script, target), repeated.begin(), repeated.end());
  return true;
}

bool remove_operations(Script& script, std::size_t at, OperationGenerator& generator) {
  script.operations.erase(place(script, at),
                          place(script, at + span_from(script, at, generator.random)));
  return true;
}

bool swap_operations(Script& script, std::size_t at, OperationGenerator& generator) {
  std::swap(script.operations[at],
            script.operations[generator.random.below(script.operations.size())]);
  return true;
}

bool change_key(Script& script, std::size_t at, OperationGenerator& generator) {
  Operation& operation = script.operations[at];
  if (!info(operation.verb).takes_key) return false;
  operation.key = generator.random.one_in(2)
                      ? generator.literals.neighbour(operation.key.view())
                      : generator.key(std::span(script.operations).first(at), false);
  return true;
}

bool change_value(Script& script, std::size_t at, OperationGenerator& generator) {
  Operation& operation = script.operations[at];
  if (!info(operation.verb).takes_value) return false;
  operation.value = generator.literals.value();
  return true;
}

bool change_number(Script& script, std::size_t at, OperationGenerator& generator) {
  Operation& operation = script.operations[at];
  const std::size_t numbers = info(operation.verb).numbers.size();
  if (numbers == 0) return false;
  Random& random = generator.random;
  std::int64_t& number = operation.numbers[random.below(numbers)];
  number = random.pick({number + 1, number - 1, number + random.between(-8, 8), number * 2,
                        number / 2, generator.count()});
  normalise(operation);
  return true;
}

// Replaces the verb with a similar one, keeping the arguments that both take.
bool change_verb(Script& script, std::size_t at, OperationGenerator& generator) {
  Operation& operation = script.operations[at];
  const VerbInfo& old = info(operation.verb);
  std::vector<Verb> similar;
  for (const VerbInfo& verb : all_verbs()) {
    const bool alike = verb.family == old.family || (verb.takes_key && old.takes_key);
    if (alike && verb.verb != old.verb && is_generated(verb) &&
        generator.options.verbs.has(verb.verb))
      similar.push_back(verb.verb);
  }
  if (similar.empty()) return false;
  Operation changed =
      generator.make(generator.random.pick(similar), std::span(script.operations).first(at));
  changed.table = operation.table;
  changed.thread = operation.thread;
  if (old.takes_key) changed.key = operation.key;
  if (old.takes_value) changed.value = operation.value;
  if (old.numbers.data() == info(changed.verb).numbers.data()) changed.numbers = operation.numbers;
  operation = std::move(changed);
  normalise(operation);
  return true;
}

// Replaces a store of one key with a fill of many.
bool change_to_fill(Script& script, std::size_t at, OperationGenerator& generator) {
  Operation& operation = script.operations[at];
  if (info(operation.verb).family != Family::store || !generator.options.verbs.has(Verb::fill))
    return false;
  const std::int64_t first = generator.random.pick({1, 1, 2, 100, -100});
  operation.verb = Verb::fill;
  operation.numbers = {first, first + generator.count() - 1, 1};
  normalise(operation);
  return true;
}

bool change_table(Script& script, std::size_t at, OperationGenerator& generator) {
  const auto combines = [&generator](const VerbInfo& verb) {
    return verb.family == Family::combine && generator.options.verbs.has(verb.verb);
  };
  if (std::none_of(all_verbs().begin(), all_verbs().end(), combines)) return false;
  script.operations[at].table ^= 1;
  return true;
}

bool change_hash(Script& script, std::size_t /*at*/, OperationGenerator& generator) {
  script.settings.hash = generator.hash();
  return generator.options.hashes;
}

bool change_settings(Script& script, std::size_t /*at*/, OperationGenerator& generator) {
  const HashBehaviour hash = script.settings.hash;
  script.settings = generator.settings();
  script.settings.hash = hash;
  return true;
}

// One that is listed twice is used twice as often.
constexpr std::array<Mutation, 11> variations{
    remove_operations, swap_operations, change_key,     change_key,   change_value, change_number,
    change_number,     change_verb,     change_to_fill, change_table, change_hash};
constexpr std::array<Mutation, 6> additions{insert_operations, insert_operations, append_operations,
                                            append_operations, repeat_operations, change_settings};

void apply_one(std::span<const Mutation> mutations, Script& script, OperationGenerator& generator) {
  Random& random = generator.random;
  while (!random.pick(mutations)(script, random.below(script.operations.size()), generator))
    continue;
}

}  // namespace

void mutate_once(Script& script, OperationGenerator& generator) {
  if (script.operations.empty()) return generator.append(script.operations);
  if (generator.random.one_in(2)) return vary_once(script, generator);
  apply_one(additions, script, generator);
}

void vary_once(Script& script, OperationGenerator& generator) {
  if (!script.operations.empty()) apply_one(variations, script, generator);
}

}  // namespace tablefuzz::search
