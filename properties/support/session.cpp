#include "session.h"

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <thread>

namespace tablefuzz {

namespace fs = std::filesystem;

testing::AssertionResult holds(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no \"" << part << "\" in:\n" << text;
}

void await(const std::function<bool()>& condition) {
  // Two minutes at the least, which only a failing test waits.
  for (int looks = 0; looks < 24'000; ++looks) {
    if (condition()) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  FAIL() << "waited in vain";
}

void Session::SetUp() {
  std::string name = fs::temp_directory_path() / "tablefuzz test XXXXXX";
  ASSERT_NE(mkdtemp(name.data()), nullptr);
  scratch_ = name;
  start_ = fs::current_path();
  fs::current_path(scratch_);
  static const std::string path =
      std::string(TABLEFUZZ_COMMAND_DIR ":" TABLEFUZZ_TARGETS_DIR ":") + std::getenv("PATH");
  setenv("PATH", path.c_str(), 1);
  setenv("XDG_CACHE_HOME", TABLEFUZZ_CACHE_DIR, 1);
  setenv("TRAPPED_TABLE", TABLEFUZZ_SOURCE_DIR "/properties/cli/trapped_table.cpp", 1);
  unsetenv("TABLEFUZZ_COMMAND");
}

void Session::TearDown() {
  fs::current_path(start_);
  fs::remove_all(scratch_);
}

Said Session::run(int status, const std::string& line) {
  Child shell({"sh", "-c", "{ " + line + "; } 2>.err"});
  const Exit exit = shell.wait();
  Said said{shell.output, read(".err")};
  EXPECT_TRUE(exit.signal == 0 && exit.code == status)
      << line << "\nexit status " << exit.code << ", signal " << exit.signal << '\n'
      << said.out << said.err;
  return said;
}

void Session::write(const fs::path& file, const std::string& contents) {
  if (file.has_parent_path()) fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << contents;
}

std::string Session::read(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

Session::Files Session::files_in(const fs::path& folder) {
  Files files;
  if (!fs::exists(folder)) return files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files[entry.path()] = read(entry.path());
  }
  return files;
}

}  // namespace tablefuzz
