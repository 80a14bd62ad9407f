// tablefuzz fuzz --adapter lru_cache_adapter.cpp --evicts lru
#include "lru_cache.h"

struct Adapter {
  LruCache cache{max_size()};

  static std::size_t max_size() { return 8; }
  void set(long key, long value) { cache.put(key, value); }
  const long* get(long key) { return cache.find(key); }
  std::size_t size() const { return cache.size(); }
};
