// The files of --junit and --sarif. A CI job reads them whatever became of the run, so they must
// never hold an earlier run's results.
#pragma once

#include "tablefuzz/cli/record.h"

namespace tablefuzz::cli {

// A path is empty if its option was not given.
struct ResultFiles {
  std::filesystem::path junit;
  std::filesystem::path sarif;

  // Finds the two options in a command line that does not parse.
  static ResultFiles named_in(const std::vector<std::string>& arguments);

  // Makes both say that the run did not finish, which they go on saying if it is killed. Throws if
  // one cannot be written, or if a file of another kind is in its place.
  void begin() const;
  void write(const std::vector<Record>& records, const std::filesystem::path& project_file) const;
  // If a file cannot be written, it is removed. One of another kind is left alone.
  void write_error(const std::string& error) const;
};

// The record of a run that gave no result.
Record record_of_error(const std::string& subject, const std::string& error);

}  // namespace tablefuzz::cli
