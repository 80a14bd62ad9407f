// What the page says, of a small table whose faults are set off by particular keys.
#include <unistd.h>

#include <map>
#include <sstream>

#include "report_support.h"
#include "tablefuzz/report/report.h"
#include "tablefuzz/report/snapshot.h"
#include "tablefuzz/sandbox/linked_backend.h"

namespace tablefuzz::report {
namespace {

// It keeps the first value of a key, and holds its entries in the order that they came.
class StubbornTable final : public Table {
 public:
  Answer lookup(const Call& call) override {
    const auto place = places_.find(fingerprint(call.key));
    if (place == places_.end()) return {.matches = 0};
    return {.matches = 1, .value = entries_[place->second].value};
  }

  Answer store(const Call& call) override {
    if (call.key == Datum::string("crash")) {
      std::fputs((hostile_text + '\n').c_str(), stderr);
      std::abort();
    }
    while (call.key == Datum::string("hang")) pause();
    if (places_.emplace(fingerprint(call.key), entries_.size()).second)
      entries_.push_back({call.key, call.value});
    return {};
  }

  void walk(const Call& /*call*/, Visitor& /*visitor*/) override {}

  std::vector<Slot> layout() override {
    std::vector<Slot> slots;
    for (const Entry& entry : entries_) {
      if (entry.key == Datum::string("undrawable")) std::abort();
      slots.push_back({.entry = entry});
    }
    return slots;
  }

 private:
  std::map<std::uint64_t, std::size_t> places_;
  std::vector<Entry> entries_;
};

class StubbornSubject final : public Subject {
 public:
  Contract contract() const override {
    return {.summary = hostile_text,
            .verbs = {Verb::get, Verb::set},
            .domain = Domain::lua51,
            .uncompiled = uncompiled};
  }
  std::unique_ptr<Table> make_table(Environment& /*environment*/, int /*index*/) override {
    return std::make_unique<StubbornTable>();
  }

  std::vector<UncompiledMember> uncompiled;
};

class ReportPage : public WithCampaignFolder {
 protected:
  Report examined(const std::vector<std::filesystem::path>& known = {}) {
    Report report = read_report(out, "stubborn");
    recheck_findings(report, replayer, known);
    capture_layouts(report, subject, plan);
    return report;
  }

