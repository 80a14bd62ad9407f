#include "tablefuzz/subjects/lua_process/seed_scripts.h"

#include <fmt/format.h>

#include <algorithm>

#include "tablefuzz/script/text.h"

namespace tablefuzz::lua {
namespace {

// Values that a table might use as markers, the limits of each width of integer, and keys that a
// careless table might confuse with those that `neighbours` sets.
// clang-format off
constexpr std::string_view special_keys[] = {
    "1", "0", "-0.0", "-1", "3", "5", "1.0", "0.5", "1.5", "-1.5",
    "0/0", "1/0", "-1/0", "1e300", "5e-324",
    "2147483647", "2147483648", "4294967296", "4294967297", "-2147483648",
    "9007199254740992", "9007199254740993", "9223372036854775807",
    R"("")", R"("1")", R"("n")", R"("A")", R"("a\000")", R"("\255")", R"("true")",
    R"("a key that is too long to be interned by Lua 5.2 and later")",
    "true", "false", "{2}", "nil"};
// clang-format on
constexpr std::string_view neighbours = "fill 1 2\nset \"a\" 3\nset 2.5 4\nset {1} 5\n";

constexpr std::string_view reads = "walk\nwalk const\nlength\nnext nil\n";
constexpr std::string_view changing_walks = R"(walk-set 1 1 8
walk-set 1 1 9 const
step 1
step 2 2
erase-cursor 1
collect
step 1 1000000
step 2 1000000
walk-erase 2 2 const
walk-erase 1 1
)";

std::string calls_on_key(std::string_view key, std::string_view value, std::string_view style) {
  return fmt::format(
      "get {0} const\nset {0} {1} {2}\nget {0}\nget {0} const\nnext {0}\n{3}"
      "set {0} nil {2}\nget {0} const\n{3}set {0} 6 {2}\n",
      key, value, style, reads);
}

constexpr std::string_view weak_uses = R"(set {1} {2}
set "a" "b"
set 2 {3}
collect
garbage 1 1
garbage 1 2 3
garbage 1 3 3
garbage {4} 4 9
)";

// One script for each feature. A script is left out if the Lua lacks one of its verbs.
// clang-format off
constexpr std::string_view single_features[] = {
    // NOLINTBEGIN(bugprone-suspicious-missing-comma): a long script takes two lines.
    "fill 1 3\nset \"a\" 1\nset \"b\" 2\nwalk-nested 5",
    "fill 1 3\ndrain 1 3\nlist-append 7\nlist-append 8\nlist-insert 1 9\nlist-insert 4 6",
    "construct nil 3 0 0 2\nlist-append 4\nwalk-erase 1 1 const\nlist-append 5",
    "fill 1 5\nlist-remove\nlist-remove 1\nlist-remove 2\nerase 2\nlist-remove",
    "fill 5 1\nset 7 7\nerase 3\nlist-append 8\nlist-insert 2 9\nlist-remove 1",
    "fill 1 6\nlist-move 1 4 3\nlist-move 3 4 2\nlist-move 5 4 1\nlist-move 1 0 2",
    "b: fill 1 4\nb: erase 2\nfill 1 3\nlist-copy 1 4 2",
    "fill 1 9\nset 2 20\nset 5 -1\nset 7 3.0\nlist-sort\nlist-sort 1\nset 1 0.5\nlist-sort",
    "list-concat\nfill 1 4\nset 2 \"\"\nlist-concat\nlist-concat 3\nset 1 \"a\"\nlist-concat 1",
    "list-unpack\nfill 1 4\nset 2 false\nlist-unpack\nerase 3\nlist-unpack 6",
    "list-pack 0 1\nlist-pack 2 nil\nlist-pack 4 nil\nlength\nlist-pack 60 false",
    "fill 1 4\nset 2 false\nipairs\nerase 3\nipairs",
    "fill 1 3\nset \"a\" 1\nclear\nlength\nset \"b\" 1\nset 1 1\nwalk",
    "create 4 4\nlength\nfill 1 5\nset \"a\" 1\nlength",
    "alias-erase \"a\" 200\nalias-erase 1 200",
    "alias-newindex \"a\"\nalias-newindex 10\nalias-newindex 1",
    "alias-clear \"a\" 200\nalias-clear 1 200",
    "set {1} 1\nset {2} 2\nset \"a\" 3\nwalk-set 1 1 5 suspended\nwalk-erase 1 1 suspended",
    "set {1} 1\nset {2} 2\nset {3} 3\nwalk suspended\nwalk-erase 1 1 const suspended",
    "fill 1 2\nlength\nmeta-len 0\nlength\nmeta-len 7\nlength\nmeta-len 5\nlength\n"
    "meta-len 0\nlength",
    "construct nil 3 2 2 nil\nlength\nconstruct 2 3 0 0 9\nconstruct nil 0 0 3 1\n"
    "construct nil 51 0 2 1"};
