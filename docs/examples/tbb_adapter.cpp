// tablefuzz fuzz --adapter tbb_adapter.cpp --threads 2 -- -ltbb
#include <tbb/concurrent_hash_map.h>

struct Adapter {
  // TBB does not let a traversal run beside other calls.
  static constexpr bool concurrent_for_each = false, concurrent_size = true;

  // TBB's own allocator reuses memory where ThreadSanitizer cannot see it.
  using Map = tbb::concurrent_hash_map<int, int, tbb::tbb_hash_compare<int>,
                                       std::allocator<std::pair<const int, int>>>;
  Map map;

  bool get(int key, int& value) {
    Map::const_accessor entry;
    return map.find(entry, key) && (value = entry->second, true);
  }
  void set(int key, int value) {
    if (Map::accessor entry; !map.insert(entry, {key, value})) entry->second = value;
  }
  bool insert(int key, int value) { return map.insert({key, value}); }
  bool erase(int key) { return map.erase(key); }
  std::size_t size() { return map.size(); }
  void for_each(auto visit) {
    for (const auto& [key, value] : map) visit(key, value);
  }
};
