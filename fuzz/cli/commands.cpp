#include "commands.h"

#include <fmt/core.h>

#include <csignal>

#include "json_output.h"
#include "tablefuzz/script/load.h"

namespace tablefuzz::cli {

int run_command(const Options& options, Backend& backend, CrashTriage& triage) {
  catch_interrupts();
  switch (options.command) {
    case Command::list: return list_command(options, backend.plan());
    case Command::fuzz:
    case Command::check: return search_command(options, backend, triage);
    case Command::replay: return replay_command(options, backend);
    case Command::minimise: return minimise_command(options, backend);
    case Command::merge: return merge_command(options, backend);
    case Command::show:
    case Command::report: break;
  }
  throw std::runtime_error("this command does not work with " + label_of(options.subject));
}

std::vector<std::filesystem::path> inputs_of(const Options& options) {
  const bool searches = options.command == Command::fuzz || options.command == Command::check;
  std::vector<std::filesystem::path> inputs;
  for (const std::filesystem::path& path : options.paths) {
    const std::vector<std::filesystem::path> files = list_inputs(path);
    inputs.insert(inputs.end(), files.begin(), files.end());
    if (files.empty() && !searches)
      throw std::runtime_error(path.string() + ": the folder holds no scripts");
  }
  return inputs;
}

int conclude(const Options& options, const Summary& summary) {
  if (options.json) print_json(summary, options);
  return summary.findings.empty() ? exit_passed : exit_failed;
}

int guarded(const std::function<int()>& body) {
  // A limit on file size then fails a write, as a full disk does, instead of ending the process.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = body();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fputs(fmt::format("tablefuzz: {}\n", error.what()).c_str(), stderr);
    return exit_unable;
  }
}

}  // namespace tablefuzz::cli
