// tablefuzz_audit and tablefuzz_operations.
#include <filesystem>
#include <fstream>
#include <map>

#include "lengths.h"
#include "subject_support.h"
#include "tablefuzz/adapter.h"
#include "tablefuzz/build/errors.h"
#include "tablefuzz/build/request.h"
#include "tablefuzz/gtest.h"
#include "tablefuzz/reproduce/cpp.h"
#include "tablefuzz/sandbox/linked_backend.h"
#include "tablefuzz/sandbox/process.h"
#include "window_hooks.h"
#include "word_list.h"

namespace tablefuzz {
namespace {

std::unique_ptr<Subject> window_template() {
  return TABLEFUZZ_MAP_OF(my::window_map, Elements::plain);
}
std::unique_ptr<Subject> word_list() { return adapter_subject<words::List>("words"); }

class Hooks : public testing::Test {
 protected:
  ~Hooks() override {
    words::flaw = words::Flaw::none;
    std::filesystem::remove(file);
    std::filesystem::remove(file + ".ops");
    std::filesystem::remove(file + ".cpp");
  }

  static std::string failure_of(const std::string& text) {
    const auto subject = word_list();
    const Script script = parse_text(text);
    LinkedBackend backend(*subject, make_plan(subject->contract()));
    const std::optional<Failure> failure = backend.judge(script, TimeLimit::full).failure;
    return failure ? failure->identity() + '\n' + describe(*failure, script) : "passed";
  }

  std::string replayed(std::unique_ptr<Subject> subject, const std::string& script) const {
    std::ofstream(file + ".ops") << script;
    return detail::Suite(std::move(subject), {}).replay(file + ".ops").value_or("passed");
  }

  const std::string file = testing::TempDir() + "hooks" + std::to_string(getpid());
};

#define EXPECT_HOLDS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

std::string search_of_window() {
  detail::Suite suite(window_template(), {});
  return detail::check_property(suite, detail::Length::short_sequences, {.cases = 50}).message();
}

TEST_F(Hooks, TheManualsOperationFindsItsBug) {
  const WindowBug planted(1);
  const std::string report = search_of_window();
  EXPECT_HOLDS(report, "result: the operation returns false, after call erase-below");
  EXPECT_HOLDS(report, "tablefuzz 3\nset 1 1\ncall erase-below 1 1\n\n");
}

TEST_F(Hooks, TheManualsAuditFindsItsBug) {
  const WindowBug planted(2);
  EXPECT_HOLDS(search_of_window(), "audit: at most half of the slots are dead, after erase");
}

TEST_F(Hooks, CorrectTablesPass) {
  expect_random_scripts_pass(*window_template());
  expect_random_scripts_pass(*word_list(), {.order = Order::insertion});
}

TEST_F(Hooks, WhatTheModelHoldsAfterwardsIsWhatTheTableMustHold) {
  const auto subject = word_list();
  Plan plan = make_plan(subject->contract());
  std::vector<std::string> held;
  const auto note = [&held](std::size_t, Table& table) {
    const auto& order =
        static_cast<words::List*>(table.object(detail::signature_with<words::List>()))->order;
    held.assign(order.begin(), order.end());
  };
  const Result result = run(parse_text("set 1 1\ncall PUSH_FRONT 2 0\nset 3 1\nget 2"), *subject,
                            plan, {.after_step = note});
  EXPECT_FALSE(result.failure);
  EXPECT_EQ(held, (std::vector<std::string>{"2", "1", "3"}));
  EXPECT_EQ(
      verdict_on(*subject, "set 1 1\ncall push-front 2 0\nset 3 1", {.order = Order::insertion}),
      "passed");
  EXPECT_EQ(verdict_on(*subject, "set 1 1\ncall push-front 2 0", {.order = Order::sorted}),
            "order: not sorted");
}

// Its entries are const, so `set` on a present key must erase it and insert it again.
struct ConstEntries {
  auto begin() const { return entries.begin(); }
  auto end() const { return entries.end(); }
  auto find(int key) const { return entries.find(key); }
  auto insert(const std::pair<const int, int>& entry) { return entries.insert(entry); }
  std::size_t erase(int key) { return entries.erase(key); }

