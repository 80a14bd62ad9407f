#include "tablefuzz/subjects/lua_process/interpreter.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <system_error>

namespace tablefuzz::lua {
namespace {

// How shells report a command that a signal ended.
constexpr int signal_status = 128;

[[noreturn]] void fail(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

// A real file with the usual ending, which any interpreter or container can be given.
std::string write_program(const std::string& program) {
  std::string path =
      std::filesystem::absolute(std::filesystem::temp_directory_path() / "tablefuzz-XXXXXX.lua");
  const int file = mkstemps(path.data(), sizeof(".lua") - 1);
  if (file < 0) fail("cannot create " + path);
  close(file);
  if (!(std::ofstream(path) << program << std::flush)) {
    unlink(path.c_str());
    fail("cannot write " + path);
  }
  return path;
}

int shell_status(int status) {
  return WIFSIGNALED(status) ? signal_status + WTERMSIG(status) : WEXITSTATUS(status);
}

// Orphans come to the keeper, so ending its own children over and over ends them all. A child's id
// cannot pass to another process before it is waited for.
void end_descendants() {
  for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (ended != 0) continue;
    std::ifstream children(fmt::format("/proc/self/task/{}/children", getpid()));
    if (!children) return;
    for (pid_t child = 0; children >> child;) kill(child, SIGKILL);
    usleep(200);
  }
}

// Runs the command until it ends or `parent` does. Returns its exit status, as a shell would.
int keep(const std::string& command, const std::string& file, pid_t parent) {
  sigset_t watched;
  sigset_t usual;
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) sigaddset(&watched, signal);
  sigprocmask(SIG_BLOCK, &watched, &usual);
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  const std::string line = command + " \"$1\"";
  const pid_t shell = getppid() == parent ? fork() : -1;
  if (shell == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // A wrapper that signals its own group must not hit the keeper.
    setpgid(0, 0);
    sigprocmask(SIG_SETMASK, &usual, nullptr);
    execl("/bin/sh", "sh", "-c", line.c_str(), "sh", file.c_str(), nullptr);
    _exit(signal_status - 1);
  }
  int status = SIGKILL;
  while (shell > 0 && waitpid(shell, &status, WNOHANG) == 0) {
    const int signal = sigwaitinfo(&watched, nullptr);
    if (signal > 0 && signal != SIGCHLD) break;
  }
  end_descendants();
  unlink(file.c_str());
  return shell_status(status);
}

Violation crash(Exit exit, bool finished) {
  const int signal = exit.signal != 0 ? exit.signal : exit.code - signal_status;
  const char* name = signal > 0 && signal < NSIG ? sigabbrev_np(signal) : nullptr;
  const std::string how =
      name != nullptr ? fmt::format("SIG{}", name) : fmt::format("exit status {}", exit.code);
  return {Rule::crash, how, "the program to run to its end and exit with status 0",
          finished ? how + " after its last line" : how + " before its end"};
}

}  // namespace

Interpreter::Interpreter(const std::string& command, const std::string& program, bool with_input) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("pipe");
  file_ = write_program(program);
  // The supervisor kills its child outright, so the keeper is that child's child.
  supervisor_ =
      std::make_unique<Supervisor>(progress_, CallLimit{.with_descendants = true}, [&](int socket) {
        if (with_input) dup2(socket, STDIN_FILENO);
        const pid_t parent = getpid();
        const pid_t keeper = fork();
        if (keeper == 0) _exit(keep(command, file_, parent));
        int status = SIGKILL;
        while (keeper > 0 && waitpid(keeper, &status, 0) < 0 && errno == EINTR) continue;
        return shell_status(status);
      });
  close(ends[1]);
  keeper_lives_ = ends[0];
}

Interpreter::~Interpreter() {
  supervisor_.reset();
  char byte = 0;
  while (read(keeper_lives_, &byte, 1) < 0 && errno == EINTR) continue;
  close(keeper_lives_);
  unlink(file_.c_str());
}

std::optional<Violation> Interpreter::watch(const Watch& watch, std::size_t scripts) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds memory_interval{200};
  Child& child = supervisor_->child;
  supervisor_->limit.seconds = watch.seconds;
  progress_.running = true;
  ++progress_.beats;
  const Clock::time_point began = Clock::now();
  for (Clock::time_point weighed = began; watch.carry_on();) {
    stop_if_interrupted();
    // Waking for each script of a batch would cost more than running it.
    child.wakes_on_output = transcript.ended.size() + 1 >= scripts;
    const Supervisor::Event event = supervisor_->poll();
    const bool exited = event == Supervisor::Event::exited;
    if (exited && !child.output.empty() && !child.output.ends_with('\n')) child.output += '\n';
    const bool spoke = transcript.read(child.output);
    if (spoke) ++progress_.beats;
    if (exited) {
      const bool finished = transcript.ended.size() == scripts;
      if (finished && supervisor_->exit.success()) break;
      return crash(supervisor_->exit, finished);
    }
    if (event == Supervisor::Event::hung) {
      return Violation{Rule::hang, "no return", "each call to return",
                       fmt::format("no progress for {:.1f} s", watch.seconds)};
    }
    if (spoke && Clock::now() - began > watch.longest) break;
    if (Clock::now() < weighed + memory_interval) continue;
    weighed = Clock::now();
    if (child.resident_bytes(true) > watch.most_bytes) {
      return Violation{Rule::memory, "blow-up", "memory in proportion to the entries",
                       fmt::format("more than {} MB", watch.most_bytes >> 20)};
    }
  }
  return std::nullopt;
}

}  // namespace tablefuzz::lua
