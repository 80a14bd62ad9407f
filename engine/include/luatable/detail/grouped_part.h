// A hash part of 2^k groups of 15 slots, probed a group at a time.
//
// A key takes the first available slot on its probe sequence. A search stops at the first group
// that no key with its overflow bit has passed, so a cleared slot is free for reuse at once. It
// keeps its key until then, which lets a traversal resume from it.
//
// -0 is stored as 0. Adding that key also sets the overflow bit of -0, so that a search need not
// test for -0 until it overflows. The invariants:
//
//   tag-matches-key  A live slot's tag comes from its key's hash.
//   live-has-value   A live slot's value is not nil.
//   key-reachable    The search for a live key ends at its slot, so no key is there twice. The
//                    search for -0 ends where that for 0 does.
//   room-is-real     The live slots and the room left are together within the load limit.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "luatable/detail/group.h"
#include "luatable/detail/memory.h"
#include "luatable/inspect.h"
#include "luatable/value.h"

namespace luatable::detail {

template <class HashPolicy, class Matcher = NativeMatcher>
class GroupedPart {
 public:
  using Hash = HashPolicy;
  struct Cursor {
    std::size_t groups_entered = 0;
    Lanes pending = 0;  // What is left of the last group entered.
  };

  // A rehash leaves slack in both parts, so that the next one is many operations away. A part of
  // one group comes only from `reserve` or `shrink_to_fit`: growing out of it would cost more than
  // all the insertions that filled it.
  static constexpr std::size_t max_keys = std::size_t{1} << 30;
  static constexpr Capacity with_headroom(Capacity keys) noexcept {
    constexpr std::size_t cache_line = 8;
    return {keys.array == 0 ? 0 : std::max(keys.array, cache_line),
            keys.hash == 0 ? 0 : std::max(keys.hash + keys.hash / 8, Group::width + 1)};
  }
  static constexpr bool keeps_array(std::size_t capacity, std::size_t present) noexcept {
    return present > capacity / 4;
  }

  static constexpr std::size_t capacity_for(std::size_t keys) noexcept {
    std::size_t capacity = keys == 0 ? 0 : Group::width;
    while (load_limit(capacity) < keys) capacity *= 2;
    return capacity;
  }
  static constexpr std::size_t words(std::size_t capacity) noexcept {
    return words_for(capacity / Group::width * sizeof(Group) + capacity * sizeof(Entry));
  }

  explicit GroupedPart(const Hash& hash) noexcept : hash_(hash) {}
  GroupedPart(void* block, std::size_t capacity, const Hash& hash) noexcept : hash_(hash) {
    if (capacity == 0) return;
    hash_ = resized(hash, capacity / Group::width);
    mask_ = static_cast<std::uint32_t>(capacity / Group::width - 1);
    adopt(block);
    clear();
  }
  // A copy of `other` in `block`.
  GroupedPart(void* block, const GroupedPart& other) noexcept : GroupedPart(other) {
    if (entries_ == nullptr) return;
    adopt(block);
    std::uninitialized_copy_n(other.groups_, group_count(), groups_);
    std::uninitialized_copy_n(other.entries_, capacity(), entries_);
  }

  void* block() const noexcept { return groups_; }
  std::size_t capacity() const noexcept { return group_count() * Group::width; }
  const Hash& hash() const noexcept { return hash_; }

  // False only if no key is from 1 to `limit`.
  bool may_hold_index(std::size_t limit) const noexcept {
    return least_key_ <= Value::integer(static_cast<std::int64_t>(limit)).bits();
  }

  void clear() noexcept {
    std::uninitialized_fill_n(groups_, group_count(), Group());
    room_ = static_cast<std::uint32_t>(std::min(load_limit(capacity()), max_keys));
  }

  [[gnu::always_inline]] Value get(Value key) const noexcept {
    const Entry* found = find(key, hash_(key));
    return found != nullptr ? live_value(*found) : Value();
  }

