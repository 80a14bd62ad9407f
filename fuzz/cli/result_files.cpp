#include "tablefuzz/cli/result_files.h"

#include <fstream>

#include "tablefuzz/campaign/files.h"
#include "tablefuzz/cli/sarif.h"

namespace tablefuzz::cli {
namespace {

namespace fs = std::filesystem;

// In `replay --junit a.ops b.ops`, the user forgot the option's value. That must not cost them a
// script.
bool may_replace(const fs::path& file, const char* extension, char first_letter) {
  std::error_code missing;
  if (!fs::is_regular_file(file, missing)) return file.extension() != ".ops";
  return fs::is_empty(file, missing) || file.extension() == extension ||
         std::ifstream(file).peek() == first_letter;
}

bool may_be_junit(const fs::path& file) { return may_replace(file, ".xml", '<'); }
bool may_be_sarif(const fs::path& file) { return may_replace(file, ".sarif", '{'); }

// A pipe or a device, such as /dev/stdout, can take only one report.
bool can_be_rewritten(const fs::path& file) {
  std::error_code missing;
  return !fs::is_other(file, missing) && !file.native().starts_with("/dev/std");
}

}  // namespace

Record record_of_error(const std::string& subject, const std::string& error) {
  return {.subject = subject, .error = error, .cases = {{.name = "run", .error = error}}};
}

ResultFiles ResultFiles::named_in(const std::vector<std::string>& arguments) {
  const auto value_of = [&arguments](const std::string& option) -> std::string {
    for (auto word = arguments.begin(); word != arguments.end() && *word != "--"; ++word) {
      if (word->starts_with(option + '=')) return word->substr(option.size() + 1);
      if (*word == option && word + 1 != arguments.end()) return word[1];
    }
    return "";
  };
  // The word may be no file's name at all, so no new file is made for it.
  const auto if_there = [](const fs::path& file) {
    std::error_code missing;
    return fs::is_regular_file(file, missing) ? file : fs::path();
  };
  return {if_there(value_of("--junit")), if_there(value_of("--sarif"))};
}

void ResultFiles::begin() const {
  if (!may_be_junit(junit))
    throw std::runtime_error("--junit would write over " + junit.string() +
                             ", which is no XML file");
  if (!may_be_sarif(sarif))
    throw std::runtime_error("--sarif would write over " + sarif.string() +
                             ", which is no SARIF file");
  if (!junit.empty() && junit == sarif)
    throw std::runtime_error("--junit and --sarif need a file each");
  const ResultFiles early{can_be_rewritten(junit) ? junit : "",
                          can_be_rewritten(sarif) ? sarif : ""};
  early.write({record_of_error("tablefuzz", "the run did not finish; see its output")}, {});
}

void ResultFiles::write(const std::vector<Record>& records, const fs::path& project_file) const {
  std::vector<TestSuite> suites;
  suites.reserve(records.size());
  for (const Record& record : records) suites.push_back({record.subject, record.cases});
  if (!junit.empty()) write_file(junit, junit_xml(suites));
  if (!sarif.empty()) write_file(sarif, sarif_text(records, project_file));
}

void ResultFiles::write_error(const std::string& error) const {
  for (const ResultFiles& one : {ResultFiles{may_be_junit(junit) ? junit : "", ""},
                                 ResultFiles{"", may_be_sarif(sarif) ? sarif : ""}}) {
    try {
      one.write({record_of_error("tablefuzz", error)}, {});
    } catch (const std::system_error&) {
      const fs::path& file = one.junit.empty() ? one.sarif : one.junit;
      std::error_code ignored;
      if (fs::is_regular_file(fs::symlink_status(file, ignored))) fs::remove(file, ignored);
    }
  }
}

}  // namespace tablefuzz::cli
