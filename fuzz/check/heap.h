// Meters malloc through the sanitizer's hooks, for tables that allocate on their own.
// Without a sanitizer it reads zero.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace tablefuzz::check {

class HeapMeter {
 public:
  explicit HeapMeter(void (*on_blow_up)());
  ~HeapMeter();
  HeapMeter(const HeapMeter&) = delete;
  HeapMeter& operator=(const HeapMeter&) = delete;

  // Since the meter was made: blocks by any thread, and bytes by this one.
  std::int64_t blocks_gained() const;
  std::uint64_t allocated_bytes() const { return allocated_bytes_; }
  // Of the whole process.
  static std::size_t live_bytes();

  std::size_t blow_up_bytes = SIZE_MAX;
  // Asked when the heap has grown by more than `blow_up_bytes`. True if it has raised the limit.
  std::function<bool()> lift_limit;
  // If set, is given the address of each new block for as long as it has room.
  std::vector<std::uintptr_t>* new_blocks = nullptr;

 private:
  static void on_malloc(const volatile void* block, std::size_t bytes);
  static void on_free(const volatile void* block);
  void weigh();

  void (*on_blow_up_)();
  std::int64_t blocks_gained_ = 0;
  std::int64_t others_at_start_;
  std::uint64_t allocated_bytes_ = 0;
  std::uint64_t weighed_at_ = 0;
  std::size_t start_bytes_ = 0;
  std::size_t peak_bytes_ = 0;
};

}  // namespace tablefuzz::check
