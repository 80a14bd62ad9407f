// A description of one map type, such as std::unordered_map<Owning, Owning, ...>, as plain data.
// The templates fill it in at compile time (instantiate.h), and the code that is not a template
// reads it.
#pragma once

#include <array>
#include <span>

#include "tablefuzz/subject/subject.h"
#include "tablefuzz/subjects/map/own_subject.h"
#include "tablefuzz/subjects/map/values.h"

namespace tablefuzz::detail {

// Which of a template's parameters are filled with the types of functors.h.
struct SuppliedTypes {
  bool hash = false;
  bool equal = false;
  bool allocator = false;
  bool compare = false;
};

// The arguments of one of a map's constructors, in the order that it takes them.
struct Constructor {
  bool buckets = false;
  bool hash = false;
  bool equal = false;
  bool allocator = false;
  bool exists = true;
  bool compare = false;  // a sorted map's comparator, in place of the first three
};

// The keys that are passed to set_empty_key and set_deleted_key, for a map that has those.
inline constexpr std::int64_t empty_key = -2'000'000'001;
inline constexpr std::int64_t deleted_key = -2'000'000'002;

// Turns a script's number into one whose key collides with the others under a table's own hash.
// Choosing again from a chosen number gives the same number.
struct KeyChooser {
  static constexpr int least_bits = 16;
  // Under `hash last-slots`, the numbers 1 to 160 stand for LastKeys. Each of those is the key that
  // a walk met last in a table of 160 keys, so they collide however the table mixes its hash.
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

// The key and value types of a map that is a class, and not a template.
struct ClassTypes {
  const char* marker;  // the command looks for this text in the object file
  const ValueType* key;
  const ValueType* value;
  KeyChooser chooser;
  bool compares_values;
  bool has_usual_keys;  // scalars or strings, which == tells apart as the map does
};

struct MapInstantiation {
  Elements elements = Elements::plain;
  bool is_set = false;
  Table* (*make_table)(const MapInstantiation& map, int index) = nullptr;  // null: did not compile
  const ClassTypes* class_types = nullptr;                                 // null for a template
  const char* omitted = "";                                                // TABLEFUZZ_OMIT
  const char* compile_errors = "";  // the errors for which the build added names to `omitted`

  OwnHooks hooks;
  VerbSet verbs;
  VerbSet const_verbs;  // those that can be called on a const map
  Style styles = 0;
  bool integer_keys = false;  // they are std::int64_t
  bool sorted = false;
  bool repeats_keys = false;
  bool reserves_keys = false;
  bool predates_cxx11 = false;
  bool erase_returns_no_iterator = false;
  bool has_unreadable_iterators = false;  // it has begin() and end(), but they show no entries
  bool built_without_exceptions = false;
  std::uint64_t largest_count = 0;  // as Contract::largest_count

  SuppliedTypes supplied;
  Constructor constructor;                                  // the one with the most arguments
  std::size_t (*default_hash)(std::int64_t key) = nullptr;  // the template's default hasher
  bool shows_equal = false;                                 // key_eq() returns our equality
  bool shows_allocator = false;                             // get_allocator() returns our allocator

  // For reproducers. Each type is a string for type_name.
  const char* const* arguments = nullptr;  // the template's; ends with null
  const char* item = nullptr;              // what insert takes; null for Map::value_type
  bool item_is_aggregate = false;
  const char* erasure = nullptr;  // a statement that erases `key` from `map`
  bool has_defaults = false;      // for all parameters after the key and the value
  bool default_constructible = false;
  bool takes_hash_alone = false;  // it has a constructor from a bucket count and a hasher

  // For a template, the names of its first arguments.
  std::string key_type() const { return type_name(arguments[0]); }
  std::string value_type() const { return type_name(arguments[is_set ? 0 : 1]); }

  // The salt of a default-constructed functor. It differs from those of both tables, unless the
  // map has no constructor through which they could be given all its functors.
  int default_salt() const {
    return (constructor.hash && constructor.equal) || constructor.compare ? 2 : 0;
  }

  // The modulus of the equality with this salt, under a script with that modulus. 0 is none. Table
  // b's differs from a's only if key_eq() shows which of the two a table ends up with.
  std::uint32_t modulus_for(int salt, std::uint32_t modulus) const {
    if (modulus == 0 || salt > 1) return 0;
    return modulus + (salt == 1 && constructor.equal && shows_equal ? 1 : 0);
  }
};

// The first instantiation decides which verbs the contract has.
std::unique_ptr<Subject> make_map_subject(const char* name,
                                          std::span<const MapInstantiation> instantiations);

// The same, for instantiations that are compiled apart and added as the program starts.
bool add_instantiation(const MapInstantiation& instantiation);
std::unique_ptr<Subject> added_map_subject(const char* name);

}  // namespace tablefuzz::detail
