// Records a map's calls as C++ source for a reproducer (see subject/source.h). Unless the run is
// traced, these functions return at once.
//
// A recorded text uses the adapter's own variable names, as in "map.find(key)". At the start of
// each call of Table, the names `map`, `other`, `key`, `value` and `count` are replaced by the
// placeholders $table, $other, $key, $value and $count. `let` and `declare` change what a name is
// replaced by, until the next `begin`.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tablefuzz/subject/source.h"

namespace tablefuzz::detail::source {

// When a reproducer holds a call.
enum class Printed : std::uint8_t {
  always,
  if_used,  // only if a later call uses its result
  never,    // it only reads something for one of the adapter's checks
};

// A row of overloads.inc.
struct Expression {
  int id;  // below most_ids
  Printed printed;
  const char* result;  // the variable that takes it; "&" first for a reference
  const char* text;
};
inline constexpr int most_ids = 256;

// The source text that reads each part of an entry through the iterator or pointer `at`. A part
// that cannot be read is null.
struct EntryExpressions {
  const char* present;
  const char* key;
  const char* value;
  const char* address_of;
  bool has_arrow;
};

// Starts a call of Table, in which no name has been given a meaning yet.
void begin();
// From now on `name` is replaced by `meaning`.
void let(const char* name, const char* meaning);
// The same, for a part of the entry that `it` points at.
void let_part(const char* name, const EntryExpressions& expressions, const char* part);
// From now on `it` is converted to a const_iterator.
void let_const_iterator();
// From now on `map` is a const reference.
void through_const();
// Puts `text` in a variable, which `name` stands for from now on.
void declare(const char* name, const char* text);

// Records a call, or with `line` any other text.
void call(const Expression& expression, bool returns);
void line(Line kind, const char* text);
// Records how to read the call's answer through the variable `pointer`.
void entry(const EntryExpressions& expressions, const char* pointer, bool with_presence = true);
// The same for an entry that is about to be erased: its parts are first copied to variables.
void copy_of_entry(const EntryExpressions& expressions, const char* pointer);
// Records a loop that only reads. `head` opens it, and declares `it`.
void loop(const char* head, const EntryExpressions& expressions);
// Records the loop of walk, walk-erase or walk-set, from begin() to end().
struct Stepping {
  bool postfix;
  bool erases_const_iterators;
  bool erase_returns_next;
  bool assignable;
};
void forward_loop(Verb verb, const EntryExpressions& expressions, Stepping stepping);
// Records a loop that advances `it` to the call's key, within the bucket `slot`.
void search_bucket(const EntryExpressions& expressions, bool has_key_eq);
// Records a statement that declares `agrees`: whether these conditions on `it`, `to` and `steps`
// hold for every two positions of the map. Null ones are left out.
void all_distances(std::span<const char* const> conditions);
// `text` with its names replaced; empty unless the run is traced.
std::string spelled(const char* text);

// While one lives, nothing is recorded.
class Paused {
 public:
  Paused();
  ~Paused();
  Paused(const Paused&) = delete;
  Paused& operator=(const Paused&) = delete;

 private:
  SourceRecorder* recorder_;
};

// The name of the member function that an expression calls on `map`, or "".
std::string member_in(std::string_view expression);
// The members that have been called since the first call of this function, in this process or in
// one that was forked from it later.
std::vector<std::string> members_called();

}  // namespace tablefuzz::detail::source
