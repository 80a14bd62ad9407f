// libstdc++'s std::atomic<std::shared_ptr> guards its pointer with a lock bit. Version 12 clears
// the bit after a load with a relaxed fetch_sub, so the load races with the next store. That is no
// fault of a table's, and here each of the header's fetch_subs releases.
#pragma once

#include <bits/atomic_base.h>

#define fetch_sub(amount, order) fetch_sub(amount, (void(order), memory_order_release))
#include_next <bits/shared_ptr_atomic.h>
#undef fetch_sub
