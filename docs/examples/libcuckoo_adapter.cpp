// tablefuzz fuzz --adapter libcuckoo_adapter.cpp --threads 2
#include <libcuckoo/cuckoohash_map.hh>

struct Adapter {
  libcuckoo::cuckoohash_map<int, int> map{4};  // small, so that a few keys make it grow
  static constexpr bool concurrent_reserve = true;
  static constexpr bool concurrent_clear = true;

  bool get(int key, int& value) { return map.find(key, value); }
  void set(int key, int value) { map.insert_or_assign(key, value); }
  bool insert(int key, int value) { return map.insert(key, value); }
  bool update(int key, int amount) {
    return map.update_fn(key, [&](int& value) { value = int(unsigned(value) + unsigned(amount)); });
  }
  bool erase(int key) { return map.erase(key); }
  void reserve(std::size_t entries) { map.reserve(entries); }
  void clear() { map.clear(); }
  std::size_t size() { return map.size(); }
  template <class Visit>
  void for_each(Visit visit) {
    for (const auto& [key, value] : map.lock_table()) visit(key, value);
  }
};
