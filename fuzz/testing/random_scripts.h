// The two halves of a RapidCheck generator of scripts, free of RapidCheck itself.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tablefuzz/search/generator_options.h"

namespace tablefuzz::detail {

// It depends on its arguments alone. At size 0 it is small, and from there to 100 it is ever more
// often one that fills a table with hundreds or thousands of entries.
Script random_script(const GeneratorOptions& allowed, std::uint64_t seed, int size);

// The simpler scripts that the shrinker's passes propose for one, in their order. They are made in
// batches as they are asked for, since RapidCheck stops at the first that fails.
class SimplerScripts {
 public:
  SimplerScripts(Script script, std::shared_ptr<const GeneratorOptions> allowed)
      : script_(std::move(script)), allowed_(std::move(allowed)) {}

  std::optional<Script> next();

 private:
  Script script_;
  std::shared_ptr<const GeneratorOptions> allowed_;
  std::vector<std::string> made_;  // in the byte form
  std::size_t given_ = 0;
  bool has_more_ = true;
};

}  // namespace tablefuzz::detail
