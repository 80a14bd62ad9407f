// One writer inserts into a locked vector. Its traversals let go of the lock between entries, and
// so miss one when another is erased beside them.
#include <algorithm>
#include <cstdint>
#include <mutex>
#include <vector>

struct Adapter {
  static constexpr int writers = 1;
  static constexpr bool concurrent_size = true, concurrent_scan = false;
  static constexpr bool concurrent_count_twice = true;

  std::mutex lock;
  std::vector<std::pair<unsigned, unsigned>> entries;

  auto find(unsigned key) {
    return std::find_if(entries.begin(), entries.end(),
                        [key](const auto& entry) { return entry.first == key; });
  }
  bool get(unsigned key, unsigned& value) {
    const std::lock_guard hold(lock);
    const auto found = find(key);
    if (found != entries.end()) value = found->second;
    return found != entries.end();
  }
  bool insert(unsigned key, unsigned value) {
    const std::lock_guard hold(lock);
    if (find(key) != entries.end()) return false;
    entries.emplace_back(key, value);
    return true;
  }
  bool erase(unsigned key) {
    const std::lock_guard hold(lock);
    return std::erase_if(entries, [key](const auto& entry) { return entry.first == key; }) != 0;
  }
  std::size_t size() {
    const std::lock_guard hold(lock);
    return entries.size();
  }
  std::uint64_t scan(std::uint64_t cursor, auto visit) {
    const std::lock_guard hold(lock);
    if (cursor >= entries.size()) return 0;
    visit(entries[cursor].first, entries[cursor].second);
    return cursor + 1;
  }
  void for_each(auto visit) {
    for (std::uint64_t cursor = 0; (cursor = scan(cursor, visit)) != 0;) {
    }
  }
};

void tablefuzz_operations(auto& add) {
  add("count-twice", [](auto& map, auto& model, const auto& /*key*/, const auto& /*value*/) {
    return map.size() + map.size() == 2 * model.size();
  });
}
