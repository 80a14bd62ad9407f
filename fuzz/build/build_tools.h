// Runs the compiler, the linker and pkg-config.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "build_cache.h"
#include "tablefuzz/build/installation.h"

namespace tablefuzz::cli {

struct ToolRun {
  bool succeeded = false;
  std::string output;
};

// As many at a time as there are processors.
std::vector<ToolRun> run_tools(const std::vector<Arguments>& commands);
ToolRun run_tool(const Arguments& command);

Arguments joined(std::initializer_list<Arguments> parts);

// The linker flags of installed packages that are named after a missing namespace, alone or with
// one of the headers, as absl_flat_hash_map is.
Arguments libraries_for(const std::set<std::string>& namespaces, const Files& headers);

}  // namespace tablefuzz::cli
