#include "tablefuzz/check/refusals.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "tablefuzz/check/checked_table.h"
#include "tablefuzz/check/habits.h"
#include "tablefuzz/check/projection.h"

namespace tablefuzz::check {
namespace {

// Whether keys with these home slots collide far more than under a good hash in a half-empty table.
// There, a slot that is any key's home is that of 1.3 keys on average, and seldom of 8.
bool are_crowded(std::vector<std::uint64_t> homes) {
  std::sort(homes.begin(), homes.end());
  std::size_t distinct = 0;
  std::size_t largest = 0;
  for (auto run = homes.begin(); run != homes.end(); ++distinct) {
    const auto end = std::upper_bound(run, homes.end(), *run);
    largest = std::max<std::size_t>(largest, end - run);
    run = end;
  }
  return largest >= (homes.size() < 1000 ? 8 : 16) ||
         (largest >= 3 && homes.size() >= 2 * distinct);
}

// Runs calls on a scratch table, which neither the trace nor the model sees. True if they returned.
template <class Function>
bool succeeds_on_scratch_table(RunContext& context, const Function& function) {
  const Thrown thrown = context.thrown;
  const bool returned = context.guard(false, function) == Ending::returned;
  context.thrown = thrown;
  return returned;
}

// Fills a new table with keys that are not the script's. Returns the size at which it refuses one,
// or 0 if it takes `most`.
std::size_t measure_capacity(CheckedTable& checked, std::size_t most) {
  constexpr std::int64_t first_key = 1'000'003;
  RunContext& context = checked.context;
  std::unique_ptr<Table> table;
  std::size_t size = 0;
  const bool took_all = succeeds_on_scratch_table(context, [&] {
    table = context.subject.make_table(context.environment, checked.index);
    for (std::int64_t number = first_key; size < most; ++number) {
      const Datum key = project_key(Datum::integer(number), context.contract);
      if (context.plan.skips_key(Verb::set, key)) continue;
      table->store({context.plan.store_verb, 0, key, project_value(key, context.contract)});
      if (table->lookup({Verb::get, 0, key}).value.is_nil()) return;
      ++size;
      context.beat();
    }
  });
  const bool refused = !took_all || size < most;
  return refused && size >= least_capacity && !context.limits.out_of_memory() ? size : 0;
}

bool is_full_at(std::size_t capacity, const CheckedTable& checked, const Call& call,
                std::size_t needed) {
  if (capacity == 0) return false;
  // A table that never grows by itself holds what it was last given room for.
  if (checked.evidence.given_room && needed > *checked.evidence.given_room) return true;
  const bool one_entry = info(call.verb).family == Family::store && !takes_list(call.verb);
  return one_entry ? needed == capacity + 1 : needed > capacity;
}

// The habit of a table that is full at a size which nobody has declared or accepted.
std::string full_habit(CheckedTable& checked, const Call& call, std::size_t needed) {
  // A table that never grows may have been constructed with less room than a new one has.
  constexpr std::size_t largest_default_room = 1 << 17;
  const bool is_past_room = needed > checked.evidence.given_room.value_or(SIZE_MAX) &&
                            !checked.context.contract.verbs.has(Verb::reserve) &&
                            !checked.context.contract.verbs.has(Verb::rehash);
  const std::size_t capacity =
      measure_capacity(checked, std::max(needed, is_past_room ? largest_default_room + 1 : 0));
  if (capacity == checked.context.plan.habits.capacity ||
      !is_full_at(capacity, checked, call, needed))
    return "";
  return fmt::format("{}={}", habit::full_at, capacity);
}

// Whether the table has reason to refuse the argument, or an empty table refuses it too.
bool refuses_argument(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  // There cannot be fewer slots than entries.
  if (call.verb == Verb::rehash && call.numbers[0] <= std::ssize(checked.model)) return true;
  return !succeeds_on_scratch_table(context, [&] {
    context.subject.make_table(context.environment, checked.index)->adjust(call);
  }) && !context.limits.out_of_memory();
}

}  // namespace

void Statuses::note_success(std::int64_t status) {
  has_negative_ |= status < 0;
  if (count_ > codes_.size() || is_seen(status)) return;
  if (count_ < codes_.size()) codes_[count_] = status;
  ++count_;
}

bool Statuses::may_mean_failure(std::int64_t status) const {
  constexpr std::int64_t least_error_code = -4095;
  if (count_ == 0 || is_seen(status)) return false;
  return count_ <= codes_.size() || (status < 0 && status >= least_error_code && !has_negative_);
}

bool Statuses::is_seen(std::int64_t status) const {
  return std::count(codes_.begin(), codes_.begin() + std::min(count_, codes_.size()), status) != 0;
}

bool keys_collide(CheckedTable& checked) {
  constexpr std::size_t many_comparisons = 8;
  const RunContext& context = checked.context;
  const Settings& settings = context.environment.settings();
  HashBehaviour hash = settings.hash;
  if (hash.kind == HashKind::good) {
    if (!context.contract.weak_own_hash) return false;
    hash.kind = HashKind::identity;
  } else if (checked.evidence.most_comparisons >= many_comparisons) {
    return true;
  }

  std::vector<std::uint64_t> hashes;
  const auto add = [&](Datum key) {
    const auto number = static_cast<std::int64_t>(fingerprint(key));
    hashes.push_back(hash_of(hash, key_class(number, checked.model.modulus())));
  };
  for (CheckedTable* each : {&checked, checked.evidence.source}) {
    if (each == nullptr) continue;
    for (const auto& [key, record] : each->model) add(record.key);
  }
  if (checked.model.find(checked.newest_key) == nullptr) add(checked.newest_key);

  // No amount of growth separates keys that share their whole hash.
  std::sort(hashes.begin(), hashes.end());
  std::size_t sharing = 0;
  for (std::size_t index = 1; index < hashes.size(); ++index) {
    sharing += hashes[index] == hashes[index - 1] ? 1 : 0;
  }
  if (sharing >= 2 && hash.kind != HashKind::identity) return true;

  // A table picks the home slot by the low bits of a hash or by the high bits. If a key is its own
  // hash, as with std::hash, no table can be using the high bits.
  const auto bits = static_cast<int>(std::bit_width(2 * hashes.size()));
  std::vector<std::uint64_t> homes = hashes;
  for (std::uint64_t& home : homes) home &= (std::uint64_t{1} << bits) - 1;
  if (are_crowded(homes)) return true;
  for (std::uint64_t& home : hashes) home >>= 64 - bits;
  return hash.kind != HashKind::identity && are_crowded(hashes);
}

std::size_t known_capacity(const Plan& plan, Table& table) {
  if (plan.habits.capacity != 0) return plan.habits.capacity;
  const std::size_t declared = table.max_size();
  return declared <= limits::steps ? declared : 0;
}

RefusalVerdict judge_refusal(CheckedTable& checked, const Call& call, std::size_t needed,
                             bool only_if_full) {
  const RunContext& context = checked.context;
  const Habits& habits = context.plan.habits;
  const bool collides = !only_if_full && keys_collide(checked);
  if ((collides && habits.gives_up_on_collisions) ||
      is_full_at(known_capacity(context.plan, *checked.table), checked, call, needed))
    return {true};
  std::string habit;
  if (takes_a_setting(call.verb)) {
    if (refuses_argument(checked, call)) habit = habit::throws_in(call.verb);
    if (!habit.empty() && habits.throwing.has(call.verb)) return {true};
  } else if (context.environment.settings().hash.kind == HashKind::good ||
             (!collides && needed > probed_entries)) {
    // Under a forced hash, a new table may seem full where it is not.
    habit = full_habit(checked, call, needed);
  }
  return {false, habit.empty() && collides ? habit::gives_up_on_collisions : habit};
}

bool may_have_refused(const Plan& plan, Table& table, std::size_t needed, bool threw) {
  const std::size_t capacity = known_capacity(plan, table);
  return (capacity != 0 && needed > capacity) ||
         (threw && plan.habits.gives_up_on_collisions &&
          Environment::current().settings().hash.kind != HashKind::good);
}

}  // namespace tablefuzz::check
