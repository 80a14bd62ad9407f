#include "tablefuzz/check/model.h"

#include <cmath>
#include <cstring>
#include <utility>

namespace tablefuzz::check {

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

std::size_t Model::Hash::operator()(const Key& key) const noexcept {
  // The buckets are a prime in number, so plain bits spread well, and keep a range close in memory.
  const std::uint64_t bits =
      key.datum.kind() == Kind::string ? fingerprint(key.datum) : key.datum.as_integer();
  return bits + static_cast<std::uint64_t>(key.value) * 0x9e3779b97f4a7c15;
}

Model::Key Model::key_for(Datum key) const {
  if (key.kind() == Kind::integer) {
    if (own_types_ != nullptr) return {Datum::integer(own_types_->key_class(key.as_integer()))};
    return {Datum::integer(key_class(key.as_integer(), modulus_))};
  }
  if (key.kind() != Kind::real) return {key};
  const double number = key.as_real();
  if (kind_->whole_reals_are_integers && number == std::floor(number) && number >= -0x1p63 &&
      number < 0x1p63) {
    return {Datum::integer(static_cast<std::int64_t>(number))};
  }
  return {number == 0 ? Datum::real(0) : key};
}

Group* Model::group(Datum key) {
  const auto found = groups_.find(key_for(key));
  return found == groups_.end() ? nullptr : &found->second;
}

Record* Model::find(Datum key) {
  if (kind_->repeated_keys) {
    const Group* equal = group(key);
    return equal == nullptr ? nullptr : equal->records.back();
  }
  const auto found = map_.find(key_for(key));
  return found == map_.end() ? nullptr : &found->second;
}

Record* Model::find(Datum key, Datum value) {
  if (!kind_->repeated_keys) return find(key);
  const auto found = map_.find({key_for(key).datum, value.as_integer()});
  return found == map_.end() ? nullptr : &found->second;
}

std::size_t Model::count(Datum key) {
  if (!kind_->repeated_keys) return find(key) != nullptr ? 1 : 0;
  const Group* equal = group(key);
  return equal == nullptr ? 0 : equal->size;
}

std::pair<Record&, bool> Model::insert(Datum key, Datum value) {
  // Spares most runs every rehash of the model. A prime: from a power of two, libc++ would keep to
  // those, and whole doubles would all share one bucket.
  constexpr std::size_t first_buckets = 67;
  if (map_.bucket_count() < first_buckets) map_.rehash(first_buckets);
  const Key plain = key_for(key);
  const auto [place, is_new] =
      map_.try_emplace({plain.datum, kind_->repeated_keys ? value.as_integer() : 0});
  Record& record = place->second;
  if (is_new) {
    record.key = key;
    record.value = value;
    record.stored = ++last_stored_;
  }
  if (!is_new && !kind_->repeated_keys) return {record, false};
  ++size_;
  if (kind_->repeated_keys) {
    Group& equal = groups_[plain];
    ++equal.size;
    if (is_new) {
      record.place_in_group = equal.records.size();
      equal.records.push_back(&record);
    } else {
      ++record.copies;
    }
  }
  return {record, true};
}

void Model::erase(Record& record) {
  --size_;
  Key key = key_for(record.key);
  if (kind_->repeated_keys) {
    Group& equal = groups_[key];
    --equal.size;
    if (--record.copies != 0) return;
    equal.records[record.place_in_group] = equal.records.back();
    equal.records.back()->place_in_group = record.place_in_group;
    equal.records.pop_back();
    if (equal.size == 0) groups_.erase(key);
    key.value = record.value.as_integer();
  }
  map_.erase(key);
}

void Model::clear() {
  // Not clear(), whose time follows the most that a map ever held.
  map_.erase(map_.begin(), map_.end());
  groups_.erase(groups_.begin(), groups_.end());
  size_ = 0;
}

void Model::forget_addresses() {
  for (auto& [key, record] : map_) record.address = nullptr;
}

void Model::swap(Model& other) {
  std::swap(*this, other);
  std::swap(own_types_, other.own_types_);
}

bool Model::spells(const Record& record, Datum key) const {
  if (kind_->whole_reals_are_integers) return key == key_for(record.key).datum;
  if (kind_->holds_any_datum || own_types_ != nullptr) return same_key(key, record.key);
  return key == record.key;
}

void Model::set_modulus(std::uint32_t modulus) {
  if (std::exchange(modulus_, modulus) == modulus) return;
  Map old(map_.get_allocator());
  old.swap(map_);
  for (const auto& [key, record] : old) map_.try_emplace(key_for(record.key), record);
  size_ = map_.size();
}

}  // namespace tablefuzz::check
