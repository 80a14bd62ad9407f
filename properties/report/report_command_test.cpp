// `tablefuzz report`, as a user runs it.
#include <fstream>
#include <sstream>

#include "report_support.h"
#include "tablefuzz/build/installation.h"
#include "tablefuzz/campaign/folder.h"
#include "tablefuzz/sandbox/process.h"

namespace tablefuzz::report {
namespace {

class ReportCommand : public WithCampaignFolder {
 protected:
  // The exit status. It runs in `root`, with a build cache there.
  int tablefuzz(const std::vector<std::string>& arguments, const std::string& cache = "cache") {
    std::vector<std::string> words{"env", "-C", root, "XDG_CACHE_HOME=" + (root / cache).string(),
                                   TABLEFUZZ_COMMAND};
    words.insert(words.end(), arguments.begin(), arguments.end());
    words.insert(words.end(), {"--out", "out"});
    Child child(words);
    const Exit exit = child.wait();
    output = child.output;
    return exit.signal == 0 ? exit.code : -exit.signal;
  }

  std::size_t on_page(const std::string& part) const {
    std::ostringstream page;
    page << std::ifstream(out / "report.html").rdbuf();
    return occurrences(page.str(), part);
  }

  std::string output;
};

TEST_F(ReportCommand, RefusesAFolderWithNoCampaign) {
  EXPECT_EQ(tablefuzz({"report"}), 2);
  EXPECT_EQ(occurrences(output, "out: no such folder"), 1U) << output;
  EXPECT_FALSE(exists(out));

  create_directory(out);
  EXPECT_EQ(tablefuzz({"report", "--subject", "tutorial"}), 2);
  EXPECT_EQ(occurrences(output, "out holds no campaign"), 1U) << output;
  EXPECT_TRUE(is_empty(out));

  write_file(out / "campaign.json", "{");
  EXPECT_EQ(tablefuzz({"report"}), 2);
  EXPECT_EQ(occurrences(output, "campaign.json is damaged"), 1U) << output;
}

TEST_F(ReportCommand, TakesABuiltInSubjectFromTheCampaign) {
  Folder(out).save("tutorial", {.scripts = 1});
  save_finding("twice.ops", "hash identity\nset 1 1\nset 1 2\n");
  save_finding("fixed.ops", "hash identity\nget 1\n");
  ASSERT_EQ(tablefuzz({"report", "--json"}), 0) << output;
  EXPECT_EQ(occurrences(output, R"({"path":"out/report.html","subject":"tutorial","failing":1,)"
                                R"("fixed":1,"unchecked":0)"),
            1U)
      << output;
  EXPECT_EQ(on_page(" replay out/findings/twice.ops --subject tutorial<"), 1U);
  EXPECT_EQ(on_page("<g class='live added asked repeated'>"), 1U);
  // Nothing else is left: no profile, and no working folder.
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(out), {}), 3);
  EXPECT_FALSE(exists(root / "default.profraw"));

  if (cli::toolchain().llvm_cov.empty()) GTEST_SKIP() << "llvm-cov is not installed";
  EXPECT_EQ(on_page("<code>tutorial/tutorial_table.h</code>"), 1U);
  // No script has asked for the hash that the tutorial comes with, and both have used `get`.
  EXPECT_EQ(on_page("<td>0</td><td>    std::uint64_t sum = 0;<"), 1U);
  EXPECT_EQ(on_page("<td>0</td><td>  Value get("), 0U);
}

TEST_F(ReportCommand, DoesWithoutSourceCoverageIfItCannotCompile) {
  save_finding("twice.ops", "set 1 1\nset 1 2\n");
  ASSERT_EQ(tablefuzz({"report", "--subject", "tutorial"}, "out/findings/twice.ops"), 0) << output;
  EXPECT_TRUE(output.ends_with("out/report.html\n")) << output;
  EXPECT_EQ(on_page(">1 bug<"), 1U);
  EXPECT_EQ(on_page("Not measured."), 1U);
}

TEST_F(ReportCommand, NeverRunsWhatASavedFileNames) {
  Folder(out).save("--lua 'touch ran'", {.scripts = 1});
  save_finding("a.ops", "# get: stale, after overwrite\r\nset 1 1\r\nset 1 2\r\n");
  ASSERT_EQ(tablefuzz({"report"}), 0) << output;
  EXPECT_FALSE(exists(root / "ran"));
  EXPECT_EQ(on_page("<h3>get: stale, after overwrite</h3>"), 1U);
  EXPECT_EQ(on_page("<code>set 1 2</code>"), 1U);
  EXPECT_EQ(on_page("holds only what the folder has saved"), 1U);
}

TEST_F(ReportCommand, RechecksThroughAnInterpreter) {
  if (!Child({"lua5.1", "-v"}).wait().success()) GTEST_SKIP() << "lua5.1 is not installed";
  const std::string faulty =
      "env LUA_INIT=" +
      shell_quoted("@" TABLEFUZZ_SOURCE_DIR "/properties/subjects/lua/preludes/skips_zero.lua") +
      " lua5.1";
  save_finding("zero.ops", "set 0 1\nwalk\n");
  ASSERT_EQ(tablefuzz({"report", "--lua", faulty}), 0) << output;
  EXPECT_EQ(on_page(">1 bug<"), 1U);
  ASSERT_EQ(tablefuzz({"report", "--lua", "lua5.1"}), 0) << output;
  EXPECT_EQ(on_page(">1 fixed<"), 1U);
}

}  // namespace
}  // namespace tablefuzz::report
