#include "tablefuzz/cli/commands.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "tablefuzz/script/load.h"

namespace tablefuzz::cli {
namespace {

// If a standard descriptor is closed, the next file to be opened would take its number.
void check_standard_files() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) >= 0) continue;
    if (descriptor == STDOUT_FILENO) throw std::runtime_error("standard output is closed");
    open("/dev/null", O_RDWR);
  }
}

}  // namespace

Replayer replayer_for(const Options& options, Replayer::MakeBackend make) {
  return {subject_names(options), options.choices, std::move(make),
          options.stress_jit ? Checks{stress_jit_check} : Checks{}};
}

int run_command(const Options& options, Replayer& replayer, Subject* subject) {
  catch_interrupts();
  switch (options.command) {
    case Command::list: return list_command(options, replayer.backend().plan());
    case Command::fuzz:
    case Command::check: return search_command(options, replayer);
    case Command::replay: return replay_command(options, replayer);
    case Command::minimise: return minimise_command(options, replayer);
    case Command::merge: return merge_command(options, replayer.backend());
    case Command::report: return report_command(options, &replayer, subject);
    case Command::mutate:
      if (subject == nullptr) break;
      return mutate_command(options, replayer, *subject);
    case Command::show:
    case Command::init:
    case Command::accept: break;
  }
  throw std::runtime_error("this command does not work with " + replayer.subject());
}

std::vector<std::filesystem::path> inputs_of(const Options& options) {
  std::vector<std::filesystem::path> inputs;
  for (const std::filesystem::path& path : options.paths) {
    const std::vector<std::filesystem::path> files = list_inputs(path);
    inputs.insert(inputs.end(), files.begin(), files.end());
    if (files.empty() && !searches(options))
      throw std::runtime_error(path.string() + ": the folder holds no scripts");
  }
  return inputs;
}

std::vector<std::filesystem::path> known_of(const Options& options) {
  const bool is_from_file =
      std::count(options.from_file.begin(), options.from_file.end(), "known") != 0;
  std::vector<std::filesystem::path> known;
  for (const std::filesystem::path& path : options.known) {
    const std::vector<std::filesystem::path> files =
        is_from_file ? list_known(path) : list_inputs(path);
    known.insert(known.end(), files.begin(), files.end());
  }
  return known;
}

int guarded(const std::function<int()>& body) {
  // A limit on file size then fails a write, as a full disk does, instead of ending the process.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  try {
    check_standard_files();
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
