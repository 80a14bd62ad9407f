// `--driver COMMAND`: tests a table in any language, through a program that reads calls from its
// standard input and prints their answers.
//
// protocol.h has the lines, and connection.h sends them through subjects/process. remote_tables.h
// gives the checker tables whose calls are such lines, and conversation.h arranges that they need
// not be waited for one by one. statements.h turns a trace into a test, which source_printer.h
// prints in the driver's language, or else shell_printer.h for the shell.
#pragma once

#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/subjects/driver/connection.h"
#include "tablefuzz/subjects/driver/statements.h"

namespace tablefuzz::driver {

struct PrintedTest {
  std::string text;
  bool is_for_the_shell = false;  // since the driver does not serve `source`
  bool misses_failure = false;    // its calls and its check pass, although the script fails
};

// Each member throws std::runtime_error if the driver does not start, or prints a wrong line.
class DriverBackend final : public Backend {
 public:
  // `command` is a line for the shell.
  explicit DriverBackend(const std::string& command, const Choices& choices = {});

  const Plan& plan() const override { return plan_; }
  Result judge(const Script& script, TimeLimit time_limit) override;
  void record(const Script& script, const std::optional<Failure>& failure, Trace& trace) override;
  std::string calls(const Script& script, const Failure& failure) override;
  void search(Worker& worker) override;

  // A whole test that makes the script's calls and, if it has a failure, the check that failed.
  PrintedTest print_test(const Script& script, const std::optional<Failure>& failure);

 private:
  Result judge_in_full(const Script& script);
  TestCase test_case(const Script& script, const std::optional<Failure>& failure,
                     bool keeps_comparisons);
  bool fails_in_the_shell(const TestCase& test) const;
  std::string source();

  Connection connection_;
  Plan plan_;
  std::optional<Failure> slept_;  // the latest hang that slept through the full limit
};

}  // namespace tablefuzz::driver
