// Turns the death of a child, in the middle of a run, into a failure.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tablefuzz/check/run.h"
#include "tablefuzz/sandbox/process.h"

namespace tablefuzz {

// Whether the text holds the first line of a sanitizer's report.
bool opens_report(std::string_view text);

// For RunOptions::on_blow_up, in a child.
[[noreturn]] void exit_on_blow_up();

// Children leave their stack traces as addresses, since starting a symbolizer takes far longer than
// a run. Each address is looked up once, here.
class CrashTriage {
 public:
  // `symbolizer` is a command that takes the arguments of addr2line. Without one, a crash's place
  // is what the sanitizer says, or an address.
  explicit CrashTriage(std::vector<std::string> symbolizer = {})
      : symbolizer_(std::move(symbolizer)) {}

  // The result has no failure where the plan skips its rule or the death was legal.
  Result examine(const Exit& exit, std::string_view output, const Progress& progress,
                 const Plan& plan);
  static Result hang(const Progress& progress, double seconds, const Plan& plan);

 private:
  using Address = std::pair<std::string, std::string>;  // a module, and an offset into it

  std::vector<std::string> symbolized(const std::vector<std::string>& lines);
  void look_up(const std::string& module, const std::vector<std::string>& offsets);

  std::vector<std::string> symbolizer_;
  std::map<Address, std::vector<std::string>> frames_;  // several where calls were inlined
};

}  // namespace tablefuzz
