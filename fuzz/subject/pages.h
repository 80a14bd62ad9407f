// The pages that a table maps for itself, which no sanitizer keeps count of.
//
// This library defines mmap, munmap and mremap in place of the C library's. The C library's own
// mappings, such as the stacks of threads, and the sanitizers' do not go through them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tablefuzz::detail {

struct Extent {
  std::uintptr_t start;
  std::size_t bytes;
};

// Records each new mapping from now on, and tells `on_map` its size. Null stops that. A recorded
// mapping stays so until it is unmapped. Records are on the heap, so malloc must not call mmap.
void watch_pages(void (*on_map)(std::size_t bytes));

// Whether some thread is changing the record. If this thread is, `mappings` would deadlock.
bool is_recording_pages();

// Of the recorded mappings.
std::size_t mapped_bytes();
std::vector<Extent> mappings();

// The parts of the extent that have been touched, among its first 4 GiB.
std::vector<Extent> touched_parts(Extent extent);

// Anonymous memory for the harness itself, which is never recorded. Null if there is none.
void* map_unrecorded(std::size_t bytes, int flags);

}  // namespace tablefuzz::detail
