// A user's adapter of a concurrent table. A variable in the environment makes it read unlocked.
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>

struct Adapter {
  std::map<int, int> entries;
  std::mutex mutex;

  void set(int key, int value) {
    const std::lock_guard lock(mutex);
    entries[key] = value;
  }
  std::optional<int> get(int key) {
    std::unique_lock lock(mutex, std::defer_lock);
    if (std::getenv(FAULT_VARIABLE) == nullptr) lock.lock();
    const auto found = entries.find(key);
    return found == entries.end() ? std::nullopt : std::optional(found->second);
  }
  void for_each(auto visit) {
    const std::lock_guard lock(mutex);
    for (const auto& [key, value] : entries) visit(key, value);
  }
};
