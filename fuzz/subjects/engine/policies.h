// The hash policy and the allocator through which a script steers an engine table.
#pragma once

#include <cstddef>
#include <cstdint>

#include "luatable/hash.h"
#include "tablefuzz/subject/environment.h"
#include "values.h"

namespace tablefuzz {

// FlatTable's own hash, without the random seed and the string addresses that would make a replay
// a different run.
class RepeatableSeededHash {
 public:
  void resize(std::size_t positions) noexcept { hash_.resize(positions); }

  std::uint64_t operator()(luatable::Value key) const noexcept {
    if (!key.is_string()) return hash_(key);
    return hash_(luatable::Value::integer(static_cast<std::int64_t>(fingerprint(to_datum(key)))));
  }

 private:
  luatable::SeededHash hash_{1};
};

// The behaviour that the script chose, where `good` is `OwnHash`.
template <class OwnHash>
class ScriptHash {
 public:
  explicit ScriptHash(Environment& environment) : environment_(&environment) {}

  void resize(std::size_t positions) noexcept {
    if constexpr (requires { own_.resize(positions); }) own_.resize(positions);
  }

  std::uint64_t operator()(luatable::Value key) const noexcept {
    environment_->count(Fault::hash);
    const HashBehaviour behaviour = environment_->settings().hash;
    if (behaviour.kind == HashKind::good) return own_(key);
    return hash_of(behaviour, fingerprint(to_datum(key)));
  }

 private:
  Environment* environment_;
  OwnHash own_;
};

// Never propagates, so tables in different arenas must copy where they would otherwise steal.
template <class T>
struct ArenaAllocator {
  using value_type = T;

  explicit ArenaAllocator(int number) : arena(number) {}
  template <class U>
  ArenaAllocator(const ArenaAllocator<U>& other) : arena(other.arena) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(Environment::current().allocate(count * sizeof(T), alignof(T), arena));
  }
  void deallocate(T* block, std::size_t count) noexcept {
    Environment::current().deallocate(block, count * sizeof(T), arena);
  }
  bool operator==(const ArenaAllocator&) const = default;

  int arena;
};

}  // namespace tablefuzz
