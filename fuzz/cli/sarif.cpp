#include "tablefuzz/cli/sarif.h"

#include <fmt/format.h>

#include <cctype>
#include <nlohmann/json.hpp>

#include "tablefuzz/campaign/files.h"

namespace tablefuzz::cli {
namespace {

namespace fs = std::filesystem;
using Sarif = nlohmann::ordered_json;

std::string percent_encoded(const std::string& path) {
  std::string encoded;
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain =
        std::isalnum(byte) != 0 || std::string_view("/-._~").find(letter) != std::string_view::npos;
    encoded += is_plain ? std::string{letter} : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

// A review page knows a file by its path from the top of the repository.
fs::path source_root(const fs::path& project_file) {
  for (fs::path folder = fs::current_path();; folder = folder.parent_path()) {
    if (std::error_code unfit; fs::exists(folder / ".git", unfit)) return folder;
    if (!folder.has_relative_path()) break;
  }
  return project_file.empty() ? fs::current_path()
                              : fs::canonical(fs::absolute(project_file).parent_path());
}

// In SARIF, "[words](target)" is a link.
Sarif message_of(std::string text) {
  for (std::size_t at = 0; (at = text.find("](", at)) != std::string::npos;) text.insert(++at, " ");
  return {{"text", text}};
}

Sarif location_of(const SourcePlace& place, const fs::path& root) {
  const fs::path file = fs::absolute(place.file).lexically_normal();
  const fs::path relative = file.lexically_relative(root);
  const Sarif artifact =
      *relative.begin() == ".."
          ? Sarif{{"uri", "file://" + percent_encoded(file)}}
          : Sarif{{"uri", percent_encoded(relative)}, {"uriBaseId", "%SRCROOT%"}};
  return {{"physicalLocation",
           {{"artifactLocation", artifact}, {"region", {{"startLine", place.line}}}}}};
}

const char* how_placed(SourcePlace::Basis basis) {
  switch (basis) {
    case SourcePlace::Basis::report: break;
    case SourcePlace::Basis::stale_load:
      return "\nThis line is part of the stale load above. The fault may be in the order of the "
             "load, or of a store.";
    case SourcePlace::Basis::schedule:
      return "\nThis line is an estimate: it is only where a thread was in the failing schedule.";
    case SourcePlace::Basis::coverage:
      return "\nThis line is an estimate: it is the code that best tells failing scripts from "
             "passing ones.";
    case SourcePlace::Basis::none: return "\nThe line at fault is not known.";
  }
  return "";
}

std::string rule_id(const Annotation& finding) {
  if (finding.habit.empty()) return finding.rule;
  return "difference/" + finding.habit.substr(0, finding.habit.find('='));
}

Sarif rule_of(const Annotation& finding) {
  const std::string text = finding.habit.empty()
                               ? fmt::format("The table breaks the rule \"{}\"", finding.rule)
                               : "The table differs from the standard: " + rule_id(finding);
  return {{"id", rule_id(finding)}, {"shortDescription", {{"text", text}}}};
}

Sarif result_of(const Annotation& finding, const std::string& subject, const fs::path& root) {
  const bool is_bug = finding.habit.empty();
  Sarif related = Sarif::array();
  for (std::size_t index = 1; index < finding.places.size(); ++index)
    related.push_back(location_of(finding.places[index], root));
  const SourcePlace& place = finding.places.front();
  const std::string fingerprint = subject + '\n' + (is_bug ? finding.identity : finding.habit);
  return {{"ruleId", rule_id(finding)},
          {"level", is_bug ? "error" : "warning"},
          {"message", message_of(subject + ": " + finding.text + how_placed(place.basis))},
          {"locations", Sarif::array({location_of(place, root)})},
          {"relatedLocations", related},
          {"partialFingerprints", {{"tablefuzz/v1", digest(fingerprint, 16)}}},
          {"properties",
           {{"subject", subject},
            {"kind", is_bug ? "bug" : "difference"},
            {"script", finding.script}}}};
}

}  // namespace

std::string sarif_text(const std::vector<Record>& records, const fs::path& project_file) {
  const fs::path root = source_root(project_file);
  Sarif rules = Sarif::array();
  Sarif results = Sarif::array();
  Sarif errors = Sarif::array();
  for (const Record& record : records) {
    if (!record.error.empty()) {
      errors.push_back(
          {{"level", "error"}, {"message", message_of(record.subject + ": " + record.error)}});
    }
    for (Annotation finding : record.annotations) {
      if (finding.places.empty())
        finding.places.push_back({project_file.empty() ? fs::path(finding.script) : project_file});
      if (std::count(rules.begin(), rules.end(), rule_of(finding)) == 0)
        rules.push_back(rule_of(finding));
      results.push_back(result_of(finding, record.subject, root));
    }
  }
  const Sarif invocation{{"executionSuccessful", errors.empty()},
                         {"toolExecutionNotifications", errors}};
  const Sarif run{
      {"tool",
       {{"driver", {{"name", "tablefuzz"}, {"version", TABLEFUZZ_VERSION}, {"rules", rules}}}}},
      {"invocations", Sarif::array({invocation})},
      {"originalUriBaseIds", {{"%SRCROOT%", {{"uri", "file://" + percent_encoded(root / "")}}}}},
      {"results", results}};
  const Sarif log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                  {"version", "2.1.0"},
                  {"runs", Sarif::array({run})}};
  return log.dump(1, ' ', false, Sarif::error_handler_t::replace) + '\n';
}

}  // namespace tablefuzz::cli
