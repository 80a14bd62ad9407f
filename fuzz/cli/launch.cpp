#include "tablefuzz/cli/launch.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "tablefuzz/build/builder.h"
#include "tablefuzz/campaign/folder.h"
#include "tablefuzz/cli/commands.h"
#include "tablefuzz/cli/subject_selection.h"
#include "tablefuzz/mutate/planting.h"
#include "tablefuzz/report/sources.h"
#include "tablefuzz/script/load.h"

namespace tablefuzz::cli {
namespace {

namespace fs = std::filesystem;

volatile std::sig_atomic_t attached_child = 0;
volatile std::sig_atomic_t passed_signal = 0;

std::vector<std::string> command_for(const fs::path& program, const Options& options) {
  std::vector<std::string> command = arguments_of(options);
  command.insert(command.begin(), {program.string(), std::string(runner_flag)});
  return command;
}

// A program that dies before its main, as under wrong sanitizer options or a limit on address
// space, would exit with a status that says something else.
void check_that_it_starts(const fs::path& program) {
  Child trial({program.string(), std::string(runner_flag)});
  if (!trial.wait().success())
    throw std::runtime_error("the subject's program cannot start:\n" + trial.output);
}

// Executes the program. Its standard output is standard error until its main begins, so that what
// the subject's static constructors print cannot spoil --json.
int become_subject(const fs::path& program, const Options& options) {
  check_that_it_starts(program);
  std::fflush(stdout);
  setenv(output_variable, std::to_string(dup(STDOUT_FILENO)).c_str(), 1);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  execute(command_for(program, options));
  return exit_unable;
}

// The kinds of elements that the scripts to be run name.
std::vector<Elements> needed_elements(const Options& options) {
  std::vector<fs::path> files = known_of(options);
  if (!searches(options)) {
    for (const fs::path& input : inputs_of(options)) files.push_back(input);
  }
  if (searches(options) || options.command == Command::report) {
    for (const Subfolder subfolder :
         {Subfolder::findings, Subfolder::duplicates, Subfolder::pending}) {
      for (const fs::path& file : Folder(options.out).files(subfolder)) files.push_back(file);
    }
  }
  std::set<Elements> kinds;
  for (const fs::path& file : files) {
    if (fs::is_fifo(file)) return default_elements(options.subject, options.choices.skip);
    try {
      const SavedScript saved = load_saved(file);
      // Not every map compiles with move-only elements. So they are built only with --move-only, or
      // to replay a finding that has them.
      const Elements kind = saved.script.settings.elements;
      if (kind != Elements::move_only || options.subject.move_only ||
          (saved.origin.is_finding && !searches(options)))
        kinds.insert(kind);
    } catch (const ScriptError&) {
      // The subject's program reports the wrong file.
    }
  }
  return {kinds.begin(), kinds.end()};
}

// Optimising a large map for every kind of element takes about 10 s of processor time. A few
// thousand scripts do not repay that, and a search of under 20 s repays only part of it.
Effort effort_worth_making(const Options& options) {
  constexpr std::uint64_t few_runs = 5'000;
  constexpr double few_seconds = 20;
  if (options.command != Command::fuzz && options.command != Command::check)
    return Effort::optimised;
  if (options.runs && *options.runs <= few_runs) return Effort::quick;
  return options.seconds < few_seconds ? Effort::light : Effort::optimised;
}

Options as_preview(Options options) {
  options.words["preview"] = {"true"};
  return options;
}

// Replays the scripts on a quick build, for up to 1 s. A finding may have come from such a build,
// and some errors show only without optimisation.
bool fails_in_preview(const fs::path& program, const Options& options) {
  using namespace std::chrono_literals;
  Options replay = as_preview(options);
  replay.command_word = "replay";
  for (const OptionInfo& option : all_options()) {
    if (!option.describes_subject() && option.name != "preview")
      replay.words.erase(std::string(option.name));
  }
  Child child(command_for(program, replay));
  while (child.cpu_time(true) < 1s) {
    if (const std::optional<Exit> exit = child.wait_for(10ms)) return exit->code == exit_failed;
  }
  return false;
}

fs::path built_in_program(const Options& options) {
  const Installation installation = Installation::of_this_command();
  const std::string name = label_of(options.subject);
  if (is_built_in(name)) return installation.subject_program(name);
  const ProjectFile file = find_project_file();
  throw std::runtime_error(fmt::format(
      "no subject is called \"{}\"; this build has {}{}", name,
      fmt::join(installation.subject_names(), ", "),
      file.names().empty()
          ? ""
          : fmt::format(", and {} has {}", file.path().string(), fmt::join(file.names(), ", "))));
}

fs::path program_for(const Options& options, const BuildOptions& build) {
  SubjectChoice subject = options.subject;
  if (subject.needs_compiling()) return build_subject(subject, build);
  fs::path prebuilt = built_in_program(options);
  subject.name = label_of(subject);
  const bool rebuilds = subject.threads || build.instrumentation != Instrumentation::fuzzing;
  return rebuilds ? build_subject(subject, build) : prebuilt;
}

// The program for `report`. It has counters for llvm-cov if it can, and otherwise the page goes
// without source coverage.
fs::path reporting_program(const Options& options, const BuildOptions& plain) {
  // Otherwise a program with counters leaves a profile in the current folder.
  setenv("LLVM_PROFILE_FILE", "/dev/null", 1);
  if (!report::CoverageTools{toolchain().llvm_cov, toolchain().llvm_profdata}.present())
    return program_for(options, plain);
  try {
    return program_for(options, {Instrumentation::source_coverage, plain.searched, plain.needed});
  } catch (const std::runtime_error& error) {
    // If the plain build fails too, its error is the one to give.
    fs::path program = program_for(options, plain);
    const std::string cause = error.what();
    fmt::print(stderr, "no source coverage: {}\n", cause.substr(0, cause.find('\n')));
    return program;
  }
}

int become_subject_with_slips(Options options, const BuildOptions& build) {
  SubjectChoice subject = options.subject;
  if (!subject.needs_compiling()) {
    built_in_program(options);  // throws for a wrong name
    subject.name = label_of(subject);
  }
  const mutate::Planted planted = mutate::build_with_slips(
      subject, build, {options.only, options.base, options.sample, options.seed.value_or(1)});
  options.words["planted"] = {planted.slips};
  return become_subject(planted.program, options);
}

}  // namespace

Attached run_attached(const std::function<int()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    _exit(guarded(body));
  }
  attached_child = child;
  std::map<int, void (*)(int)> before;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    before[signal] = std::signal(signal, [](int number) {
      passed_signal = number;
      kill(attached_child, number);
    });
  }
  if (before[SIGHUP] == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  for (const auto& [signal, handler] : before) std::signal(signal, handler);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : exit_unable, passed_signal != 0};
}

