// An adapter for a table whose code cannot be watched: the C library's tsearch.
#include <search.h>

#include <optional>

struct Adapter {
  struct Entry {
    int key;
    int value;
  };
  static int compare(const void* left, const void* right) {
    const int first = static_cast<const Entry*>(left)->key;
    const int second = static_cast<const Entry*>(right)->key;
    return static_cast<int>(first > second) - static_cast<int>(first < second);
  }

  void* root = nullptr;

  ~Adapter() {
    tdestroy(root, [](void* entry) { delete static_cast<Entry*>(entry); });
  }
  void set(int key, int value) {
    auto* const entry = new Entry{key, value};
    Entry* const held = *static_cast<Entry**>(tsearch(entry, &root, compare));
    held->value = value;
    if (held != entry) delete entry;
  }
  std::optional<int> get(int key) const {
    const Entry sought{key, 0};
    void* const found = tfind(&sought, &root, compare);
    return found != nullptr ? std::optional((*static_cast<Entry**>(found))->value) : std::nullopt;
  }
  template <class Visit>
  void for_each(Visit visit) const {
    const auto at_node = [](const void* node, VISIT when, void* visitor) {
      const Entry& entry = **static_cast<const Entry* const*>(node);
      if (when == postorder || when == leaf)
        (*static_cast<Visit*>(visitor))(entry.key, entry.value);
    };
    twalk_r(root, at_node, &visit);
  }
};
