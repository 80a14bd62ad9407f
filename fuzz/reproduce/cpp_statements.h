// Turns the source that a subject recorded into statements: see tablefuzz/subject/source.h.
#pragma once

#include <map>

#include "tablefuzz/reproduce/cpp.h"

namespace tablefuzz::reproduce {

// Code to go with one call. It may use the call's own variables, and the placeholders of source.h.
struct Additions {
  std::string visit;  // in a traversal, for each entry
  std::string after;
};

// The expression that the subject recorded for a part of the call's answer, or "".
std::string reading(const TracedCall& call, detail::Line part);

class StatementPrinter {
 public:
  StatementPrinter(const TracedRun& run, const detail::CppSyntax& syntax)
      : run_(run), syntax_(syntax) {}

  // One call. With `throws_on`, an exception that it threw is not caught.
  std::string call(const TracedCall& traced, const Additions& additions = {},
                   bool throws_on = false);
  // A loop whose body is `calls`.
  std::string loop(std::span<const TracedCall> calls, const Additions& additions = {});
  // As `call`, and also rewrites `expressions` to use the names that the call's variables got.
  std::string call_reading(const TracedCall& traced, std::span<std::string> expressions);

  std::string key(Datum datum) const { return syntax_.key(datum); }
  std::string value(Datum datum) const { return syntax_.value(datum); }
  // Some key, as an expression that has the full width of its type.
  std::string wide_key() const;
  // A variable's name that is not yet taken.
  std::string new_name(std::string_view wanted);

 private:
  struct Statement {
    std::string text;
    bool is_declaration;
  };

  std::string meaning_of(std::string_view word, const TracedCall& traced);
  std::string expanded(std::string_view text, const TracedCall& traced);
  std::string key_of(const TracedCall& traced) const;
  std::string value_of(const TracedCall& traced) const;
  std::string chosen(const TracedCall& traced);
  std::vector<Statement> statements(const TracedCall& traced, const Additions& additions,
                                    std::span<std::string> uses);

  const TracedRun& run_;
  const detail::CppSyntax& syntax_;
  std::array<std::string, 2> tables_{"a", "b"};
  std::map<std::tuple<Verb, int, std::int64_t>, std::string> cursors_;  // by table and number
  std::map<std::string, int, std::less<>> names_{{"a", 1}, {"b", 1}};  // how many of each are taken
  bool in_loop_ = false;
  std::int64_t loop_start_ = 1;  // the first value of the loop's variable
  std::int64_t loop_step_ = 1;
  // For the call being printed: the table that it constructs, and declarations that it needs.
  std::string new_table_;
  std::string before_;
};

}  // namespace tablefuzz::reproduce