  // Returns the old value. The first matching tag is nearly always the key's, so only that case is
  // inlined.
  [[gnu::always_inline]] Value erase(Value key) noexcept {
    const std::uint64_t hash = hash_(key);
    const std::size_t group = hash & mask_;
    if (const Lanes lanes = Matcher::equal(groups_[group], fingerprint_of(hash).pattern())) {
      prefetch_entries(group);
      const Place first{group, first_lane(lanes)};
      if (entry(first).key.bits() == key.bits()) [[likely]]
        return remove(first, hash);
    }
    return search_and_remove(key);
  }

  // Assigns, and sets `old` if the key was present. False if there is no room for it.
  [[gnu::always_inline]] bool exchange(Value key, Value value, Value& old) noexcept {
    if (value.is_nil()) [[unlikely]] {
      old = erase(key);
      return true;
    }
    const std::uint64_t hash = hash_(key);
    if (Entry* found = find(key, hash)) {
      old = live_value(*found);
      found->value = value;
      return true;
    }
    if (room_ == 0) [[unlikely]]
      return false;
    insert({key, value}, hash);
    return true;
  }

  // The key must be absent, and there must be room.
  [[gnu::always_inline]] void insert(Entry added) noexcept { insert(added, hash_(added.key)); }

  // Whether it is too large for the processor's cache: at 4,096 groups, it takes 1 MiB.
  bool is_large() const noexcept { return mask_ >= 4095; }

  // As `insert` for each entry of `from`, but quicker if this part is large. Each entry goes to a
  // random place, so entries are taken in batches, and one pass over a batch fetches the memory
  // that the next pass needs.
  [[gnu::noinline]] void insert_all(const GroupedPart& from) noexcept {
    struct Move {
      Entry moved;
      std::uint64_t hash;
      Entry* target;
    };
    constexpr std::size_t groups_per_batch = 4;
    std::array<Move, groups_per_batch * Group::width> batch;
    for (std::size_t group = 0; group < from.group_count();) {
      Move* end = batch.data();
      for (const std::size_t last = std::min(group + groups_per_batch, from.group_count());
           group < last; ++group) {
        for (Lanes lanes = from.live_lanes(group); lanes != 0; ++end) {
          end->moved = from.entry({group, take_lane(lanes)});
          end->hash = hash_(end->moved.key);
          __builtin_prefetch(&groups_[end->hash & mask_]);
        }
      }
      for (Move* each = batch.data(); each != end; ++each) {
        if (each->moved.key.is_zero()) note_zero();
        each->target = claim(each->moved.key, each->hash);
        __builtin_prefetch(each->target);
      }
      for (Move* each = batch.data(); each != end; ++each)
        std::construct_at(each->target, each->moved);
    }
  }

  // False if the key is neither live nor cleared.
  [[gnu::always_inline]] bool seek_after(Value key, Cursor& cursor) const noexcept {
    key = stored_form(key);
    const std::uint64_t hash = hash_(key);
    Place place = search(key, hash, fingerprint_of(hash).pattern());
    // Of several cleared slots with this key the first is the latest, as `claim` takes the first.
    if (!place.found) [[unlikely]]
      place = search(key, hash, pattern_of(Tag::cleared));
    cursor = {place.group + 1, live_lanes(place.group) & ~Lanes{1} << place.lane};
    return place.found;
  }

  [[gnu::always_inline]] bool next(Cursor& cursor, Entry& met) const noexcept {
    for (;;) {
      while (cursor.pending == 0) {
        if (cursor.groups_entered > mask_) return false;
        cursor.pending = live_lanes(cursor.groups_entered++);
      }
      // The table may have changed since the cursor entered this group.
      const Place place{(cursor.groups_entered - 1) & mask_, take_lane(cursor.pending)};
      if (is_live(tag(place))) [[likely]] {
        met = entry(place);
        return true;
      }
    }
  }

  template <class Visit>
  [[gnu::always_inline]] void for_each(Visit visit) const {
    for (std::size_t group = 0; group <= mask_; ++group) {
      for (Lanes lanes = live_lanes(group); lanes != 0;) visit(entry({group, take_lane(lanes)}));
    }
  }

