#include "leaks.h"

#include <link.h>

#include <map>
#include <unordered_set>
#include <vector>

extern "C" {
[[gnu::weak]] int __sanitizer_get_ownership(const volatile void* block);
[[gnu::weak]] std::size_t __sanitizer_get_allocated_size(const volatile void* block);
}

namespace tablefuzz::check {
namespace {

struct Extent {
  std::uintptr_t start;
  std::size_t bytes;
};

// 0 unless a live heap block starts there.
std::size_t block_size(std::uintptr_t address) {
  const auto* block = reinterpret_cast<const void*>(address);
  return __sanitizer_get_ownership(block) != 0 ? __sanitizer_get_allocated_size(block) : 0;
}

int add_variables(dl_phdr_info* module, std::size_t /*size*/, void* extents) {
  for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
    std::uintptr_t start = 0;
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0)
      start = module->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_TLS) start = reinterpret_cast<std::uintptr_t>(module->dlpi_tls_data);
    if (start != 0) static_cast<std::vector<Extent>*>(extents)->push_back({start, segment.p_memsz});
  }
  return 0;
}

}  // namespace

// It reads the gaps between variables too, which a sanitizer has poisoned.
[[gnu::no_sanitize_address]] bool any_unreachable(std::span<const std::uintptr_t> blocks) {
  constexpr std::size_t word_size = sizeof(std::uintptr_t);
  if (__sanitizer_get_ownership == nullptr) return false;
  std::map<std::uintptr_t, Extent> sought;  // by their ends
  for (const std::uintptr_t block : blocks) {
    if (const std::size_t bytes = block_size(block)) sought[block + bytes] = {block, bytes};
  }
  std::vector<Extent> unread;
  dl_iterate_phdr(add_variables, &unread);
  std::unordered_set<std::uintptr_t> reached;
  while (!unread.empty() && !sought.empty()) {
    const auto [start, bytes] = unread.back();
    unread.pop_back();
    for (std::uintptr_t at = (start + word_size - 1) / word_size * word_size;
         at + word_size <= start + bytes; at += word_size) {
      std::uintptr_t word = *reinterpret_cast<const std::uintptr_t*>(at);
      if (word == 0) continue;
      // A pointer into the middle of a sought block reaches it. Any other must be to a block's
      // start.
      const auto within = sought.upper_bound(word);
      if (within != sought.end() && within->second.start <= word) {
        word = within->second.start;
        sought.erase(within);
      }
      const std::size_t size = block_size(word);
      if (size != 0 && reached.insert(word).second) unread.push_back({word, size});
    }
  }
  return !sought.empty();
}

}  // namespace tablefuzz::check
