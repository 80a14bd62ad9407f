// The interface between the checker and a table under test. Most tables need none of this, since
// --map and --adapter write it for them.
//
// To write a subject yourself:
//
// 1. Derive from Table. Each member gets a Call, makes that call on your table, and reports what
//    the table said. It judges nothing: the checker does, against its own model. `lookup` and
//    `store` are required. Override the others for the verbs that your contract lists.
// 2. Derive from Subject (subject_class.h). `contract` says which verbs the table serves and what
// it
//    promises (see contract.h), and `make_table` returns a new, empty table.
// 3. Define make_subject() to return your Subject.
//
// A contract with only Verb::get and Verb::set is enough to start. Keys and values are
// then integers. To have hashes forced to collide, or allocations fail, take them from the
// Environment that `make_table` is given (see environment.h), and say so in the contract.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "tablefuzz/subject/contract.h"
#include "tablefuzz/subject/environment.h"
#include "tablefuzz/subject/source.h"
#include "tablefuzz/subject/subject_class.h"

namespace tablefuzz {

// One operation, with its key and value in the subject's domain. Their strings live as long as the
// run. A string that the subject hands back must live until its table's next call.
struct Call {
  Verb verb;
  Style style = 0;
  Datum key;
  Datum value;
  std::array<std::int64_t, 3> numbers{};
};

// A nil key means no entry.
struct Entry {
  Datum key;
  Datum value;
};

namespace detail {

// The initializer list of insert-list, list-new and list-assign: {KEY, VALUE}, {KEY ^ 1, VALUE},
// and with the style `repeated` also {KEY, VALUE ^ 1}.
struct ListItems {
  static Datum twin_of(Datum number) { return Datum::integer(number.as_integer() ^ 1); }

  explicit ListItems(const Call& call)
      : first{call.key, call.value}, twin{twin_of(call.key), call.value} {
    if ((call.style & style::repeated) != 0) repeated = {call.key, twin_of(call.value)};
  }

  Entry first;
  Entry twin;
  std::optional<Entry> repeated;
};

}  // namespace detail

// What a call on one key said. Leave out what it did not say.
struct Answer {
  // How many entries had the key before the call: found, erased, or not inserted.
  std::optional<std::int64_t> matches;
  // The entry that the call returned: found, extracted, or as a store left it.
  Datum key;
  Datum value;
  const void* address = nullptr;
  // A store returned something that may mean "full". The checker then looks the key up.
  bool may_be_refusal = false;
  // What a store returned, if that has no agreed meaning. A value unlike those of the stores that
  // succeeded may mean "full".
  std::optional<std::int64_t> status = {};
  // The table cannot overwrite, so `set` erased the entry and inserted another.
  bool reinserted = false;
};

// A traversal shows each entry to a Visitor, which answers what to do with the entry.
class Visitor {
 public:
  // `assign` overwrites the entry with the call's value.
  enum class Action : std::uint8_t { keep, erase, assign, stop };
  // Never throws.
  virtual Action visit(Datum key, Datum value) = 0;
  // How many entries the call said that it erased, if it says.
  virtual void count_erased(std::int64_t /*count*/) {}

 protected:
  ~Visitor() = default;
};

// How much room a table has, for table-state coverage and for noticing resizes.
struct Shape {
  std::size_t hash_slots = 0;
  std::size_t array_slots = 0;
  friend bool operator==(const Shape&, const Shape&) = default;
};

// One slot in a picture of a table.
struct Slot {
  bool in_array = false;
  Entry entry;             // a key with a nil value is a cleared entry
  std::int64_t next = -1;  // the index among hash slots that its chain goes on to
  std::int64_t home = -1;  // the index among hash slots that its key hashes to
};

// The table turned down a nil or NaN key, or a key to `next` that it does not hold.
struct KeyRefused : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The subject cannot say what a call did, so the run ends unjudged.
struct NoAnswer : std::exception {};

// One table. It is given only the verbs of its contract. Let the table's exceptions through, those
// of `at` too: the checker judges each.
class Table {
 public:
  virtual ~Table() = default;

