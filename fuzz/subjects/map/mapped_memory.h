// Memory for the adapter's own tables, which the leak and memory checks do not count.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdio>
#include <cstdlib>

#include "tablefuzz/subject/pages.h"

namespace tablefuzz::detail {

// Zeroed, paid for only as it is touched, and never freed. `sharing` may be MAP_SHARED.
template <class T>
T* mapped_array(std::size_t count, int sharing = MAP_PRIVATE) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
  void* memory = map_unrecorded(count * sizeof(T), sharing | MAP_NORESERVE);
  if (memory == nullptr) {
    std::perror("tablefuzz: mmap");
    std::abort();
  }
  return static_cast<T*>(memory);
}

}  // namespace tablefuzz::detail
