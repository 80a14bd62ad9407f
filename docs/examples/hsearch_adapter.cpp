// The C library's hsearch_r, which cannot overwrite, erase or iterate.
//   tablefuzz fuzz --adapter docs/examples/hsearch_adapter.cpp
#include <search.h>

#include <list>
#include <string>

struct Adapter {
  hsearch_data table{};
  std::list<std::string> keys;  // the table holds only pointers to them

  static std::size_t max_size() { return 1009; }  // a prime, so that it is not rounded up
  Adapter() { hcreate_r(max_size(), &table); }
  ~Adapter() { hdestroy_r(&table); }

  bool insert(const char* key, void* value) {
    char* kept = keys.emplace_back(key).data();
    ENTRY* entry = nullptr;
    if (hsearch_r({kept, value}, ENTER, &entry, &table) != 0 && entry->key == kept) return true;
    keys.pop_back();
    return false;
  }
  void** get(const char* key) {
    ENTRY* entry = nullptr;
    hsearch_r({const_cast<char*>(key), nullptr}, FIND, &entry, &table);
    return entry != nullptr ? &entry->data : nullptr;
  }
};
