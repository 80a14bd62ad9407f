// Cuts a failing script down. Named passes (passes.h) propose simpler scripts until none is
// accepted (gate.h), and then a random walk looks for a shorter way to the same failure. The
// shrinker knows nothing of subjects: its caller says whether a candidate still fails.
#pragma once

#include <functional>
#include <optional>

#include "tablefuzz/search/generator_options.h"

namespace tablefuzz {

struct ShrinkOptions {
  // The index of the failing step if the script has the same failure, and otherwise nothing.
  std::function<std::optional<std::size_t>(const Script&)> fails_at;
  // Whether to go on with the passes, and whether to go on with random variations, which look for
  // a shorter way to the same failure once no single operation can go.
  std::function<bool()> may_go_on = [] { return true; };
  std::function<bool(std::size_t operations)> may_vary = [](std::size_t) { return true; };
  std::size_t most_variations = 4'000;  // for each operation
};

// `script` must fail. Unless `may_go_on` ends it early, no single operation can go from the result.
Script shrink(Script script, const GeneratorOptions& generator_options,
              const ShrinkOptions& options);

// The passes alone, for a caller that does its own search: `fails_at` is given only scripts that
// are simpler than this one, the boldest cuts first.
void propose_simpler(Script script, const GeneratorOptions& generator_options,
                     const ShrinkOptions& options);

}  // namespace tablefuzz
