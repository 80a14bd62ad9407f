// A standard map with one fault at a time, of the kinds that only the adapter can see.
#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <unordered_map>

namespace faulty {

enum class Flaw : std::uint8_t {
  none,
  try_emplace_consumes,
  insert_steals_lvalue,
  erase_returns_begin,
  at_throws_another_type,
  empty_is_stale,
  range_runs_on,
  rehash_does_nothing,
  clear_forgets_functors,
  clear_forgets_load,
  copy_forgets_functors,
  relocates_by_memcpy,
  destroys_twice,
  leaks_an_element,
  frees_through_default_allocator,
};
inline Flaw flaw = Flaw::none;

template <class K, class V, class Hash = std::hash<K>, class Equal = std::equal_to<K>,
          class Allocator = std::allocator<std::pair<const K, V>>>
class Map {
  using Inner = std::unordered_map<K, V, Hash, Equal, Allocator>;
  using Item = std::pair<const K, V>;

 public:
  Map(std::size_t buckets, const Hash& hash, const Equal& equal, const Allocator& allocator)
      : inner_(buckets, hash, equal, allocator) {}
  Map(const Map& other)
      : inner_(flaw == Flaw::copy_forgets_functors ? Inner(other.inner_.begin(), other.inner_.end())
                                                   : other.inner_) {}
  Map& operator=(const Map&) = delete;

  auto begin() { return inner_.begin(); }
  auto end() { return inner_.end(); }
  auto find(const K& key) { return inner_.find(key); }
  auto size() const { return inner_.size(); }
  auto bucket_count() const { return inner_.bucket_count(); }
  auto hash_function() const { return inner_.hash_function(); }
  auto key_eq() const { return inner_.key_eq(); }
  auto get_allocator() const { return inner_.get_allocator(); }
  float max_load_factor() const { return inner_.max_load_factor(); }
  void max_load_factor(float factor) { inner_.max_load_factor(factor); }

  bool empty() const { return flaw == Flaw::empty_is_stale || inner_.empty(); }

  auto insert(Item& item) {
    return flaw == Flaw::insert_steals_lvalue ? inner_.insert(std::move(item))
                                              : inner_.insert(item);
  }
  auto try_emplace(K&& key, V&& value) {
    return flaw == Flaw::try_emplace_consumes
               ? inner_.emplace(std::move(key), std::move(value))
               : inner_.try_emplace(std::move(key), std::move(value));
  }

  V& at(const K& key) {
    if (flaw == Flaw::at_throws_another_type && find(key) == end()) throw std::domain_error("at");
    return inner_.at(key);
  }
  auto equal_range(const K& key) {
    return flaw == Flaw::range_runs_on ? std::pair(find(key), end()) : inner_.equal_range(key);
  }

  auto erase(typename Inner::iterator position) {
    mishandle(position->second);
    const auto next = inner_.erase(position);
    return flaw == Flaw::erase_returns_begin ? begin() : next;
  }

  void rehash(std::size_t count) {
    if (flaw != Flaw::rehash_does_nothing) inner_.rehash(count);
  }
  void clear() {
    inner_.clear();
    if (flaw == Flaw::clear_forgets_functors) inner_ = Inner();
    if (flaw == Flaw::clear_forgets_load) inner_.max_load_factor(1);
    if (flaw == Flaw::frees_through_default_allocator) {
      Allocator().deallocate(get_allocator().allocate(1), 1);
    }
  }

 private:
  static void mishandle(V& value) {
    alignas(V) std::byte room[sizeof(V)];
    if (flaw == Flaw::destroys_twice) std::destroy_at(&value);
    if (flaw == Flaw::leaks_an_element) new (room) V(value);
    if (flaw == Flaw::relocates_by_memcpy) {
      std::memcpy(room, static_cast<void*>(&value), sizeof(V));
      value = *reinterpret_cast<V*>(room);
    }
  }

  Inner inner_;
};

}  // namespace faulty