  std::map<int, int> entries;
};

TEST(Overwriting, ByErasingAndInsertingMayMoveTheEntry) {
  EXPECT_EQ(verdict_on(*TABLEFUZZ_MAP(ConstEntries), "set 1 1\nset 1 2\nget 1"), "passed");
}

TEST_F(Hooks, AnyNameStaysText) {
  const std::string line = R"(call "Has \"it\"\010$key" 1 4000)";
  EXPECT_HOLDS(failure_of(line), R"(after call "Has \"it\"\010$key")"
                                 "\nfails at step 1: " +
                                     line + '\n');
}

TEST_F(Hooks, AThrowOrACrashIsTheHooks) {
  EXPECT_HOLDS(failure_of("call push-front 1 4000"),
               "error: tablefuzz_operations throws, after call push-front");
  EXPECT_HOLDS(failure_of("call add-plural 4000 4000"),
               "inside add-plural, of your tablefuzz_operations");
  words::flaw = words::Flaw::audit_throws;
  EXPECT_HOLDS(failure_of("set 1 1"), "audit: tablefuzz_audit throws");
  words::flaw = words::Flaw::audit_aborts;
  EXPECT_HOLDS(failure_of("set 1 1"), ", in tablefuzz_audit, after insert");
}

TEST_F(Hooks, OperationsThatCannotBeListedAreRefused) {
  using enum words::Flaw;
  for (const auto& [flaw, message] :
       {std::pair{listing_throws, "tablefuzz_operations throws: no list today"},
        {listing_aborts, "tablefuzz_operations crashes"},
        {repeated_name, "adds \"Push_Front\" twice"}}) {
    words::flaw = flaw;
    try {
      word_list();
      ADD_FAILURE() << message;
    } catch (const std::invalid_argument& error) {
      EXPECT_HOLDS(error.what(), message);
    }
  }
}

TEST_F(Hooks, AScriptThatCallsOneWhichIsGoneIsNotChecked) {
  EXPECT_EQ(replayed(window_template(), "call erase-below 1 1"), "passed");
  EXPECT_HOLDS(replayed(window_template(), "call erase-above 1 1"),
               "was not checked. It calls erase-above,");
}

TEST_F(Hooks, AStringThatNoScriptCanNameEndsTheRunAndIsNoFailure) {
  const auto subject = word_list();
  EXPECT_EQ(
      run(parse_text("call add-plural 1 4000"), *subject, make_plan(subject->contract())).stop,
      Stop::unnamed_entry);
}

TEST_F(Hooks, TheResultIsJudgedUnlessTheModelCannotTellUnnamedKeysApart) {
  const auto doubles = adapter_subject<lengths::Set<double>>("doubles");
  EXPECT_EQ(verdict_on(*doubles, "call add-two 1 1"), "passed");
  EXPECT_HOLDS(verdict_on(*doubles, "call say-false 1 1"), "the operation returns false");
  const auto structs = adapter_subject<lengths::Set<lengths::Length>>("structs");
  EXPECT_EQ(verdict_on(*structs, "call add-two 1 1"), "passed");
  EXPECT_HOLDS(verdict_on(*structs, "call say-false 1 1"), "the operation returns false");
}

TEST_F(Hooks, AScriptWithCallsThatWerePassedOverIsNotChecked) {
  std::string script = "fill 1 3000\n";
  for (int call = 0; call < 200; ++call) script += "call push-front 1 1\n";
  EXPECT_HOLDS(replayed(word_list(), script), "was not checked. It has so many calls");
}

