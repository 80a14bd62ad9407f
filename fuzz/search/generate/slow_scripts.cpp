#include "tablefuzz/search/generate/slow_scripts.h"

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
  return {{1s, long_run(options, HashKind::constant, past_15_bits, past_15_bits + 1)},
          {1s, long_run(options, HashKind::identity, past_16_bits, beside_key_1)},
          {30s, long_run(options, HashKind::constant, past_16_bits, past_16_bits + 1)}};
}

}  // namespace tablefuzz
