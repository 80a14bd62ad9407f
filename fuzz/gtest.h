// One line in a GoogleTest file tests a table:
//
//   TABLEFUZZ_TEST_MAP(FlatMap, my::flat_map, .regressions = "regressions");
//
// It registers two RapidCheck properties and the replay of that folder. The arguments after the
// template are members of tablefuzz::TestOptions, in their order. This glue is a header so that it
// works with the GoogleTest and RapidCheck of the project that uses it.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <sstream>

#include "tablefuzz/map.h"
#include "tablefuzz/testing/suite.h"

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

// RapidCheck draws each case's seed and size. It does not shrink them: the suite shrinks the
// failing script itself, which keeps to the same failure and survives crashes.
inline ::testing::AssertionResult check_property(Suite& suite, Length length,
                                                 const TestOptions& options) {
  rc::detail::Configuration defaults;
  defaults.testParams.seed = options.seed;
  defaults.testParams.maxSuccess = options.cases;
  const char* overrides = std::getenv("RC_PARAMS");
  const rc::detail::TestParams parameters =
      rc::detail::configFromString(overrides != nullptr ? overrides : "", defaults).testParams;

  std::optional<std::string> report;
  const auto property = [&] {
    const auto seed = *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()));
    const int size = *rc::gen::withSize([](int drawn) { return rc::gen::just(drawn); });
    // RapidCheck runs a failing case again, and by then the suite has moved on to other scripts.
    if (!report) report = suite.search(length, seed, size);
    return !report;
  };
  rc::detail::TestListenerAdapter silent;
  const auto result =
      rc::detail::checkProperty(rc::detail::toProperty(property), {}, parameters, silent, {});
  if (result.is<rc::detail::SuccessResult>()) report = suite.finish();
  if (result.is<rc::detail::SuccessResult>() && !report) return ::testing::AssertionSuccess();

  std::ostringstream message;
  if (report) {
    message << *report;
  } else {
    rc::detail::printResultMessage(result, message);
  }
  message << "\nTo repeat the search: RC_PARAMS='seed=" << parameters.seed
          << " max_success=" << parameters.maxSuccess << " max_size=" << parameters.maxSize << "'";
  return ::testing::AssertionFailure() << message.str();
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
    ::testing::RegisterTest(name, test, nullptr, nullptr, file, line, [=] {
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
