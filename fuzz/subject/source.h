// How a subject tells a trace which C++ it really ran, so that a reproducer can run the same.
//
// Just before each call, the subject records it as source. These words stand for what only the
// printer knows:
//
//   $table, $other   the variables that hold the operation's table, and the other one
//   $new             a new variable, which holds the operation's table from then on
//   $key, $value     the call's key and value, as expressions of the table's types
//   $twin_key, $second_value   in a list: KEY ^ 1, and the value of a repeated key, VALUE ^ 1
//   $source_key      the key that the call's first number names
//   $count, $count2  the call's first and second numbers
//   $cursor          a variable for the cursor of `step` or `scan`; "auto $cursor =" declares it
//   $visit           in a traversal's loop, on a line of its own: where each entry is looked at
//   $chosen          there too: the condition on which the entry is erased or overwritten
//
// Any other $word is looked up in CppSyntax::words.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tablefuzz/script/datum.h"
#include "tablefuzz/script/settings.h"
#include "tablefuzz/script/verb.h"

// The text of what a macro stands for, so that one function can be both run and printed.
#define TABLEFUZZ_SOURCE_OF(...) TABLEFUZZ_QUOTED(__VA_ARGS__)
#define TABLEFUZZ_QUOTED(...) #__VA_ARGS__

namespace tablefuzz::detail {

enum class Line : std::uint8_t {
  // Statements. In "auto NAME = ...", the printer drops the declaration if nothing uses NAME, and
  // keeps the names of different calls apart.
  call,
  aside,  // one "auto NAME = ..." that is left out altogether if nothing uses NAME
  // Expressions for the parts of an Answer, or in a traversal for those of the entry that is met.
  // They are recorded whatever the call answered, since a correct table may answer otherwise.
  matches,  // a count or a bool; also what size, length and == gave
  key,
  value,
  address,
};

// Does nothing unless the run is traced. The text is copied.
void record(Line kind, std::string_view text);

class SourceRecorder {
 public:
  virtual void record(Line kind, std::string_view text) = 0;

 protected:
  ~SourceRecorder() = default;
};
// Null unless this thread's run is traced.
inline thread_local SourceRecorder* source_recorder = nullptr;

// What a reproducer's types must be able to do.
struct CppNeeds {
  Settings settings;
  // The one that fails. For lifetime, allocator and leak, the types check it.
  std::string_view rule;
  bool loops = false;         // key_of and value_of will be used
  bool wide_numbers = false;  // some key or value does not fit an int
  // The fail- verbs that it uses. The printer defines `bool fails(const char* what)`, which the
  // types ask with "alloc", "hash", "equal" or "copy".
  VerbSet injected;
  // For a cost rule the printer defines `long work`, to which each hash, comparison and copy
  // adds 1.
  bool counts_work = false;
  bool default_hash = false;  // the run had Environment::uses_default_hash
  std::vector<Datum> keys;    // those of the calls; of a loop, only the first
  bool has_strings = false;   // some key or value is of Kind::string
  std::string_view source;  // every line that was recorded, so that unused helpers can be left out
};

// One way to declare a subject's table. Each must leave the answers of a correct table as they are.
struct CppSyntax {
  std::vector<std::string> includes;  // as "<vector>"; the user's own headers follow them
  std::string declarations;
  // A literal as an expression of the table's key or value type.
  std::function<std::string(Datum)> key;
  std::function<std::string(Datum)> value;
  // The same for an integer expression, which stands in place of "{}".
  std::string key_of = "{}";
  std::string value_of = "{}";
  std::vector<std::pair<std::string, std::string>> words;  // each without its $
  std::string final_check;         // statements for after the tables are destroyed
  std::vector<std::string> flags;  // for the compiler, besides the user's
  std::string hooks;  // what an adapter calls of tablefuzz/hooks.h; it comes before the adapter
  // A statement that reads all that the key or value "{}" refers to, if it may refer to anything.
  std::string read_of;
  bool counts_pages = false;  // set by the printer: the program counts what the table maps
};

std::string string_literal(std::string_view bytes);

// Statements that return hash_of(hash, bits, salt), given a variable `std::uint64_t bits`. `salt`
// is an expression, or empty for none.
std::string hash_source(HashBehaviour hash, std::string_view salt, std::string_view indent);

}  // namespace tablefuzz::detail
