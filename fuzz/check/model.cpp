#include "tablefuzz/check/model.h"

#include <cstring>
#include <utility>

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

void* NodePool::take(std::size_t bytes) {
  if (free_list_ != nullptr) {
    void* node = free_list_;
    std::memcpy(&free_list_, node, sizeof free_list_);
    return node;
  }
  if (unused_nodes_ == 0) {
    constexpr std::size_t most_doublings = 7;
    unused_nodes_ = std::size_t{32} << std::min(slabs_.size(), most_doublings);
    unused_ = slabs_.emplace_back(new std::byte[unused_nodes_ * bytes]).get();
  }
  --unused_nodes_;
  return std::exchange(unused_, unused_ + bytes);
}

void NodePool::give_back(void* node) {
  std::memcpy(node, &free_list_, sizeof free_list_);
  free_list_ = node;
}

}  // namespace tablefuzz::check
