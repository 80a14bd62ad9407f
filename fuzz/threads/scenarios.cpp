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

Scenarios::Scenarios(const Plan& plan, int threads, std::uint64_t seed)
    : plan_(plan), threads_(threads), random_(seed) {
  const Contract& contract = plan.contract;
  for (const VerbInfo& verb : all_verbs()) {
    if (!contract.verbs.has(verb.verb) || verb.family == Family::schedule) continue;
    if (verb.family == Family::own) {
      for (const std::string& name : contract.own_operations)
        offer({.verb = verb.verb, .name = name});
    } else if (verb.verb == Verb::set_by) {
      for (int way = 2; way <= contract.ways_to_set; ++way)
        offer({.verb = verb.verb, .numbers = {way}});
    } else {
      offer({verb.verb});
    }
  }
  if (promised_calls_.empty()) promised_calls_.swap(tried_calls_);
  if (promised_calls_.empty())
    throw std::runtime_error("every call that threads may make at once is skipped");
}

void Scenarios::offer(const Operation& call) {
  const VerbInfo& verb = info(call.verb);
  const bool stores = verb.family == Family::store;
  const bool is_own = verb.family == Family::own;
  // A call on the whole table hides what the others did, so those are fewer.
  const std::size_t weight = verb.verb == Verb::set || verb.verb == Verb::get ? 4
                             : verb.takes_key && !is_own                      ? 3
                                                                              : 1;
  if (stores || is_own || verb.family == Family::remove || verb.family == Family::adjust)
    set_up_calls_.insert(set_up_calls_.end(), stores ? 1 : weight, call);
  const Standing standing = standing_of(plan_, call);
  if (standing == Standing::tried) tried_calls_.push_back(call);
  if (!plan_.roles.members.empty() &&
      (standing == Standing::tried || (standing == Standing::promised && weight == 1)))
    featured_calls_.push_back(call);
  if (standing != Standing::promised) return;
  promised_calls_.insert(promised_calls_.end(), weight, call);
  if (!inserting_verb_ && (call.verb == Verb::set || call.verb == Verb::insert))
    inserting_verb_ = call.verb;
}

// The promised calls, and in some scenarios one member that is only tried. If two such members fail
// together, either may be to blame. So they meet only after each has had its turns without the
// other.
void Scenarios::choose_menu(const Script& script) {
  constexpr std::size_t scenarios_per_member = 200;
  menu_ = promised_calls_;
  if (tried_calls_.empty()) return;
  std::vector<std::string> members = tried_members(plan_, script);
  const bool may_mix = ++scenarios_ > scenarios_per_member * tried_calls_.size();
  for (std::size_t count = members.size(); count < (may_mix ? 2 : 1) && random_.one_in(5); ++count)
    members.push_back(member_of(plan_, random_.pick(tried_calls_))->name);
  for (const Operation& call : tried_calls_) {
    if (std::count(members.begin(), members.end(), member_of(plan_, call)->name) != 0)
      menu_.insert(menu_.end(), 1 + promised_calls_.size() / 3, call);
  }
}

