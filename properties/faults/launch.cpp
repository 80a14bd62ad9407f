#include "launch.h"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tablefuzz/cli/commands.h"
#include "tablefuzz/sandbox/process.h"

namespace faults {

namespace fs = std::filesystem;

ScratchFolder::ScratchFolder() {
  std::string name = fs::temp_directory_path() / "tablefuzz-faults-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Launch& Launch::with(std::string_view words) {
  std::istringstream stream{std::string(words)};
  for (std::string word; stream >> word;) arguments.push_back(word);
  return *this;
}

Launch& Launch::planting(const FaultInfo& fault) {
  variables.emplace_back(fault_variable, fault.name);
  return *this;
}

int Launch::execute() const {
  unsetenv(fault_variable);
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  std::vector<std::string> command{program};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return tablefuzz::execute(command);
}

fs::path faulty_program(Design design) {
  return fs::path(FAULTY_PROGRAMS) / ("faulty_" + std::string(name_of(design)));
}

fs::path header_of(Design design) {
  constexpr std::array<const char*, design_names.size()> headers{
      "chained_map.h", "open_map.h", "scatter_table.h", "robin_map.h", "dictionary_adapter.h"};
  return fs::path(FAULTY_SOURCES) / headers[static_cast<std::size_t>(design)];
}

Report run_tablefuzz(Launch launch, bool minimises) {
  const ScratchFolder out;
  launch.arguments.emplace(launch.arguments.begin(), tablefuzz::cli::runner_flag);
  launch.arguments.insert(launch.arguments.end(), {"--json", "--out", out.path()});
  tablefuzz::Child child([&](int messages) {
    dprintf(messages, "%d", getpid());
    tablefuzz::prepare_for_subjects();
    return launch.execute();
  });
  while (!minimises && !child.wait_for(std::chrono::milliseconds(10))) {
    if (child.output.find("; minimising ") == std::string::npos) continue;
    kill(std::stoi(child.messages), SIGINT);
    break;
  }
  child.wait();

  // The object follows whatever went to standard error.
  const std::size_t start = child.output.rfind(R"({"status")");
  if (start == std::string::npos)
    throw std::runtime_error(launch.program.string() + " gave no result:\n" + child.output);
  nlohmann::json result;
  std::istringstream(child.output.substr(start)) >> result;

  Report report{.operations = result.at("operations"),
                .search_seconds = result.at("search_seconds"),
                .output = child.output};
  if (const nlohmann::json& findings = result.at("findings"); !findings.empty()) {
    report.rule = findings[0].at("rule");
    report.reproducer = findings[0].at("operations");
    report.findings = findings.size();
    report.search_seconds = findings[0].value("seconds", report.search_seconds);
  }
  return report;
}

}  // namespace faults
