// Writes operations that suit the script they go into.
#pragma once

#include "tablefuzz/search/generate/literals.h"
#include "tablefuzz/search/generator_options.h"
#include "tablefuzz/search/random.h"

namespace tablefuzz::search {

class OperationGenerator {
 public:
  // `most_bulk` bounds the keys or rounds of each operation.
  OperationGenerator(Random& source, const GeneratorOptions& given, std::int64_t most_bulk);

  Settings settings();
  HashBehaviour hash();
  Verb pick_verb();

  // An operation whose arguments suit those before it.
  Operation make(Verb verb, std::span<const Operation> earlier);
  // Appends one operation, or a few that belong together.
  void append(std::vector<Operation>& operations);
  void append(std::vector<Operation>& operations, Verb verb);
  // Some operations, such as `step` or `reload`, show a bug only in what follows them. If the last
  // operation is one of those, this may append the calls that would show it.
  void follow_up(std::vector<Operation>& operations);
  // Appends each call that may make the table smaller, if the subject has any.
  void append_shrinking(std::vector<Operation>& operations, std::uint8_t table);

  // A key. Usually it is one that the `earlier` operations have used, or a neighbour of one; with
  // `mostly_fresh`, usually a new one.
  Literal key(std::span<const Operation> earlier, bool mostly_fresh);
  // A count, often where a table of that size is about to grow.
  std::int64_t count();

  Random& random;
  const GeneratorOptions& options;
  Literals literals;

 private:
  std::int64_t amount(const VerbInfo& verb, const Parameter& parameter);
  std::int64_t choice(const VerbInfo& verb, const Parameter& parameter);
  void choose_range(Operation& operation, std::span<const Operation> earlier);
  // Null if the subject lacks the verb.
  Operation* append_on(std::vector<Operation>& operations, Verb verb, std::uint8_t table);
  void append_new_keys(std::vector<Operation>& operations, std::uint8_t table);
  void resize_during_scan(std::vector<Operation>& operations);

  std::int64_t most_bulk_;
  std::array<std::uint32_t, verb_count> weight_sums_{};
  Style styles_;
  bool two_tables_ = false;
};

}  // namespace tablefuzz::search
