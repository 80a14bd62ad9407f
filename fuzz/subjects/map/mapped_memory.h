// Memory that is not taken for the subject's own heap.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdio>
#include <cstdlib>

namespace tablefuzz::detail {

// Zeroed, paid for only as it is touched, and never freed. `sharing` may be MAP_SHARED.
template <class T>
T* mapped_array(std::size_t count, int sharing = MAP_PRIVATE) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
  void* memory = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE,
                      sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) {
    std::perror("tablefuzz: mmap");
    std::abort();
  }
  return static_cast<T*>(memory);
}

}  // namespace tablefuzz::detail
