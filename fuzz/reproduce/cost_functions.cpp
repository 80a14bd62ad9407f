// The workloads and thresholds of fuzz/check/cost.cpp, for a reproducer.
#include "writer.h"

namespace tablefuzz::reproducer {
namespace {

constexpr std::string_view scattering = R"(
// Distinct, scattered and negative.
Int key_at(std::uint64_t index) {
  std::uint64_t bits = index * 0x2c1b3c6d % (1 << 30);
  bits = (bits ^ bits >> 15) * 0x297a2d39 % (1 << 30);
  return -1 - Int(bits ^ bits >> 14);
}
void fill(Map& map, Int size) {
  for (Int index = 0; index < size; ++index) put(map, key_at(index));
}
)";

constexpr std::string_view sizing = R"(
// The largest size up to `most` at which a table is about to grow, and so is fullest.
Int fullest(Int most) {
  Map map = fresh();
  Int full = most;
  for (Int size = 0; size <= most; ++size) {
    const double before = work;
    put(map, key_at(size));
    if (size > most / 4 && 8 * (work - before) > size + 64) full = size;
  }
  return full;
}
)";

constexpr std::string_view churning = R"(
// The work to erase one key and set another, on average. It stops once that must exceed 256.
double churn_work(Int size) {
  Map map = fresh();
  fill(map, size);
  const double start = work;
  Int round = 0;
  for (; round < 4 * size && work - start <= 256.0 * 4 * size; ++round) {
    drop(map, key_at(round));
    put(map, key_at(size + round));
  }
  return (work - start) / round;
}

void cost_churn(Int entries) {
  const Int large = fullest(entries);
  const Int small = fullest(large / 8 + large / 64);
  const double large_work = churn_work(large);
  MUST(large_work <= 256 || large_work <= 4 * churn_work(small));
}
)";

constexpr std::string_view reinserting = R"(
// How much more work a key takes in a full table's own order than in a scattered one.
double excess_work(Int size, double enough) {
  Map full = fresh(), second = fresh();
  double start = work;
  fill(full, size);
  const double scattered = work - start;
  const std::vector<Int> keys = keys_of(full);
  start = work + scattered;
  for (auto key = keys.begin(); key != keys.end() && work - start <= enough * size; ++key) put(second, *key);
  return (work - start) / size;
}

void cost_reinsert(Int entries) {
  const Int large = fullest(entries);
  const Int small = fullest(large / 16 + large / 128);
  const double bound = std::max(1.0, 2.5 * excess_work(small, HUGE_VAL));
  MUST(excess_work(large, 2 * bound) <= bound);
}
)";

constexpr std::string_view weighing = R"(
// Replacing every entry 32 times may take up to three times the memory that 4 times take.
void weigh(Int size, auto replace_all) {
  const double start = live_bytes, last_work = work + 256.0 * 32 * size;
  Map map = fresh();
  fill(map, size);
  double early = 0, peak = 0;
  for (Int turn = 0; turn < 32 && work < last_work; ++turn) {
    replace_all(map, turn);
    peak = std::max(peak, live_bytes - start);
    if (turn < 4) early = peak;
    MUST(peak <= 3 * early + 65536);
  }
}

void cost_memory(Int entries) {
  const Int size = entries - entries / 4;
  weigh(size, [size](Map& map, Int turn) {
    for (Int index = turn * size; index < (turn + 1) * size; ++index) {
      drop(map, key_at(index));
      put(map, key_at(size + index));
    }
  });
  weigh(size, [size](Map& map, Int) {
    for (Int index = 0; index < size; ++index) drop(map, key_at(index));
    fill(map, size);
  });
  weigh(size, [size](Map& map, Int) { map.clear(), fill(map, size); });  @clears
}
)";

}  // namespace

std::string cost_functions(Writer& writer) {
  const Evidence& evidence = writer.evidence();
  std::string text = writer.bare_calls();
  const auto add = [&](VerbSet verbs, std::string_view stencil) {
    if (evidence.uses(verbs)) text += '\n' + writer.vocabulary().fill(stencil);
  };
  add({Verb::cost_churn, Verb::cost_reinsert, Verb::cost_memory}, scattering);
  add({Verb::cost_churn, Verb::cost_reinsert}, sizing);
  add({Verb::cost_churn}, churning);
  add({Verb::cost_reinsert}, reinserting);
  add({Verb::cost_memory}, weighing);
  return text;
}

}  // namespace tablefuzz::reproducer
