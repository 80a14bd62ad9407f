#include "meter.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <system_error>

namespace baseline {

void Meter::begin_run() {
  static const auto start = std::chrono::steady_clock::now();
  ++runs;
  operations_in_run = 0;
  if (operations_in_failure != 0) return;
  seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (seconds > time_limit) _exit(0);
}

Meter* map_meter(const std::filesystem::path& file) {
  const int descriptor = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  void* address = MAP_FAILED;
  if (descriptor >= 0 && ftruncate(descriptor, sizeof(Meter)) == 0)
    address = mmap(nullptr, sizeof(Meter), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (address == MAP_FAILED) throw std::system_error(errno, std::generic_category(), file);
  close(descriptor);
  return static_cast<Meter*>(address);
}

void unmap_meter(Meter* mapped) { munmap(mapped, sizeof(Meter)); }

Meter& meter() {
  static Meter unwatched{.time_limit = 10};
  static const char* const file = std::getenv(meter_variable);
  static Meter* const mapped = file != nullptr ? map_meter(file) : &unwatched;
  return *mapped;
}

}  // namespace baseline
