#include "checked_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "tablefuzz/check/projection.h"

namespace tablefuzz::check {
namespace {

// The state `first`, or one after it for each bound that `amount` reaches.
std::uint32_t graded(State first, std::size_t amount, std::initializer_list<std::size_t> bounds) {
  unsigned grade = 0;
  for (const std::size_t bound : bounds) grade += amount >= bound ? 1 : 0;
  return bit_of(first) << grade;
}

std::size_t slot_count(const Shape& shape) { return shape.hash_slots + shape.array_slots; }

}  // namespace

CheckedTable::CheckedTable(RunContext& run_context, std::unique_ptr<Table> subject_table)
    : context(run_context),
      table(std::move(subject_table)),
      model(context.contract.domain, context.nodes),
      shape_(table->shape()) {
  if (context.contract.follows_modulus) model.set_modulus(table->modulus());
}

void CheckedTable::forget(const Record& record) {
  for (int lane = 0; lane < walk_lane; ++lane) {
    if (cursors[lane].number != 0 && record.met_by[lane] != cursors[lane].number) {
      --cursors[lane].unmet;
    }
  }
  const Datum key = record.key;
  erased_keys_[deletions_++ % erased_keys_.size()] = key;
  reserved = 0;
  model.erase(key);
}

void CheckedTable::forget_all() {
  auto* erased = erased_keys_.begin();
  for (auto held = model.begin(); held != model.end() && erased != erased_keys_.end(); ++held) {
    *erased++ = held->second.key;
  }
  end_traversals();
  model.clear();
  deletions_ = 0;
  reserved = 0;
}

bool CheckedTable::holds_any_of(std::size_t after, std::size_t last) {
  constexpr std::size_t most_tried = 64;
  for (std::size_t index = after + 1; index <= std::min(last, after + most_tried); ++index) {
    const Datum key =
        project_key(Datum::integer(static_cast<std::int64_t>(index)), context.contract);
    if (key != newest_key && model.find(key) != nullptr) return true;
  }
  return false;
}

bool CheckedTable::notice_resize() {
  if (!shape_) return false;
  const Shape old = *shape_;
  const Shape now = table->shape().value_or(old);
  if (now == old) return false;
  shape_ = now;
  deletions_ = 0;
  if (slot_count(now) > slot_count(old)) events_ |= bit_of(State::grew);
  if (slot_count(now) < slot_count(old)) events_ |= bit_of(State::shrank);
  const auto [smaller, larger] = std::minmax(old.array_slots, now.array_slots);
  if (context.position.change == Change::insert && holds_any_of(smaller, larger)) {
    events_ |= bit_of(State::migrated);
  }
  if (reserved != 0 && model.size() <= reserved) {
    context.violation(Rule::reserve, "rehashed",
                      fmt::format("{} slots, reserved for {} entries", slot_count(old), reserved),
                      fmt::format("{} slots at {} entries", slot_count(now), model.size()));
  }
  return true;
}

std::size_t CheckedTable::weight() const {
  // Passing over an empty slot is cheap, but a table that was once large may have millions.
  constexpr std::size_t slots_per_entry = 64;
  const std::size_t slots = shape_ ? slot_count(*shape_) : 2 * context.most_entries();
  return std::max(model.size(), slots / slots_per_entry);
}

void CheckedTable::changed(std::size_t work) {
  unchecked = true;
  credit_ += work + (notice_resize() ? model.size() : 0);
  // A comparison takes about two calls an entry, so these keep a run linear in its own work.
  const std::size_t price =
      context.environment.settings().compare_rarely ? 8 * weight() + 128 : weight() + 8;
  if (credit_ >= price && !context.over()) compare();
}

void CheckedTable::survived_failure(bool unchanged) {
  events_ |= bit_of(State::after_failure);
  end_traversals();
  reserved = 0;
  if (!unchanged) adopt_contents();
  changed();
}

std::uint32_t CheckedTable::take_states() {
  const std::size_t size = model.size();
  std::uint32_t states = std::exchange(events_, 0);
  states |= graded(State::size_0, size, {1, 9, 65, 1025, 65537});
  const std::size_t slots = shape_ ? slot_count(*shape_) : 0;
  if (slots != 0) {
    states |= graded(State::load_under_25, 4 * size, {slots, 2 * slots, 3 * slots, 4 * slots});
  }
  if (deletions_ != 0) {
    states |=
        graded(State::few_deletions, deletions_, {std::max({size, slots, std::size_t{16}}) / 4});
  }
  if (const std::size_t probe = std::exchange(longest_probe, 0); probe >= 2) {
    states |= graded(State::collision_2_to_7, probe, {8, 64});
  }
  if (cursors[0].number != 0 || cursors[1].number != 0) states |= bit_of(State::during_walk);
  return states;
}

}  // namespace tablefuzz::check
