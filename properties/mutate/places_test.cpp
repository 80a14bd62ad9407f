// Where slips go, and what each does once it is switched on.
#include <algorithm>

#include "session.h"
#include "tablefuzz/mutate/changed_lines.h"
#include "tablefuzz/mutate/journal.h"
#include "tablefuzz/mutate/planting.h"

namespace tablefuzz::mutate {
namespace {

using Changes = std::vector<std::string>;

class Planting : public Session {
 protected:
  static Places places_in(const std::string& name, const std::string& source) {
    write(name, source);
    const std::filesystem::path file = std::filesystem::canonical(name);
    Places places;
    add_places(parse(compiler_for(name), [&file](const auto&) { return std::vector{file}; }),
               places);
    return places;
  }

  static cli::Arguments compiler_for(const std::string& name) {
    if (name.ends_with(".c")) return {cli::toolchain().c_compiler, "-std=c99", name};
    return {cli::toolchain().cxx_compiler, "-std=c++20", name};
  }

  static Changes changes_of(const Places& places) {
    Changes changes;
    for (const auto& [path, file] : places) {
      for (const Place& place : file.places) changes.push_back(place.change);
    }
    return changes;
  }

  static Changes changes_in(const std::string& source) {
    return changes_of(places_in("table.cpp", source));
  }

  // What the source's `int answer(void)` returns under each slip. The empty change is no slip.
  static std::map<std::string, int> answers(const std::string& name, const std::string& source) {
    const Places places = places_in(name, source);
    Changes changes = changes_of(places);
    changes.emplace_back();
    write(name, plant(places.begin()->second, 0).text + R"(
      #include <stdio.h>
      static unsigned on;
      #ifdef __cplusplus
      bool tablefuzz_slip(unsigned number, int effect) noexcept
      #else
      _Bool tablefuzz_slip(unsigned number, int effect)
      #endif
      { return number == on && effect == 1; }
      int main(void) { for (; on < COUNT; ++on) printf("%d ", answer()); })");
    std::string command;
    for (const std::string& word : compiler_for(name)) command += shell_quoted(word) + ' ';
    std::istringstream printed(
        run(0, command + "-w -include " +
                   shell_quoted(TABLEFUZZ_SOURCE_DIR "/fuzz/mutate/prelude.h") +
                   " -DCOUNT=" + std::to_string(changes.size()) + " && ./a.out")
            .out);
    std::map<std::string, int> results;
    for (const std::string& change : changes) printed >> results[change];
    return results;
  }
};

TEST_F(Planting, FindsEachKindOfSlipEvenInATemplateThatNothingInstantiates) {
  EXPECT_EQ(
      changes_in(R"(
      template <class T> struct Table {
        int size = 0;
        bool full();
        bool add(T a, T b) {
          if (full()) return false;
          ++size;
          return a < b && !(a + b == 7);
        }
      };)"),
      (Changes{"replace `int size = 0` with `int size = 1`",
               "replace `if (full())` with `if (!(full()))`", "drop `return false;`",
               "replace `)) return false` with `)) return true`", "drop `++size;`",
               "replace `a < b` with `a <= b`",
               "replace `a < b && !(a + b == 7)` with `a < b || !(a + b == 7)`",
               "replace `!(a + b == 7)` with `(a + b == 7)`", "replace `a + b` with `a - b`",
               "replace `a + b == 7` with `a + b != 7`", "replace `+ b == 7` with `+ b == 8`"}));
}

TEST_F(Planting, PrintsAChangeThatBindsAsThePlantedOneDoes) {
  const Changes changes = changes_in(R"(
      int less(int a) { return a - 2U; }
      int times(int a) { return a * 0x10; }
      bool all(bool a, bool b, bool c) { return a && b && c; }
      bool any(bool a, bool b, bool c) { return a || b || c; })");
  for (const char* change :
       {"replace `return a - 2U` with `return a - 3U`",
        "replace `return a * 0x10` with `return a * (0x10 + 1)`",
        "replace `a && b` with `(a || b)`", "replace `a || b || c` with `(a || b) && c`"})
    EXPECT_EQ(std::count(changes.begin(), changes.end(), change), 1) << change;
}

TEST_F(Planting, LeavesAloneWhatIsNotRunOrIsNotTheTables) {
  EXPECT_EQ(changes_in(R"(
      #define MY_ASSERT(condition) ((condition) ? (void)0 : __builtin_trap())
      #define WIDTH 8
      #define _mm_shift(a, bits) ((a) << (int)(bits))
      template <int N> int get();
      template <int N> struct Table {
        static constexpr int most = N + 1;
        enum { mask = N - 1 };
        unsigned bits : 3;
        char bytes[N * 2];
        int* find(int key = 4) {
          static_assert(N > 0);
          constexpr int half = N / 2;
          const int twice = N * 2;
          int local[twice + 1];
          (void)key;
          MY_ASSERT(key > 0);
          __builtin_prefetch(local, 0, 3);
          switch (get<1 + 1>()) { case WIDTH + 1: default:; }
          if constexpr (N > 1) {}
          do {} while (0);
          int width = WIDTH, size = sizeof(key + 1), lanes = _mm_shift(key, 4);
          return 0;  // a < b
        }
      };
      #if 0
      int unused(int a) { return a + 1; }
      #endif
      const char* tablefuzz_audit(int size) { return size < 0 ? "negative" : nullptr; })"),
            Changes());
}

TEST_F(Planting, EachSlipDoesWhatItSaysInCAndInCpp) {
  const std::string source = R"(
      #define LIKELY(x) __builtin_expect(!!(x), 1)
      #define ADD(to, amount) do { \
        int added = amount;        \
        to += added;               \
        total *= 2;                \
      } while (0)
      int three = 3, none;
      struct Bits { unsigned low : 2; } bits;
      int answer(void) {
        int total = three * three;
        if (LIKELY(none < bits.low - three)) total += three; else ADD(total, three);
        return total + (three && none) + (three >= three);
      })";
  const std::map<std::string, int> expected{
      {"", 25},
      {"drop `total *= 2;`", 13},
      {"replace `total *= 2` with `total *= 3`", 37},
      {"replace `three * three` with `three / three`", 9},
      {"replace `if (LIKELY(none < bits.low - three))` with `if (!(LIKELY(none < bits.low - "
       "three)))`",
       13},
      {"replace `none < bits.low - three` with `none <= bits.low - three`", 25},
      {"replace `bits.low - three` with `bits.low + three`", 13},
      {"drop `total += three;`", 25},
      {"drop `ADD(total, three);`", 10},
      {"replace `total + (three && none)` with `total - (three && none)`", 25},
      {"replace `three && none` with `three || none`", 26},
      {"replace `total + (three && none) + (three >= three)` with `total + (three && none) - "
       "(three >= three)`",
       23},
      {"replace `three >= three` with `three > three`", 24}};
  EXPECT_EQ(answers("table.c", source), expected);
  EXPECT_EQ(answers("table.cpp", source), expected);
}

