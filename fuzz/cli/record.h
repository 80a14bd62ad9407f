// With --all, --junit or --sarif, the command runs each subject in a child and writes the files
// itself (gate.h). The child hands back a Record, as JSON, in a file that the command names.
#pragma once

#include "tablefuzz/cli/console.h"
#include "tablefuzz/cli/junit.h"
#include "tablefuzz/cli/source_places.h"

namespace tablefuzz::cli {

// The environment variable that names the file.
inline constexpr const char* record_variable = "TABLEFUZZ_RECORD";

// A finding, as a code-review page shows it.
struct Annotation {
  std::string rule;
  std::string habit;  // empty for a bug
  std::string identity;
  std::string text;
  std::string script;  // its file
  std::vector<SourcePlace> places;
};

struct Record {
  std::string subject;
  std::string json;   // what --json prints; empty if the run stopped on an error
  std::string error;  // why it stopped, or why it is incomplete
  std::vector<TestCase> cases;
  std::vector<Annotation> annotations;  // only under --sarif
};

// Each does nothing unless the command has asked for a record. `cases` are those of a replay.
void save_record(const Summary& summary, const Options& options, Replayer& replayer,
                 const std::vector<TestCase>& cases = {});
void save_record(const Record& record);

// Nothing if the file holds no whole record.
std::optional<Record> load_record(const std::filesystem::path& file);

}  // namespace tablefuzz::cli
