#include "tablefuzz/sandbox/restart.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/sandbox/wire.h"

namespace tablefuzz {
namespace {

// It holds the descriptor of a file in memory, which holds the handover.
constexpr const char* handover_variable = "TABLEFUZZ_HANDOVER";

}  // namespace

int restart_program(const std::vector<std::string>& arguments, const Handover& handover) {
  const std::string bytes = wire::pack(handover);
  const int file = memfd_create("tablefuzz", 0);
  if (handover.shared_memory < 0 || write(file, bytes.data(), bytes.size()) != std::ssize(bytes))
    return EXIT_FAILURE;
  for (const int descriptor : {handover.socket, handover.shared_memory})
    fcntl(descriptor, F_SETFD, 0);
  setenv(handover_variable, std::to_string(file).c_str(), 1);
  // The new process must not act on a test runner's sharding, or write over its reports.
  for (const char* name : {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX", "GTEST_OUTPUT",
                           "XML_OUTPUT_FILE", "TEST_PREMATURE_EXIT_FILE"}) {
    unsetenv(name);
  }
  std::vector<std::string> command{own_program()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return execute(command);
}

std::optional<Handover> take_handover() {
  const char* number = std::getenv(handover_variable);
  if (number == nullptr) return std::nullopt;
  const int file = std::stoi(number);
  unsetenv(handover_variable);
  std::string bytes(std::max<off_t>(lseek(file, 0, SEEK_END), 0), '\0');
  if (pread(file, bytes.data(), bytes.size(), 0) <= 0) return std::nullopt;
  close(file);
  return wire::unpack<Handover>(bytes);
}

bool has_other_threads() {
  std::error_code unknown;
  return std::distance(std::filesystem::directory_iterator("/proc/self/task", unknown), {}) > 1;
}

std::string own_program() {
  // The link still leads to a program that has been deleted or replaced.
  constexpr const char* link = "/proc/self/exe";
  std::error_code gone;
  const std::filesystem::path program = std::filesystem::canonical(link, gone);
  return gone ? link : program.string();
}

}  // namespace tablefuzz