TEST_F(Planting, ATemplateStillServesClassesAndConstantExpressions) {
  const std::map<std::string, int> results = answers("table.cpp", R"(
      struct Big { int n; friend Big operator+(Big a, Big) { return a; } };
      template <class T> constexpr T sum(T a, T b) { return a + b; }
      struct Limits { static const int most = 5; };
      static_assert(sum(1, 2) == 3);
      int two = 2;
      int answer() { unsigned char narrow{100}; return sum(Big{two}, Big{two}).n * sum(narrow ? two : two, +Limits::most); })");
  EXPECT_EQ(results.at(""), 14);
  EXPECT_EQ(results.at("replace `a + b` with `a - b`"), -6);
}

TEST_F(Planting, AFileAsWindowsSavesItHasTheSamePlacesAndKeepsItsLines) {
  const std::string source =
      "#define SET(a) do { \\\nx = a; \\\n} while (0)\nint x;\nvoid f(int a) {\n  SET(a\n + "
      "x);\n}\n";
  std::string windows = "\xEF\xBB\xBF";
  for (const char letter : source) windows += letter == '\n' ? "\r\n" : std::string{letter};
  const Places places = places_in("windows.cpp", windows);
  EXPECT_EQ(changes_of(places),
            (Changes{"drop `x = a;`", "drop `SET(a + x);`", "replace `a + x` with `a - x`"}));
  EXPECT_EQ(changes_of(places), changes_in(source));
  const std::string planted = plant(places.begin()->second, 0).text;
  EXPECT_EQ(std::count(planted.begin(), planted.end(), '\n'), 8);
}

TEST_F(Planting, ABaseKeepsTheChangedLinesAndStaysText) {
  const auto changed = [](const char* name, const std::string& revision) {
    Places places =
        places_in(name, "int f(int a) { return a - a; }\nint g(int a) { return a * a; }\n");
    keep_changed_lines(places, revision);
    return changes_of(places);
  };
  write("table.cpp", "int f(int a) { return a - a; }\nint g(int a) { return a; }\n");
  run(0, "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm first");
  EXPECT_EQ(changed("table.cpp", "HEAD"), Changes{"replace `a * a` with `a / a`"});
  EXPECT_EQ(changed("new.cpp", "HEAD").size(), 2U);
  for (const char* wrong :
       {"no-such-branch", "--output=written", "HEAD; touch written", "$(touch written)"})
    EXPECT_THROW(changed("table.cpp", wrong), std::runtime_error) << wrong;
  EXPECT_FALSE(std::filesystem::exists("written"));
}

TEST_F(Planting, AJournalGivesBackItsWholeLinesAndOnlyUnderItsKey) {
  Slips slips{.all = std::vector<Slip>(3)};
  Journal journal("journal");
  journal.begin("key", slips);
  journal.record(2, Fate::caught);
  write("journal", read("journal") + "1");
  EXPECT_FALSE(journal.resume("another", slips));
  EXPECT_EQ(slips.count(Fate::unjudged), 3U);
  EXPECT_TRUE(journal.resume("key", slips));
  EXPECT_EQ(slips.all[2].fate, Fate::caught);
  EXPECT_EQ(slips.count(Fate::unjudged), 2U);
}

}  // namespace
}  // namespace tablefuzz::mutate
