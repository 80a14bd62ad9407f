#include "tablefuzz/sandbox/shared_memory.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace tablefuzz {
namespace {

int new_memory_file(std::size_t size) {
  rlimit file_size{};
  if (getrlimit(RLIMIT_FSIZE, &file_size) != 0 || file_size.rlim_cur < size) return -1;
  const int descriptor = memfd_create("tablefuzz", MFD_CLOEXEC);
  if (descriptor < 0 || ftruncate(descriptor, static_cast<off_t>(size)) == 0) return descriptor;
  close(descriptor);
  return -1;
}

}  // namespace

SharedBytes::SharedBytes(std::size_t size, int descriptor)
    : size_(size),
      descriptor_(descriptor >= 0 ? descriptor : new_memory_file(size)),
      address_(mmap(nullptr, size, PROT_READ | PROT_WRITE,
                    MAP_SHARED | (descriptor_ < 0 ? MAP_ANONYMOUS : 0), descriptor_, 0)) {
  if (address_ == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
}

SharedBytes::~SharedBytes() {
  munmap(address_, size_);
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace tablefuzz
