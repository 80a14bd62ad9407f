#include "interpreter.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>
#include <vector>

namespace tablefuzz::lua_programs {
namespace {

namespace fs = std::filesystem;

// What the keeper sends once the command has run, or once it has ended it for its memory.
constexpr std::string_view ran_message = "ran";
constexpr std::string_view memory_message = "memory";
// How shells report a command that a signal ended.
constexpr int signal_status = 128;

[[noreturn]] void fail(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

// A real file with the usual ending, which any interpreter or container can be given.
class ProgramFile {
 public:
  explicit ProgramFile(const std::string& program)
      : path_(fs::absolute(fs::temp_directory_path() / "tablefuzz-XXXXXX.lua")) {
    const int file = mkstemps(path_.data(), sizeof(".lua") - 1);
    if (file < 0) fail("cannot create " + path_);
    close(file);
    if (!(std::ofstream(path_) << program << std::flush)) {
      unlink(path_.c_str());
      fail("cannot write " + path_);
    }
  }
  ~ProgramFile() { unlink(path_.c_str()); }
  ProgramFile(const ProgramFile&) = delete;
  ProgramFile& operator=(const ProgramFile&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

struct Process {
  pid_t pid = 0;
  pid_t parent = 0;
};

std::vector<Process> descendants() {
  std::vector<Process> all;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    Process process;
    std::string line;
    std::getline(std::ifstream(entry.path() / "stat"), line);
    // "PID (NAME) STATE PARENT ...", where the name may hold anything.
    char state = 0;
    if (std::istringstream(entry.path().filename()) >> process.pid &&
        std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> process.parent) {
      all.push_back(process);
    }
  }
  std::vector<Process> family{{getpid(), 0}};
  for (std::size_t member = 0; member < family.size(); ++member) {
    for (const Process& process : all) {
      if (process.parent == family[member].pid) family.push_back(process);
    }
  }
  family.erase(family.begin());
  return family;
}

std::size_t descendants_bytes() {
  std::size_t total = 0;
  for (const Process& process : descendants()) {
    std::size_t pages = 0;
    std::size_t resident_pages = 0;
    std::ifstream("/proc/" + std::to_string(process.pid) + "/statm") >> pages >> resident_pages;
    total += resident_pages * sysconf(_SC_PAGESIZE);
  }
  return total;
}

// Orphans come to the keeper, so ending its own children over and over ends them all. A child's id
// cannot pass to another process before it is waited for.
void end_descendants() {
  for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (ended != 0) continue;
    for (const Process& process : descendants()) {
      if (process.parent == getpid()) kill(process.pid, SIGKILL);
    }
    poll(nullptr, 0, 1);
  }
}

pid_t start_shell(const std::string& command, const std::string& file, const sigset_t& signals) {
  const std::string line = command + " \"$1\"";
  const pid_t shell = fork();
  if (shell < 0) fail("fork");
  if (shell != 0) return shell;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A wrapper that signals its own group must not hit the keeper.
  setpgid(0, 0);
  sigprocmask(SIG_SETMASK, &signals, nullptr);
  execl("/bin/sh", "sh", "-c", line.c_str(), "sh", file.c_str(), nullptr);
  _exit(signal_status - 1);
}

// Returns the command's exit status, as a shell would.
int keep(const std::string& command, const std::string& program, std::size_t most_bytes,
         int lifeline, int messages) {
  sigset_t watched;
  sigset_t usual;
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGPIPE}) sigaddset(&watched, signal);
  sigprocmask(SIG_BLOCK, &watched, &usual);
  prctl(PR_SET_PDEATHSIG, 0);
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  const ProgramFile file(program);
  std::array<pollfd, 2> events{
      {{lifeline, POLLIN, 0}, {signalfd(-1, &watched, SFD_CLOEXEC), POLLIN, 0}}};
  const pid_t shell = start_shell(command, file.path(), usual);
  std::string_view message = ran_message;
  int status = SIGKILL;
  while (events[0].revents == 0 && waitpid(shell, &status, WNOHANG) == 0) {
    constexpr int memory_check_ms = 200;
    if (poll(events.data(), events.size(), memory_check_ms) == 0 &&
        descendants_bytes() > most_bytes) {
      message = memory_message;
      break;
    }
    signalfd_siginfo signal{};
    if (events[1].revents != 0 && read(events[1].fd, &signal, sizeof signal) > 0 &&
        signal.ssi_signo != SIGCHLD) {
      message = "";
      break;
    }
  }
  end_descendants();
  if (write(messages, message.data(), message.size()) < 0) return 1;
  return WIFSIGNALED(status) ? signal_status + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

Interpreter::Interpreter(const std::string& command, const std::string& program,
                         std::size_t most_bytes) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("pipe");
  keeper_ = std::make_unique<Child>([&](int messages) {
    close(ends[1]);
    return keep(command, program, most_bytes, ends[0], messages);
  });
  close(ends[0]);
  lifeline_ = ends[1];
}

Interpreter::~Interpreter() {
  close(lifeline_);
  keeper_->wait();
}

std::optional<Exit> Interpreter::wait_for(std::chrono::milliseconds timeout) {
  const std::optional<Exit> exit = keeper_->wait_for(timeout);
  if (!exit) return std::nullopt;
  if (keeper_->messages.empty()) {
    throw std::runtime_error("cannot run the Lua command: " + keeper_->output);
  }
  const int signal = exit->code - signal_status;
  return signal > 0 && signal < NSIG ? Exit{0, signal} : *exit;
}

bool Interpreter::ran_out_of_memory() const { return keeper_->messages == memory_message; }

}  // namespace tablefuzz::lua_programs
