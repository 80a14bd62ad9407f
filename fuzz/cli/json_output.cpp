#include "tablefuzz/cli/json_output.h"

#include <nlohmann/json.hpp>

namespace tablefuzz::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& object) {
  // Paths and what a subject wrote may hold any bytes.
  return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void print(const Json& object) { std::puts(text_of(object).c_str()); }

Json json_of(const Finding& finding, const std::string& replay) {
  const Failure& failure = finding.failure;
  const Violation& violation = failure.violations.front();
  std::vector<std::string> rules;
  rules.reserve(failure.violations.size());
  for (const Violation& each : failure.violations) rules.emplace_back(name_of(each.rule));
  Json object{{"kind", finding.habit.empty() ? "bug" : "difference"},
              {"rule", name_of(violation.rule)},
              {"script", finding.file.string()},
              {"operations", finding.script.operations.size()},
              {"identity", failure.identity()},
              {"rules", rules},
              {"step", failure.position.step + 1},
              {"expected", violation.expected},
              {"got", violation.got},
              {"injected", failure.position.injected},
              {"reproduced", finding.reproduction.failures},
              {"tries", finding.reproduction.tries},
              {"inputs", std::vector<std::string>(finding.inputs.begin(), finding.inputs.end())},
              {"replay", replay},
              {"seconds", finding.seconds},
              {"also", finding.also},
              {"calls", finding.calls},
              {"log", failure.log}};
  if (!finding.habit.empty()) {
    object["habit"] = finding.habit;
    object["difference"] = finding.difference;
  }
  return object;
}

}  // namespace

std::string json_text(const Summary& summary, const Options& options) {
  Json findings = Json::array();
  for (const Finding& finding : summary.findings)
    findings.push_back(json_of(finding, command_line_for(options, "replay", finding.file)));
  Json known = Json::array();
  for (const Finding& each : summary.known)
    known.push_back({{"script", each.file.string()},
                     {"identity", each.failure.identity()},
                     {"also", each.also}});
  Json object{{"status", !summary.findings.empty() ? "failed"
                         : summary.incomplete()    ? "incomplete"
                                                   : "passed"},
              {"subject", summary.subject},
              {"scripts", summary.scripts},
              {"operations", summary.operations},
              {"search_seconds", summary.search_seconds},
              {"interrupted", summary.interrupted},
              {"skipped", names_of(summary.skipped)},
              {"habits", summary.habits},
              {"warnings", summary.warnings},
              {"unchecked", summary.unchecked},
              {"known", known},
              {"findings", findings}};
  if (summary.seed) {
    object["seed"] = *summary.seed;
    object["never_reached"] = summary.never_reached;
    object["never_called"] = summary.never_called;
  }
  if (const std::optional<FileCoverage>& header = summary.header) {
    object["header"] = {
        {"path", header->path.string()}, {"lines", header->lines}, {"covered", header->covered}};
  }
  return text_of(object);
}

void print_json(const Summary& summary, const Options& options) {
  std::puts(json_text(summary, options).c_str());
}

void print_json(const Merged& merged) {
  Json failing = Json::array();
  for (const auto& [file, failure] : merged.failures)
    failing.push_back({{"rule", name_of(failure.rule())}, {"script", file.string()}});
  print({{"status", failing.empty() ? "passed" : "failed"},
         {"corpus", merged.corpus.string()},
         {"inputs", merged.inputs},
         {"kept", merged.kept},
         {"bytes", merged.kept_bytes},
         {"features", merged.features},
         {"findings", failing},
         {"unreadable", merged.unreadable}});
}

void print_json(const Plan& plan) {
  const Contract& contract = plan.contract;
  print({{"name", contract.name},
         {"summary", contract.summary},
         {"operations", names_of(contract.verbs)},
         {"exceptions", name_of(contract.exceptions)},
         {"forced_hashes", contract.follows_hash},
         {"stable_references", contract.stable_references},
         {"stable_reserve", contract.stable_reserve},
         {"notes", contract.notes},
         {"habits", habits_in_words(plan)}});
}

}  // namespace tablefuzz::cli