Script Scenarios::growth_probe() const {
  Script script{{.compare_rarely = true}, {}};
  for (std::int64_t key = 1; key <= probed_keys; ++key) {
    script.operations.push_back({.verb = inserting_verb_.value(),
                                 .key = Datum::integer(key),
                                 .value = Datum::integer(1),
                                 .thread = 1});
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

Operation Scenarios::with_arguments(Operation call) {
  call.key = Datum::integer(random_.pick(keys_));
  call.value = Datum::integer(++last_value_);
  // Some tables may do anything on `at` of an absent key.
  if (call.verb == Verb::at)
    call.key = Datum::integer(random_.between(1, std::max<std::int64_t>(size_, 1)));
  if (call.verb == Verb::at && size_ == 0) call.verb = Verb::get;
  if (info(call.verb).family == Family::traverse) {
    // A walk that erases does so from one of its first entries on.
    call.numbers = {random_.between(1, 2), random_.between(0, 2)};
  } else if (call.verb != Verb::set_by) {
    for (std::int64_t& number : call.numbers) number = random_.magnitude(4 * size_ + 32);
  }
  normalise(call);
  return call;
}

// Where only some threads may write, those mostly do, and the others read.
Operation Scenarios::pick_thread_call(int thread, Writers& writers, bool should_write) {
  Menu menu;
  if (plan_.roles.writers < threads_ || should_write) {
    const bool must_write = writers.has_room_for(thread) &&
                            (should_write || writers.lacks(thread) || !random_.one_in(4));
    std::copy_if(menu_.begin(), menu_.end(), std::back_inserter(menu),
                 [&](const Operation& each) { return writes(plan_, each) == must_write; });
  }
  Operation call = with_arguments(random_.pick(menu.empty() ? menu_ : menu));
  call.thread = static_cast<std::uint8_t>(thread);
  // If nothing may be read, the call goes to a thread that may write.
  for (std::uint8_t other = 1; !writers.admit(call) && other <= limits::calling_threads; ++other)
    call.thread = other;
  return call;
}

// With `has_feature`, one call is a featured one, and the other threads mostly begin with a write.
void Scenarios::add_thread_calls(Script& script, bool has_feature, bool grows) {
  std::vector<Operation>& operations = script.operations;
  Writers writers(plan_);
  int featuring_thread = 0;
  if (has_feature) {
    Operation& call = operations.emplace_back(with_arguments(random_.pick(featured_calls_)));
    featuring_thread = writes(plan_, call) ? 1 : threads_;
    call.thread = static_cast<std::uint8_t>(featuring_thread);
    writers.admit(call);
  }
  choose_menu(script);
  const std::int64_t first = std::ssize(operations);
  for (int thread = 1; thread <= threads_; ++thread) {
    if (thread != featuring_thread)
      operations.push_back(pick_thread_call(thread, writers, has_feature && !random_.one_in(4)));
  }
  for (std::int64_t more = random_.pick({0, 0, 1, 1, 2, 3, 4}); more > 0; --more)
    operations.push_back(pick_thread_call(static_cast<int>(random_.between(1, threads_)), writers));
  if (!grows) return;
  // The very call that made the table grow in the probe. If any thread writes, t1 does.
  Operation& call = operations[random_.between(first, std::ssize(operations) - 1)];
  call = {.verb = inserting_verb_.value(),
          .key = Datum::integer(size_ + 1),
          .value = Datum::integer(++last_value_),
          .thread = writers.has_room_for(call.thread) ? call.thread : std::uint8_t{1}};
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
  // A call on the whole table needs some entries that the other calls leave alone.
  const bool has_feature = !featured_calls_.empty() && random_.one_in(3);
  if (has_feature && !grows) size_ = std::max(size_, random_.between(0, 6));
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
  // What threads may not do must happen in the set-up, such as an erasure that leaves a tombstone.
  const bool needs_set_up = !threads_insert() || (contract.verbs.has(Verb::erase) &&
                                                  !contract.concurrent_verbs.has(Verb::erase));
  while (!set_up_calls_.empty() && random_.one_in(needs_set_up ? 2 : 6))
    script.operations.push_back(with_arguments(random_.pick(set_up_calls_)));

  add_thread_calls(script, has_feature, grows);
  return script;
}

// A call that made a stopped thread try again may do so once more, on the same key or on one that
// shares its slot. That reaches the code for a second and a third retry. False if there is no such
// call.
bool Scenarios::interrupt_again(Script& script) {
  constexpr std::int64_t colliding_stride = 64;
  std::vector<Operation>& operations = script.operations;
  const auto stop = std::find_if(operations.rbegin(), operations.rend(), is_switch);
  if (stop == operations.rend()) return false;
  const int stopped = stop->thread;
  const auto rival = std::find_if(operations.rbegin(), operations.rend(), [&](const auto& each) {
    return each.thread != 0 && each.thread != stopped && writes(plan_, each) &&
           each.key.view().kind() == Kind::integer;
  });
  if (rival == operations.rend()) return false;
  Operation call = *rival;
  const bool keeps_key = random_.one_in(3);
  for (std::int64_t count = random_.between(1, 2); count > 0; --count) {
    const std::int64_t key = call.key.view().as_integer() % limits::bulk_key;
    if (!keeps_key) call.key = Datum::integer(key + colliding_stride);
    call.value = Datum::integer(++last_value_);
    normalise(call);
    operations.push_back(go_on(stopped));
    operations.push_back(call);
  }
  return true;
}

Script Scenarios::mutate(const Script& original) {
  const bool extends = original.operations.size() < most_extended_lines && random_.one_in(2);
  Script script = extends ? original : without_switches(original);
  std::vector<Operation>& operations = script.operations;
  std::vector<std::size_t> calls;
  Writers writers(plan_);
  size_ = 0;
  last_value_ = first_value;
  keys_.clear();
  for (std::size_t index = 0; index < operations.size(); ++index) {
    const Operation& operation = operations[index];
    if (operation.verb == Verb::fill) size_ = std::min(step_count(operation), probed_keys);
    if (operation.thread != 0 && writers.admit(operation)) calls.push_back(index);
    if (const Datum key = operation.key.view(); key.kind() == Kind::integer)
      keys_.push_back(key.as_integer());
    if (const Datum value = operation.value.view(); value.kind() == Kind::integer)
      last_value_ = std::clamp(value.as_integer(), last_value_, 2 * first_value);
  }
  if (calls.empty()) return generate();
  if (extends && random_.one_in(3) && interrupt_again(script)) return script;
  keys_.push_back(random_.between(1, size_ + 3));
  if (random_.one_in(3)) keys_ = {size_ + random_.between(1, 8)};
  choose_menu(script);
  const Operation call = pick_thread_call(static_cast<int>(random_.between(1, threads_)), writers);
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
