#include "tablefuzz/subjects/driver/shell_printer.h"

#include <fmt/format.h>

#include "tablefuzz/reproduce/shell.h"

namespace tablefuzz::driver {
namespace {

// A shell function's body, which prints requests.
class RequestEchoes {
 public:
  explicit RequestEchoes(const Protocol& protocol) : protocol_(protocol) {}

  void add(const Request& request) {
    std::string line;
    protocol_.write(request, line);
    line.pop_back();
    text += fmt::format("  echo {}\n", protocol_.string_keys ? shell_quoted(line) : line);
    ++count;
  }

  void add(const Block& block) {
    if (const int table = block.statements.front().table;
        std::exchange(selected_, table) != table && protocol_.serves(Word::use))
      add({.word = Word::use, .number = static_cast<std::uint64_t>(table)});
    if (block.rounds > 1) return add_loop(block);
    for (const Statement& statement : block.statements) {
      Request request = statement.request;
      request.keys = statement.keys;
      add(request);
    }
  }

  std::string text;
  std::int64_t count = 0;

 private:
  void add_loop(const Block& block) {
    text += fmt::format("  for i in $(seq 0 {}); do\n", block.rounds - 1);
    for (const auto& [table, request, keys, key_stride, value_stride, may_fail, check] :
         block.statements) {
      const WordInfo& word = about(request.word);
      text += fmt::format("    echo {}", word.text);
      if (word.takes == WordInfo::Takes::number) text += fmt::format(" {}", request.number);
      if (word.takes == WordInfo::Takes::key || word.takes == WordInfo::Takes::entry)
        text += fmt::format(" $(({}))", loop_expression(request.key, key_stride));
      if (word.takes == WordInfo::Takes::entry)
        text += fmt::format(" $(({}))", loop_expression(request.value, value_stride));
      text += '\n';
      count += block.rounds;
    }
    text += "  done\n";
  }

  const Protocol& protocol_;
  int selected_ = 0;
};

struct AwkCheck {
  std::string reading;  // sets `got` from the answer's fields
  std::string expected;
};

// Keys and values are compared as strings, since awk's numbers have only 53 bits.
AwkCheck awk_check(const Check& check, const Protocol& protocol) {
  const std::string number = std::to_string(check.number);
  const std::string at_key = "for (i = 1; i < NF; i += 2) if ($i == key \"\") ";
  switch (check.kind) {
    case Check::Kind::none: break;
    case Check::Kind::count:
    case Check::Kind::flag:
    case Check::Kind::found: return {"got = $1", number};
    case Check::Kind::absent: return {"got = $1", "absent"};
    case Check::Kind::intact: return {"got = $1", "ok"};
    case Check::Kind::times: return {"got = 0; " + at_key + "got++", number};
    case Check::Kind::value_of: return {"got = \"absent\"; " + at_key + "got = $(i + 1)", number};
    case Check::Kind::key_at:
      return {fmt::format("got = ${}", 2 * check.number + 1), protocol.key_text(check.key)};
  }
  return {"got = \"an answer\"", "an answer"};
}

}  // namespace

std::string shell_test(const TestCase& test, const Protocol& protocol, const std::string& command) {
  RequestEchoes requests(protocol);
  if (test.hash) requests.add({.word = Word::hash, .hash = *test.hash});
  Check check;
  for (const Block& block : test.blocks) {
    // A driver with one table gets only the calls on the table that fails.
    if (protocol.serves(Word::use) ||
        block.statements.front().table == test.blocks.back().statements.front().table)
      requests.add(block);
    check = block.statements.back().check;
  }
  if (test.drops_tables || test.blocks.empty()) requests.add({Word::make});

  const auto [reading, expected] = awk_check(check, protocol);
  const bool needs_key = check.kind == Check::Kind::times || check.kind == Check::Kind::value_of;
  return fmt::format(
      "#!/bin/sh\n"
      "# Sends calls to the driver, and fails unless it answers the last one rightly.\n"
      "calls() {{\n{}}}\n\n"
      "calls | sh -c {} | tr -d '\\r' | awk {}-v expected={} '\n"
      "  BEGIN {{ got = \"no answer\" }}\n"
      "  NR == {} {{ {}; if ($1 == \"error\") got = $0 }}\n"
      "  END {{ if (got \"\" != expected \"\") {{ print \"expected \" expected \", got \" got; "
      "exit 1 }} }}'\n",
      requests.text, shell_quoted(command),
      needs_key ? "-v key=" + shell_quoted(protocol.key_text(check.key)) + ' ' : "",
      shell_quoted(expected), requests.count + 1, reading);
}

}  // namespace tablefuzz::driver