  SlotView slot(std::size_t index) const noexcept {
    const Place place{index / Group::width, index % Group::width};
    SlotView view;
    if (is_live(tag(place))) {
      view.state = SlotView::State::live;
      view.entry = entry(place);
      view.home = (hash_(view.entry.key) & mask_) * Group::width;
    } else if (tag(place) == Tag::cleared) {
      view.state = SlotView::State::cleared;
      view.entry.key = entry(place).key;
    }
    return view;
  }

  std::size_t probe_length(Value key) const noexcept {
    key = stored_form(key);
    const std::uint64_t hash = hash_(key);
    const Place place = search(key, hash, fingerprint_of(hash).pattern());
    std::size_t length = 1;
    for (std::size_t group = hash & mask_; group != place.group;
         group = (group + length++) & mask_) {
    }
    return length;
  }

  std::optional<Violation> audit() const noexcept {
    std::size_t live = 0;
    for (std::size_t index = 0; index < capacity(); ++index) {
      const Place place{index / Group::width, index % Group::width};
      if (!is_live(tag(place))) continue;
      ++live;
      const auto [key, value] = entry(place);
      const std::uint64_t hash = hash_(key);
      if (pattern_of(tag(place)) != fingerprint_of(hash).pattern())
        return Violation{"tag-matches-key", index};
      if (value.is_nil()) return Violation{"live-has-value", index};
      const bool by_minus_zero =
          !key.is_zero() || find(minus_zero, hash_(minus_zero)) == &entry(place);
      if (find(key, hash) != &entry(place) || !by_minus_zero)
        return Violation{"key-reachable", index};
    }
    if (live + room_ > load_limit(capacity())) return Violation{"room-is-real"};
    return std::nullopt;
  }

 private:
  // Where a search ended: always a group, and a lane if it found the key.
  struct Place {
    std::size_t group;
    std::size_t lane;
    bool found = true;
  };

  // What an empty part searches, so that a search needs no test for emptiness. Never written.
  static constexpr Group empty_group{};
  static constexpr Value minus_zero = Value::number(-0.0);

  // A single group has no other to overflow into, so it may fill up.
  static constexpr std::size_t load_limit(std::size_t capacity) noexcept {
    return capacity == Group::width ? capacity : capacity * 7 / 8;
  }
  static Value stored_form(Value key) noexcept { return key.is_zero() ? Value::integer(0) : key; }

  void adopt(void* block) noexcept {
    groups_ = static_cast<Group*>(block);
    entries_ = reinterpret_cast<Entry*>(groups_ + mask_ + 1);
  }
  std::size_t group_count() const noexcept {
    return entries_ == nullptr ? 0 : std::size_t{mask_} + 1;
  }
  Tag& tag(Place place) const noexcept { return groups_[place.group].tags[place.lane]; }
  Entry* entries_of(std::size_t group) const noexcept { return entries_ + group * Group::width; }
  Entry& entry(Place place) const noexcept { return entries_of(place.group)[place.lane]; }
  Lanes live_lanes(std::size_t group) const noexcept {
    return Matcher::available(groups_[group]) ^ Group::all_lanes;
  }

  // Lets the caller's own test for nil fold away.
  static Value live_value(const Entry& live) noexcept {
    if (live.value.is_nil()) __builtin_unreachable();
    return live.value;
  }

  // Runs ahead of the tags while the processor guesses that one will match.
  [[gnu::always_inline]] void prefetch_entries(std::size_t group) const noexcept {
    __builtin_prefetch(&entry({group, 0}));
  }

