// `tablefuzz size`, run as a user runs it.
#include <gtest/gtest.h>

#include <cstdint>
#include <fstream>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tablefuzz/sandbox/process.h"

namespace {

using Arguments = std::vector<std::string>;
using Numbers = std::vector<std::uint64_t>;

std::string size(Arguments arguments, int expected_status = 0) {
  arguments.insert(arguments.begin(), {TABLEFUZZ_COMMAND, "size"});
  tablefuzz::Child child(arguments);
  const tablefuzz::Exit exit = child.wait();
  EXPECT_EQ(exit.signal, 0) << child.output;
  EXPECT_EQ(exit.code, expected_status) << child.output;
  return child.output;
}

nlohmann::json wow_report(Arguments arguments) {
  arguments.insert(arguments.end(), {"--layout", "wow", "--json"});
  return nlohmann::json::parse(size(arguments));
}

std::uint64_t wow_bytes(const Arguments& arguments) { return wow_report(arguments).at("bytes"); }

Numbers bytes_of_each(const nlohmann::json& rows) {
  Numbers bytes;
  for (const auto& row : rows) bytes.push_back(row.at("bytes"));
  return bytes;
}

std::string save_script(const std::string& name, const std::string& text) {
  std::string path = testing::TempDir() + "tablefuzz size " + name;
  std::ofstream(path) << text;
  return path;
}

TEST(SizeCommand, PrintsTheBytesAndTheirBreakdown) {
  EXPECT_EQ(size({"--layout", "WoW", "--list", "5", "--map", "3"}),
            "324 bytes in the wow layout\n"
            "  tables                    1 x  36 =         36\n"
            "  array slots               8 x  16 =        128\n"
            "  hash nodes                4 x  40 =        160\n");
  EXPECT_TRUE(size({}).starts_with("64 bytes in the lua51-x64 layout\n"));
}

TEST(SizeCommand, PricesEachKindOfObject) {
  EXPECT_EQ(wow_bytes({"--list", "0", "--map", "0"}), 36U);
  EXPECT_EQ(wow_bytes({"--list", "3", "--map", "1", "--literal"}), 124U);
  EXPECT_EQ(wow_bytes({"--list", "1", "--map", "3", "--map-first"}), 196U);
  EXPECT_EQ(wow_bytes({"--list", "010"}), 292U);
  EXPECT_EQ(wow_bytes({"--list", "536870912"}), 8'589'934'628U);
  EXPECT_EQ(wow_bytes({"--closure", "a,b,c", "--closure", "a, b"}), 172U);
  EXPECT_EQ(wow_bytes({"--closures", "2", "--references", "5", "--upvalues", "3"}), 172U);
  EXPECT_EQ(wow_bytes({"--closures", "1", "--upvalues", "2"}), 100U);
  EXPECT_EQ(wow_bytes({"--string", "[a,b]", "--string", "[a,b]", "--string", ""}), 39U);
  EXPECT_EQ(wow_bytes({"--frames", "2", "--list", "1"}), 204U);
}

TEST(SizeCommand, ListsTheGrowthSteps) {
  EXPECT_EQ(bytes_of_each(wow_report({"--list", "8", "--map", "1", "--steps"}).at("steps")),
            (Numbers{36, 52, 68, 100, 164, 204}));
}

TEST(SizeCommand, GivesTheCostAfterEachOperationOfAScript) {
  const auto report = wow_report(
      {"--script", save_script("shrink.ops", "fill 1 100\r\ndrain 2 100\r\nset \"x\" 1\r\n")});
  EXPECT_EQ(bytes_of_each(report.at("steps")), (Numbers{2084, 2084, 92}));
  EXPECT_EQ(report.at("steps").at(1).at("after"), "drain 2 100");
  EXPECT_EQ(report.at("bytes"), 92);
}

TEST(SizeCommand, NamesWhatIsWrongWithBadInput) {
  const std::vector<std::pair<Arguments, std::string>> cases = {
      {{"--list", "-1"}, "--list takes a whole number"},
      {{"--map", "1.5"}, "--map takes a whole number"},
      {{"--frames", "1099511627777"}, "from 0 to 1099511627776"},
      {{"--list", "99999999999999999999"}, "from 0 to 1099511627776"},
      {{"--layout", "lua54"}, "lua51-x64"},
      {{"--closures", "1", "--references", "3", "--upvalues", "2"}, "at most once"},
      {{"--script", "no-such.ops"}, "no-such.ops"},
      {{"--script", save_script("wrong.ops", "set 1 1\nsett 2 2\n")}, "wrong.ops:2"},
  };
  for (const auto& [arguments, cause] : cases) {
    EXPECT_NE(size(arguments, 2).find(cause), std::string::npos) << cause;
  }
}

}  // namespace
