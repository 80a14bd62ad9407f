// Which lines of a subject's source some scripts run.
#pragma once

#include <filesystem>
#include <istream>
#include <map>
#include <string>
#include <vector>

#include "tablefuzz/check/run.h"

namespace tablefuzz::report {

struct SourceFile {
  std::filesystem::path path;
  std::map<std::size_t, std::uint64_t> runs;  // by the number of each line that holds code

  std::size_t covered() const;
};

struct SourceCoverage {
  std::vector<SourceFile> files;  // that with the most lines covered first
  std::string why_none;           // a sentence, where there are no files
  std::size_t scripts_given = 0;
  std::size_t scripts_counted = 0;  // not those that crash, hang or are left for lack of time

  // Puts the table's own header first, given those that the user named.
  void lead_with_own_header(const std::vector<std::string>& named);
  std::size_t lines() const;
  std::size_t covered() const;
};

// Each is empty if it is not installed.
struct CoverageTools {
  std::filesystem::path llvm_cov;
  std::filesystem::path llvm_profdata;

  bool present() const { return !llvm_cov.empty() && !llvm_profdata.empty(); }
};

// Runs the scripts in children of this program, which must have been compiled with counters for
// llvm-cov. Working files go under `folder`, and are removed.
SourceCoverage measure_sources(Subject& subject, const Plan& plan,
                               const std::vector<std::filesystem::path>& scripts,
                               const CoverageTools& tools, const std::filesystem::path& folder);

// The subject's own files in an LCOV trace: not the harness's, nor the standard library's.
std::vector<SourceFile> read_lcov(std::istream& trace);

}  // namespace tablefuzz::report
