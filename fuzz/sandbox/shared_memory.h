#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

namespace tablefuzz {

// Zeroed bytes that this process shares with the children that it forks afterwards, and with any
// program that is handed the descriptor.
class SharedBytes {
 public:
  // Maps new memory, or that of `descriptor`.
  explicit SharedBytes(std::size_t size, int descriptor = -1);
  ~SharedBytes();
  SharedBytes(const SharedBytes&) = delete;
  SharedBytes& operator=(const SharedBytes&) = delete;

  void* address() const { return address_; }
  // -1 where a limit on the size of files forbids one. Forks still share the memory.
  int descriptor() const { return descriptor_; }

 private:
  std::size_t size_;
  int descriptor_;
  void* address_;
};

// One object in shared memory.
template <class T>
class Shared : public SharedBytes {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  // Makes a new object or, given the descriptor `made`, maps another program's. `extra` bytes
  // follow the object.
  explicit Shared(int made = -1, std::size_t extra = 0) : SharedBytes(sizeof(T) + extra, made) {
    if (made < 0) new (address()) T();
  }

  T& operator*() const { return *operator->(); }
  T* operator->() const { return static_cast<T*>(address()); }
};

}  // namespace tablefuzz
