#include "heap.h"

#include <algorithm>
#include <atomic>

extern "C" {
[[gnu::weak]] int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*,
                                                                     std::size_t),
                                                            void (*)(const volatile void*));
[[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();
}

namespace tablefuzz::check {
namespace {

// The hooks run inside malloc, where finding a thread's variable must not itself allocate.
[[gnu::tls_model("initial-exec")]] thread_local HeapMeter* running_meter = nullptr;
// The blocks gained by threads without a meter, which may free what the metered one allocated.
std::atomic<std::int64_t> gained_by_others = 0;

// Asking the sanitizer for the live bytes is slow, so it is done once in this many allocated.
constexpr std::uint64_t weighing_interval = 1 << 20;

}  // namespace

HeapMeter::HeapMeter(void (*on_blow_up)())
    : on_blow_up_(on_blow_up), others_at_start_(gained_by_others) {
  [[maybe_unused]] static const bool installed =
      __sanitizer_install_malloc_and_free_hooks != nullptr &&
      __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free) != 0;
  running_meter = this;
}

HeapMeter::~HeapMeter() { running_meter = nullptr; }

std::int64_t HeapMeter::blocks_gained() const {
  return blocks_gained_ + gained_by_others - others_at_start_;
}

std::size_t HeapMeter::live_bytes() {
  return __sanitizer_get_current_allocated_bytes != nullptr
             ? __sanitizer_get_current_allocated_bytes()
             : 0;
}

void HeapMeter::on_malloc(const volatile void* block, std::size_t bytes) {
  HeapMeter* meter = running_meter;
  if (meter == nullptr) {
    ++gained_by_others;
    return;
  }
  std::vector<std::uintptr_t>* blocks = meter->new_blocks;
  if (blocks != nullptr && blocks->size() < blocks->capacity())
    blocks->push_back(reinterpret_cast<std::uintptr_t>(block));
  ++meter->blocks_gained_;
  meter->allocated_bytes_ += bytes;
  if (meter->allocated_bytes_ - meter->weighed_at_ >= weighing_interval) meter->weigh();
}

void HeapMeter::on_free(const volatile void* /*block*/) {
  if (running_meter != nullptr) {
    --running_meter->blocks_gained_;
  } else {
    --gained_by_others;
  }
}

void HeapMeter::weigh() {
  const std::size_t live = live_bytes();
  if (weighed_at_ == 0) start_bytes_ = live - std::min<std::size_t>(live, allocated_bytes_);
  weighed_at_ = allocated_bytes_;
  if (live < peak_bytes_ + weighing_interval / 4) return;
  peak_bytes_ = live;
  if (on_blow_up_ == nullptr || live - start_bytes_ <= blow_up_bytes) return;
  // What `lift_limit` allocates must not come back here.
  running_meter = nullptr;
  while (live - start_bytes_ > blow_up_bytes) {
    if (!lift_limit()) on_blow_up_();
  }
  running_meter = this;
}

}  // namespace tablefuzz::check
