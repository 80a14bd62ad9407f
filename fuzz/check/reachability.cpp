#include "tablefuzz/check/reachability.h"

#include <link.h>

#include <array>
#include <fstream>
#include <map>
#include <unordered_set>
#include <vector>

extern "C" {
[[gnu::weak]] int __sanitizer_get_ownership(const volatile void* block);
[[gnu::weak]] std::size_t __sanitizer_get_allocated_size(const volatile void* block);
}

namespace tablefuzz::check {
namespace {

using detail::Extent;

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

// Each extent, keyed by the address of its end.
using Extents = std::map<std::uintptr_t, Extent>;

// Takes out the extent that holds the address. It is empty if there is none.
Extent take_around(Extents& extents, std::uintptr_t address) {
  const auto within = extents.upper_bound(address);
  if (within == extents.end() || within->second.start > address) return {};
  return extents.extract(within).mapped();
}

// Follows pointers from the program's variables, through the heap and the table's mappings.
class Search {
 public:
  Search(std::span<const std::uintptr_t> blocks, std::span<const Extent> pages) {
    for (const std::uintptr_t block : blocks) {
      if (const std::size_t bytes = block_size(block)) sought_[block + bytes] = {block, bytes};
    }
    for (const Extent& each : detail::mappings()) unreached_pages_[each.start + each.bytes] = each;
    for (const Extent& each : pages) {
      if (unreached_pages_.contains(each.start + each.bytes))
        sought_[each.start + each.bytes] = each;
    }
    dl_iterate_phdr(add_variables, &unread_);
  }

  bool finds_all() {
    while (!sought_.empty() && !(unread_.empty() && unread_pages_.empty())) {
      const bool is_mapping = unread_.empty();
      std::vector<Extent>& pending = is_mapping ? unread_pages_ : unread_;
      const Extent extent = pending.back();
      pending.pop_back();
      if (!is_mapping) {
        read(extent);
      } else if (!read_pages(extent)) {
        return true;  // the pointers may be in those pages, so no leak is proved
      }
    }
    return sought_.empty();
  }

 private:
  static constexpr std::size_t word_size = sizeof(std::uintptr_t);

  // It reads the gaps between variables too, which a sanitizer has poisoned.
  [[gnu::no_sanitize_address]] void read(Extent extent) {
    for (std::uintptr_t at = (extent.start + word_size - 1) / word_size * word_size;
         at + word_size <= extent.start + extent.bytes; at += word_size) {
      follow(*reinterpret_cast<const std::uintptr_t*>(at));
    }
  }

  // Reads through /proc, since a table may have protected its pages. False if that is not allowed.
  bool read_pages(Extent mapping) {
    std::ifstream memory;
    // A buffer would read past the mapping.
    memory.rdbuf()->pubsetbuf(nullptr, 0);
    memory.open("/proc/self/mem", std::ios::binary);
    std::array<std::uintptr_t, 512> words;
    for (const auto [start, bytes] : detail::touched_parts(mapping)) {
      for (std::uintptr_t at = start; at < start + bytes; at += sizeof(words)) {
        memory.seekg(static_cast<std::streamoff>(at));
        if (!memory.read(reinterpret_cast<char*>(words.data()), sizeof(words))) return false;
        for (const std::uintptr_t word : words) follow(word);
      }
    }
    return true;
  }

  // A pointer into the middle of a mapping or of a sought block reaches it. Any other must be to a
  // block's start.
  void follow(std::uintptr_t word) {
    if (word == 0) return;
    if (const Extent found = take_around(sought_, word); found.bytes != 0) word = found.start;
    if (const Extent pages = take_around(unreached_pages_, word); pages.bytes != 0)
      return unread_pages_.push_back(pages);
    const std::size_t size = block_size(word);
    if (size != 0 && reached_.insert(word).second) unread_.push_back({word, size});
  }

  Extents sought_;
  Extents unreached_pages_;
  std::vector<Extent> unread_;
  std::vector<Extent> unread_pages_;
  std::unordered_set<std::uintptr_t> reached_;
};

}  // namespace

std::vector<Extent> new_mappings(std::span<const Extent> old) {
  std::unordered_set<std::uintptr_t> old_starts;
  for (const Extent& each : old) old_starts.insert(each.start);
  std::vector<Extent> now = detail::mappings();
  std::erase_if(now, [&old_starts](const Extent& each) { return old_starts.contains(each.start); });
  return now;
}

bool any_unreachable(std::span<const std::uintptr_t> blocks, std::span<const Extent> pages) {
  return __sanitizer_get_ownership != nullptr && !Search(blocks, pages).finds_all();
}

}  // namespace tablefuzz::check
