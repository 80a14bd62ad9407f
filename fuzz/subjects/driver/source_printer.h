// Prints a test in a driver's own language, from what the driver answers to `source`.
//
// That answer is the text of a whole test. One line of it is `>> calls`, where the statements go.
// Each other line that begins with `>> NAME` is a form: how the language writes one thing.
#pragma once

#include "tablefuzz/subjects/driver/statements.h"

namespace tablefuzz::driver {

class SourceForms {
 public:
  // Throws std::runtime_error if the text lacks `>> calls`, or has a form of an unknown name.
  SourceForms(std::string_view text, const Protocol& protocol);

  // These throw std::runtime_error if they need a form that the driver did not give.
  std::string statements(const TestCase& test, const std::string& indent = "") const;
  std::string whole_test(const TestCase& test) const;

 private:
  using Values = std::map<std::string_view, std::string>;

  std::string filled(std::string_view name, const Values& values) const;
  std::string line_for(const Statement& statement, bool in_loop) const;

  const Protocol& protocol_;
  std::map<std::string, std::string, std::less<>> forms_;
  std::string before_;
  std::string indent_;
  std::string after_;
};

}  // namespace tablefuzz::driver
