// A traced run as the statements of a test, in no language yet.
#pragma once

#include "tablefuzz/check/trace.h"
#include "tablefuzz/subjects/driver/protocol.h"

namespace tablefuzz::driver {

// What a correct table answers.
struct Check {
  enum class Kind : std::uint8_t {
    none,      // it need only return
    count,     // `number`
    flag,      // true, unless `number` is 0
    found,     // the value `number`
    absent,    // no value
    intact,    // no broken invariant
    times,     // a walk meets `key` `number` times
    value_of,  // a walk meets `key` with the value `number`
    key_at,    // a walk meets `key` after `number` other entries
  };
  Kind kind = Kind::none;
  std::int64_t key = 0;
  std::int64_t number = 0;
};

struct Statement {
  int table;
  Request request;                 // of a loop's first round, and without its `keys`
  std::vector<std::int64_t> keys;  // those
  std::int64_t key_stride;         // what each round of a loop adds
  std::int64_t value_stride;
  bool may_fail;  // the table refused it, legally
  Check check = {};
};

// Statements that run `rounds` times.
struct Block {
  std::int64_t rounds;
  std::vector<Statement> statements;
};

struct TestCase {
  std::optional<HashBehaviour> hash;
  std::vector<Block> blocks;
  bool drops_tables = false;  // it failed only then
};

// `failure` is null for a script that passed. Loops on string keys are spelled out.
TestCase test_case_of(const Script& script, const Trace& trace, const Failure* failure,
                      const Protocol& protocol);

// "first + i * stride", with the needless parts left out.
std::string loop_expression(std::int64_t first, std::int64_t stride);

}  // namespace tablefuzz::driver
