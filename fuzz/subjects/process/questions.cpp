#include "tablefuzz/subjects/process/questions.h"

#include <algorithm>

namespace tablefuzz::process {

bool SameKey::operator()(Datum left, Datum right) const {
  // A long double holds every 64-bit integer and every double exactly.
  const auto number = [](Datum key) -> std::optional<long double> {
    if (key.kind() == Kind::integer) return key.as_integer();
    if (key.kind() == Kind::real && !key.is_nan()) return key.as_real();
    return std::nullopt;
  };
  return number(left) ? number(left) == number(right) : left == right;
}

void Questions::ask(Question question) {
  list_.push_back(std::move(question));
  add_work(2);
}

const Question& Questions::ask_lookups(std::size_t step, int table) {
  constexpr std::int64_t work_per_lookup = 3;
  std::vector<KeyRange> ranges = ranges_[table];
  if (holds_list_[table]) ranges.push_back({1, 1, most_entries_});
  add_work(work_per_lookup * std::ssize(keys_));
  for (const KeyRange& range : ranges) add_work(work_per_lookup * range.count);
  ask({Question::Kind::lookups, step, table, Verb::get, keys_.size(), std::move(ranges)});
  work_since_comparison_ = 0;
  return list_.back();
}

bool Questions::comparison_is_due(const Settings& settings) const {
  constexpr std::int64_t small_table = 32;
  if (settings.compare_rarely) return work_since_comparison_ >= 24 * most_entries_ + 256;
  return most_entries_ <= small_table || work_since_comparison_ >= 3 * most_entries_;
}

void Questions::add_work(std::int64_t calls) {
  work_ += calls;
  work_since_comparison_ += calls;
}

void Questions::may_set(Datum key) {
  if (key.is_nil() || key.is_nan() || !key_set_.insert(key).second) return;
  keys_.push_back(key);
  ++most_entries_;
}

void Questions::may_set(int table, KeyRange range) {
  const auto covers = [&](const KeyRange& old) {
    return old.first == range.first && old.stride == range.stride && old.count >= range.count;
  };
  most_entries_ += range.count;
  if (range.count != 0 && std::none_of(ranges_[table].begin(), ranges_[table].end(), covers))
    ranges_[table].push_back(range);
}

}  // namespace tablefuzz::process
