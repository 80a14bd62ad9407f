#include "tablefuzz/sandbox/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <thread>
#include <utility>

#include "tablefuzz/sandbox/suspension.h"

namespace tablefuzz {
namespace {

using namespace std::chrono_literals;

constexpr std::array interrupt_signals{SIGINT, SIGTERM, SIGHUP};
volatile std::sig_atomic_t interrupt_seen = 0;

int checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

// Returns the end to read, then the end to write.
std::array<int, 2> make_pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
  return ends;
}

std::array<int, 2> make_sockets() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  return ends;
}

// Appends what the pipe holds, and closes it at its end.
void drain(int& pipe, std::string& text) {
  pollfd ready{pipe, POLLIN, 0};
  // Bounded, so that a child which writes without pause cannot hold up its watchdog.
  constexpr int most_pieces = 64;
  std::array<char, 1 << 16> piece;
  for (int pieces = 0; pipe >= 0 && pieces < most_pieces && poll(&ready, 1, 0) > 0; ++pieces) {
    const ssize_t count = read(pipe, piece.data(), piece.size());
    if (count > 0) text.append(piece.data(), count);
    if (count == 0 || (count < 0 && errno != EINTR)) close(std::exchange(pipe, -1));
  }
}

[[noreturn]] void become_child(pid_t parent, int output, int messages,
                               const std::function<int(int)>& body) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  // Out of the terminal's group, so that Ctrl-C reaches only the parent, which ends in order.
  setpgid(0, 0);
  forget_children();
  for (const int signal : interrupt_signals) std::signal(signal, SIG_DFL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  int status = 1;
  try {
    status = body(messages);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  std::fflush(nullptr);
  _exit(status);
}

// Ours come after the user's own options, and so override them.
void add_sanitizer_options(const char* variable, std::string_view options) {
  const char* given = std::getenv(variable);
  setenv(variable, fmt::format("{}:{}", given != nullptr ? given : "", options).c_str(), 1);
}

}  // namespace

void prepare_for_subjects() {
  // Reports must come to standard error, plain and at once; CrashTriage names their addresses.
  constexpr std::string_view reports =
      "symbolize=0:log_path=stderr:color=never:abort_on_error=0:exitcode=1";
  add_sanitizer_options("UBSAN_OPTIONS", fmt::format("{}:print_stacktrace=1", reports));
  add_sanitizer_options(
      "ASAN_OPTIONS",
      fmt::format("{}:detect_leaks=0:handle_abort=1:handle_sigill=1:handle_sigtrap=1:"
                  "print_legend=0:max_allocation_size_mb=4096",
                  reports));
  add_sanitizer_options("TSAN_OPTIONS",
                        fmt::format("{}:report_bugs=1:report_atomic_races=1", reports));
  // Tables that seed a hash from an address then do the same in every run. A container may forbid
  // it.
  personality(ADDR_NO_RANDOMIZE);
}

int execute(const std::vector<std::string>& arguments) {
  constexpr int cannot_start = 127;
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments) {
    pointers.push_back(const_cast<char*>(argument.c_str()));
  }
  pointers.push_back(nullptr);
  execvp(pointers.front(), pointers.data());
  std::fprintf(stderr, "%s: %s\n", pointers.front(), std::strerror(errno));
  return cannot_start;
}

Child::Child(const Body& body) {
  // While SIGCHLD is ignored, a child leaves no exit status.
  struct sigaction on_exit {};
  sigaction(SIGCHLD, nullptr, &on_exit);
  if (on_exit.sa_handler == SIG_IGN) std::signal(SIGCHLD, SIG_DFL);
  const auto [output_read, output_write] = make_pipe();
  const auto [message_read, message_write] = make_sockets();
  const pid_t parent = getpid();
  std::fflush(nullptr);
  pid_ = checked(fork(), "fork");
  if (pid_ == 0) become_child(parent, output_write, message_write, body);
  setpgid(pid_, pid_);
  suspend_with_us(pid_);
  close(output_write);
  close(message_write);
  output_pipe_ = output_read;
  message_pipe_ = message_read;
}

Child::Child(const std::vector<std::string>& arguments)
    : Child([&arguments](int) { return execute(arguments); }) {}

