// A set of strings in an order that its user chooses, with hooks that can be made to misbehave.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <list>
#include <stdexcept>
#include <string>
#include <unordered_set>

namespace words {

enum class Flaw { none, audit_throws, audit_aborts, listing_throws, listing_aborts, repeated_name };
inline Flaw flaw = Flaw::none;
inline std::size_t entries_handed_over = 0;

struct List {
  void set(const std::string& key) {
    if (held.insert(key).second) order.push_back(key);
  }
  bool get(const std::string& key) const { return held.contains(key); }
  bool erase(const std::string& key) { return held.erase(key) != 0 && order.remove(key) != 0; }
  void for_each(auto visit) const { std::for_each(order.begin(), order.end(), visit); }

  std::unordered_set<std::string> held;
  std::list<std::string> order;
};

inline const char* tablefuzz_audit(const List& list) {
  if (flaw == Flaw::audit_throws && !list.held.empty()) throw std::logic_error("no audit today");
  if (flaw == Flaw::audit_aborts && !list.held.empty()) std::abort();
  return list.held.size() == list.order.size() ? nullptr : "both parts have the same size";
}

// Two operations are wrong, and one stores a string of its own, but only when given this second
// key.
inline constexpr const char* trigger = "4000";

void tablefuzz_operations(auto& add) {
  if (flaw == Flaw::listing_throws) throw std::logic_error("no list today");
  if (flaw == Flaw::listing_aborts) std::abort();
  add("push-front", [](List& list, auto& model, const std::string& key, const std::string& second) {
    if (second == trigger) throw std::length_error("too long");
    const bool is_new = list.held.insert(key).second;
    if (is_new) list.order.push_front(key);
    return is_new == model.insert(key).second;
  });
  add(std::string("Has \"it\"\n$key"),
      [](auto& list, auto& model, const auto& key, const auto& second) {
        entries_handed_over += model.size();
        return (list.get(key) == model.contains(key)) != (second == trigger);
      });
  add("add-plural", [](auto& list, auto& model, const auto& key, const auto& second) {
    if (second == trigger && model.insert(key + 's').second) list.set(key + 's');
    if (second == trigger && key == trigger) std::abort();
    return true;
  });
  if (flaw == Flaw::repeated_name) add("Push_Front", [](auto&...) { return true; });
}

}  // namespace words
