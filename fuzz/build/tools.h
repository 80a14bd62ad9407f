// Runs the compiler, the linker and pkg-config.
#pragma once

#include <atomic>
#include <filesystem>
#include <string>

#include "tablefuzz/build/cache.h"

namespace tablefuzz::cli {

struct ToolRun {
  bool succeeded = false;
  std::string output;
  Files inputs;  // what a compiler or a linker read
};

// Any thread may call these.
class Tools {
 public:
  ToolRun run(const Arguments& command) const;
  ToolRun compile(const Arguments& command, const std::filesystem::path& object) const;
  ToolRun link(const Arguments& command, const std::filesystem::path& program) const;
  // The linker flags of installed packages that are named after a missing namespace, alone or with
  // one of the headers, as absl_flat_hash_map is.
  Arguments libraries_for(const std::set<std::string>& namespaces, const Files& headers) const;
  // False if objdump is missing.
  bool has_atomic_instructions(const Arguments& objects) const;

  // Ends the tools that are running. Their callers, and all later ones, get an exception.
  void cancel() { cancelled_ = true; }

 private:
  std::atomic<bool> cancelled_ = false;
};

// The prerequisites in a rule that a compiler wrote for make.
Files parse_depfile(const std::string& text);

Arguments joined(std::initializer_list<Arguments> parts);

}  // namespace tablefuzz::cli
