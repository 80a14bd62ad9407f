// Scripts as people type them.
#include "tablefuzz/script/text.h"

#include <gtest/gtest.h>

#include "tablefuzz/script/load.h"

namespace tablefuzz {
namespace {

using Cases = std::initializer_list<std::pair<std::string, std::string>>;

// The script as it is printed, after its version line, or the message that refuses it.
std::string reading_of(const std::string& text) {
  try {
    return to_text(read_script(text, "my.ops")).substr(std::string_view("tablefuzz 1\n").size());
  } catch (const ScriptError& error) {
    return error.what();
  }
}

void expect_refusals(Cases cases) {
  for (const auto& [text, start] : cases) {
    EXPECT_EQ(reading_of(text).substr(0, start.size()), start) << text.substr(0, 80);
  }
}

TEST(Text, HowAFileIsSavedOrSpacedMakesNoDifference) {
  for (const char* text :
       {"tablefuzz 1\nset 1 \"aB #\"\nb: walk-erase 1 0 const\n",
        "set 1 \"aB #\"\r\nb: walk-erase 1 0 const\r\n", "set 1 \"aB #\"\rb: walk-erase 1 0 const",
        "\xef\xbb\xbfTABLEFUZZ 1\r\nSET 1 \"aB #\"\r\nB: Walk-Erase 1 0 CONST",
        "\n\n\tset\t1\t\"aB #\" \t\n \n  b:  walk-erase  1 0 const  \n\n",
        "# why\ntablefuzz 1 # v\nset 1 \"aB #\"#\"\nb: walk-erase 1 0 const#x",
        "a: set +1 'aB #'\nb:walk_erase 1.0 0x0 const",
        "set\302\2401 \"aB #\"\nb: walk-erase 1 0 const\xc2\xa0"}) {
    EXPECT_EQ(reading_of(text), "set 1 \"aB #\"\nb: walk-erase 1 0 const\n") << text;
  }
}

TEST(Text, LiteralsAreLuas) {
  for (const auto& [typed, printed] : Cases{{"NIL", "nil"},
                                            {"True", "true"},
                                            {"010", "10"},
                                            {"-0x1F", "-31"},
                                            {"1.", "1.0"},
                                            {".5", "0.5"},
                                            {"1E3", "1000.0"},
                                            {"0x1p-1", "0.5"},
                                            {"-0", "-0.0"},
                                            {"9007199254740993", "9007199254740993"},
                                            {"9223372036854775808", "9.223372036854776e+18"},
                                            {"math.huge", "1/0"},
                                            {"-inf", "-1/0"},
                                            {"NaN", "0/0"},
                                            {"@0x10", "@16"},
                                            {"{3}", "{3}"},
                                            {R"('a"b\'')", R"("a\"b'")"},
                                            {R"("\n\x41\65\0011")", R"("\010AA\0011")"},
                                            {"\"\xc3\xa9\"", R"("\195\169")"}}) {
    EXPECT_EQ(reading_of("get " + typed), "get " + printed + "\n");
  }
}

TEST(Text, WhatIsLeftOutHasItsDefault) {
  EXPECT_EQ(reading_of(""), "");
  EXPECT_EQ(reading_of("hash constant"), "hash constant 0\n");
  EXPECT_EQ(reading_of("hash good\nelements plain\nmodulus 0\nallocators equal\ncompare often"),
            "");
  EXPECT_EQ(reading_of("fill 1 1e3 1\nstep 1 1"), "fill 1 1000\nstep 1\n");
}

TEST(Text, AMistakeIsRefusedWithItsFileLineAndCause) {
  expect_refusals({
      {"walk\r\n\r\n# note\r\nsett 1 2", "my.ops:4: unknown operation \"sett\""},
      {"walk\rwalk\nset 1", "my.ops:3: VALUE is missing (the form is: set KEY VALUE [moved])"},
      {"b:", "my.ops:1: the operation is missing"},
      {"get 1 2", "my.ops:1: \"2\" is one word too many"},
      {"get 1 hinted", "my.ops:1: \"hinted\" is one word too many"},
      {"get apple", "my.ops:1: KEY is \"apple\", not a number, a string in straight quotes"},
      {"get 1,5", "my.ops:1: KEY is \"1,5\", not a number"},
      {"get --1", "my.ops:1: KEY is \"--1\", not a number"},
      {"get @4294967296", "my.ops:1: KEY is \"@4294967296\", not a number"},
      {"get \"a\nwalk", "my.ops:1: a string has no closing quote"},
      {R"(get "C:\data")", "my.ops:1: a string has a bad escape"},
      {R"(get "\256")", "my.ops:1: a string has a bad escape"},
      {"fill 1 2.5", "my.ops:1: LAST is \"2.5\", not a whole number"},
      {"fill \"1\" 2", "my.ops:1: FIRST is \"1\", not a whole number"},
      {"tablefuzz 4", "my.ops:1: this release reads versions 1 to 3, not \"4\""},
      {"fresh-memory 256", "my.ops:1: the byte is 256, past its limits of 0 to 255"},
      {"walk\ntablefuzz 1", "my.ops:2: \"tablefuzz\" must come before the first operation"},
      {"hash good\nhash few 2", "my.ops:2: \"hash\" is given twice"},
      {"hash bad", "my.ops:1: hash takes one of: good, identity, constant, few,"},
      {"hash few", "my.ops:1: the hash's amount is missing"},
      {"\xff\xfew", "my.ops:1: the file is UTF-16; save it as UTF-8"},
      {"\x1b[2j", R"(my.ops:1: unknown operation "\027[2j")"},
  });
}

TEST(Text, EachLimitIsAllowedAndNoMore) {
  const std::string most_keys = "fill 1 4194304\n";
  const std::string most_steps = most_keys + most_keys + most_keys + most_keys;
  const std::string longest(limits::string_bytes, 'x');
  for (const std::string& text : {most_steps, "get \"" + longest + "\"\n",
                                  std::string("drain 4503599627370496 4503599627370496\n")}) {
    EXPECT_TRUE(reading_of(text) == text) << text.substr(0, 80);
  }
  expect_refusals({
      {"fill 0 4194304", "my.ops:1: 4194305 keys are past the limit of 4194304 for one operation"},
      {"fill 1 1e15", "my.ops:1: 1000000000000000 keys are past the limit"},
      {most_steps + "walk", "my.ops:5: the script is past the limit"},
      {"get \"x" + longest + '"', "my.ops:1: a string is past the limit of 65535 bytes"},
      {"drain 4503599627370497 1", "my.ops:1: FIRST is 4503599627370497, past its limits"},
      {"fill 1 1/0", "my.ops:1: LAST is 1/0, past its limits"},
      {"fill 1 9 0", "my.ops:1: STRIDE is 0, past its limits of 1 to"},
      {"step 3", "my.ops:1: CURSOR is 3, past its limits of 1 to 2"},
      {"hash low-bits 64", "my.ops:1: the hash's amount is 64, past its limits of 1 to 63"},
  });
}

}  // namespace
}  // namespace tablefuzz
