// Writes operations that suit the script they go into.
#pragma once

#include "generate/literals.h"
#include "generate/random.h"
#include "tablefuzz/search/generator_options.h"

namespace tablefuzz::search {

// Each generator enables a random subset of the verbs, with random weights. Leaving most out is
// what lets the rest go deep: a table that is never cleared grows, and one never filled drains.
class OperationGenerator {
 public:
  // `most_bulk` bounds the keys or rounds of each operation.
  OperationGenerator(Random& source, const GeneratorOptions& allowed, std::int64_t most_bulk);

  Settings settings();
  HashBehaviour hash();
  Verb pick_verb();

  Operation compose(Verb verb, std::span<const Operation> earlier);
  // Appends one operation, or a few that belong together.
  void append(std::vector<Operation>& operations);
  void append(std::vector<Operation>& operations, Verb verb);

  // Mostly one that `earlier` has set or erased, or a neighbour of one.
  Literal key(std::span<const Operation> earlier, bool mostly_fresh);
  // A count, often where a table of that size is about to grow.
  std::int64_t count();

  Random& random;
  const GeneratorOptions& allowed;
  Literals literals;

 private:
  void choose_numbers(Operation& operation, std::span<const Operation> earlier);
  void choose_range(Operation& operation, std::span<const Operation> earlier);
  void follow_up(std::vector<Operation>& operations);

  std::int64_t most_bulk_;
  std::array<std::uint32_t, verb_count> weight_sums_{};
  Style styles_;
  bool two_tables_ = false;
};

}  // namespace tablefuzz::search