  virtual Answer lookup(const Call& call) = 0;  // Family::lookup
  virtual Answer store(const Call& call) = 0;   // Family::store
  virtual Answer remove(const Call& call);      // erase, erase-at, extract
  // Lists the range's entries in `erased`, then erases it.
  virtual void erase_range(const Call& call, std::vector<Entry>& erased);

  // A walk of any kind, or erase-if: shows each entry to the visitor and does what it answers.
  // Where keys may repeat, also equal-range: shows the entries of that range.
  virtual void walk(const Call& call, Visitor& visitor);
  virtual Entry next(Datum key);
  // Moves cursor 0 or 1 to the first entry if `restart`, else to the next. The checker restarts a
  // cursor that has ended or that the table was free to invalidate.
  virtual Entry step(int cursor, bool restart);

  // Shows some entries, and returns the cursor to go on from. A scan starts and ends at cursor 0.
  virtual std::uint64_t scan(std::uint64_t cursor, Visitor& visitor);
  // Family::lua. Returns the values that the call gave.
  virtual std::vector<Datum> invoke(const Call& call, Table& other);

  virtual std::int64_t size();
  virtual std::int64_t length();
  // The most entries that the table says it can hold.
  virtual std::size_t max_size() { return SIZE_MAX; }

  // Family::adjust. A table that has just been moved from is walked, asked its size and looked
  // into. It is then handed `clear` before any use other than `copy`, `move` or a -new verb into
  // it, whether or not the contract has that verb.
  virtual void adjust(const Call& call);
  // Family::combine but `equal`; `other` comes from the same subject. Does nothing and returns
  // false where the call would be undefined, as between unequal allocators.
  virtual bool combine(const Call& call, Table& other);
  // Nothing where the comparison would be undefined, as between hashers that differ.
  virtual std::optional<bool> equal(Table& other);

  // Family::own: makes the user's operation Contract::own_operations[call.numbers[0]]. `contents`
  // comes with what the table should hold, and is left with what it must hold afterwards; there a
  // nil key or value stands for an object that no script can name. Returns whether the operation
  // found the table's result right.
  virtual bool call_own(const Call& /*call*/, std::vector<Entry>& /*contents*/) { return false; }
  // For a contract with own_audit: what the user's tablefuzz_audit says is broken, or null.
  virtual const char* own_audit() { return nullptr; }

  // The modulus of the equality that the table has now, asked after it is made, combined or
  // cleared. Only for a subject that follows_modulus.
  virtual std::uint32_t modulus() { return 0; }

  // For a contract with own_types. Several integers may stand for keys, or for values, that the
  // table takes for equal. These give one integer for all of them, which is what the table hands
  // back.
  virtual std::int64_t key_class(std::int64_t key) { return key; }
  virtual std::int64_t value_class(std::int64_t value) { return value; }
  // A key or a value as the table's user would write it, or nothing for the script's spelling.
  virtual std::optional<std::string> show_key(Datum /*key*/) { return std::nullopt; }
  virtual std::optional<std::string> show_value(Datum /*value*/) { return std::nullopt; }
  // The order of a sorted table.
  virtual bool precedes(Datum left, Datum right) { return left.as_integer() < right.as_integer(); }

  // The name of a broken invariant, then optionally ": " and where.
  virtual std::optional<std::string> audit() { return std::nullopt; }
  virtual std::optional<Shape> shape() { return std::nullopt; }
  // How many slots a lookup of the key visits, if the table tells. Otherwise comparisons count.
  virtual std::size_t probe_length(Datum /*key*/) { return 0; }
  // The table's slots, for the pictures in a report.
  virtual std::vector<Slot> layout() { return {}; }

  // The user's own object, if its type is the one that signature_with (subjects/map/values.h) gave
  // this text for.
  virtual void* object(std::string_view /*signature*/) { return nullptr; }

  // Called before the destructor after a run that failed or stopped, when the table may be corrupt.
  // If destroying it could crash, leak it instead. The environment frees the memory that it gave.
  virtual void abandon() {}
};

}  // namespace tablefuzz
