#include "tablefuzz/threads/scenarios.h"

#include <algorithm>

#include "tablefuzz/threads/schedules.h"

namespace tablefuzz::threads {
namespace {

constexpr std::int64_t most_random_size = 48;
// Above the values that `fill` stores in a small table, so that a read shows which write it saw.
constexpr std::int64_t first_value = 100;
constexpr std::size_t most_calls = 8;
constexpr std::size_t most_extended_lines = 16;

}  // namespace

Scenarios::Scenarios(const Plan& plan, std::uint64_t seed) : plan_(plan), random_(seed) {
  const Contract& contract = plan.contract;
  for (std::size_t index = 0; index < verb_count; ++index) {
    const VerbInfo& verb = info(static_cast<Verb>(index));
    if (!contract.verbs.has(verb.verb)) continue;
    const bool stores = verb.family == Family::store;
    // A call on the whole table hides what the others did, so those are fewer.
    const std::size_t weight = verb.verb == Verb::set || verb.verb == Verb::get ? 4
                               : verb.takes_key                                 ? 3
                                                                                : 1;
    if (contract.concurrent_verbs.has(verb.verb))
      thread_verbs_.insert(thread_verbs_.end(), weight, verb.verb);
    if (stores || verb.family == Family::remove || verb.family == Family::adjust)
      set_up_verbs_.insert(set_up_verbs_.end(), stores ? 1 : weight, verb.verb);
  }
  if (thread_verbs_.empty())
    throw std::runtime_error("every call that threads may make at once is skipped");
}

Script Scenarios::growth_probe() {
  Script script{{.compare_rarely = true}, {}};
  for (std::int64_t key = 1; key <= probed_keys; ++key) {
    script.operations.push_back(
        {.verb = Verb::set, .key = Datum::integer(key), .value = Datum::integer(1), .thread = 1});
  }
  return script;
}

void Scenarios::learn_growth(const Timeline& timeline) {
  std::size_t largest_allocation = 0;
  std::uint32_t most_steps = 0;
  for (const Turn& turn : timeline.turns()) {
    if (turn.call == Turn::no_call) continue;
    if (turn.call > 0 &&
        (growth_sizes_.empty() || std::cmp_less(growth_sizes_.back(), turn.call)) &&
        (turn.largest_allocation > largest_allocation || turn.steps > most_steps * 3 / 2)) {
      growth_sizes_.push_back(static_cast<std::int64_t>(turn.call));
    }
    largest_allocation = std::max(largest_allocation, turn.largest_allocation);
    most_steps = std::max(most_steps, turn.steps);
  }
}

// Each size is about twice the one before and so slower to run, and is picked less often.
std::int64_t Scenarios::pick_growth_size() {
  std::size_t index = 0;
  while (index + 1 < growth_sizes_.size() && random_.one_in(growth_sizes_[index] < 8 ? 2 : 3))
    ++index;
  return growth_sizes_[index];
}

Operation Scenarios::pick_call(const std::vector<Verb>& verbs, int thread) {
  Operation call{.verb = random_.pick(verbs),
                 .key = Datum::integer(random_.pick(keys_)),
                 .value = Datum::integer(++last_value_),
                 .thread = static_cast<std::uint8_t>(thread)};
  // Some tables may do anything on `at` of an absent key.
  if (call.verb == Verb::at)
    call.key = Datum::integer(random_.between(1, std::max<std::int64_t>(size_, 1)));
  if (call.verb == Verb::at && size_ == 0) call.verb = Verb::get;
  for (std::int64_t& number : call.numbers) number = random_.magnitude(4 * size_ + 32);
  normalise(call);
  return call;
}

Script Scenarios::generate() {
  const Contract& contract = plan_.contract;
  Script script{{.compare_rarely = true}, {}};
  const bool grows = !growth_sizes_.empty() && random_.one_in(2);
  if (contract.follows_hash && !grows && !random_.one_in(3)) {
    constexpr std::array<HashBehaviour, 4> hashes{
        {{HashKind::identity}, {HashKind::constant}, {HashKind::constant}, {HashKind::few, 2}}};
    script.settings.hash = random_.pick(hashes);
  }
  if (const Elements elements = random_.pick(contract.elements); elements == Elements::strings)
    script.settings.elements = elements;

  size_ = grows ? pick_growth_size() - (random_.one_in(4) ? 1 : 0)
                : random_.magnitude(random_.one_in(4) ? most_random_size : 7) - 1;
  last_value_ = first_value;
  if (size_ > 0) script.operations.push_back({.verb = Verb::fill, .numbers = {1, size_, 1}});
  // The table holds the keys up to `size_`. Keys that are 8 or 16 apart share a slot under a weak
  // hash.
  keys_.clear();
  for (std::int64_t count = random_.between(1, 4), fresh = size_; count > 0; --count) {
    if (size_ > 0 && !random_.one_in(grows ? 3 : 2)) {
      keys_.push_back(random_.between(1, size_));
    } else {
      const bool collides = !keys_.empty() && random_.one_in(4);
      keys_.push_back(collides ? keys_.back() + random_.pick({8, 16, 64}) : ++fresh);
    }
  }
  while (!set_up_verbs_.empty() && random_.one_in(threads_insert() ? 6 : 2))
    script.operations.push_back(pick_call(set_up_verbs_, 0));

  const std::int64_t threads =
      random_.one_in(3) ? random_.between(2, plan_.threads) : plan_.threads;
  const std::int64_t calls = threads + random_.pick({0, 0, 1, 1, 2, 3, 4});
  for (std::int64_t index = 0; index < calls; ++index) {
    const std::int64_t thread = index < threads ? index + 1 : random_.between(1, threads);
    script.operations.push_back(pick_call(thread_verbs_, static_cast<int>(thread)));
  }
  if (grows) {
    // The very call that made the table grow in the probe.
    Operation& call = *(script.operations.end() - random_.between(1, calls));
    call = {.verb = Verb::set,
            .key = Datum::integer(size_ + 1),
            .value = Datum::integer(++last_value_),
            .thread = call.thread};
  }
  return script;
}

Script Scenarios::mutate(const Script& original) {
  const bool extends = original.operations.size() < most_extended_lines && random_.one_in(2);
  Script script = extends ? original : without_switches(original);
  std::vector<Operation>& operations = script.operations;
  std::vector<std::size_t> calls;
  size_ = 0;
  last_value_ = first_value;
  keys_.clear();
  for (std::size_t index = 0; index < operations.size(); ++index) {
    const Operation& operation = operations[index];
    if (operation.verb == Verb::fill) size_ = std::min(step_count(operation), probed_keys);
    if (operation.thread != 0) calls.push_back(index);
    if (const Datum key = operation.key.view(); key.kind() == Kind::integer)
      keys_.push_back(key.as_integer());
    if (const Datum value = operation.value.view(); value.kind() == Kind::integer)
      last_value_ = std::clamp(value.as_integer(), last_value_, 2 * first_value);
  }
  if (calls.empty()) return generate();
  keys_.push_back(random_.between(1, size_ + 3));
  if (random_.one_in(3)) keys_ = {size_ + random_.between(1, 8)};
  const Operation call =
      pick_call(thread_verbs_, static_cast<int>(random_.between(1, plan_.threads)));
  const std::size_t place = random_.pick(calls);
  if (extends) {
    // The thread that was stopped last may go on first, so that the new call can interrupt it
    // again.
    const auto stop = std::find_if(operations.rbegin(), operations.rend(), is_switch);
    if (stop != operations.rend() && random_.one_in(2)) operations.push_back(go_on(stop->thread));
    operations.push_back(call);
  } else if (random_.between(2, most_calls) <= std::ssize(calls)) {
    operations[place] = call;
  } else {
    operations.insert(operations.begin() + static_cast<std::ptrdiff_t>(place + random_.below(2)),
                      call);
  }
  return script;
}

}  // namespace tablefuzz::threads
