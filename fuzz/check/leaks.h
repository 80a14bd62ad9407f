// Tells a table that loses memory from one that keeps some for later, in a pool or a cache.
#pragma once

#include <cstdint>
#include <span>

namespace tablefuzz::check {

// Whether one of these heap blocks is still allocated, and cannot be reached from any static or
// thread-local variable of this thread.
bool any_unreachable(std::span<const std::uintptr_t> blocks);

}  // namespace tablefuzz::check
