// Fresh keys and values, of the kinds that tables get wrong.
#pragma once

#include "tablefuzz/search/generator_options.h"
#include "tablefuzz/search/random.h"

namespace tablefuzz::search {

// Each script draws its keys from three sources that are chosen at random, so that its operations
// often name the same keys.
class Literals {
 public:
  Literals(Random& random, const GeneratorOptions& options);

  Literal key();
  Literal value();
  // A key that a careless table could confuse with this one, or that lands beside it.
  Literal neighbour(Datum key);

 private:
  enum class Source : std::uint8_t {
    dense,
    counting,
    strided,
    scattered,
    special_integer,
    // Those below need Lua's values.
    real,
    special_real,
    short_string,
    colliding_string,
    other
  };

  Literal from(Source source);

  Random& random_;
  const GeneratorOptions& options_;
  std::array<Source, 3> sources_{};
  std::int64_t span_;    // of dense keys
  std::int64_t stride_;  // of strided keys
  std::int64_t counter_ = 0;
};

}  // namespace tablefuzz::search