  StubbornSubject subject;
  Plan plan = make_plan(subject.contract());
  Replayer::MakeBackend make_backend = [this](const Choices& choices, const Checks&) {
    return std::make_unique<LinkedBackend>(subject, make_plan(subject.contract(), choices));
  };
  Replayer replayer{{"stubborn"}, {}, make_backend};
};

TEST_F(ReportPage, MarkupStaysTextWhereverItComesFrom) {
  const std::string key = '"' + hostile_text + '"';
  save_finding("<img>.ops",
               "# get: " + hostile_text + "\nset " + key + " 1\nset " + key + " " + key);
  save_finding("crash.ops", "set \"crash\" 1\n");
  save_finding("unreadable.ops", hostile_text);
  write_file(root / "<img>.h", hostile_text + '\n');
  Report report = examined();
  ASSERT_EQ(report.count(Status::bug), 2U);
  report.subject = report.latest_subject = report.findings[0].replay = hostile_text;
  report.sources.files = {{root / "<img>.h", {{1, 0}}}};

  const std::string page = render_page(report);
  EXPECT_EQ(occurrences(page, "<img"), 0U);
  EXPECT_EQ(occurrences(page, "script>"), 0U);
  EXPECT_EQ(occurrences(page, "'alert"), 0U);
  for (const char* before : {"<h1>", "<code>set &quot;", "<title>slot 0: &quot;", "<pre>", "<td>",
                             "Replay <code>", "saved as “get: "}) {
    EXPECT_NE(occurrences(page, before + hostile_text_escaped), 0U) << before;
  }
}

TEST_F(ReportPage, AKnownBugIsShownOnceAndNotAsAFailure) {
  save_finding("stale.ops", "set 1 1\nset 1 2\n");
  write_file(root / "stale.ops", "set 1 1\nset 1 2\n");
  write_file(root / "crash.ops", "set \"crash\" 1\n");
  ASSERT_EQ(examined().count(Status::bug), 1U);

  const std::string page = render_page(examined({root / "stale.ops", root / "crash.ops"}));
  EXPECT_EQ(occurrences(page, ">2 known bugs<"), 1U);
  EXPECT_EQ(occurrences(page, "<span class='badge known'>Known bug<"), 2U);
  EXPECT_EQ(occurrences(page, "badge bad"), 0U);
}

TEST_F(ReportPage, ADifferenceIsAQuestionUntilItIsAccepted) {
  subject.uncompiled = {{"count", "no member named cnt", "$table.count($key);"}};
  save_finding("count.ops", "# habit: does-not-compile=count\nget 1\n");
  std::string page = render_page(examined());
  EXPECT_EQ(occurrences(page, ">1 difference<"), 1U);
  EXPECT_EQ(occurrences(page, "do not compile once they are called: count</h3>"), 1U);
  EXPECT_EQ(occurrences(page, "badge bad"), 0U);

  Replayer accepting{{"stubborn"}, {.habits = {"does-not-compile=count"}}, make_backend};
  Report report = read_report(out, "stubborn");
  recheck_findings(report, accepting);
  page = render_page(report);
  EXPECT_EQ(occurrences(page, ">1 accepted<"), 1U);
  EXPECT_EQ(occurrences(page, "Fixed"), 0U);
}

TEST(ReportHtml, TakesAnyBytesAndBracesAsText) {
  EXPECT_EQ(Html().add("<p>{}</p>", {std::string("{}\xff\0&\r\n", 7)}).markup(),
            "<p>{}\uFFFD\uFFFD&amp;\n</p>");
}

TEST(ReportHtml, AbridgesCounts) {
  EXPECT_EQ(abridged(999), "999");
  EXPECT_EQ(abridged(1234), "1.2k");
  EXPECT_EQ(abridged(999'999), "1.0M");
  EXPECT_EQ(abridged(UINT64_MAX), "18E");
}

TEST_F(ReportPage, AFindingIsFixedOnlyIfAllOfItRanAndPassed) {
  save_finding("a.ops", "# get: stale\nset 1 1\n");
  save_finding("b.ops", "# get: stale\nset 1 1\nerase 1\n");
  save_finding("c.ops", "# get: stale\n# subject: another\nset 1 1\n");
  save_finding("d.ops", "set 1 1\nset 1 2\n");
  save_finding("e.ops", "sett 1 1\n");
  std::map<std::string, Status> statuses;
  const Report report = examined();
  for (const SavedFinding& finding : report.findings)
    statuses[finding.file.stem()] = finding.status;
  EXPECT_EQ(statuses, (std::map<std::string, Status>{{"a", Status::fixed},
                                                     {"b", Status::unchecked},
                                                     {"c", Status::unchecked},
                                                     {"d", Status::bug},
                                                     {"e", Status::unreadable}}));
  EXPECT_EQ(report.findings.front().status, Status::bug);

  const std::string page = render_page(report);
  EXPECT_EQ(occurrences(page, "<li class='fails' data-step='2'><code>set 1 2</code>"), 1U);
  EXPECT_EQ(occurrences(page, "<dd class='got'>1</dd>"), 1U);
  EXPECT_EQ(occurrences(page, "was found on another"), 1U);
  EXPECT_EQ(occurrences(page, "e.ops:1:"), 1U);
}

TEST_F(ReportPage, KeepsThePicturesBeforeTheSubjectDiesOrHangs) {
  for (const std::string key : {"crash", "hang", "undrawable"})
    save_finding(key + ".ops", "set 1 1\nset 2 2\nset \"" + key + "\" 3\n");
  Report report = read_report(out, "stubborn");
  // Known already, which saves the wait.
  report.findings[1].failure = Failure{{{.rule = Rule::hang}}, {.step = 2}};
  capture_layouts(report, subject, plan);
  ASSERT_EQ(report.findings.size(), 3U);
  for (const SavedFinding& finding : report.findings)
    EXPECT_EQ(finding.pictured.pictures.size(), 2U) << finding.file;
}

TEST_F(ReportPage, StaysSmallForAHugeScriptAndTable) {
  const std::string long_key = '"' + std::string(60'000, 'k') + '"';
  std::string script = "fill 1 1000\n";
  for (int line = 0; line < 5000; ++line) script += "get 1\n";
  save_finding("huge.ops", script + "set " + long_key + " 1\nset " + long_key + " 2\nget 2\n");
  const Report report = examined();
  ASSERT_EQ(report.count(Status::bug), 1U);

  const std::string page = render_page(report);
  EXPECT_LT(page.size(), 250'000U);
  EXPECT_EQ(occurrences(page, "<li class='fails' data-step='5003'>"), 1U);
  EXPECT_EQ(occurrences(page, "4,963 earlier operations"), 1U);
  // The last slot, and no other, is new among the steps shown.
  EXPECT_EQ(occurrences(page, "<g class='live added"), 1U);
  EXPECT_EQ(occurrences(page, "<g class='live added asked'><title>slot 1000:"), 1U);
}

TEST_F(ReportPage, ShowsAnInputOfTheCorpusWhereNothingFailed) {
  Folder folder(out);
  folder.save("stubborn", {.scripts = 2});
  write_file(folder.corpus() / "dull", "get 1\n");
  write_file(folder.corpus() / "lively", "set 1 1\nset 2 2\n");
  const Report report = examined();
  ASSERT_TRUE(report.sample);
  EXPECT_EQ(report.sample->pictures.size(), 2U);
  EXPECT_EQ(occurrences(render_page(report), ">Nothing found<"), 1U);
}

TEST_F(ReportPage, NamesTheStatesAndOperationsNeverReached) {
  Tally tally{.scripts = 1, .search_seconds = 2, .timeline = {{1, 10, 20, 3}, {2, 1234, 20, 3}}};
  tally.grid[static_cast<int>(State::size_0)][static_cast<int>(Verb::set)] = 4321;
  Folder(out).save("stubborn", tally);
  const std::string page = render_page(examined());
  EXPECT_EQ(occurrences(page, "title='set, empty: 4,321'>4.3k<"), 1U);
  EXPECT_EQ(occurrences(page, "<span class='chip'>1 to 8 entries<"), 1U);
  EXPECT_EQ(occurrences(page, "<span class='chip'>the operation get<"), 1U);
  EXPECT_EQ(occurrences(page, "deletions outstanding"), 0U) << "this subject cannot erase";
  EXPECT_EQ(occurrences(page, "<b>1,234</b> edges"), 1U);
  EXPECT_EQ(occurrences(page, "came after 1 s of 2 s"), 1U);
}

TEST_F(ReportPage, SaysThatLlvmCovIsMissing) {
  save_finding("a.ops", "set 1 1\n");
  Report report = examined();
  report.sources = measure_sources(subject, plan, {report.findings[0].file}, {}, out);
  EXPECT_EQ(occurrences(render_page(report), "llvm-cov and llvm-profdata"), 1U);
}

TEST_F(ReportPage, LeadsWithTheTablesOwnHeaderAndNamesWhatWasNeverCalled) {
  Report report{.never_called = {"operator<"}};
  report.sources.files = {{"helper.h", {{1, 1}, {2, 1}, {3, 1}, {4, 0}, {5, 0}, {6, 0}}},
                          {"include/map.h", {{1, 1}, {2, 1}}}};
  report.sources.lead_with_own_header({"map.h"});
  const std::string page = render_page(report);
  EXPECT_EQ(
      occurrences(page, "<ul class='tiles'><li class='card'><b>100%</b>of the lines of map.h"), 1U);
  EXPECT_EQ(occurrences(page, "no script called: <code>operator&lt;</code>"), 1U);
}

TEST_F(ReportPage, AFindingIsRunWithTheChecksThatFoundIt) {
  save_finding("a.ops",
               "# get: stale\n# subject: stubborn\n# checks: stress-jit strict\nset 1 1\n");
  Checks asked;
  Replayer noting{{"stubborn"}, {}, [&](const Choices& choices, const Checks& checks) {
                    asked.insert(checks.begin(), checks.end());
                    return std::make_unique<LinkedBackend>(subject,
                                                           make_plan(subject.contract(), choices));
                  }};
  Report report = read_report(out, "stubborn");
  recheck_findings(report, noting);
  EXPECT_EQ(asked, (Checks{"stress-jit", "strict"}));
}

TEST(ReportSources, AreOnlyTheSubjectsOwn) {
  std::istringstream trace(
      "SF:/opt/include/tablefuzz/map.h\nDA:1,5\n"
      "SF:/usr/bin/../lib/gcc/x/12/../../../../include/c++/12/bits/move.h\nDA:1,5\n"
      "SF:/usr/include/library/unused.h\nDA:1,0\n"
      "SF:/usr/include/lua5.1/lua.h\nDA:1,5\n"
      "SF:/usr/include/assert.h\nDA:1,5\n"
      "SF:/home/me/unused.h\nDA:1,0\n"
      "SF:/usr/include/library/map.h\nDA:3,7\nDA:4,0\nBRDA:3,0,0,1\nend_of_record\n");
  const SourceCoverage coverage{read_lcov(trace)};
  ASSERT_EQ(coverage.files.size(), 2U);
  EXPECT_EQ(coverage.files[0].path, "/usr/include/library/map.h");
  EXPECT_EQ(coverage.files[1].path, "/home/me/unused.h");
  EXPECT_EQ(coverage.covered(), 1U);
  EXPECT_EQ(coverage.lines(), 3U);
}

Slot slot_with(int key, int value) {
  return {.entry = {Datum::integer(key), Datum::integer(value)}};
}

TEST(ReportSnapshot, MarksWhatAStepChanged) {
  LayoutDiff diff;
  diff.take({slot_with(1, 1), slot_with(2, 2), slot_with(3, 3), slot_with(4, 4), {}}, {});
  const Part part = diff.take({slot_with(1, 1),
                               slot_with(2, 9),
                               {},
                               {},
                               slot_with(4, 4),
                               slot_with(5, 5),
                               slot_with(1, 7)},
                              Datum::real(5))
                        .hash;
  std::vector<Mark> marks;
  marks.reserve(part.cells.size());
  for (const Cell& cell : part.cells) {
    marks.push_back(cell.mark);
    EXPECT_EQ(cell.asked, cell.key == "5");
    EXPECT_EQ(cell.repeated, cell.key == "1");
  }
  EXPECT_EQ(marks, (std::vector{Mark::none, Mark::overwritten, Mark::emptied, Mark::none,
                                Mark::moved, Mark::added, Mark::added}));
  EXPECT_EQ(part.slots_before, 5U);

  diff.skip_step();
  EXPECT_EQ(diff.take({slot_with(8, 8)}, {}).hash.cells.front().mark, Mark::none);
}

TEST(ReportSnapshot, OfALargeTableHasTheWholeChainOfTheKey) {
  std::vector<Slot> slots(1000);
  slots[100] = {.entry = slot_with(1, 1).entry, .next = 500, .home = 100};
  slots[500] = {.entry = slot_with(2, 2).entry, .next = 900, .home = 100};
  slots[900] = {.entry = slot_with(3, 3).entry, .next = 700, .home = 100};
  slots[700] = {.entry = slot_with(4, 4).entry, .next = 500, .home = 100};  // a loop
  LayoutDiff diff;
  diff.take(slots, {});
  const Snapshot snapshot = diff.take(slots, Datum::integer(3));
  std::string keys;
  for (const Cell& cell : snapshot.hash.cells) keys += cell.key;
  EXPECT_EQ(keys, "1243");
  EXPECT_EQ(snapshot.hash.cells.size(), most_cells);
  EXPECT_EQ(occurrences(slot_picture(snapshot).markup(), "class='chain'"), 4U);
}

}  // namespace
}  // namespace tablefuzz::report
