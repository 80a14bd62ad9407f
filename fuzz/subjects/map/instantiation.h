// What the prebuilt library knows of one map on one kind of elements.
#pragma once

#include <array>
#include <span>

#include "tablefuzz/subject/subject.h"
#include "tablefuzz/subjects/map/values.h"

namespace tablefuzz::detail {

// Which of our types a template has taken, or a constructor takes.
struct Taken {
  bool hash = false;
  bool equal = false;
  bool allocator = false;
};

// The arguments of one of a map's constructors, in the order that it takes them.
struct Constructor {
  bool buckets = false;
  bool hash = false;
  bool equal = false;
  bool allocator = false;
  bool exists = true;
};

// What a map that has set_empty_key and set_deleted_key is told.
inline constexpr std::int64_t empty_key = -2'000'000'001;
inline constexpr std::int64_t deleted_key = -2'000'000'002;

// Turns a script's number into one whose key collides with the others under a table's own hash.
// Choosing again from a chosen number gives the same number.
struct KeyChooser {
  static constexpr int least_bits = 16;
  // Under `hash last-slots`, the numbers from 1 stand for these. Each is that of the key that a
  // walk met last in a table of this many, so they collide whatever the table does with its hash.
  static constexpr int last_count = 160;
  using LastKeys = std::array<std::int16_t, last_count>;  // 0 where none was found

  std::int64_t (*class_of)(std::int64_t number);
  std::uint64_t (*hash)(std::int64_t number);  // null if the hasher is not known
  LastKeys* last_keys;
  int bits;            // as Values::bits
  const char* hasher;  // for type_name

  std::int64_t choose(std::int64_t number) const;  // as the current run's script asks
  std::int64_t choose(std::int64_t number, HashBehaviour wanted) const;
  // The body of a C++ function that does the same to `n`, given a function `make` for keys.
  std::string cpp_statements(HashBehaviour wanted) const;
  // Fills `last_keys`, from tables in a child process, since they may crash or hang.
  void find_last_keys(Subject& subject) const;
};

// The keys and values of a class.
struct FixedTypes {
  const char* marker;  // the command looks for this text in the object file
  const ValueType* key;
  const ValueType* value;
  KeyChooser chooser;
  bool compares_values;
};

struct MapInstantiation {
  Elements elements = Elements::plain;
  bool is_set = false;
  Table* (*make_table)(const MapInstantiation& map, int index) = nullptr;  // null: did not compile
  const FixedTypes* fixed = nullptr;                                       // null for a template
  const char* omitted = "";
  const char* compile_errors = "";  // those that made the build omit something by itself

  VerbSet verbs;
  VerbSet const_verbs;
  Style styles = 0;
  bool integer_keys = false;  // they are std::int64_t
  bool sorted = false;
  bool repeats_keys = false;
  bool reserves_keys = false;
  bool predates_cxx11 = false;
  bool erase_returns_no_iterator = false;

  Taken taken;
  Constructor constructor;                                  // the one that takes the most
  std::size_t (*default_hash)(std::int64_t key) = nullptr;  // the one that ours replaces
  bool shows_equal = false;
  bool shows_allocator = false;

  // For reproducers. Types are given for type_name.
  const char* const* arguments = nullptr;  // the template's; ends with null
  const char* item = nullptr;              // what insert takes; null for Map::value_type
  bool item_is_aggregate = false;
  bool has_defaults = false;  // for all parameters after the key and the value
  bool default_constructible = false;
  bool takes_hash_alone = false;  // it has a constructor from a bucket count and a hasher
};

// The first instantiation decides which verbs the contract has.
std::unique_ptr<Subject> make_map_subject(const char* name,
                                          std::span<const MapInstantiation> instantiations);

// The same, for instantiations that are compiled apart and added as the program starts.
bool add_instantiation(const MapInstantiation& instantiation);
std::unique_ptr<Subject> added_map_subject(const char* name);

}  // namespace tablefuzz::detail