TEST_F(Hooks, AMisspeltOneIsWarnedOf) {
  std::ofstream(file + ".cpp") << "// tablefuzz_other()\nvoid tablefuzz_operation(auto& add) {}\n"
                                  "const char* tablefuzz_audit(const auto&);";
  const cli::BuildRequest request = cli::make_request({.adapter = file + ".cpp"});
  ASSERT_EQ(request.notes.size(), 1U);
  EXPECT_HOLDS(request.notes[0], "call tablefuzz_operation: was tablefuzz_operations meant?");
  EXPECT_HOLDS(request.wrapper, "tablefuzz_detail_names_audit");
}

TEST_F(Hooks, CallsOnALargeTableAreRationedButTheLastIsMade) {
  constexpr std::size_t entries = 3000;
  const auto subject = word_list();
  Script script = parse_text(R"(fill 1 3000
                                call "has \"it\"\010$key" 1 1)");
  script.operations.resize(2000, script.operations.back());
  script.operations.back().value = Datum::integer(4000);
  words::entries_handed_over = 0;
  const Result result = run(script, *subject, make_plan(subject->contract()));
  ASSERT_TRUE(result.failure);
  EXPECT_EQ(result.failure->position.step, script.operations.size() - 1);
  EXPECT_GT(words::entries_handed_over, 10 * entries);
  EXPECT_LT(words::entries_handed_over, 200 * entries);
}

TEST_F(Hooks, AReproducerFailsByItselfAndOnlyWithTheBug) {
  const WindowBug planted(1);
  const auto subject = window_template();
  const Plan plan = make_plan(subject->contract());
  const Script script = parse_text("fill 1 20\ncall erase-below 0 1\ncall erase-below 5 1");
  Trace trace;
  const Result result = run(script, *subject, plan, {.trace = &trace});
  ASSERT_TRUE(result.failure);
  const TracedRun traced{plan, script, trace, &*result.failure};
  const std::string program =
      cpp_program(traced, cpp_syntaxes(*subject, traced).front(),
                  {.headers = {TABLEFUZZ_SOURCE_DIR "/docs/examples/window_hooks.h"}});
  EXPECT_HOLDS(program, "for (int i = 1; i <= 20; ++i) should_hold.emplace(i, i);");
  std::ofstream(file + ".cpp") << program;
  Child compiler({CXX_COMPILER, "-std=c++20", "-DWINDOW_BUG=atoi(getenv(\"BUG\"))", file + ".cpp",
                  "-o", file});
  ASSERT_TRUE(compiler.wait().success()) << compiler.output << program;
  EXPECT_FALSE(Child({"env", "BUG=1", file}).wait().success()) << program;
  EXPECT_TRUE(Child({"env", "BUG=0", file}).wait().success()) << program;
}

std::string errors_of_wrong_hooks(const char* macro) {
  const std::string source = TABLEFUZZ_SOURCE_DIR "/properties/own/wrong_hooks.inc";
  Child compiler({CXX_COMPILER, "-std=c++20", "-fsyntax-only", "-ftemplate-backtrace-limit=0",
                  macro, "-I", INCLUDE_ROOT, "-xc++", source});
  compiler.wait();
  return compiler.output;
}

TEST_F(Hooks, AnErrorInAHooksBodyIsShownInAFewLines) {
  const std::string message =
      cli::explain_compile_error("t", errors_of_wrong_hooks("-DWRONG_BODY"));
  EXPECT_HOLDS(message, "one of your hooks does not compile");
  EXPECT_HOLDS(message, "no_such_member");
  EXPECT_LT(std::ranges::count(message, '\n'), 5) << message;
}

TEST_F(Hooks, EachWrongSignatureGivesOneErrorThatShowsTheRightOne) {
  const std::string output = errors_of_wrong_hooks("-UWRONG_BODY");
  EXPECT_LT(std::ranges::count(cli::explain_compile_error("t", output), '\n'), 5);
  std::istringstream lines(output);
  int errors = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.find("error: ") == line.npos) continue;
    ++errors;
    EXPECT_HOLDS(line, "tablefuzz: ");
    EXPECT_HOLDS(line, "auto& map");
  }
  EXPECT_EQ(errors, 13) << output;
}

}  // namespace
}  // namespace tablefuzz
