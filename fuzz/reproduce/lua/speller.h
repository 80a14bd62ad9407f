// How a call on a table is written in Lua, for generated programs and reproducers alike.
#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "tablefuzz/check/lua/answers.h"

namespace tablefuzz::lua {

// The verbs that have a form in Lua.
VerbSet spelled_verbs();

// A float that is NaN, zero or beyond 32 bits.
bool is_special_number(Datum key);

struct Dialect {
  Domain domain = Domain::lua54;
  bool can_collect = true;
  // A special number is stored by code that a JIT has just compiled for ordinary ones.
  bool hot_stores = false;
  // A constructor of many fields is put together by a loop, and loaded.
  bool loads_constructors = false;
};

// A call's parts where they are not its literals.
struct Parts {
  std::string key = {};
  std::string value = {};
  std::string visit = {};   // statements for each round of its loop; they see `key` and `value`
  std::string chosen = {};  // the condition on which a walk edits an entry
};

struct Source {
  std::string statements;  // whole lines
  // What the call gave: some variables that the statements set, or else one expression.
  std::string answers;
};

class Speller {
 public:
  explicit Speller(Dialect dialect) : dialect_(dialect) {}

  // Calls must come in the order in which they are made. The tables are called t and u.
  Source call(const Call& call, int table, const Parts& parts = {});
  // `calls` are the body of a loop, as in a trace. `before` gives statements to precede each call,
  // from the expression for its key.
  std::string loop(std::span<const TracedCall> calls,
                   const std::function<std::string(const std::string&)>& before = {});
  // Objects, and pointers too, which plain Lua lacks, are the items of a list called `objects`.
  std::string literal(Datum datum);

  static std::string table_name(int table) { return table == 0 ? "t" : "u"; }
  static std::string cursor_name(int table, std::int64_t cursor);

  // What the calls so far need to have been declared.
  std::string helpers() const;
  const std::vector<Datum>& objects() const { return objects_; }
  bool uses_table(int table) const { return uses_table_[table]; }
  const std::set<std::string>& cursors() const { return cursors_; }

  const Metatables& metatables() const { return metatables_; }

 private:
  struct Site {
    const Call& call;
    int table;
    const Parts& parts;
  };

  std::string expand(std::string_view form, const Site& site);
  std::string word(std::string_view name, const Site& site);
  std::string edit(const Site& site);
  std::string set_handler(const Site& site);
  std::string constructor(const Site& site);
  std::string items(std::int64_t first, std::int64_t last, const std::string& second = "2");

  Dialect dialect_;
  Metatables metatables_;
  std::vector<Datum> objects_;
  std::unordered_map<std::uint64_t, std::size_t> object_places_;  // by fingerprint
  std::set<std::string_view> helpers_;
  std::set<std::string> cursors_;
  std::array<bool, 2> uses_table_{};
};

// Each line, two spaces further in.
std::string indented(std::string_view lines);

// The call as one expression that gives what pcall does.
std::string protected_call(const Source& source);

}  // namespace tablefuzz::lua
