// The command. It does what needs no subject, and hands the rest to the subject's own program.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>

#include "commands.h"
#include "hand_over.h"
#include "lua_commands.h"
#include "report_command.h"
#include "size_command.h"
#include "tablefuzz/build/installation.h"
#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz::cli {
namespace {

// Before anything is built or run, so that a mistake is refused at once.
void check_inputs(const Options& options) {
  make_plan({}, options.choices);
  std::vector<std::string> errors;
  for (const std::filesystem::path& file : inputs_of(options)) {
    // A pipe can be read only once, and a merge goes on past what it cannot read.
    if (std::filesystem::is_fifo(file) || options.command == Command::merge) continue;
    try {
      load_script(file);
    } catch (const ScriptError& error) {
      errors.emplace_back(error.what());
    }
  }
  if (!errors.empty())
    throw std::runtime_error(fmt::format("{}", fmt::join(errors, "\ntablefuzz: ")));
}

int list_built_in(const Options& options) {
  const Installation installation = Installation::of_this_command();
  std::vector<std::string> entries;
  for (const std::string& name : installation.subject_names()) {
    std::vector<std::string> command{installation.subject_program(name), std::string(runner_flag),
                                     "list"};
    if (options.json) command.emplace_back("--json");
    Child child(command);
    if (!child.wait().success()) throw std::runtime_error(child.output);
    entries.push_back(child.output);
  }
  if (options.json) {
    fmt::print("{{\"subjects\":[\n{}]}}\n", fmt::join(entries, ","));
  } else {
    fmt::print("{}", fmt::join(entries, "\n"));
  }
  return exit_passed;
}

int run(const std::vector<std::string>& arguments) {
  const std::optional<Options> options = parse_command_line(arguments, add_size_command);
  if (!options) return exit_passed;
  if (options->command == Command::show && options->show_as == "text") {
    fmt::print("{}", to_text(load_script(options->paths.front())));
    return exit_passed;
  }
  check_inputs(*options);
  if (options->command == Command::report) return start_report(*options, arguments);
  if (options->show_as == "lua") return show_as_lua(*options);
  if (!options->subject.lua.empty()) return run_with_interpreter(*options);
  prepare_for_subjects();
  if (options->command == Command::list && !options->subject.given())
    return list_built_in(*options);
  hand_over(program_for(options->subject), arguments);
}

}  // namespace
}  // namespace tablefuzz::cli

int main(int count, char** arguments) {
  // For the commands that findings print, unless a script that runs this one has named itself.
  setenv("TABLEFUZZ_COMMAND", arguments[0], 0);
  return tablefuzz::cli::guarded([&] {
    return tablefuzz::cli::run({arguments + 1, arguments + count});
  });
}
