#include "planted.h"

#include "lock_free_table.h"
#include "seqlock_table.h"
#include "striped_table.h"
#include "tablefuzz/adapter.h"

namespace planted {

std::unique_ptr<tablefuzz::Subject> make_subject(Design design, Fault fault) {
  active_fault = fault;
  weakened_order = Order::none;
  switch (design) {
    case Design::striped: return tablefuzz::adapter_subject<StripedTable>("striped");
    case Design::lock_free: return tablefuzz::adapter_subject<LockFreeTable>("lock-free");
    case Design::seqlock: return tablefuzz::adapter_subject<SeqlockTable>("seqlock");
  }
  return nullptr;
}

}  // namespace planted
