// The options of a TABLEFUZZ_TEST line.
#pragma once

#include <cstdint>
#include <filesystem>

#include "tablefuzz/subject/choices.h"

namespace tablefuzz {

struct TestOptions {
  // A folder of saved scripts that must pass, relative to the test's source file.
  std::filesystem::path regressions = {};

  // As the command's --exceptions, --stable-references, --stable-reserve, --cost and --skip.
  std::optional<Exceptions> exceptions = {};
  bool stable_references = false;
  bool stable_reserve = false;
  bool cost = false;
  std::vector<std::string> skip = {};

  // For each property. RC_PARAMS overrides them with `seed` and `max_success`.
  std::uint64_t seed = 1;
  int cases = 100;

  // As the command's --strict, --order and --threads.
  bool strict = false;
  std::optional<Order> order = {};
  int threads = 1;
  // As --known: scripts, or folders of them, relative to the test's source file.
  std::vector<std::filesystem::path> known = {};
  // As --habit.
  std::vector<std::string> habits = {};
};

inline Choices choices_of(const TestOptions& options) {
  return {options.exceptions,     options.stable_references,
          options.stable_reserve, options.cost,
          options.skip,           options.strict,
          options.order,          options.threads,
          options.habits};
}

}  // namespace tablefuzz
