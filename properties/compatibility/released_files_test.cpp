// The folder 0.1.0/ holds what that version wrote: scripts, a campaign, JSON and its flags.
#include <sstream>

#include "session.h"

namespace tablefuzz {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

const fs::path released = TABLEFUZZ_SOURCE_DIR "/properties/compatibility/0.1.0";

// Each field of `old` is in `now`, with a value of the same type.
void expect_fields_of(const json& old, const json& now) {
  if (old.is_array() && !old.empty() && !now.empty()) expect_fields_of(old[0], now[0]);
  if (!old.is_object()) return;
  for (const auto& [name, value] : old.items()) {
    ASSERT_TRUE(now.contains(name)) << name;
    EXPECT_STREQ(now[name].type_name(), value.type_name()) << name;
    expect_fields_of(value, now[name]);
  }
}

// The script of each finding, by its identity. One that is listed under another has no script.
std::map<std::string, std::string> findings_in(const json& result) {
  std::map<std::string, std::string> scripts;
  for (const json& finding : result["findings"]) scripts[finding["identity"]] = finding["script"];
  return scripts;
}

class Released : public Session {
 protected:
  void SetUp() override {
    Session::SetUp();
    fs::copy(released, ".", fs::copy_options::recursive);
  }
  static json saved(const std::string& name) { return json::parse(read("json/" + name + ".json")); }
};

TEST_F(Released, BytesMeanTheSameScripts) {
  for (const char* folder : {"bytes", "campaign/corpus"}) {
    for (const fs::directory_entry& input : fs::directory_iterator(folder)) {
      const std::string name = input.path().filename();
      EXPECT_EQ(run(0, "tablefuzz show " + input.path().string()).out,
                read("shown/" + name + ".ops"));
    }
  }
}

TEST_F(Released, EachFindingFailsAsItDid) {
  const auto findings = findings_in(saved("replay"));
  ASSERT_FALSE(findings.empty());
  for (const auto& [identity, script] : findings) {
    const json now = run(1, "tablefuzz replay --subject tutorial --json " + script).json();
    EXPECT_EQ(now["findings"][0]["identity"], identity);
    expect_fields_of(saved("replay"), now);
  }
}

TEST_F(Released, ACampaignGoesOnWithAllThatItHeld) {
  const auto scripts = [] {
    return json::parse(read("campaign/campaign.json"))["subjects"]["tutorial"]["scripts"];
  };
  const int before = scripts();
  const Files files = files_in("campaign");
  const json now =
      run(1, "tablefuzz check --subject tutorial --out campaign --keep-going --runs 1 --json")
          .json();
  expect_fields_of(saved("fuzz"), now);
  EXPECT_GT(scripts(), before);
  for (const auto& [file, contents] : files) {
    EXPECT_TRUE(file.ends_with(".json") || read(file) == contents) << file;
  }
}

TEST_F(Released, TheOtherCommandsKeepTheirJson) {
  expect_fields_of(saved("list"), run(0, "tablefuzz list --subject tutorial --json").json());
  expect_fields_of(saved("merge"), run(1,
                                       "tablefuzz merge campaign/corpus campaign/findings "
                                       "--subject tutorial --json")
                                       .json());
}

TEST_F(Released, EachCommandKeepsItsFlags) {
  std::istringstream lines(read("flags.txt"));
  for (std::string command, flags; lines >> command && std::getline(lines, flags);) {
    const std::string help = run(0, "tablefuzz " + command + " --help").out;
    std::istringstream words(flags);
    for (std::string flag; words >> flag;) EXPECT_TRUE(holds(help, flag)) << command;
  }
}

}  // namespace
}  // namespace tablefuzz
