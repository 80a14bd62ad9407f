#include "tablefuzz/check/model.h"

#include <sys/mman.h>

#include <cstring>
#include <utility>

#include "tablefuzz/subject/pages.h"
#include "tablefuzz/subject/spin_lock.h"

namespace tablefuzz::check {

// Each is defined by its file in models/.
std::unique_ptr<Model> make_cache_model(const Plan& plan, Table& table, NodePool& pool);
std::unique_ptr<Model> make_lua_model(const Plan& plan, Table& table, NodePool& pool);
std::unique_ptr<Model> make_multimap_model(const Plan& plan, Table& table, NodePool& pool);

std::unique_ptr<Model> make_model(const Plan& plan, Table& table, NodePool& pool) {
  if (plan.kind.evicts) return make_cache_model(plan, table, pool);
  if (plan.kind.holds_any_datum) return make_lua_model(plan, table, pool);
  if (plan.kind.repeated_keys) return make_multimap_model(plan, table, pool);
  return std::make_unique<Model>(plan, table, pool);
}

namespace {

constexpr std::size_t slab_bytes = 1 << 20;

// The slabs that no pool is using.
void* spare_slabs = nullptr;
std::atomic_flag spare_slabs_in_use;

void push(void*& list, void* item) {
  std::memcpy(item, &list, sizeof list);
  list = item;
}

void* pop(void*& list) {
  void* item = list;
  if (item != nullptr) std::memcpy(&list, item, sizeof list);
  return item;
}

void* new_slab() {
  const detail::SpinLock lock(spare_slabs_in_use);
  void* slab =
      spare_slabs != nullptr ? pop(spare_slabs) : detail::map_unrecorded(slab_bytes, MAP_PRIVATE);
  if (slab == nullptr) throw std::bad_alloc();
  return slab;
}

}  // namespace

NodePool::~NodePool() {
  const detail::SpinLock lock(spare_slabs_in_use);
  while (slabs_ != nullptr) push(spare_slabs, pop(slabs_));
}

void* NodePool::take(std::size_t bytes) {
  if (free_nodes_ != nullptr) return pop(free_nodes_);
  if (unused_bytes_ < bytes) {
    constexpr std::size_t link_bytes = alignof(std::max_align_t);
    push(slabs_, new_slab());
    unused_ = static_cast<std::byte*>(slabs_) + link_bytes;
    unused_bytes_ = slab_bytes - link_bytes;
  }
  unused_bytes_ -= bytes;
  return std::exchange(unused_, unused_ + bytes);
}

void NodePool::give_back(void* node) { push(free_nodes_, node); }

}  // namespace tablefuzz::check
