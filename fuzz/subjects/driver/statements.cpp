#include "tablefuzz/subjects/driver/statements.h"

#include <fmt/format.h>

#include <sstream>

namespace tablefuzz::driver {
namespace {

// RemoteTable has recorded the word of each request, the keys of erase_if and the cursor of scan.
std::optional<Statement> statement_of(const TracedCall& call, bool is_last) {
  std::optional<Word> word;
  Statement statement{call.table,
                      {Word::make, call.call.key.as_integer(), call.call.value.as_integer(),
                       static_cast<std::uint64_t>(call.call.numbers[0])},
                      {},
                      call.key_stride,
                      call.value_stride,
                      call.threw && !is_last};
  for (const auto& [kind, text] : call.source) {
    std::istringstream numbers{std::string(text)};
    if (kind == detail::Line::call) word = find_word(text);
    if (kind == detail::Line::matches) numbers >> statement.request.number;
    for (std::int64_t key = 0; kind == detail::Line::key && numbers >> key;)
      statement.keys.push_back(key);
  }
  if (!word) return std::nullopt;
  statement.request.word = *word;
  if (word == Word::copy) statement.request.number = 1 - call.table;
  return statement;
}

void add_check(const Expectation& expected, Statement& statement) {
  using Expected = Expectation::Kind;
  using Kind = Check::Kind;
  Word& word = statement.request.word;
  const std::int64_t key = expected.key.as_integer();
  const std::int64_t value = expected.value.as_integer();
  // The walk by which erase_if chose its keys.
  if (word == Word::erase_if && expected.kind == Expected::meets) word = Word::walk;
  Check& check = statement.check;
  if (expected.kind == Expected::value && word == Word::get) {
    check = {expected.value.is_nil() ? Kind::absent : Kind::found, key, value};
  } else if (expected.kind == Expected::meets && word == Word::walk) {
    check = expected.value.is_nil() ? Check{Kind::times, key, expected.count}
                                    : Check{Kind::value_of, key, value};
  } else if (expected.kind == Expected::position) {
    check = {Kind::key_at, key, expected.count};
  } else if (expected.kind == Expected::matches) {
    const WordInfo::Gives gives = about(word).gives;
    if (gives == WordInfo::Gives::audit) check = {Kind::intact};
    if (gives == WordInfo::Gives::count) check = {Kind::count, key, expected.count};
    if (gives == WordInfo::Gives::flag)
      check = {Kind::flag, key, (expected.count != 0) != (word == Word::insert) ? 1 : 0};
  }
}

void spell_out(Block loop, std::vector<Block>& blocks) {
  for (std::int64_t round = 0; round < loop.rounds; ++round) {
    blocks.push_back({1, loop.statements});
    for (Statement& statement : loop.statements) {
      statement.request.key += statement.key_stride;
      statement.request.value += statement.value_stride;
    }
  }
}

}  // namespace

TestCase test_case_of(const Script& script, const Trace& trace, const Failure* failure,
                      const Protocol& protocol) {
  TestCase test{.drops_tables =
                    failure != nullptr && failure->position.step == script.operations.size()};
  if (protocol.serves(Word::hash) && script.settings.hash != HashBehaviour())
    test.hash = script.settings.hash;
  for (std::span<const TracedCall> calls = trace.calls(); !calls.empty();) {
    Block block{calls.front().rounds, {}};
    const std::size_t count =
        block.rounds == 1 ? 1 : std::min<std::size_t>(calls.front().loop_calls, calls.size());
    const bool is_failing = count == calls.size() && trace.has_failure();
    for (const TracedCall& call : calls.first(count)) {
      if (std::optional<Statement> statement = statement_of(call, is_failing))
        block.statements.push_back(*std::move(statement));
    }
    calls = calls.subspan(count);
    if (block.statements.empty()) continue;
    if (is_failing) add_check(trace.expectation(), block.statements.back());
    if (protocol.string_keys) {
      spell_out(std::move(block), test.blocks);
    } else {
      test.blocks.push_back(std::move(block));
    }
  }
  return test;
}

std::string loop_expression(std::int64_t first, std::int64_t stride) {
  if (stride == 0) return std::to_string(first);
  std::string step = std::abs(stride) == 1 ? "i" : fmt::format("i * {}", std::abs(stride));
  if (first == 0 && stride > 0) return step;
  return fmt::format("{} {} {}", first, stride > 0 ? '+' : '-', step);
}

}  // namespace tablefuzz::driver
