// The part of a reproducer that depends on the kind of subject.
//
// Every reproducer has a struct Table, which holds the subject beside a model, with one method for
// each kind of call that the script makes. A method makes the call, checks what it said, and brings
// the model up to date. The script then reads as a list of calls to those methods.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "evidence.h"
#include "stencil.h"

namespace tablefuzz::reproducer {

// One call on a table. A bulk operation is a loop over these, so the key and value are expressions.
struct Invocation {
  Verb verb;
  Style style = 0;
  int table = 0;
  std::string key;
  std::string value;
  std::array<std::int64_t, 3> numbers{};
  bool fallible = false;
  bool suspect = false;  // the failure may show in it
};

constexpr const char* table_name(int table) { return table == 0 ? "a" : "b"; }
std::string integer_text(std::int64_t number);

class Writer {
 public:
  virtual ~Writer() = default;

  // The key or value, and the same for an integer expression.
  virtual std::string literal(Datum datum) { return integer_text(datum.as_integer()); }
  virtual std::string number(const std::string& expression) { return expression; }

  // These give whole lines, and define the methods that they call.
  virtual std::string creation(int table) = 0;
  virtual std::string statement(const Invocation& call) = 0;
  // Makes a moved-from table fit for use.
  virtual std::string revival(int table) { return statement({Verb::clear, 0, table}); }
  // What follows an injected failure.
  virtual std::string recovery(int table, bool unchanged) = 0;
  // The name of the method that compares a whole table with its model.
  virtual std::string comparison() = 0;

  // Asked for last. `types` ends with `Map` declared; `fields` opens the struct Table.
  virtual std::string includes() = 0;
  virtual std::string compiler_flags() { return ""; }
  virtual std::string types() = 0;
  virtual std::string fields() = 0;
  // What the cost rules need: the functions put and drop, and keys_of.
  virtual std::string bare_calls() = 0;

  const Evidence& evidence() const { return evidence_; }
  const Vocabulary& vocabulary() const { return vocabulary_; }
  std::vector<std::string> methods() const;

 protected:
  explicit Writer(const Evidence& evidence);

  // The vocabulary for one method: with a flag for each style word, and `fallible`.
  Vocabulary vocabulary_for(Style style, bool fallible) const;
  // For a stencil that serves several verbs: adds a flag for each verb, set for this one alone.
  static void name_verb(Vocabulary& vocabulary, Verb verb);
  // Each adds the method, which the stencil calls $name, unless it is there. They return its name.
  std::string define(const std::string& name, std::string_view stencil, Vocabulary local);
  std::string define(const std::string& name, std::string_view stencil) {
    return define(name, stencil, vocabulary_for(0, false));
  }
  static std::string method_name(Verb verb, Style style, bool fallible);
  // The statement that calls the method with the other table, the key, the numbers and the value.
  std::string calling(const std::string& method, const Invocation& call) const;

  const Evidence& evidence_;
  Vocabulary vocabulary_;

 private:
  std::vector<std::pair<std::string, std::string>> methods_;
};

// The lines of the function `run`, which plays the script.
std::string play(Writer& writer);

// The functions behind the script's cost verbs.
std::string cost_functions(Writer& writer);

// The whole file. `title` is the subject's name, and `flags` what the compiler is given.
std::string write_program(Writer& writer, const std::string& title, const std::string& flags);

// Support that any kind of subject may ask for: the function hash_of(key), which under the flag
// `stateful` also takes a state, and the template Allocator.
std::string hash_function(const Writer& writer);
std::string allocator_template(const Writer& writer);

using VerbStencil = std::pair<Verb, std::string_view>;
std::string_view stencil_for(Verb verb, std::span<const VerbStencil> stencils);

// The name in what detail::type_text gave, with the reproducer's types in place of ours.
std::string type_name(const char* text);

// An #include line for each header: a path, or a name on the include path.
std::string include_lines(const std::vector<std::string>& headers);

}  // namespace tablefuzz::reproducer
