// `accept`, and the habits of tablefuzz.toml.
#include <fmt/format.h>

#include "session.h"

namespace tablefuzz {
namespace {

namespace fs = std::filesystem;

class Accept : public Session {
 protected:
  // What a search leaves behind. `differences` is a JSON list.
  static void last_run_showed(const std::string& subject, const std::string& differences) {
    write(
        "tablefuzz-out/campaign.json",
        fmt::format(R"({{"version":1,"latest":"{0}","subjects":{{"{0}":{{"differences":{1}}}}}}})",
                    subject, differences));
  }
  static std::string toml() { return read("tablefuzz.toml"); }
};

TEST_F(Accept, ChangesNothingButTheListInEachFormOfToml) {
  for (const auto& [before, after] : Files{
           {"[subject.engine]", "[subject.engine]\nhabits = [\"full-at=64\"]\n"},
           {"\xef\xbb\xbf[Subject.a] # é\r\n  map = 'é' # ]\r\n\r\n# end\r\n",
            "\xef\xbb\xbf[Subject.a] # é\r\n  map = 'é' # ]\r\n  habits = [\"full-at=64\"]\r\n\r\n"
            "# end\r\n"},
           {"[subject.a]\nmap = 'm'\nflags = [\n 'x', # y\n] # z\n",
            "[subject.a]\nmap = 'm'\nflags = [\n 'x', # y\n] # z\nhabits = [\"full-at=64\"]\n"},
           {"[subject.engine]\nHabits = [ ] # none",
            "[subject.engine]\nHabits = [\"full-at=64\" ] # none"},
           {"[subject.engine]\nhabits = 'emplace-overwrites' # one\n",
            "[subject.engine]\nhabits = ['emplace-overwrites', \"full-at=64\"] # one\n"},
           {"[subject.engine]\nhabits = ['emplace-overwrites',]\n",
            "[subject.engine]\nhabits = ['emplace-overwrites', \"full-at=64\",]\n"},
           {"[subject.engine]\nhabits = [\n\t'emplace-overwrites' # a, b]\n\t# c\n]\n",
            "[subject.engine]\nhabits = [\n\t'emplace-overwrites', # a, b]\n\t# "
            "c\n\t\"full-at=64\"\n]\n"},
           {"[subject.engine]\r\nhabits = [\r\n  'emplace-overwrites', # a\r\n]",
            "[subject.engine]\r\nhabits = [\r\n  'emplace-overwrites', # a\r\n  "
            "\"full-at=64\",\r\n]"},
           {"[subject.engine]\nhabits = ['full-at=32', # old\n 'emplace-overwrites']",
            "[subject.engine]\nhabits = [\"full-at=64\", # old\n 'emplace-overwrites']"},
           {"subject.a.map = 'm'\nruns = 1\n",
            "subject.a.map = 'm'\nsubject.a.habits = [\"full-at=64\"]\nruns = 1\n"},
           {"[subject]\n'a b' . map = 'm'\n",
            "[subject]\n'a b' . map = 'm'\n'a b' . habits = [\"full-at=64\"]\n"},
           {"\xef\xbb\xbfsubject.a = { map = 'é' } # b",
            "\xef\xbb\xbfsubject.a = { map = 'é', habits = [\"full-at=64\"] } # b"},
           {"subject = { a.map = 'm' }",
            "subject = { a.map = 'm', \"a\".habits = [\"full-at=64\"] }"},
           {"subject.engine = {}", "subject.engine = {habits = [\"full-at=64\"]}"},
           {"habits = ['full-at=64']\n[subject.engine]",
            "habits = ['full-at=64']\n[subject.engine]"}}) {
    write("tablefuzz.toml", before);
    run(0, "tablefuzz accept full-at=64");
    EXPECT_EQ(toml(), after);
    EXPECT_TRUE(holds(run(0, "tablefuzz accept full-at=64").out, "already accepts full-at=64"));
    EXPECT_EQ(toml(), after);
  }
}

TEST_F(Accept, TakesWhatTheLastRunShowedAndGivesItToThatSubject) {
  write("tablefuzz.toml", "[subject.a]\nmap = 'A'\n[subject.b]\nmap = 'B'\n");
  EXPECT_TRUE(holds(run(2, "tablefuzz accept").err, "holds no run"));
  last_run_showed("a", R"(["does-not-compile=at", "does-not-compile=count"])");
  EXPECT_TRUE(holds(run(2, "tablefuzz accept --subject b").err, "holds no run of b"));
  EXPECT_TRUE(holds(run(2, "tablefuzz accept full-at=8").err, "give --subject with one of a, b"));
  EXPECT_EQ(run(0, "mkdir below && cd below && tablefuzz accept --json").json().at("subject"), "a");
  run(0, "tablefuzz accept refuses-keys=0,-1 --subject B");
  const std::string accepted = toml();
  EXPECT_EQ(accepted, R"([subject.a]
map = 'A'
habits = ["does-not-compile=at", "does-not-compile=count"]
[subject.b]
map = 'B'
habits = ["refuses-keys=0,-1"]
)");

  last_run_showed("a", "[]");
  EXPECT_TRUE(holds(run(0, "tablefuzz accept").out, "nothing to accept"));
  last_run_showed("Other", R"(["full-at=8"])");
  EXPECT_TRUE(holds(run(2, "tablefuzz accept").err, "Other is no subject of tablefuzz.toml"));
  EXPECT_EQ(toml(), accepted);
}

TEST_F(Accept, WithAllTakesWhatEachSubjectsLastRunShowed) {
  write("tablefuzz.toml",
        "[subject.a]\nmap = 'A'\n[subject.b]\nmap = 'B'\n[subject.c]\nmap = 'C'\n");
  EXPECT_TRUE(holds(run(2, "tablefuzz accept --all").err, "has a run"));
  run(0, "mkdir -p tablefuzz-out");
  write("tablefuzz-out/campaign.json", R"({"version": 1, "latest": "c", "subjects": {
    "a": {"differences": ["full-at=8"]}, "c": {"differences": ["moves-entries"]}}})");
  EXPECT_TRUE(holds(run(2, "tablefuzz accept --all full-at=9").err, "name no subject or habit"));
  EXPECT_EQ(
      run(0, "tablefuzz accept --all --json").json().at("subjects").dump(),
      R"([{"accepted":["full-at=8"],"subject":"a"},{"accepted":["moves-entries"],"subject":"c"}])");
  EXPECT_EQ(toml(), R"([subject.a]
map = 'A'
habits = ["full-at=8"]
[subject.b]
map = 'B'
[subject.c]
map = 'C'
habits = ["moves-entries"]
)");
}

