#include "tablefuzz/subject/pages.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdarg>
#include <map>

#include "tablefuzz/subject/spin_lock.h"

// A sanitizer's own versions, where it has them.
extern "C" {
[[gnu::weak]] void* __interceptor_mmap(void*, std::size_t, int, int, int, off_t);
[[gnu::weak]] int __interceptor_munmap(void*, std::size_t);
[[gnu::weak]] int __asan_report_present();
}

namespace tablefuzz::detail {
namespace {

std::atomic<void (*)(std::size_t)> page_watcher = nullptr;
std::atomic<std::size_t> recorded_bytes = 0;
// Held over a system call and its record, since another thread may map what one has just unmapped.
std::atomic_flag records_in_use;

// The size of each mapping. The key is the complement of its address, so that the search for leaks
// does not take it for a pointer; the highest mapping therefore comes first. The map is never
// destroyed, since a static object may unmap pages at exit.
std::map<std::uintptr_t, std::size_t>& records() {
  static auto* const all = new std::map<std::uintptr_t, std::size_t>;
  return *all;
}

std::size_t page_bytes() { return static_cast<std::size_t>(getpagesize()); }

Extent pages_at(const void* address, std::size_t bytes) {
  return {reinterpret_cast<std::uintptr_t>(address),
          (bytes + page_bytes() - 1) / page_bytes() * page_bytes()};
}

void record_pages(Extent pages) {
  if (pages.bytes == 0) return;
  records().emplace(~pages.start, pages.bytes);
  recorded_bytes += pages.bytes;
}

// The pages may be several mappings, or a part of one. True if any of them was recorded.
bool forget_pages(Extent pages) {
  const std::size_t before = recorded_bytes;
  const std::uintptr_t end = pages.start + pages.bytes;
  while (recorded_bytes != 0 && pages.bytes != 0) {
    const auto last = records().upper_bound(~end);
    if (last == records().end()) break;
    const std::uintptr_t held_start = ~last->first;
    const std::uintptr_t held_end = held_start + last->second;
    if (held_end <= pages.start) break;
    recorded_bytes -= last->second;
    records().erase(last);
    if (held_start < pages.start) record_pages({held_start, pages.start - held_start});
    if (held_end > end) record_pages({end, held_end - end});
  }
  return recorded_bytes != before;
}

void* system_mmap(void* address, std::size_t bytes, int protection, int flags, int file,
                  off_t offset) {
  if (__interceptor_mmap != nullptr)
    return __interceptor_mmap(address, bytes, protection, flags, file, offset);
  return reinterpret_cast<void*>(
      syscall(SYS_mmap, address, bytes, long{protection}, long{flags}, long{file}, offset));
}

int system_munmap(void* address, std::size_t bytes) {
  if (__interceptor_munmap != nullptr) return __interceptor_munmap(address, bytes);
  return static_cast<int>(syscall(SYS_munmap, address, bytes));
}

void* system_mremap(void* address, std::size_t old_bytes, std::size_t bytes, int flags,
                    void* wanted) {
  return reinterpret_cast<void*>(
      syscall(SYS_mremap, address, old_bytes, bytes, long{flags}, wanted));
}

bool has_nothing_to_record() {
  // GCC's ASan maps pages to print a report, while it holds locks that a record would wait for.
  if (__asan_report_present != nullptr && __asan_report_present() != 0) return true;
  return page_watcher == nullptr && recorded_bytes == 0;
}

}  // namespace

void watch_pages(void (*on_map)(std::size_t bytes)) { page_watcher = on_map; }

bool is_recording_pages() { return records_in_use.test(); }

std::size_t mapped_bytes() { return recorded_bytes; }

std::vector<Extent> mappings() {
  std::vector<Extent> all;
  if (recorded_bytes == 0) return all;
  const SpinLock lock(records_in_use);
  all.reserve(records().size());
  for (const auto& [hidden_start, bytes] : records()) all.push_back({~hidden_start, bytes});
  return all;
}

std::vector<Extent> touched_parts(Extent extent) {
  constexpr std::size_t most_bytes = std::size_t{4} << 30;
  const std::size_t page = page_bytes();
  const std::uintptr_t end = extent.start + std::min(extent.bytes, most_bytes);
  std::vector<Extent> parts;
  std::array<unsigned char, 4096> resident;
  for (std::uintptr_t at = extent.start / page * page; at < end; at += resident.size() * page) {
    const std::size_t bytes = std::min(end - at, resident.size() * page);
    if (mincore(reinterpret_cast<void*>(at), bytes, resident.data()) != 0) break;
    for (std::size_t offset = 0; offset < bytes; offset += page) {
      if ((resident[offset / page] & 1) == 0) continue;
      if (parts.empty() || parts.back().start + parts.back().bytes != at + offset)
        parts.push_back({at + offset, 0});
      parts.back().bytes += page;
    }
  }
  return parts;
}

void* map_unrecorded(std::size_t bytes, int flags) {
  void* pages = system_mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
  return pages == MAP_FAILED ? nullptr : pages;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): those of libc are reserved.
extern "C" void* mmap(void* address, std::size_t bytes, int protection, int flags, int file,
                      off_t offset) noexcept {
  if (has_nothing_to_record()) return system_mmap(address, bytes, protection, flags, file, offset);
  const auto on_map = page_watcher.load();
  void* pages = nullptr;
  {
    const SpinLock lock(records_in_use);
    pages = system_mmap(address, bytes, protection, flags, file, offset);
    if (pages == MAP_FAILED) return pages;
    // MAP_FIXED replaces what was there.
    if (forget_pages(pages_at(pages, bytes)) || on_map != nullptr)
      record_pages(pages_at(pages, bytes));
  }
  if (on_map != nullptr) on_map(bytes);
  return pages;
}

extern "C" void* mmap64(void* address, std::size_t bytes, int protection, int flags, int file,
                        off64_t offset) noexcept {
  return mmap(address, bytes, protection, flags, file, offset);
}

extern "C" int munmap(void* address, std::size_t bytes) noexcept {
  if (has_nothing_to_record()) return system_munmap(address, bytes);
  const SpinLock lock(records_in_use);
  const int status = system_munmap(address, bytes);
  if (status == 0) forget_pages(pages_at(address, bytes));
  return status;
}

extern "C" void* mremap(void* address, std::size_t old_bytes, std::size_t bytes, int flags,
                        ...) noexcept {
  std::va_list rest;
  va_start(rest, flags);
  void* wanted = (flags & MREMAP_FIXED) != 0 ? va_arg(rest, void*) : nullptr;
  va_end(rest);
  if (has_nothing_to_record()) return system_mremap(address, old_bytes, bytes, flags, wanted);
  const auto on_map = page_watcher.load();
  void* pages = nullptr;
  {
    const SpinLock lock(records_in_use);
    pages = system_mremap(address, old_bytes, bytes, flags, wanted);
    if (pages == MAP_FAILED) return pages;
    const bool was_recorded = forget_pages(pages_at(address, old_bytes));
    forget_pages(pages_at(pages, bytes));
    if (was_recorded || on_map != nullptr) record_pages(pages_at(pages, bytes));
  }
  if (on_map != nullptr && bytes > old_bytes) on_map(bytes - old_bytes);
  return pages;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace tablefuzz::detail
