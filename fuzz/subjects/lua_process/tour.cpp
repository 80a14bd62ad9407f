#include "tour.h"

#include <fmt/core.h>

#include "tablefuzz/script/text.h"

namespace tablefuzz::lua_programs {
namespace {

// Markers, edges of each width, and keys that a careless table takes for one of the neighbours.
// clang-format off
constexpr std::string_view tour_keys[] = {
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

std::string key_tour(std::string_view key, std::string_view value, std::string_view style) {
  return fmt::format(
      "get {0} const\nset {0} {1} {2}\nget {0}\nget {0} const\nnext {0}\n{3}"
      "set {0} nil {2}\nget {0} const\n{3}set {0} 6 {2}\n",
      key, value, style, reads);
}

}  // namespace

std::vector<Script> opening_tour() {
  std::vector<Script> scripts;
  const auto add = [&](const std::string& text) { scripts.push_back(parse_text(text)); };
  for (const std::string_view key : tour_keys) {
    add(key_tour(key, "7", "") + "walk-erase 1 1\n");
    add(key_tour(key, "false", "moved") + "walk-erase 1 1 const\n");
  }
  for (const std::string_view key : tour_keys) {
    add(fmt::format("set {} 7\nstep 1\nerase-cursor 1\ncollect\nstep 1\n", key));
    add(fmt::format("{}{}{}", neighbours, key_tour(key, key, "moved"), changing_walks));
  }
  for (const int size : {20, 300, 10'000}) {
    for (const int first : {1, -size}) {
      add(fmt::format("compare rarely\nfill {} {}\n{}{}", first, first + size - 1,
                      key_tour(std::to_string(first + size), "7", "moved"), changing_walks));
    }
  }
  return scripts;
}

}  // namespace tablefuzz::lua_programs
