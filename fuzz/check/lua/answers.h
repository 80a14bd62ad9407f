// Which calls the checker makes on a Lua table. A program for another process is written before
// the checker runs, and must make the same ones.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "tablefuzz/check/plan.h"
#include "tablefuzz/check/trace.h"
#include "tablefuzz/script/script.h"

namespace tablefuzz::lua {

// The numbers that scripts give: see verb_table.h.
enum class Handler : std::uint8_t { none, other_table, function, redirect };
enum class Garbage : std::uint8_t { value = 1, key, ephemeron, chain };

// Where Handler::redirect stores.
inline constexpr std::string_view redirected_key = "last";

struct Metatable {
  bool present = false;
  Handler index = Handler::none;
  Handler newindex = Handler::none;
  std::int64_t length = 0;  // what __len returns, or 0 if there is none
  bool weak_keys = false;
  bool weak_values = false;

  bool has_handler() const {
    return index != Handler::none || newindex != Handler::none || length != 0;
  }
};

// The metatables of a script's two tables. They depend on no answer.
class Metatables {
 public:
  // False for a call that is passed over: the user skips it, or its outcome is left open by some
  // version's manual.
  bool admits(const Call& call, int table, const Plan& plan) const;
  // Whether the cursors of both tables start again after the call, whatever the tables hold.
  bool ends_traversals(const Call& call, int table) const;
  // Notes what the call does to the metatable.
  void follow(const Call& call, int table);

  const Metatable& operator[](int table) const { return tables_[table]; }

 private:
  std::array<Metatable, 2> tables_;
};

// Whether setting it is an error.
inline bool is_forbidden(Datum key) { return key.is_nil() || key.is_nan(); }

inline bool is_number(Datum value) {
  return value.kind() == Kind::integer || (value.kind() == Kind::real && !value.is_nan());
}

// It holds every integer and every float exactly.
inline long double magnitude(Datum number) {
  return number.kind() == Kind::integer ? static_cast<long double>(number.as_integer())
                                        : number.as_real();
}

// The call that follows this one in the same operation: rawlen after `#`, ipairs after pairs.
std::optional<Call> call_after(const Call& call);

// A call that depends on the length is made only if `#` has just given one of these.
struct Lengths {
  std::int64_t least;
  std::int64_t most;
  bool has(std::int64_t length) const { return length >= least && length <= most; }
};
std::optional<Lengths> lengths_for(const Call& call);

// How many keys `cost-memory` sets and clears.
std::int64_t memory_rounds(const Call& call);
// What it must meet, in Lua: the kilobytes gained after an eighth of the keys, and after all.
std::string memory_condition();

// A call, and what every correct table does in it.
struct LegalAnswer {
  std::size_t step;  // of the script, or SIZE_MAX for the last comparison
  int table;
  Call call;
  Expectation::Kind kind;
  std::int64_t count = 0;  // for `refuses`, 1 if it must and 0 if it may
  std::vector<Literal> values = {};
  Literal key = {};  // holds the bytes of the call's
};

struct ModelRun {
  std::vector<LegalAnswer> answers;
  bool cut_short = false;  // at a call after which correct Luas may hold different entries
};

// Runs the script on no subject, and records the calls. This is for a reproducer of a failure that
// is not at hand.
ModelRun run_on_model(const Script& script, const Plan& plan, Trace& trace);

}  // namespace tablefuzz::lua
