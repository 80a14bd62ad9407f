// An adapter that is careless with memory in one way for each of a few keys.
#include <sys/mman.h>

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

struct Adapter {
  enum Slip { lose_pages = 1001, trust_fresh_memory, pass_the_size, offset_from_null };
  struct Node {
    int key;
    int value;
  };
  std::map<int, int> entries;

  void set(int key, int value) {
    if (key == lose_pages) {
      munmap(mmap(nullptr, 1 << 18, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1 << 17);
    }
    if (key == trust_fresh_memory) {
      const std::unique_ptr<volatile char[]> is_free(new char[8]);
      if (is_free[0] == 0) return;
    }
    if (key == pass_the_size) {
      std::vector<int> slots(8);
      slots.pop_back();
      slots[slots.size()] = value;
    }
    if (key == offset_from_null && reinterpret_cast<std::size_t>(&no_node->value) == 0) return;
    entries[key] = value;
  }
  int* get(int key) { return entries.contains(key) ? &entries[key] : nullptr; }
  void for_each(auto visit) {
    for (const auto& [key, value] : entries) visit(key, value);
  }

  Node* no_node = nullptr;
};