Child::~Child() {
  kill();
  for (const int pipe : {output_pipe_, message_pipe_}) {
    if (pipe >= 0) close(pipe);
  }
}

void Child::collect() {
  constexpr std::size_t most_output = std::size_t{16} << 20;
  drain(output_pipe_, output);
  drain(message_pipe_, messages);
  if (output.size() > most_output) output.erase(0, output.size() - most_output / 2);
}

void Child::send_input() {
  if (input.empty()) return;
  const ssize_t sent = send(message_pipe_, input.data(), input.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent > 0) input.erase(0, sent);
  if (sent < 0 && errno != EAGAIN && errno != EINTR) input.clear();
}

std::optional<Exit> Child::wait_for(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  const std::size_t messages_before = messages.size();
  const std::size_t output_before = output.size();
  while (!exit_ && messages.size() == messages_before &&
         !(wakes_on_output && output.size() != output_before)) {
    // The child is not reaped yet, so that no other process can take its group's number before
    // `kill` signals the group.
    siginfo_t ended{};
    checked(waitid(P_PID, pid_, &ended, WEXITED | WNOHANG | WNOWAIT), "waitid");
    if (ended.si_pid != 0) return kill();
    const auto left = deadline - std::chrono::steady_clock::now();
    if (output_pipe_ < 0 && message_pipe_ < 0) {
      // The pipes close a moment before the process can be waited for.
      std::this_thread::sleep_for(50us);
    } else {
      // In slices, since the child's own children may hold the pipes open after it has gone.
      const auto slice = std::clamp(std::chrono::ceil<std::chrono::milliseconds>(left), 0ms, 20ms);
      const auto both_ways = static_cast<short>(POLLIN | (input.empty() ? 0 : POLLOUT));
      std::array<pollfd, 2> pipes{{{output_pipe_, POLLIN, 0}, {message_pipe_, both_ways, 0}}};
      poll(pipes.data(), pipes.size(), static_cast<int>(slice.count()));
      send_input();
      collect();
    }
    if (std::chrono::steady_clock::now() >= deadline) break;
  }
  return exit_;
}

Exit Child::wait() {
  while (true) {
    if (const std::optional<Exit> exit = wait_for(50ms)) return *exit;
    stop_if_interrupted();
  }
}

Exit Child::kill() {
  if (exit_) return *exit_;
  forget_child(pid_);
  ::kill(-pid_, SIGKILL);
  ::kill(pid_, SIGKILL);
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
  collect();
  exit_ = WIFSIGNALED(status) ? Exit{0, WTERMSIG(status)} : Exit{WEXITSTATUS(status), 0};
  return *exit_;
}

std::vector<pid_t> Child::processes(bool with_descendants) const {
  if (exit_) return {};
  std::vector<pid_t> found{pid_};
  for (std::size_t index = 0; with_descendants && index < found.size(); ++index) {
    std::error_code ended;
    for (std::filesystem::directory_iterator
             task(fmt::format("/proc/{}/task", found[index]), ended),
         end;
         task != end; task.increment(ended)) {
      std::ifstream children(task->path() / "children");
      for (pid_t child = 0; children >> child;) found.push_back(child);
    }
  }
  return found;
}

std::chrono::nanoseconds Child::cpu_time(bool with_descendants) const {
  std::chrono::nanoseconds sum{};
  for (const pid_t process : processes(with_descendants)) {
    clockid_t clock{};
    timespec time{};
    if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &time);
    sum += std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }
  return sum;
}

std::size_t Child::resident_bytes(bool with_descendants) const {
  std::size_t sum = 0;
  for (const pid_t process : processes(with_descendants)) {
    std::size_t pages = 0;
    std::size_t resident_pages = 0;
    std::ifstream(fmt::format("/proc/{}/statm", process)) >> pages >> resident_pages;
    sum += resident_pages * sysconf(_SC_PAGESIZE);
  }
  return sum;
}

void catch_interrupts() {
  for (const int signal : interrupt_signals) {
    const auto before = std::signal(signal, [](int) { interrupt_seen = 1; });
    // Under nohup, a run is meant to outlast its terminal.
    if (signal == SIGHUP && before == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

bool interrupted() { return interrupt_seen != 0; }

void stop_if_interrupted() {
  if (interrupted()) throw Interrupted();
}

}  // namespace tablefuzz