  // The live entry of `key`. The two usual outcomes come before the loop: the first matching tag
  // is the key's, or nothing matches.
  [[gnu::always_inline]] Entry* find(Value key, std::uint64_t hash) const noexcept {
    std::size_t group = hash & mask_;
    Lanes lanes = Matcher::match(groups_[group], hash);
    if ((lanes & Group::all_lanes) != 0) {
      prefetch_entries(group);
      Entry* first = entries_of(group) + first_lane(lanes);
      if (first->key.bits() == key.bits()) [[likely]]
        return first;
      take_lane(lanes);
    } else if (lanes == 0) [[likely]] {
      return nullptr;
    }
    for (std::size_t step = 1;; ++step) {
      while ((lanes & Group::all_lanes) != 0) {
        Entry* candidate = entries_of(group) + take_lane(lanes);
        if (candidate->key.bits() == key.bits()) return candidate;
      }
      if (lanes == 0) return nullptr;
      if (key.is_zero() || step > mask_) [[unlikely]]
        return find_stored_form(key);
      group = (group + step) & mask_;
      lanes = Matcher::match(groups_[group], hash);
    }
  }

  // For the rare searches: zero, and a miss when every group has overflowed.
  [[gnu::noinline, gnu::cold]] Entry* find_stored_form(Value key) const noexcept {
    key = stored_form(key);
    const std::uint64_t hash = hash_(key);
    const Place place = search(key, hash, fingerprint_of(hash).pattern());
    return place.found ? &entry(place) : nullptr;
  }

  // Steps of 1, 2, 3... meet every group once, since their number is a power of two.
  [[gnu::always_inline]] Place search(Value key, std::uint64_t hash,
                                      TagPattern wanted) const noexcept {
    std::size_t group = hash & mask_;
    for (std::size_t step = 1;; ++step) {
      for (Lanes lanes = Matcher::equal(groups_[group], wanted); lanes != 0;) {
        prefetch_entries(group);
        const Place place{group, take_lane(lanes)};
        if (entry(place).key.bits() == key.bits()) [[likely]]
          return place;
      }
      if (!groups_[group].overflowed(hash) || step > mask_) [[likely]]
        return {group, 0, false};
      group = (group + step) & mask_;
    }
  }

  [[gnu::noinline]] Value search_and_remove(Value key) noexcept {
    key = stored_form(key);
    const std::uint64_t hash = hash_(key);
    const Place place = search(key, hash, fingerprint_of(hash).pattern());
    return place.found ? remove(place, hash) : Value();
  }

  [[gnu::always_inline]] Value remove(Place place, std::uint64_t hash) noexcept {
    // Overflow bits are never unset. A key that may have set one gives no room back, so a rehash
    // comes before they make every search long.
    room_ += groups_[hash & mask_].overflowed(hash) ? 0 : 1;
    tag(place) = Tag::cleared;
    return live_value(entry(place));
  }

  [[gnu::always_inline]] void insert(Entry added, std::uint64_t hash) noexcept {
    if (added.key.is_zero()) [[unlikely]] {
      note_zero();
      added.key = Value::integer(0);
      hash = hash_(added.key);
    }
    std::construct_at(claim(added.key, hash), added);
  }

  [[gnu::always_inline]] void note_zero() noexcept {
    const std::uint64_t hash = hash_(minus_zero);
    groups_[hash & mask_].set_overflowed(hash);
  }

  // Takes a slot for an absent key in its stored form. The caller must then write the entry.
  [[gnu::always_inline]] Entry* claim(Value key, std::uint64_t hash) noexcept {
    std::size_t group = hash & mask_;
    Lanes lanes = Matcher::available(groups_[group]);
    for (std::size_t step = 1; lanes == 0; ++step) [[unlikely]] {
        groups_[group].set_overflowed(hash);
        group = (group + step) & mask_;
        lanes = Matcher::available(groups_[group]);
      }
    const Place place{group, take_lane(lanes)};
    Matcher::set(groups_[group], place.lane, fingerprint_of(hash).pattern());
    --room_;
    least_key_ = std::min(least_key_, key.bits());
    return &entry(place);
  }

  Group* groups_ = const_cast<Group*>(&empty_group);
  Entry* entries_ = nullptr;
  [[no_unique_address]] Hash hash_;
  std::uint64_t least_key_ = Value().bits();  // Of all added since the last rehash, by bits.
  std::uint32_t mask_ = 0;
  std::uint32_t room_ = 0;  // How many more keys may be added before a rehash.
};

}  // namespace luatable::detail
