// Reads what a generated program prints, which report.lua defines.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tablefuzz/check/failure.h"

namespace tablefuzz::lua_programs {

struct Transcript {
  struct Dialect {
    std::string version;
    bool has_integers = false;
  };
  struct Run {
    Failure failure;  // with no violations if it passed
    bool ended = false;
  };

  // Takes the whole lines out of `output`. Returns whether the program itself said anything.
  bool read(std::string& output);

  std::optional<Dialect> dialect;  // known once the program has started
  std::vector<Run> runs;           // one for each script that has begun
  std::string log;                 // the end of all that others printed

 private:
  void take(const std::vector<std::string>& fields);
  void take_hot_failure(const std::string& message);

  bool placed_ = false;  // the last run's position is final
};

}  // namespace tablefuzz::lua_programs
