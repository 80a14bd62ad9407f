// Records a map's calls as C++ for a trace. Unless the run is traced, these do next to nothing.
//
// Texts are written with the names of the adapter's own variables. `map`, `other`, `key`, `value`
// and `count` stand for the words of source.h, until `let` or `declare` gives a name another
// meaning.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tablefuzz/subject/source.h"

namespace tablefuzz::detail::source {

enum class Shown : std::uint8_t {
  always,
  if_used,  // it only finds something for a later call
  never,    // the adapter asks for its own sake
};

struct Expression {
  int id;  // below most_ids
  Shown shown;
  const char* result;  // the variable that takes it; "&" first for a reference
  const char* text;
};
inline constexpr int most_ids = 256;

// Expressions on `at`, which may point at an entry. Each is null where there is none.
struct Reading {
  const char* present;
  const char* key;
  const char* value;
  const char* address_of;
  bool has_arrow;
};

// Starts a call of Table, in which no name has been given a meaning yet.
void begin();
void let(const char* name, const char* meaning);
// The same, for a part of the entry that `it` points at.
void let_part(const char* name, const Reading& reading, const char* part);
// From now on `it` is converted to a const_iterator.
void let_const_iterator();
// From now on `map` is a const reference.
void through_const();
// Puts `text` in a variable, which `name` stands for from now on.
void declare(const char* name, const char* text);

void call(const Expression& expression, bool returns);
void line(Line kind, const char* text);
// The parts of the entry that `pointer` gives, which `at` stands for from now on.
void entry(const Reading& reading, const char* pointer, bool with_presence = true);
// The same for an entry that is about to be erased.
void copy_of_entry(const Reading& reading, const char* pointer);
// A traversal whose variable is `it`, and which changes nothing.
void loop(const char* head, const Reading& reading);
// That of walk, walk-erase or walk-set, from begin() to end().
struct Stepping {
  bool postfix;
  bool erases_const_iterators;
  bool erase_returns_next;
  bool assignable;
};
void forward_loop(Verb verb, const Reading& reading, Stepping stepping);
// Moves `it` on to the call's key, within the bucket `slot`.
void search_bucket(const Reading& reading, bool has_key_eq);
// `text` in the words of source.h; empty unless the run is traced.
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

// Calls are remembered from the first use of this on, also in processes that are forked later.
std::vector<std::string> members_called();

}  // namespace tablefuzz::detail::source
