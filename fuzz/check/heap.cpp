#include "tablefuzz/check/heap.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "tablefuzz/script/settings.h"

extern "C" {
[[gnu::weak]] int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*,
                                                                     std::size_t),
                                                            void (*)(const volatile void*));
[[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();
[[gnu::weak]] int __asan_address_is_poisoned(const volatile void*);
}

namespace tablefuzz::check {
namespace {

// The hooks run inside malloc, where finding a thread's variable must not itself allocate.
[[gnu::tls_model("initial-exec")]] thread_local HeapMeter* running_meter = nullptr;
// The blocks gained by threads without a meter, which may free what the metered one allocated.
std::atomic<std::int64_t> gained_by_others = 0;
constexpr int no_fresh_byte = -1;
std::atomic<int> fresh_byte = no_fresh_byte;

// Asking the sanitizer for the live bytes is slow, so it is done once for each MiB allocated.
constexpr std::uint64_t sampling_interval = 1 << 20;

bool under_asan() { return __asan_address_is_poisoned != nullptr; }

std::size_t heap_bytes() {
  return __sanitizer_get_current_allocated_bytes != nullptr
             ? __sanitizer_get_current_allocated_bytes()
             : 0;
}

// ASan calls the hook after it has written its own pattern, and before realloc copies or calloc
// clears. But calloc does not clear a large block, which comes zeroed and without the pattern.
void fill_fresh(const volatile void* block, std::size_t bytes) {
  const int byte = fresh_byte.load(std::memory_order_relaxed);
  auto* start = static_cast<unsigned char*>(const_cast<void*>(block));
  if (byte != no_fresh_byte && bytes != 0 && *start != 0)
    std::memset(start, byte, std::min(bytes, most_filled_bytes));
}

std::size_t touched_bytes(std::span<const detail::Extent> extents) {
  std::size_t bytes = 0;
  for (const detail::Extent& extent : extents) {
    for (const detail::Extent& part : detail::touched_parts(extent)) bytes += part.bytes;
  }
  return bytes;
}

}  // namespace

HeapMeter::HeapMeter(void (*on_blow_up)(), std::optional<std::uint8_t> fresh_memory)
    : on_blow_up_(on_blow_up),
      others_at_start_(gained_by_others),
      mapped_at_start_(detail::mapped_bytes()) {
  [[maybe_unused]] static const bool installed =
      __sanitizer_install_malloc_and_free_hooks != nullptr &&
      __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free) != 0;
  running_meter = this;
  if (!under_asan()) return;
  detail::watch_pages(on_map);
  if (fresh_memory) fresh_byte = *fresh_memory;
}

HeapMeter::~HeapMeter() {
  running_meter = nullptr;
  detail::watch_pages(nullptr);
  fresh_byte = no_fresh_byte;
}

std::int64_t HeapMeter::blocks_gained() const {
  return blocks_gained_ + gained_by_others - others_at_start_;
}

std::int64_t HeapMeter::mapped_bytes_gained() const {
  return static_cast<std::int64_t>(detail::mapped_bytes() - mapped_at_start_);
}

std::size_t HeapMeter::live_bytes() { return heap_bytes() + detail::mapped_bytes(); }

void HeapMeter::on_malloc(const volatile void* block, std::size_t bytes) {
  fill_fresh(block, bytes);
  HeapMeter* meter = running_meter;
  if (meter == nullptr) {
    ++gained_by_others;
    return;
  }
  std::vector<std::uintptr_t>* blocks = meter->new_blocks;
  if (blocks != nullptr && blocks->size() < blocks->capacity())
    blocks->push_back(reinterpret_cast<std::uintptr_t>(block));
  ++meter->blocks_gained_;
  meter->reservations_.add(block, bytes);
  meter->count(bytes);
}

void HeapMeter::on_free(const volatile void* block) {
  HeapMeter* meter = running_meter;
  if (meter == nullptr) {
    --gained_by_others;
    return;
  }
  --meter->blocks_gained_;
  if (meter->reservations_.bytes() == 0 || !meter->reservations_.has(block)) return;
  // The table may have touched this reservation since the last sample.
  meter->enforce_limit();
  meter->reservations_.remove(block);
}

void HeapMeter::on_map(std::size_t bytes) {
  if (running_meter != nullptr) running_meter->count(bytes);
}

void HeapMeter::count(std::size_t bytes) {
  allocated_bytes_ += bytes;
  // A sample reads the record of mappings, which may be what is allocating now.
  if (allocated_bytes_ - sampled_at_ >= sampling_interval && !detail::is_recording_pages())
    sample();
}

void HeapMeter::sample() {
  const std::size_t live = live_bytes();
  if (sampled_at_ == 0) start_bytes_ = live - std::min<std::size_t>(live, allocated_bytes_);
  sampled_at_ = allocated_bytes_;
  // A peak that a reservation made must not hide growth once that is freed.
  const std::size_t grown_into = live - std::min(live, reservations_.bytes());
  if (grown_into < peak_bytes_ + sampling_interval / 4 && reservations_.bytes() == 0) return;
  peak_bytes_ = std::max(peak_bytes_, grown_into);
  enforce_limit();
}

void HeapMeter::enforce_limit() {
  const std::size_t live = live_bytes();
  if (on_blow_up_ == nullptr || live - std::min(live, start_bytes_) <= blow_up_bytes) return;
  // The code below allocates, which must not call this meter again.
  running_meter = nullptr;
  const std::size_t growth = touched_growth();
  while (growth > blow_up_bytes) {
    if (!lift_limit || !lift_limit()) on_blow_up_();
  }
  running_meter = this;
}

std::size_t HeapMeter::touched_growth() const {
  const std::size_t live = heap_bytes() + mapped_at_start_;
  const auto mapped = static_cast<std::size_t>(std::max<std::int64_t>(mapped_bytes_gained(), 0));
  return live - std::min(live, start_bytes_ + reservations_.bytes()) +
         touched_bytes(reservations_.held()) + std::min(mapped, touched_bytes(detail::mappings()));
}

}  // namespace tablefuzz::check