TEST_F(Accept, AListOfKeysAddsUpAndASizeIsReplaced) {
  write("tablefuzz.toml",
        "habits = 'full-at=8'\n[subject.engine]\nhabits = ['Full_At=9', 'refuses-keys=0']");
  run(0, "tablefuzz accept full-at=8 refuses-keys=0,1 refuses-keys=1 refuses-keys=2");
  EXPECT_TRUE(holds(toml(), R"(["full-at=8", "refuses-keys=0,1", "refuses-keys=2"])"));
}

TEST_F(Accept, TakesNoNameThatIsNoHabit) {
  write("tablefuzz.toml", "[subject.engine]");
  EXPECT_TRUE(holds(run(2, "tablefuzz accept full-at=8 emplace-overwrite").err,
                    "the nearest are emplace-overwrites"));
  last_run_showed("engine", R"(["get: missing, after erase"])");
  EXPECT_TRUE(holds(run(2, "tablefuzz accept").err, "no habit is called"));
  EXPECT_EQ(toml(), "[subject.engine]");
  write("tablefuzz.toml", "[subject.engine]\nhabits = ['ful-at=8']");
  EXPECT_TRUE(
      holds(run(2, "tablefuzz list").err, "tablefuzz.toml:2: \"habits\": no habit is called"));
}

