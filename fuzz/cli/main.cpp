// The command. It does what needs no subject, and hands the rest to the subject's own program.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>

#include "tablefuzz/build/installation.h"
#include "tablefuzz/cli/commands.h"
#include "tablefuzz/cli/driver_commands.h"
#include "tablefuzz/cli/gate.h"
#include "tablefuzz/cli/input_checks.h"
#include "tablefuzz/cli/launch.h"
#include "tablefuzz/cli/lua_commands.h"
#include "tablefuzz/cli/result_files.h"
#include "tablefuzz/cli/size_command.h"
#include "tablefuzz/cli/subject_selection.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/script/text.h"
#include "tablefuzz/subjects/lua_process/backend.h"
#include "tablefuzz/subjects/process/watched_process.h"

namespace tablefuzz::cli {
namespace {

int list_built_in(Options options, const ProjectFile& file) {
  std::vector<std::string> entries;
  for (const std::string& name : Installation::of_this_command().subject_names()) {
    options.words["subject"] = {name};
    entries.push_back(output_of_subject(parsed_again(options)));
  }
  if (options.json) {
    fmt::print("{{\"subjects\":[\n{}]}}\n", fmt::join(entries, ","));
    return exit_passed;
  }
  if (!file.names().empty())
    entries.push_back(
        fmt::format("in {}: {}\n", file.path().string(), fmt::join(file.names(), ", ")));
  fmt::print("{}", fmt::join(entries, "\n"));
  return exit_passed;
}

int run_interpreter(const Options& options) {
  if (options.show_as == "cpp")
    throw std::runtime_error("an interpreter has no reproducer in C++: use --as lua");
  const process::KeeperWait keepers;
  Replayer replayer = replayer_for(options, [&](const Choices& choices, const Checks& checks) {
    return make_lua_backend(options.subject.lua, choices, checks.contains(stress_jit_check));
  });
  if (options.command != Command::show) return run_command(options, replayer, nullptr);
  return show_as_lua(options, &replayer, [&](const std::string& program) {
    return lua_program_fails(options.subject.lua, program);
  });
}

int run_subject(const Options& options, const ProjectFile& file) {
  if (options.show_as == "lua" && !options.subject.given()) return show_as_lua(options, nullptr);
  if (!options.subject.lua.empty()) return run_interpreter(options);
  if (!options.subject.driver.empty()) return run_driver(options);
  if (options.command == Command::list && !options.subject.given())
    return list_built_in(options, file);
  if (options.command == Command::report && !options.subject.given()) {
    std::fputs("give the campaign's subject options to have its findings run again\n", stderr);
    return report_command(options, nullptr, nullptr);
  }
  return launch_subject(with_project_flags(options));
}

int run_given(const Options& given) {
  check_slashes(given);
  if (given.command == Command::init) return init_command(given);
  if (given.command == Command::show && given.show_as == "text" &&
      (given.subject.driver.empty() || given.words.contains("as"))) {
    fmt::print("{}", to_text(load_script(given.paths.front())));
    return exit_passed;
  }
  const ProjectFile file = find_project_file();
  if (given.command == Command::accept) return accept_command(given, file);
  const std::vector<Options> runs =
      given.all ? all_subjects(given, file) : select_subjects(given, file);
  for (const Options& options : runs) check_inputs(options);
  if (given.all || !given.junit.empty() || !given.sarif.empty())
    return run_gate(given, file, runs,
                    [&](const Options& each) { return run_subject(each, file); });
  if (runs.size() == 1) return run_subject(runs.front(), file);

  int status = exit_passed;
  for (const Options& options : runs) {
    const Attached ended = run_attached([&] { return run_subject(options, file); });
    if (status != exit_failed && ended.status != exit_passed) status = ended.status;
    if (ended.interrupted) return status == exit_failed ? status : exit_unable;
  }
  return status;
}

int run(const std::vector<std::string>& arguments) {
  ResultFiles files = ResultFiles::named_in(arguments);
  try {
    const std::optional<Options> given = parse_command_line(arguments, add_size_command);
    if (!given) return exit_passed;
    files = {given->junit, given->sarif};
    files.begin();
    return run_given(*given);
  } catch (const std::exception& error) {
    files.write_error(error.what());
    throw;
  }
}

}  // namespace
}  // namespace tablefuzz::cli

int main(int count, char** arguments) {
  // Findings print commands that begin with this name. scripts/tablefuzz has set it to its own.
  setenv("TABLEFUZZ_COMMAND", arguments[0], 0);
  return tablefuzz::cli::guarded([&] {
    return tablefuzz::cli::run({arguments + 1, arguments + count});
  });
}