int launch_subject(const Options& options) {
  prepare_for_subjects();
  const bool replays =
      !searches(options) && options.command != Command::merge && !options.paths.empty();
  BuildOptions build;
  if (options.subject.needs_compiling()) build.needed = needed_elements(options);
  build.other_effort = effort_worth_making(options);
  if (!replays) build.searched = default_elements(options.subject, options.choices.skip);
  if (options.command == Command::mutate) return become_subject_with_slips(options, build);
  if (options.command == Command::report)
    return become_subject(reporting_program(options, build), options);

  std::optional<int> verdict;
  const auto is_pipe = [](const fs::path& path) { return fs::is_fifo(path); };
  if (std::any_of(options.paths.begin(), options.paths.end(), is_pipe)) {
    // A pipe can be read only once.
  } else if (replays) {
    build.preview = [&](const fs::path& program) { return fails_in_preview(program, options); };
  } else if (searches(options) && !options.keep_going && !options.runs) {
    build.preview = [&](const fs::path& program) {
      const Attached ended =
          run_attached([&] { return become_subject(program, as_preview(options)); });
      if (ended.status != exit_passed || ended.interrupted) verdict = ended.status;
      return verdict.has_value();
    };
  }
  const fs::path program = program_for(options, build);
  return verdict ? *verdict : become_subject(program, options);
}

std::string output_of_subject(const Options& options) {
  prepare_for_subjects();
  Child child(command_for(built_in_program(options), options));
  if (!child.wait().success()) throw std::runtime_error(child.output);
  return child.output;
}

}  // namespace tablefuzz::cli
