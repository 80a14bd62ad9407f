// Runs a subject's program as the tablefuzz command does, and reads its JSON.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "catalogue.h"

namespace faults {

// An empty folder, removed with this object.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

struct Launch {
  std::filesystem::path program;
  std::vector<std::string> arguments;
  std::vector<std::pair<std::string, std::string>> variables = {};

  // Adds arguments that are given with spaces between them.
  Launch& with(std::string_view words);
  Launch& planting(const FaultInfo& fault);

  // Replaces this process with the program.
  int execute() const;
};

std::filesystem::path faulty_program(Design design);
// A program that includes this header and links faults_catalogue has the design's table, with the
// fault that `fault_variable` names.
std::filesystem::path header_of(Design design);

struct Report {
  std::string rule;            // Of the first finding; empty if there is none.
  std::size_t reproducer = 0;  // Operations in its script.
  std::size_t findings = 0;
  std::uint64_t operations = 0;
  double search_seconds = 0;  // Up to the first finding, if there is one.
  std::string output;

  bool found() const { return !rule.empty(); }
};

// Adds --json and a new --out. Throws if the command could not do its job. Unless it
// `minimises`, it is interrupted at its first finding.
Report run_tablefuzz(Launch launch, bool minimises = true);

}  // namespace faults
