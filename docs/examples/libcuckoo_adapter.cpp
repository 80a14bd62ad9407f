// tablefuzz fuzz --adapter libcuckoo_adapter.cpp --threads 2
// libcuckoo has a real data race when it adds locks. --skip race searches on past it.
#include <libcuckoo/cuckoohash_map.hh>

struct Adapter {
  // size() adds up plain counters without their locks. lock_table() takes every lock.
  static constexpr bool concurrent_size = false, concurrent_for_each = true;

  libcuckoo::cuckoohash_map<int, int> map{4};  // small, so that a few keys make it grow

  bool get(int key, int& value) { return map.find(key, value); }
  void set(int key, int value) { map.insert_or_assign(key, value); }
  bool insert(int key, int value) { return map.insert(key, value); }
  bool update(int key, unsigned n) {
    return map.update_fn(key, [n](int& value) { value += n; });
  }
  bool erase(int key) { return map.erase(key); }
  std::size_t size() { return map.size(); }
  void for_each(auto visit) {
    for (const auto& [key, value] : map.lock_table()) visit(key, value);
  }
};
