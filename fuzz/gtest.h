// One line in a GoogleTest file tests a table:
//
//   TABLEFUZZ_TEST_MAP(FlatMap, my::flat_map, .regressions = "regressions");
//
// It registers two RapidCheck properties and the replay of that folder. The arguments after the
// template are members of tablefuzz::TestOptions, in their order. This glue is a header so that it
// works with the GoogleTest and RapidCheck of the project that uses it.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <iostream>

#include "tablefuzz/property.h"

#define TABLEFUZZ_TEST_MAP(suite, name, ...) TABLEFUZZ_TEST(suite, TABLEFUZZ_MAP(name), __VA_ARGS__)
#define TABLEFUZZ_TEST_SET(suite, name, ...) TABLEFUZZ_TEST(suite, TABLEFUZZ_SET(name), __VA_ARGS__)

// `subject` is any expression that gives a std::unique_ptr<tablefuzz::Subject>, such as an
// adapter's tablefuzz::make_subject().
#define TABLEFUZZ_TEST(suite, subject, ...)                         \
  [[maybe_unused]] static const bool tablefuzz_registered_##suite = \
      ::tablefuzz::detail::register_tests(                          \
          #suite, __FILE__, __LINE__,                               \
          []() -> std::unique_ptr<::tablefuzz::Subject> { return subject; }, {__VA_ARGS__})

namespace tablefuzz::detail {

// Draws each case's scripts from the generator that Tester::scripts gives. rc::check would take its
// seed and its count of cases only from RC_PARAMS, so this runs the cases itself. The suite shrinks
// a failing script, since that keeps to one failure and knows the known ones.
inline ::testing::AssertionResult check_property(Suite& suite, Length length,
                                                 const TestOptions& options) {
  constexpr int short_scripts_per_case = 40;
  const bool is_short = length == Length::short_sequences;
  const SearchBounds bounds = bounds_for(options);
  const rc::Gen<std::vector<Script>> scripts = rc::gen::container<std::vector<Script>>(
      is_short ? short_scripts_per_case : 1, scripts_of(suite.allowed()));
  rc::Random random(bounds.seed);
  std::optional<std::string> report;
  for (std::int64_t index = 0; index < bounds.cases && !report; ++index) {
    const auto size = static_cast<int>(index * bounds.most_size / std::max(bounds.cases - 1, 1));
    const std::uint64_t seed = random.split().next();
    report = suite.search(length, seed, size, scripts(random.split(), is_short ? 0 : size).value());
  }
  if (!report) report = suite.finish();
  if (!report) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << *report << "\nTo repeat the search: RC_PARAMS='seed=" << bounds.seed
         << " max_success=" << bounds.cases << " max_size=" << bounds.most_size << "'";
}

#ifdef NDEBUG
constexpr bool keeps_no_assertions = true;
#else
constexpr bool keeps_no_assertions = false;
#endif

// A test whose body is a function.
class RegisteredTest : public ::testing::Test {
 public:
  explicit RegisteredTest(std::function<void()> body) : body_(std::move(body)) {}
  void TestBody() override { body_(); }

 private:
  std::function<void()> body_;
};

static inline bool register_tests(const char* name, const char* file, int line,
                                  std::unique_ptr<Subject> (*make)(), TestOptions options) {
  const std::filesystem::path here = std::filesystem::path(file).parent_path();
  for (std::filesystem::path& known : options.known) known = here / known;
  const auto add = [&](const char* test, const std::function<void(Suite&)>& body) {
    // The factory's result names the fixture, which must be that of a TEST in the same suite.
    ::testing::RegisterTest(name, test, nullptr, nullptr, file, line, [=]() -> ::testing::Test* {
      return new RegisteredTest([=] {
        Suite suite(make(), options,
                    {std::string("--gtest_filter=") + name + '.' + test,
                     "--gtest_also_run_disabled_tests"});
        if (keeps_no_assertions)
          suite.notes.emplace_back("not checked: the table's assertions, since NDEBUG is defined");
        body(suite);
        for (const std::string& note : suite.notes) std::cout << "tablefuzz: " << note << '\n';
      });
    });
  };
  const auto property = [=](Length length) {
    return [=](Suite& suite) {
      const ::testing::AssertionResult result = check_property(suite, length, options);
      if (!result) ADD_FAILURE_AT(file, line) << result.message();
      if (const std::string differences = suite.differences(); !differences.empty())
        ADD_FAILURE_AT(file, line) << differences;
    };
  };
  add("ShortSequencesMatchTheModel", property(Length::short_sequences));
  add("LongSequencesMatchTheModel", property(Length::long_sequences));
  if (options.regressions.empty()) return true;

  // One test for the whole folder: CTest lists tests when they are built, and would miss a file
  // that was added since.
  const auto folder = here / options.regressions;
  add("RegressionsPass", [=](Suite& suite) {
    const std::vector<std::filesystem::path> inputs = Suite::inputs(folder);
    if (inputs.empty()) GTEST_SKIP() << folder << " holds no scripts yet";
    for (const std::filesystem::path& input : inputs) {
      if (const auto report = suite.replay(input)) ADD_FAILURE_AT(input.c_str(), 1) << *report;
    }
    std::string unchecked;
    for (const std::string& each : suite.unchecked) unchecked += each + '\n';
    if (!unchecked.empty()) GTEST_SKIP() << unchecked;
  });
  return true;
}

}  // namespace tablefuzz::detail
