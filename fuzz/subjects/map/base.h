// The part of a map's adapter that is the same for every map, and is built beforehand.
#pragma once

#include <array>
#include <optional>

#include "tablefuzz/subjects/map/call_source.h"
#include "tablefuzz/subjects/map/instantiation.h"

namespace tablefuzz::detail {

// `condition` holds on a correct table, and is written as the texts of call_source.h are.
void complain(Rule rule, const char* symptom, const char* expected, const char* got,
              const char* condition);

// While one lives, calls neither fail nor count as work: they are the adapter's, not the script's.
class Aside {
 public:
  Aside();
  ~Aside();
  Aside(const Aside&) = delete;
  Aside& operator=(const Aside&) = delete;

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

// The keys from an iterator to the end, as a set, if there are at most `most`.
struct Followers {
  int most;
  int count = 0;
  std::uint64_t digest = 0;

  bool known() const { return count <= most; }
  void add(std::int64_t key);
  // Before an erasure: `following` counts, with `steps`, the entries after those that will go.
  static void record(const char* following);
  // Complains unless `after`, from the iterator that the erasure returned, is the same set.
  void expect(const Followers& after) const;
};

// What a map holds besides entries. What it has no member to show is assumed.
struct Setup {
  int hash_salt = 0;
  int equal_salt = 0;
  float max_load = 0;
  int arena = 0;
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

  // Each complains about a setup that the last call had no right to leave, and then adopts it.
  // `table` is "map" or "other".
  void expect_unchanged(const Setup& now, const char* table);
  void expect_from(const Setup& now, const Setup& source, bool copied);
  void expect_either(const Setup& now, const Setup& own, const Setup& source, const char* table);
  static void expect_load(double load_factor, std::size_t entries, std::size_t buckets);
  // The map could come by a default-constructed equality, and we could not tell.
  bool could_lose_track() const;

  // Records a construction with our functors, and with the call's number of buckets or this one.
  static void record_construction(const Setup& setup, std::size_t buckets, bool from_call);
  // Gives `hash`, `equal`, `allocator` and `count` their meanings for a recorded call.
  static void let_functors(const Setup& setup, std::size_t buckets);
  // The next power of two, from 16, which a recorded call's `count` then stands for.
  static std::size_t usual_capacity(std::size_t count);
  // Declares `item`, or `items` for the call's list.
  void declare_item() const;
  void declare_items(const Call& call) const;

  // Counts one erasure that returns an iterator, and says how many entries may be walked to check
  // that iterator. 0 if it is not to be checked.
  int followers_to_check(std::size_t buckets);

  // Nothing that an element does may fail from here to the end of the script's operation.
  static void spare_elements();
  static void append(std::vector<Entry>& entries, Entry entry);
  // Tells the leak checker that the object is dropped on purpose.
  static void forget_object(const void* object);
  [[noreturn]] static void unserved(const Call& call);

  const MapInstantiation& instantiation_;
  Setup first_setup_;
  Setup setup_;
  bool moved_from_ = false;

 private:
  std::string item_source(const char* key, const char* value) const;

  std::uint64_t iterator_erasures_ = 0;
};

}  // namespace tablefuzz::detail
