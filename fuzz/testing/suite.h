// The prebuilt half of tablefuzz/gtest.h and tablefuzz/property.h. It depends on no test framework:
// gtest.h draws each case's scripts from the RapidCheck generator, and calls Suite::search with
// them. That runs them in a SearchLoop, and gives any failure to Triage, as a campaign does.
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
#include "tablefuzz/testing/random_scripts.h"
#include "tablefuzz/testing/test_options.h"

namespace tablefuzz {

namespace detail {

enum class Length : std::uint8_t { short_sequences, long_sequences };

// What bounds a property's search: the test's options, unless RC_PARAMS overrides them.
struct SearchBounds {
  std::uint64_t seed;
  int cases;
  int most_size = 100;
};
// Throws std::invalid_argument if RC_PARAMS gives one of these as something other than a number.
SearchBounds bounds_for(const TestOptions& options);

struct ScriptRun {
  std::optional<std::string> failure;
  std::string why_ended_early;
  std::shared_ptr<void> table;
};

// Scripts run in child processes, so that a crash or a hang is a failure like any other. `search`,
// `finish` and `replay` return the text of a failure, or nothing if all passed.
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

  // What a script for this subject may hold.
  std::shared_ptr<const GeneratorOptions> allowed() const;

  // Runs the scripts that were `drawn`, and then those that no random draw would give: the next of
  // the enumeration, or long ones that grow in number as `size` goes from 0 to 100. It minimises a
  // failure. With threads, it runs the explorer's scripts in place of all these.
  std::optional<std::string> search(Length length, std::uint64_t seed, int size,
                                    std::vector<Script> drawn = {});

  // Checks one script, and does not minimise it. With a `signature`, as Table::object takes it, it
  // also gives the table that a passing script leaves.
  ScriptRun run(const Script& script, std::string_view signature);

  // Call it after the last `search`, if nothing has failed. It runs Differences::closing_scripts.
  std::optional<std::string> finish();
  // A report of the differences that the search has met and that are not accepted. It may be empty.
  std::string differences();
  // Runs a saved script. A file that cannot be read or checked is a failure too.
  std::optional<std::string> replay(const std::filesystem::path& file);
  // Lines to print whatever the result: habits, checks that are left out, and warnings.
  std::vector<std::string> notes;
  // A sentence for each file that `replay` ran, and that legally ended early or has a known bug.
  std::vector<std::string> unchecked;
  // Throws if there is no such folder.
  static std::vector<std::filesystem::path> inputs(const std::filesystem::path& folder);

  // If set, it is called with each script that passes in `search`.
  std::function<void(const Script&)> on_pass;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace detail
}  // namespace tablefuzz
