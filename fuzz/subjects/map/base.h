// The base class of a map's adapter: the part that is not a template, and is compiled only once.
#pragma once

#include <array>
#include <optional>

#include "tablefuzz/subjects/map/call_source.h"
#include "tablefuzz/subjects/map/instantiation.h"
#include "tablefuzz/subjects/map/promises.h"

namespace tablefuzz::detail {

// What the functors of functors.h need to know of the current run. Any thread may read it.
struct FunctorState {
  const MapInstantiation* map = nullptr;
  int default_salt = 0;
};
inline constinit FunctorState functor_state;

// While one lives, hashes, comparisons, copies and allocations are not made to fail, and are not
// counted as the table's work. It covers the calls that the script did not ask for.
class UncountedCalls {
 public:
  UncountedCalls();
  ~UncountedCalls();
  UncountedCalls(const UncountedCalls&) = delete;
  UncountedCalls& operator=(const UncountedCalls&) = delete;

 private:
  std::array<std::uint64_t, 4> calls_;
  bool armed_;
};

// While one lives, default-constructed functors get this salt.
class DefaultSalt {
 public:
  explicit DefaultSalt(int salt);
  ~DefaultSalt();
  DefaultSalt(const DefaultSalt&) = delete;
  DefaultSalt& operator=(const DefaultSalt&) = delete;

 private:
  int outer_;
};

class MapBase : public Table {
 public:
  MapBase(const MapBase&) = delete;
  MapBase& operator=(const MapBase&) = delete;

  std::uint32_t modulus() final;
  std::optional<std::string> show_key(Datum key) final;
  std::optional<std::string> show_value(Datum value) final;

 protected:
  MapBase(const MapInstantiation& map, int index);
  ~MapBase() override;

  // Each checks the state that the map has `now`, and then keeps it in `state_`.
  void constructed_from(const MapState& now, const MapState& source, bool takes_load);
  void assigned_from(const MapState& now, const MapState& own, const MapState& source,
                     const char* table);
  // Whether the map could get a default-constructed equality without key_eq() showing that.
  bool could_lose_equality_unseen() const;

  // Records a construction with our functors. If `from_call`, the bucket count is the call's second
  // number, and otherwise `buckets`.
  static void record_construction(const MapState& state, std::size_t buckets, bool from_call);
  // Gives `hash`, `equal`, `allocator` and `count` their meanings for a recorded call.
  static void let_functors(const MapState& state, std::size_t buckets);
  // Rounds up to a power of two from 16 to 2^63, and records the result as `count`.
  static std::size_t usual_capacity(std::size_t count);
  // These record a declaration of `item`, the call's entry, or of `items`, the call's list.
  void declare_item() const;
  void declare_items(const Call& call) const;

  // Records the count that a reproducer compares after an erasure. `following` is its source text,
  // which may call steps(iterator) for the distance to end().
  static void record_remaining_keys(const char* following);
  // Counts one erasure that returns an iterator, and says how many entries may be walked to check
  // that iterator. 0 if it is not to be checked.
  int remaining_keys_to_check(std::size_t buckets);

  // Makes an erasure or a `clear` that has the style `reentrant`. When the value that is its
  // second number is released, the key that is its first is erased.
  Answer call_with_reentry(Call call);

  // Cancels a fail-copy for the rest of the script's current operation.
  static void cancel_copy_failure();
  // Not inline, so that std::vector's growth is not compiled again for each map.
  static void append(std::vector<Entry>& entries, Entry entry);
  // Tells the leak checker that the object is dropped on purpose.
  static void forget_object(const void* object);
  [[noreturn]] static void throw_unsupported(const Call& call);

  const MapInstantiation& instantiation_;
  MapState first_state_;  // the state that this table is constructed with
  MapState state_;        // the state that it should have now
  bool moved_from_ = false;

 private:
  std::string item_source(const char* key, const char* value) const;

  std::uint64_t iterator_erasures_ = 0;
};

}  // namespace tablefuzz::detail
