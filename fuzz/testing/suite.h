// The prebuilt half of tablefuzz/gtest.h, which knows no test framework.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tablefuzz/script/script.h"
#include "tablefuzz/subject/subject.h"
#include "tablefuzz/testing/test_options.h"

namespace tablefuzz {

namespace detail {

enum class Length : std::uint8_t { short_sequences, long_sequences };

// Scripts run in child processes, so that a crash or a hang is a failure like any other. A failure
// comes back as a report for people, and nothing means that all passed.
class Suite {
 public:
  // Throws std::invalid_argument for a name to skip that means nothing.
  // `own_test` are the arguments that make this program run only the test that this is made in.
  // With them, scripts can also run in new processes.
  Suite(std::unique_ptr<Subject> subject, const TestOptions& options,
        std::vector<std::string> own_test = {});
  ~Suite();
  Suite(const Suite&) = delete;
  Suite& operator=(const Suite&) = delete;

  // Runs many short scripts, or a few long ones that grow in number as `size` goes from 0 to 100,
  // and minimises a failure.
  std::optional<std::string> search(Length length, std::uint64_t seed, int size);

  // Ends a search in which nothing has failed, with the scripts that must run before it may pass.
  std::optional<std::string> finish();
  // Those that the search has met and that are not accepted, or an empty string.
  std::string differences();
  // A file that cannot be read or checked is a failure too.
  std::optional<std::string> replay(const std::filesystem::path& file);
  // What there is to say beside failures: habits, and known scripts that no longer fail.
  std::vector<std::string> notes;
  // A sentence for each file that `replay` ran, and that legally ended early or has a known bug.
  std::vector<std::string> unchecked;
  // Throws if there is no such folder.
  static std::vector<std::filesystem::path> inputs(const std::filesystem::path& folder);

  // Shown each script that a search has passed.
  std::function<void(const Script&)> on_pass;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace detail
}  // namespace tablefuzz
