// Whether the calls on one key can be put in an order that the model accepts, in which each call
// that ended before another began comes before it.
#pragma once

#include "tablefuzz/check/model.h"
#include "tablefuzz/threads/event.h"

namespace tablefuzz::threads {

// `events` are in the order that they began, and `held` is the key's value before them. The reply
// of `excused` is not looked at, and it may have had no effect.
bool is_linearizable(std::span<const Event* const> events, Datum held, const check::Model& model,
                     const Event* excused = nullptr);

struct Range {
  std::int64_t least = 0;
  std::int64_t most = 0;
};

// What linearizable events may have added to the count that the call `size` gives. A call that
// inserts or erases the key counts if it ended before `size` began. If the two overlap it may count
// or not, since a table may change its count at another moment than its entries.
Range change_in_size(std::span<const Event* const> events, Datum held, const check::Model& model,
                     const Event& size);

}  // namespace tablefuzz::threads
