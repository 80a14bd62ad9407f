// A conservative search for pointers to memory that a run left allocated. It tells a table that
// loses memory from one that keeps some for later, in a pool or a cache.
#pragma once

#include <cstdint>
#include <span>

#include "tablefuzz/subject/pages.h"

namespace tablefuzz::check {

// The mappings that there are now, but for those of `old`, which an earlier call of `mappings`
// gave.
std::vector<detail::Extent> new_mappings(std::span<const detail::Extent> old);

// Whether one of these heap blocks is still allocated, or one of these mappings still there, and
// cannot be reached from any static or thread-local variable of this thread.
bool any_unreachable(std::span<const std::uintptr_t> blocks, std::span<const detail::Extent> pages);

}  // namespace tablefuzz::check
