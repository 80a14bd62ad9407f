#include "tablefuzz/subjects/process/watched_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <system_error>

namespace tablefuzz::process {
namespace {

// A shell reports a command that a signal ended as this plus the number of the signal.
constexpr int signal_status = 128;
constexpr const char* asleep_word = "asleep";

[[noreturn]] void fail(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

// Returns the path. It is a real file and not a pipe, so that any interpreter or container can read
// it.
std::string write_temporary_file(const std::string& text, std::string_view suffix) {
  std::string path = std::filesystem::absolute(std::filesystem::temp_directory_path() /
                                               fmt::format("tablefuzz-XXXXXX{}", suffix));
  const int file = mkstemps(path.data(), static_cast<int>(suffix.size()));
  if (file < 0) fail("cannot create " + path);
  close(file);
  if (!(std::ofstream(path) << text << std::flush)) {
    unlink(path.c_str());
    fail("cannot write " + path);
  }
  return path;
}

int shell_status(int status) {
  return WIFSIGNALED(status) ? signal_status + WTERMSIG(status) : WEXITSTATUS(status);
}

// The keeper adopts its orphaned descendants, so killing its own children over and over ends them
// all. No other process can be hit, since a child's id is not reused before it is waited for.
void end_descendants() {
  for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (ended != 0) continue;
    std::ifstream children(fmt::format("/proc/self/task/{}/children", getpid()));
    if (!children) return;
    for (pid_t child = 0; children >> child;) kill(child, SIGKILL);
    usleep(200);
  }
}

// Runs the command until it ends or `parent` does, then cleans up. Returns its exit status, as a
// shell would.
int run_keeper(const std::string& command, const std::string& file, pid_t parent) {
  sigset_t watched;
  sigset_t usual;
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) sigaddset(&watched, signal);
  sigprocmask(SIG_BLOCK, &watched, &usual);
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  const std::string line = file.empty() ? command : command + " \"$1\"";
  const pid_t shell = getppid() == parent ? fork() : -1;
  if (shell == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // A wrapper that signals its own group must not hit the keeper.
    setpgid(0, 0);
    sigprocmask(SIG_SETMASK, &usual, nullptr);
    execl("/bin/sh", "sh", "-c", line.c_str(), "sh", file.empty() ? nullptr : file.c_str(),
          nullptr);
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

Violation crash(Exit exit, bool finished, bool answers_calls) {
  const int signal = exit.signal != 0 ? exit.signal : exit.code - signal_status;
  const char* name = signal > 0 && signal < NSIG ? sigabbrev_np(signal) : nullptr;
  const std::string how =
      name != nullptr ? fmt::format("SIG{}", name) : fmt::format("exit status {}", exit.code);
  if (answers_calls) return {Rule::crash, how, "an answer to each call", "the end, by " + how};
  return {Rule::crash, how, "the program to run to its end and exit with status 0",
          finished ? how + " after its last line" : how + " before its end"};
}

}  // namespace

bool hangs_asleep(const Violation& death) {
  return death.rule == Rule::hang && death.got.ends_with(asleep_word);
}

std::function<bool()> true_for(double seconds) {
  return [end = std::chrono::steady_clock::now() + Seconds(seconds)] {
    return std::chrono::steady_clock::now() < end;
  };
}

WatchedProcess::WatchedProcess(const Launch& launch)
    : read_line_(launch.read_line), separates_log_(launch.separates_log) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("pipe");
  if (!launch.file_suffix.empty())
    file_ = write_temporary_file(launch.file_text, launch.file_suffix);
  // The supervisor ends its child with SIGKILL, which allows no cleaning up. So the keeper is that
  // child's child.
  supervisor_ =
      std::make_unique<Supervisor>(progress_, CallLimit{.with_descendants = true}, [&](int socket) {
        if (launch.with_input) dup2(socket, STDIN_FILENO);
        if (launch.separates_log) dup2(socket, STDOUT_FILENO);
        const pid_t parent = getpid();
        const pid_t keeper = fork();
        if (keeper == 0) _exit(run_keeper(launch.command, file_, parent));
        int status = SIGKILL;
        while (keeper > 0 && waitpid(keeper, &status, 0) < 0 && errno == EINTR) continue;
        return shell_status(status);
      });
  close(ends[1]);
  keeper_pipe_ = ends[0];
}

WatchedProcess::~WatchedProcess() {
  supervisor_.reset();
  char byte = 0;
  while (read(keeper_pipe_, &byte, 1) < 0 && errno == EINTR) continue;
  close(keeper_pipe_);
  unlink(file_.c_str());
}

std::string& WatchedProcess::unread() const {
  return separates_log_ ? supervisor_->child.messages : supervisor_->child.output;
}

// Removes them from the front of what is unread. Returns whether any was part of the protocol.
bool WatchedProcess::read_whole_lines() {
  constexpr std::size_t most_log_bytes = 16 << 10;
  std::string& log = transcript.log;
  std::string& output = unread();
  if (separates_log_) log += std::exchange(supervisor_->child.output, {});
  bool any = false;
  std::size_t start = 0;
  for (std::size_t end = 0; (end = output.find('\n', start)) != std::string::npos;
       start = end + 1) {
    const std::string_view line(output.data() + start, end - start);
    if (read_line_(line, transcript)) {
      any = true;
    } else {
      log.append(line) += '\n';
    }
  }
  output.erase(0, start);
  if (log.size() > most_log_bytes) log.erase(0, log.size() - most_log_bytes);
  return any;
}

std::optional<Violation> WatchedProcess::watch(const Limits& limits, std::size_t scripts) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds memory_interval{200};
  Child& child = supervisor_->child;
  supervisor_->limit.seconds = limits.silent_seconds;
  progress_.running = true;
  ++progress_.beats;
  const Clock::time_point began = Clock::now();
  while (limits.keep_waiting()) {
    stop_if_interrupted();
    // Wake at once only for the last script. Waking for each would cost more than running it.
    child.wakes_on_output = !separates_log_ && transcript.ended.size() + 1 >= scripts;
    const Supervisor::Event event =
        separates_log_ ? supervisor_->poll_lines() : supervisor_->poll();
    const bool exited = event == Supervisor::Event::exited;
    if (exited && !child.output.empty() && !child.output.ends_with('\n')) child.output += '\n';
    const bool made_progress = read_whole_lines();
    if (made_progress) ++progress_.beats;
    if (exited) {
      const bool finished = transcript.ended.size() == scripts;
      if (finished && supervisor_->exit.success()) break;
      return crash(supervisor_->exit, finished, separates_log_);
    }
    if (event == Supervisor::Event::hung) {
      const std::optional<Seconds> asleep = supervisor_->time_asleep();
      return Violation{Rule::hang, "no return", "each call to return",
                       fmt::format("no progress for {:.1f} s {}",
                                   asleep ? asleep->count() : limits.silent_seconds,
                                   asleep ? asleep_word : "of processor time")};
    }
    if (made_progress && Clock::now() - began > limits.longest_wait) break;
    if (Clock::now() < memory_measured_ + memory_interval) continue;
    memory_measured_ = Clock::now();
    if (child.resident_bytes(true) > limits.most_bytes) {
      return Violation{Rule::memory, "blow-up", "memory in proportion to the entries",
                       fmt::format("more than {} MB", limits.most_bytes >> 20)};
    }
  }
  return std::nullopt;
}

KeeperWait::KeeperWait() {
  if (pipe2(pipe_.data(), O_CLOEXEC) != 0) fail("pipe");
}

KeeperWait::~KeeperWait() {
  constexpr int most_milliseconds = 5000;
  close(pipe_[1]);
  pollfd closed{pipe_[0], POLLIN, 0};
  poll(&closed, 1, most_milliseconds);
  close(pipe_[0]);
}

}  // namespace tablefuzz::process
