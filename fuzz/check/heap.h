// Meters malloc through the sanitizer's hooks, for tables that allocate on their own. Without a
// sanitizer it reads zero. Under ASan it also meters mmap, and fills fresh memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "tablefuzz/subject/reservations.h"

namespace tablefuzz::check {

class HeapMeter {
 public:
  // `on_blow_up` is called if the heap grows by more than `blow_up_bytes`. While the meter lives,
  // each new block that is not calloc's is filled with `fresh_memory`.
  explicit HeapMeter(void (*on_blow_up)(), std::optional<std::uint8_t> fresh_memory = {});
  ~HeapMeter();
  HeapMeter(const HeapMeter&) = delete;
  HeapMeter& operator=(const HeapMeter&) = delete;

  // These count from when the meter was made. The first two are net gains, by all threads. The
  // third is all that this thread has allocated.
  std::int64_t blocks_gained() const;
  std::int64_t mapped_bytes_gained() const;
  std::uint64_t allocated_bytes() const { return allocated_bytes_; }
  // The whole process's heap, plus the pages that were mapped while any meter lived.
  static std::size_t live_bytes();

  std::size_t blow_up_bytes = SIZE_MAX;
  // Asked when the heap has grown by more than `blow_up_bytes`. Mappings and reservations count
  // as far as they are touched. True if it has raised the limit.
  std::function<bool()> lift_limit;
  // If set, is given the address of each new block for as long as it has room.
  std::vector<std::uintptr_t>* new_blocks = nullptr;

 private:
  static void on_malloc(const volatile void* block, std::size_t bytes);
  static void on_free(const volatile void* block);
  static void on_map(std::size_t bytes);
  void count(std::size_t bytes);
  void sample();
  void enforce_limit();
  std::size_t touched_growth() const;

  void (*on_blow_up_)();
  std::int64_t blocks_gained_ = 0;
  std::int64_t others_at_start_;
  std::size_t mapped_at_start_;
  detail::Reservations reservations_;
  std::uint64_t allocated_bytes_ = 0;
  std::uint64_t sampled_at_ = 0;
  std::size_t start_bytes_ = 0;
  std::size_t peak_bytes_ = 0;
};

}  // namespace tablefuzz::check
