// The table that the user has named.
#pragma once

#include <string>
#include <vector>

namespace tablefuzz::cli {

// At most one of the first five is set. With none, the subject is the engine.
struct SubjectChoice {
  std::string name;
  std::string map;
  std::string set;
  std::string adapter;
  std::string lua;
  std::vector<std::string> includes;
  bool move_only = false;                       // the map also takes move-only values
  std::vector<std::string> compiler_arguments;  // what follows `--`
  bool threads = false;                         // build it under ThreadSanitizer, for the scheduler

  bool given() const { return !name.empty() || !lua.empty() || needs_compiling(); }
  bool needs_compiling() const { return !map.empty() || !set.empty() || !adapter.empty(); }
};

}  // namespace tablefuzz::cli
