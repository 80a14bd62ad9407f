// The drivers in docs/examples. Each gets a slip that only shows while SLIP is set, so that one
// build serves as the correct table and as the faulty one.
#include <cstdlib>

#include "session.h"

namespace tablefuzz {
namespace {

class ExampleDriver : public Session {
 protected:
  using Edits = std::vector<std::pair<std::string, std::string>>;

  static bool has_program(const std::string& name) {
    return std::system(("command -v " + name + " >/dev/null").c_str()) == 0;
  }

  static void copy_with(const std::string& file, const Edits& edits) {
    std::string text = read(TABLEFUZZ_SOURCE_DIR "/docs/examples/drivers/" + file);
    for (const auto& [before, after] : edits) {
      ASSERT_TRUE(holds(text, before));
      text.replace(text.find(before), before.size(), after);
    }
    write(file, text);
  }

  // `build` makes the program that `run_test` starts from the file `test`. Returns the finding.
  static nlohmann::json expect_slip_found(const std::string& command, const std::string& test,
                                          const std::string& build, const std::string& run_test) {
    const std::string driver = " --driver '" + command + "'";
    run(0, "tablefuzz fuzz --runs 40 --seed 1" + driver);
    nlohmann::json finding =
        run(1, "SLIP=1 tablefuzz fuzz --runs 900 --seed 1 --json" + driver).json()["findings"][0];
    const std::string script = finding["script"];
    EXPECT_EQ(run(0, "SLIP=1 tablefuzz show " + script + driver + " >" + test).err, "");
    run(0, build);
    run(0, run_test);
    run(0, "! SLIP=1 " + run_test);
    return finding;
  }
};

TEST_F(ExampleDriver, InPythonFindsASlipThatNeedsAForcedHash) {
  copy_with("driver.py", {{"        self.table[Key(key)] = value\n",
                           "        if 'SLIP' in os.environ and hash(Key(1)) == hash(Key(2)):\n"
                           "            value += 1\n"
                           "        self.table[Key(key)] = value\n"}});
  const nlohmann::json finding = expect_slip_found(TABLEFUZZ_PYTHON " -S driver.py", "test.py",
                                                   "true", TABLEFUZZ_PYTHON " -S test.py");
  EXPECT_TRUE(holds(finding["calls"], "force_hash("));
}

TEST_F(ExampleDriver, InPythonTakesStringKeysAndNamesAnExceptionByItsPlace) {
  copy_with("driver.py",
            {{"class Key(int)", "class Key(str)"},
             {"CALLS = \"", "CALLS = \"string_keys "},
             {"        return len(self.table)\n",
              "        if 'SLIP' in os.environ and any(len(k) > 30 for k in self.table):\n"
              "            raise KeyError(7)\n"
              "        return len(self.table)\n"}});
  const nlohmann::json finding = expect_slip_found(TABLEFUZZ_PYTHON " -S driver.py", "test.py",
                                                   "true", TABLEFUZZ_PYTHON " -S test.py");
  EXPECT_TRUE(holds(finding["identity"], "exception KeyError at driver.py:"));
}

TEST_F(ExampleDriver, InCppFindsASlipInACopy) {
  copy_with(
      "driver.cpp",
      {{"#include <unordered_map>\n", "#include <cstdlib>\n#include <unordered_map>\n"},
       {"{ map = other.map; }", "{ map = other.map; if (std::getenv(\"SLIP\")) map.erase(1); }"}});
  run(0, "g++ -std=c++20 -Wall -Wextra -Werror driver.cpp -o driver");
  expect_slip_found("./driver", "test.cpp", "g++ -std=c++20 test.cpp -o test", "./test");
}

TEST_F(ExampleDriver, InRustFindsAPanicThatNeedsAForcedHash) {
  if (!has_program("rustc")) GTEST_SKIP() << "it needs rustc";
  copy_with("driver.rs", {{"        self.0.insert(key, value);\n", R"(
        use std::hash::{BuildHasher, Hash, Hasher};
        let hash = |key: i64| {
            let mut hasher = self.0.hasher().build_hasher();
            key.hash(&mut hasher);
            hasher.finish()
        };
        assert!(hash(1) != hash(2) || std::env::var("SLIP").is_err());
        self.0.insert(key, value);
)"}});
  run(0, "rustc driver.rs");
  const nlohmann::json finding =
      expect_slip_found("./driver", "test.rs", "rustc test.rs", "./test");
  EXPECT_TRUE(holds(finding["identity"], "exception at driver.rs:"));
  EXPECT_TRUE(holds(finding["calls"], "force_hash("));
}

TEST_F(ExampleDriver, InGoFindsASlipInAWalk) {
  if (!has_program("go")) GTEST_SKIP() << "it needs go";
  copy_with("driver.go", {{"\t\tmet = append(",
                           "\t\tif key == 3 && os.Getenv(\"SLIP\") != \"\" {\ncontinue\n}\n"
                           "\t\tmet = append("}});
  run(0, "go build driver.go");
  const nlohmann::json finding =
      expect_slip_found("./driver", "shown.go", "go build shown.go", "./shown");
  EXPECT_EQ(finding["rule"], "walk");
}

}  // namespace
}  // namespace tablefuzz
