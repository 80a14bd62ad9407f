// How a subject records the C++ that it runs, so that a reproducer can make the same calls.
//
// Just before each call, the subject passes that call's source text to `record`. Later the printer
// in fuzz/reproduce joins those lines into a program, with the declarations that the subject gives
// in a CppSyntax. A line may hold these placeholders, which the printer fills in:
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
// Any other placeholder is looked up in CppSyntax::words.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tablefuzz/script/datum.h"
#include "tablefuzz/script/settings.h"
#include "tablefuzz/script/verb.h"
#include "tablefuzz/subject/rule.h"

// A macro's expansion as a string, so that one function body can be both compiled and printed.
#define TABLEFUZZ_SOURCE_OF(...) TABLEFUZZ_QUOTED(__VA_ARGS__)
#define TABLEFUZZ_QUOTED(...) #__VA_ARGS__

namespace tablefuzz::detail {

// The kinds of line that a subject records.
enum class Line : std::uint8_t {
  // Statements. In "auto NAME = ...", the printer drops the declaration if nothing uses NAME, and
  // renames NAME if an earlier call has declared it.
  call,
  declaration,  // one "auto NAME = ..." that is left out altogether if nothing uses NAME
  // Expressions for the parts of an Answer, or in a traversal for those of the current entry.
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

// What the printer tells a subject about a run, so that it can declare types that fit.
struct CppNeeds {
  Settings settings;
  // The failure, if there is one. For Rule::lifetime, Rule::allocator and Rule::leak the printer
  // writes no assertion: the declared types must make the check.
  std::optional<Rule> rule;
  std::string_view symptom;
  bool loops = false;         // CppSyntax::key_of and value_of will be used
  bool wide_numbers = false;  // some key or value does not fit an int
  // The fail- verbs that the run uses. The printer then defines `bool fails(const char* what)`,
  // which the declared types call with "alloc", "hash", "equal" or "copy".
  VerbSet injected;
  // For a cost rule the printer defines `long work`, to which the declared types add 1 for each
  // hash, comparison and copy.
  bool counts_work = false;
  bool default_hash = false;  // the run had Environment::uses_default_hash
  std::vector<Datum> keys;    // the key of each call; for a loop, only its first key
  bool has_strings = false;   // some key or value is of Kind::string
  std::string_view source;    // every line that was recorded
};

// One way to declare a subject's table in a reproducer. With it, a correct table must give the
// same answers as it does in the harness.
struct CppSyntax {
  std::vector<std::string> includes;  // as "<vector>"; the user's own headers follow them
  std::string declarations;
  // These write a script's key or value as an expression of the table's own type.
  std::function<std::string(Datum)> key;
  std::function<std::string(Datum)> value;
  // The same for the keys and values of a loop: an integer expression replaces the "{}".
  std::string key_of = "{}";
  std::string value_of = "{}";
  // The subject's own placeholders, each without its $, and the text that replaces it.
  std::vector<std::pair<std::string, std::string>> words;
  std::string final_check;         // statements to run after the tables are destroyed
  std::vector<std::string> flags;  // for the compiler, besides the user's
  std::string hooks;  // definitions for tablefuzz/hooks.h, printed before the user's adapter
  // Where a key or a value points at other memory: a statement that reads that memory for "{}".
  std::string read_of;
  bool counts_pages = false;  // set by the printer: the program counts the pages that are mapped
};

// Whether the character can be part of a C++ identifier.
bool is_name_letter(char letter);
// Whether `name` occurs in `text` as a whole identifier.
bool mentions(std::string_view text, std::string_view name);
// `text` with each occurrence of `from` replaced by `to`.
std::string replaced(std::string text, std::string_view from, std::string_view to);

// A C++ string literal for any bytes. It holds no $, so it is never taken for a placeholder.
std::string string_literal(std::string_view bytes);

// Statements that return hash_of(hash, bits, salt), given a variable `std::uint64_t bits`. `salt`
// is an expression, or empty for none.
std::string hash_source(HashBehaviour hash, std::string_view salt, std::string_view indent);

}  // namespace tablefuzz::detail
