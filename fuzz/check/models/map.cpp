// A map with unique integer keys, by the rules of std::unordered_map. The other kinds start from
// it.
#include <algorithm>
#include <utility>

#include "tablefuzz/check/model.h"

namespace tablefuzz::check {

Model::Model(const Plan& plan, Table& table, NodePool& pool)
    : plan_(plan),
      table_(table),
      records_(Records::allocator_type(&pool)),
      own_types_(plan.contract.own_types) {
  follow_modulus();
}

std::size_t Model::Hash::operator()(const Key& key) const noexcept {
  // The bucket count is prime, so unmixed bits spread well, and consecutive keys stay close.
  const std::uint64_t bits =
      key.datum.kind() == Kind::string ? fingerprint(key.datum) : key.datum.as_integer();
  return bits + static_cast<std::uint64_t>(key.value) * 0x9e3779b97f4a7c15;
}

std::vector<Entry> Model::entries() const {
  std::vector<const Record*> records;
  records.reserve(size_);
  for (const auto& [key, record] : records_) records.insert(records.end(), record.copies, &record);
  if (plan_.kind.order == Order::insertion) {
    std::sort(records.begin(), records.end(),
              [](const Record* left, const Record* right) { return left->stored < right->stored; });
  }
  std::vector<Entry> entries;
  entries.reserve(records.size());
  for (const Record* record : records) entries.push_back({record->key, record->value});
  return entries;
}

Record* Model::find(Datum key) {
  const auto found = records_.find({canonical_key(key)});
  return found == records_.end() ? nullptr : &found->second;
}

std::size_t Model::count(Datum key) {
  const Record* record = find(key);
  return record == nullptr ? 0 : count(*record);
}

std::pair<Record&, bool> Model::find_or_add(Key place, Entry entry) {
  // With this many buckets, most runs never rehash the model. It is prime because libc++ keeps to
  // powers of two once it is given one, and then all whole doubles would share a bucket.
  constexpr std::size_t first_buckets = 67;
  if (records_.bucket_count() < first_buckets) records_.rehash(first_buckets);
  const auto [found, is_new] = records_.try_emplace(place);
  Record& record = found->second;
  if (is_new) {
    record.key = entry.key;
    record.value = entry.value;
    record.stored = ++last_stored_;
  }
  return {record, is_new};
}

std::pair<Record&, bool> Model::insert(Datum key, Datum value) {
  const auto [record, is_new] = find_or_add({canonical_key(key)}, {key, value});
  if (is_new) ++size_;
  return {record, is_new};
}

bool Model::overwrite_in_place(Record& record, Datum value) {
  record.value = value;
  return true;
}

void Model::erase(Record& record) {
  --size_;
  records_.erase({canonical_key(record.key)});
}

void Model::clear() {
  // clear() would take time in proportion to the most entries that the map ever held.
  records_.erase(records_.begin(), records_.end());
  size_ = 0;
}

void Model::swap(Model& other) {
  records_.swap(other.records_);
  std::swap(size_, other.size_);
  std::swap(modulus_, other.modulus_);
  std::swap(last_stored_, other.last_stored_);
}

void Model::note_address(Record& record, const void* address, std::uint32_t layout) {
  record.address = address;
  record.address_layout = layout;
}

void Model::forget_addresses() {
  for (auto& [key, record] : records_) record.address = nullptr;
}

Datum Model::canonical_key(Datum key) const {
  if (key.kind() != Kind::integer) return key.kind() == Kind::real ? canonical_real(key) : key;
  return Datum::integer(own_types_ ? table_.key_class(key.as_integer())
                                   : key_class(key.as_integer(), modulus_));
}

bool Model::spells(const Record& record, Datum key) const {
  return own_types_ ? same_key(key, record.key) : key == record.key;
}

void Model::follow_modulus() {
  if (!plan_.contract.follows_modulus) return;
  const std::uint32_t modulus = table_.modulus();
  if (std::exchange(modulus_, modulus) == modulus) return;
  Records old(records_.get_allocator());
  old.swap(records_);
  for (const auto& [key, record] : old) records_.try_emplace({canonical_key(record.key)}, record);
  size_ = records_.size();
}

std::string Model::key_text(Datum key) const {
  return key.is_nil() ? "none" : table_.show_key(key).value_or(to_text(key));
}

std::string Model::value_text(Datum value) const {
  if (value.is_nil()) return "absent";
  if (plan_.contract.domain == Domain::integer_set) return "present";
  return table_.show_value(value).value_or(to_text(value));
}

std::string Model::note_on_dropping() const {
  const std::size_t most = table_.max_size();
  if (size_ < most) return "";
  return " (its max_size() is " + std::to_string(most) +
         ": if it is a cache, say so with --evicts lru, fifo or any)";
}

Datum Model::value_after(Verb verb, Datum held, Datum given) const {
  const Change change = info(verb).change;
  if (change == Change::none || change == Change::resize) return held;
  if (change == Change::erase || change == Change::clear) return {};
  if (verb == Verb::update) {
    if (held.is_nil()) return held;
    const std::uint64_t sum = fingerprint(held) + fingerprint(given);
    const int spare_bits = 64 - plan_.contract.value_bits;
    return Datum::integer(static_cast<std::int64_t>(sum << spare_bits) >> spare_bits);
  }
  if (held.is_nil()) return verb == Verb::index ? Datum::integer(0) : given;
  return plan_.habits.overwriting.has(verb) ? given : held;
}

std::optional<std::int64_t> Model::legal_matches(Verb verb, std::size_t held) const {
  // No standard says what an insertion returns when it overwrites only by habit.
  if (held != 0 && plan_.habits.overwriting.has(verb) && !Habits::always_overwriting.has(verb))
    return std::nullopt;
  const bool counts_all = verb == Verb::count || verb == Verb::erase;
  return static_cast<std::int64_t>(counts_all ? held : std::min<std::size_t>(held, 1));
}

Call Model::call_for_set(const Call& set) const {
  if (set.value.is_nil()) return {Verb::erase, 0, set.key};
  return {plan_.store_verb, static_cast<Style>(set.style & info(plan_.store_verb).styles), set.key,
          set.value};
}

bool Model::is_strong(Verb verb, Fault fault) const {
  const Change change = info(verb).change;
  // The standard exempts a hash that throws while the table may be rehashing. In a resize it also
  // exempts a comparison that throws.
  if (change == Change::resize) return fault != Fault::hash && fault != Fault::equality;
  return is_on_one_entry(verb) && !(change == Change::insert && fault == Fault::hash);
}

}  // namespace tablefuzz::check
