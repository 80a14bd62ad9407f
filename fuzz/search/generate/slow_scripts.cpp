#include "tablefuzz/search/generate/slow_scripts.h"

#include <bit>

namespace tablefuzz {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t past_15_bits = 33'000;
constexpr std::int64_t past_16_bits = 66'000;

Operation on_key(Verb verb, std::int64_t key) {
  Operation operation{.verb = verb, .key = Datum::integer(key), .value = Datum::integer(1)};
  normalise(operation);
  return operation;
}

// Fills a table and then sets `farthest`. Room is reserved, since each growth would place the whole
// run again. The calls after that pass over the run only once each, where a comparison with the
// model does so for every key.
Script long_run(const GeneratorOptions& options, HashKind hash, std::int64_t length,
                std::int64_t farthest) {
  Script script{{.hash = {hash, 0}, .elements = options.elements.front(), .compare_rarely = true},
                {{.verb = Verb::reserve, .numbers = {length + 1}},
                 {.verb = Verb::fill, .numbers = {1, length, 1}},
                 on_key(Verb::set, farthest),
                 on_key(Verb::get, farthest),
                 on_key(Verb::erase, 1),
                 on_key(Verb::get, farthest),
                 on_key(Verb::get, 0),
                 {.verb = Verb::walk}}};
  std::erase_if(script.operations,
                [&options](const Operation& each) { return !options.verbs.has(each.verb); });
  return script;
}

}  // namespace

std::vector<SlowScript> slow_scripts(const GeneratorOptions& options) {
  if (!options.hashes || !options.verbs.has(Verb::fill)) return {};
  // In 2^k slots under the identity, consecutive keys make one run at no cost, and this key's home
  // is at the start of it.
  constexpr std::int64_t beside_key_1 = (1 << 30) + 1;
  return {
      {1s, past_16_bits, long_run(options, HashKind::identity, past_16_bits, beside_key_1)},
      {1s, past_15_bits, long_run(options, HashKind::constant, past_15_bits, past_15_bits + 1)},
      {30s, past_16_bits, long_run(options, HashKind::constant, past_16_bits, past_16_bits + 1)}};
}

bool SlowScript::is_worth_going_on(std::uint64_t calls, double seconds_taken,
                                   double seconds_left) const {
  if (script.settings.hash.kind != HashKind::constant || calls == 0 ||
      calls >= static_cast<std::uint64_t>(keys))
    return true;
  // A table's limits are powers of two. The script gets the benefit of a doubt about its speed.
  constexpr double may_speed_up = 1.25;
  const double further =
      static_cast<double>(std::bit_ceil(calls - calls / 128)) / static_cast<double>(calls);
  return seconds_taken * (further * further - 1) < may_speed_up * seconds_left;
}

}  // namespace tablefuzz
