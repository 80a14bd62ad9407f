// Each place at which a table stops its process has an identity of its own, with no help from a
// sanitizer's options: this is how a GoogleTest program or a bare target runs it.
#undef NDEBUG
#include <gtest/gtest.h>
#include <unistd.h>

#include <cassert>
#include <cstdio>
#include <cstdlib>

#include "plain_table.h"
#include "tablefuzz/sandbox/linked_backend.h"

namespace tablefuzz {
namespace {

enum class Ending : std::uint8_t { aborts, exits, vanishes, traps };

void end_with(Ending ending, const char* text, int line) {
  std::fprintf(stderr, "%s:%d: check failed: %s\n", __FILE__, line, text);
  if (ending == Ending::aborts) std::abort();
  if (ending == Ending::exits) std::exit(3);
  if (ending == Ending::vanishes) _exit(3);
  __builtin_trap();
}

void die(const char* text) {
  std::printf("%s\n", text);
  std::abort();
}

void oops(const char* text, std::int64_t key) {
  std::fprintf(stderr, "%s %d\n", text, static_cast<int>(key));
  std::abort();
}

// Setting the key N stops it at the N-th line after this one.
constexpr int line_of_key_0 = __LINE__ + 3;
struct StoppingTable : PlainTable {
  Answer store(const Call& call) override {
    const std::int64_t key = call.key.as_integer();
    assert(key != 1);
    assert(key != 2);
    if (key == 3) end_with(Ending::aborts, "key != 3", __LINE__);
    if (key == 4) end_with(Ending::exits, "key != 4", __LINE__);
    if (key == 5) end_with(Ending::vanishes, "key != 5", __LINE__);
    if (key == 6) end_with(Ending::traps, "key != 6", __LINE__);
    if (key == 7) die("key != 7");
    if (key == 8) die("key != 8");
    if (key == 9) std::abort();
    if (key == 10) std::exit(3);
    if (key == 11 || key == 12) oops("no room for", key);
    if (key == 13) oops("no slot for", key);
    return PlainTable::store(call);
  }
};

std::string place_of_key(int key) {
  return " at assertion_test.cpp:" + std::to_string(line_of_key_0 + key);
}

Violation of_output(const std::string& output) {
  const Result result = CrashTriage().examine({.signal = SIGABRT}, output, Progress(), Plan());
  return result.failure.value().violations.at(0);
}

TEST(Assertion, IsNamedAfterItsOwnLineAndGivesItsText) {
  SubjectOf<StoppingTable> subject;
  LinkedBackend backend(subject, make_plan(subject.contract()), CrashTriage({"addr2line"}));
  const auto of_key = [&backend](int key) {
    const Script script = parse_text("set " + std::to_string(key) + " 1");
    return backend.judge(script, TimeLimit::full).failure.value().violations.at(0);
  };
  for (int key = 1; key <= 8; ++key) {
    const Violation violation = of_key(key);
    EXPECT_EQ(violation.symptom, "abort" + place_of_key(key));
    EXPECT_NE(violation.got.find("key != " + std::to_string(key)), std::string::npos)
        << violation.got;
  }
  EXPECT_EQ(of_key(9).symptom, "abort" + place_of_key(9));
  EXPECT_EQ(of_key(10).symptom, "exit with status 3" + place_of_key(10));

  // Neither this handler's name nor its text says where it was called from.
  EXPECT_EQ(of_key(11).symptom, of_key(12).symptom);
  EXPECT_NE(of_key(11).symptom, of_key(13).symptom);
}

TEST(Assertion, InTheStandardLibraryIsNamedAfterTheTablesCall) {
  const Violation violation = of_output(
      "/usr/include/c++/12/bits/stl_vector.h:1123: reference std::vector<int>::operator[]"
      "(size_type): Assertion '__n < this->size()' failed.\n"
      "tablefuzz: stopped by abort\n"
      "    #0 in abort /lib/libc.so.6\n"
      "    #1 in std::vector::operator[] /usr/include/c++/12/bits/stl_vector.h:1123:2\n"
      "    #2 in my::map::erase /src/map.h:40:5\n");
  EXPECT_EQ(violation.symptom, "abort at map.h:40");
  EXPECT_EQ(violation.got, "stl_vector.h:1123: Assertion '__n < this->size()' failed.");
}

TEST(Assertion, ARustPanicIsNamedAfterItselfAndNotAfterTheOneThatItCauses) {
  const Violation violation = of_output(
      "thread '<unnamed>' panicked at src/lib.rs:12:5:\nno free slot\nnote: run with ...\n"
      "thread '<unnamed>' panicked at library/core/src/panicking.rs:221:5:\n"
      "panic in a function that cannot unwind\nstack backtrace:\n 0: a\n 1: b\n 2: c\n 3: d\n"
      "thread caused non-unwinding panic. aborting.\n");
  EXPECT_TRUE(violation.symptom.ends_with(" at lib.rs:12")) << violation.symptom;
  EXPECT_TRUE(violation.got.ends_with("no free slot")) << violation.got;
}

}  // namespace
}  // namespace tablefuzz
