#include "tablefuzz/check/models/cache.h"

#include <fmt/format.h>

#include <utility>

namespace tablefuzz::check {

std::unique_ptr<Model> make_cache_model(const Plan& plan, Table& table, NodePool& pool) {
  return std::make_unique<CacheModel>(plan, table, pool);
}

CacheModel::CacheModel(const Plan& plan, Table& table, NodePool& pool)
    : Model(plan, table, pool), capacity_(table.max_size()) {}

std::pair<Record&, bool> CacheModel::insert(Datum key, Datum value) {
  const auto [record, is_new] = Model::insert(key, value);
  if (is_new) {
    places_[&record] = queue_.insert(queue_.end(), &record);
    newest_ = &record;
  }
  return {record, is_new};
}

void CacheModel::erase(Record& record) {
  queue_.erase(places_.extract(&record).mapped());
  if (newest_ == &record) newest_ = nullptr;
  Model::erase(record);
  if (queue_.empty()) knows_order_ = true;
}

void CacheModel::clear() {
  Model::clear();
  queue_.clear();
  places_.erase(places_.begin(), places_.end());
  knows_order_ = true;
  newest_ = nullptr;
  last_evicted_ = {};
}

void CacheModel::swap(Model& other) {
  Model::swap(other);
  auto& cache = static_cast<CacheModel&>(other);
  queue_.swap(cache.queue_);
  places_.swap(cache.places_);
  std::swap(knows_order_, cache.knows_order_);
  std::swap(newest_, cache.newest_);
  std::swap(last_evicted_, cache.last_evicted_);
}

bool CacheModel::is_use(const Call& call) const {
  const Verb verb = call.verb;
  const Habits& habits = plan_.habits;
  const bool overwrites = habits.overwriting.has(verb) || verb == Verb::update;
  if (plan_.kind.evicts == Eviction::fifo) return overwrites && habits.overwrite_refreshes;
  if (overwrites || verb == Verb::index) return true;
  if (verb == Verb::get || verb == Verb::at)
    return !habits.const_peeks || (call.style & style::constant) == 0;
  return info(verb).family == Family::store ? habits.insert_refreshes : habits.contains_refreshes;
}

void CacheModel::move_to_end(const Record& record) {
  queue_.splice(queue_.end(), queue_, places_.at(&record));
}

void CacheModel::note_call(const Call& call) {
  if (const Record* record = is_use(call) ? find(call.key) : nullptr) move_to_end(*record);
}

void CacheModel::copy_order_of_use(const Model& source) {
  const auto& cache = static_cast<const CacheModel&>(source);
  for (const Record* each : cache.queue_) {
    if (const Record* copy = find(each->key)) move_to_end(*copy);
  }
  knows_order_ = cache.knows_order_;
}

std::string CacheModel::note_on_dropping() const {
  if (last_evicted_.is_nil()) return "";
  return fmt::format(
      " (it holds {} entries, and last had to drop key {}, the {})", capacity_,
      key_text(last_evicted_),
      plan_.kind.evicts == Eviction::lru ? "least recently used" : "first that was inserted");
}

Record* CacheModel::evict() {
  if (plan_.kind.evicts != Eviction::any && knows_order_) {
    last_evicted_ = queue_.front()->key;
    return queue_.front();
  }
  last_evicted_ = {};
  --size_;
  return nullptr;
}

}  // namespace tablefuzz::check