// NOLINTEND(bugprone-suspicious-missing-comma)
// clang-format on

// A script that stores each of several values over one of another type.
std::string overwrites(std::string_view key, std::string_view style) {
  std::string text;
  for (const std::string_view value :
       {"1", R"("2")", "2.5", R"("0x10")", "true", "3", "3.0", "{1}", R"("1")", "1", "false"}) {
    text += fmt::format("set {0} {1} {2}\nget {0}\n", key, value, style);
  }
  return text;
}

// A script that uses the key, and again after the handler is set, changed and removed.
std::string handler_script(std::string_view verb, int first, int second, std::string_view key) {
  const std::string uses =
      verb == "meta-index"
          ? fmt::format("get {0}\nget {0} const\nset {0} false\nget {0}\nerase {0}\nget {0}\n", key)
          : fmt::format("set {0} 5\nset {0} 6\nwalk const\nerase {0}\nset {0} 7 moved\nerase {0}\n",
                        key);
  return fmt::format(
      "b: set {0} 4\n{1} 0\n{2}{1} {3}\n{2}{1} {4}\n{2}{1} 0\n{2}meta-remove\n{2}{1} {3}\n{2}", key,
      verb, uses, first, second);
}

}  // namespace

Seeds seed_scripts(const GeneratorOptions& options) {
  Seeds seeds;
  const auto add = [&](std::deque<Script>& scripts, std::string_view text) {
    Script script = parse_text(text);
    const auto is_lacking = [&](const Operation& operation) {
      const Family family = info(operation.verb).family;
      return (family == Family::lua || family == Family::cost) &&
             !options.verbs.has(operation.verb);
    };
    if (std::none_of(script.operations.begin(), script.operations.end(), is_lacking))
      scripts.push_back(std::move(script));
  };
  const auto add_feature = [&](std::string_view text) {
    add(seeds.small, text);
    add(seeds.hot, fmt::format("compare rarely\n{}", text));
  };
  for (const std::string_view text : single_features) add_feature(text);
  for (const std::string_view key : {"1", "\"a\""}) {
    for (const std::string_view style : {"", "moved"}) add_feature(overwrites(key, style));
    for (const int handler : {1, 2})
      add_feature(handler_script("meta-index", handler, 3 - handler, key));
    for (const int handler : {1, 2, 3})
      add_feature(handler_script("meta-newindex", handler, handler % 3 + 1, key));
  }
  for (const int mode : {1, 2, 3}) add(seeds.small, fmt::format("weak {}\n{}", mode, weak_uses));
  for (const std::string_view key : special_keys) {
    add(seeds.small, calls_on_key(key, "7", "") + "walk-erase 1 1\n");
    add(seeds.small, fmt::format("construct {0} 0 0 0 7\nconstruct {0} 2 1 0 {0}\n"
                                 "construct {0} 0 0 0 7 repeated",
                                 key));
  }
  add(seeds.small, "weak 2\ngarbage 1 1 300");
  add(seeds.small, "weak 1\ngarbage {1} 4 300\ngarbage 1 2 300");
  for (const std::string_view key : special_keys) {
    add(seeds.small, fmt::format("set {} 7\nstep 1\nerase-cursor 1\ncollect\nstep 1\n", key));
    add(seeds.small, fmt::format("compare rarely\n{}{}{}", neighbours,
                                 calls_on_key(key, key, "moved"), changing_walks));
  }
  add(seeds.small, "cost-memory 4096");
  for (const std::string_view key : {"0/0", "0.0", "-0.0", "1/0", "-1/0", "1e300", "4294967296.0"})
    add(seeds.stressed, calls_on_key(key, "7", ""));
  const auto add_filled = [&](int size) {
    for (const int first : {1, -size}) {
      add(seeds.large,
          fmt::format("compare rarely\nfill {} {}\n{}{}", first, first + size - 1,
                      calls_on_key(std::to_string(first + size), "7", "moved"), changing_walks));
    }
  };
  add_filled(20);
  if (options.most_bulk < 30'000) return seeds;
  add_filled(300);
  add(seeds.large, "construct nil 300 300 2 false");
  add(seeds.large, "construct nil 30000 0 0 2");
  add(seeds.large, "construct nil 13000 1000 2 2");
  add_filled(5'000);
  add(seeds.large, "construct nil 0 3 0 1\nwalk-hot");
  add(seeds.large, "fill 1 3\nwalk-hot");
  return seeds;
}

}  // namespace tablefuzz::lua
