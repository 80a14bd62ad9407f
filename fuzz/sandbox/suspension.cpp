#include "tablefuzz/sandbox/suspension.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <string_view>

namespace tablefuzz {
namespace {

// A signal handler reads these, so there is no lock. 0 is a free place, and there are more places
// than the most --jobs.
std::array<std::atomic<pid_t>, 1024> running_children;

void replace_child(pid_t old, pid_t with) {
  for (std::atomic<pid_t>& place : running_children) {
    if (pid_t expected = old; place.compare_exchange_strong(expected, with)) return;
  }
}

// Calls `visit` for each child of the process's main thread, and allocates nothing.
void for_each_child_of(pid_t process, void (*visit)(pid_t)) {
  std::array<char, 4096> text{};
  char* end = text.data();
  for (const std::string_view part : {"/proc/", "/task/"}) {
    end += part.copy(end, part.size());
    end = std::to_chars(end, text.data() + text.size(), process).ptr;
  }
  constexpr std::string_view last_part = "/children";
  last_part.copy(end, last_part.size());
  const int file = open(text.data(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  const ssize_t size = read(file, text.data(), text.size());
  close(file);
  // A space follows each number.
  pid_t child = 0;
  for (ssize_t at = 0; at < size; ++at) {
    if (text[at] == ' ' && child != 0) visit(child);
    child = text[at] == ' ' ? 0 : 10 * child + (text[at] - '0');
  }
}

// A parent is stopped first and continued last, so that it never sees a child stand still.
void stop_tree(pid_t process) {
  kill(process, SIGSTOP);
  for_each_child_of(process, stop_tree);
}

void continue_tree(pid_t process) {
  for_each_child_of(process, continue_tree);
  kill(process, SIGCONT);
}

void for_each_running_child(void (*visit)(pid_t)) {
  for (const std::atomic<pid_t>& place : running_children) {
    if (const pid_t child = place) visit(child);
  }
}

void suspend(int /*signal*/) {
  const int error = errno;
  for_each_running_child(stop_tree);
  // The usual action, so that the shell reports an ordinary stop. `raise` returns after `fg`.
  struct sigaction usual {};
  struct sigaction ours {};
  sigaction(SIGTSTP, &usual, &ours);
  raise(SIGTSTP);
  sigaction(SIGTSTP, &ours, nullptr);
  for_each_running_child(continue_tree);
  errno = error;
}

}  // namespace

void suspend_with_us(pid_t child) {
  replace_child(0, child);
  struct sigaction action {};
  sigaction(SIGTSTP, nullptr, &action);
  if (action.sa_handler != SIG_DFL) return;
  action.sa_handler = suspend;
  action.sa_flags = SA_RESTART | SA_NODEFER;
  sigaction(SIGTSTP, &action, nullptr);
}

void forget_child(pid_t child) { replace_child(child, 0); }

void forget_children() {
  for (std::atomic<pid_t>& place : running_children) place = 0;
}

}  // namespace tablefuzz
