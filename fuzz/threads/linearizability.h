// Whether the calls on one key can be put in an order that the model accepts, in which each call
// that ended before another began comes before it.
#pragma once

#include "tablefuzz/threads/history.h"

namespace tablefuzz::threads {

// `events` are in the order that they began, and `held` is the key's value before them. The reply
// of `excused` is not looked at, and it may have had no effect.
bool is_linearizable(std::span<const History::Event* const> events, Datum held,
                     const check::Model& model, const History::Event* excused = nullptr);

}  // namespace tablefuzz::threads