// Only `contains`, `count` and `emplace` are wrong. The rest of what does not compile was never
// offered: the implicit copy, and insert and erase with other arguments than an entry or a key.
constexpr const char* map_with_typos = R"(
#include <list>
#include <memory>
#include <vector>
template <class K, class V> struct Table {
  using value_type = std::pair<const K, V>;
  using iterator = typename std::list<value_type>::iterator;
  std::list<value_type> entries;
  std::vector<std::unique_ptr<int>> spare;
  iterator begin() { return entries.begin(); }
  iterator end() { return entries.end(); }
  iterator find(const K& key) {
    auto at = begin();
    while (at != end() && at->first != key) ++at;
    return at;
  }
  template <class P> std::pair<iterator, bool> insert(P&& entry) {
    if (find(entry.first) != end()) return {find(entry.first), false};
    return {entries.insert(end(), entry), true};
  }
  template <class Q> std::size_t erase(const Q& key) {
    if (find(key) == end()) return 0;
    entries.erase(find(key));
    return 1;
  }
  bool contains(const K& key) { return entries.fnd(key) != end(); }
  auto count(const K& key) { return entries.cnt(key); }
  template <class... A> std::pair<iterator, bool> emplace(A&&... a) { return entries.mplace(a...); }
  void clear() { entries.clr(); }
};)";

TEST_F(Accept, SettlesMembersThatDoNotCompileWhichEveryRunReportsUntilThen) {
  write("table.h", map_with_typos);
  run(0,
      R"(tablefuzz init --map 'Table<int, int>' --include table.h -- -O0 '-DTABLEFUZZ_OMIT="clear"')");
  const std::string search = "tablefuzz check --runs 5 --seed 1 --json";
  run(1, search);
  const Said cached = run(1, search);
  EXPECT_FALSE(holds(cached.err, "compiling"));
  const auto findings = cached.json().at("findings");
  ASSERT_EQ(findings.size(), 1U);
  const std::string habit = findings.at(0).at("habit");
  EXPECT_EQ(habit, "does-not-compile=contains,count,emplace");
  EXPECT_TRUE(holds(findings.at(0).at("got"), "table.h:26:"));

  run(1, "tablefuzz replay tablefuzz-out/findings --junit a.xml");
  EXPECT_TRUE(holds(read("a.xml"), habit + R"(" type="difference">)"));
  run(0, "tablefuzz accept");
  run(0, search);
}

TEST_F(Accept, WithoutAFileItPrintsTheOptionsThatInitSaves) {
  last_run_showed("M", R"(["full-at=8", "refuses-keys=0,-1"])");
  const std::string advice = run(2, "tablefuzz accept").err;
  EXPECT_TRUE(holds(advice, " --habit full-at=8 --habit refuses-keys=0,-1\n"));
  EXPECT_TRUE(holds(advice, "tablefuzz init"));
  EXPECT_FALSE(fs::exists("tablefuzz.toml"));

  run(0, "tablefuzz init --map M --habit refuses-keys=0,-1 && tablefuzz accept");
  EXPECT_TRUE(holds(toml(), "\nhabits = [\"refuses-keys=0,-1\", \"full-at=8\"]\n"));
}

TEST_F(Accept, KeepsALinkAndAModeAndLosesNothingOnAFullDisk) {
  const std::string before = "# mine\n[subject.engine]\n";
  write("kept/real.toml", before);
  run(0, "chmod 640 kept/real.toml && ln -s kept/real.toml tablefuzz.toml");
  for (const char* command : {"accept full-at=8", "init --map M"}) {
    // Through a pipe, since the limit would keep the message from a file.
    EXPECT_TRUE(holds(run(2, fmt::format("ulimit -f 0; tablefuzz {} 2>&1", command)).out,
                      "cannot write tablefuzz.toml"));
    EXPECT_EQ(files_in("kept").size(), 1U);
    EXPECT_EQ(toml(), before);
  }
  run(0, "tablefuzz accept full-at=8");
  EXPECT_TRUE(fs::is_symlink("tablefuzz.toml"));
  EXPECT_EQ(fs::status("kept/real.toml").permissions(), fs::perms(0640));
  EXPECT_EQ(read("kept/real.toml"), before + "habits = [\"full-at=8\"]\n");
}

TEST_F(Accept, AReplayLineCarriesOnlyTheHabitsThatTheFileLacks) {
  write("tablefuzz.toml",
        "habits = 'not-exception-safe'\n[subject.tutorial]\nhabits = ['full-at=99']");
  write("a.ops", overwrite_script);
  const auto result = run(1, "tablefuzz replay a.ops --habit refuses-keys=7,-7 --json").json();
  EXPECT_EQ(result.at("findings").at(0).at("replay"),
            "tablefuzz replay a.ops --subject tutorial --habit refuses-keys=7,-7");
}

}  // namespace
}  // namespace tablefuzz
