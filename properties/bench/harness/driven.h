// One table, docs/examples/uthash_adapter.cpp, searched in process and behind the C++ driver.
#pragma once

#include "launch.h"

namespace bench {

class DrivenTable {
 public:
  // Compiles the driver, with -O2.
  DrivenTable();

  // Checked operations a second.
  double in_process(unsigned seed, double seconds) const;
  double behind_driver(unsigned seed, double seconds) const;

 private:
  double rate_of(const std::string& subject, unsigned seed, double seconds) const;
  void run(const std::string& command) const;

  faults::ScratchFolder folder_;
};

}  // namespace bench
