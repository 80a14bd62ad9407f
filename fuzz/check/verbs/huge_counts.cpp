// The check of a reserve, a rehash or a constructor that is given a count of 2^31 - 1 or more. The
// table may refuse the count or clamp it. It may not hang, crash, lose entries, or take the count
// for a small one.
//
// The table is never let have that much memory. Our allocator refuses it, as an injected failure.
// A table that has promised nothing of failed allocations, or that takes its memory elsewhere,
// ends the process by asking for it, and the sandbox counts that as the script's legal end.
#include "tablefuzz/script/huge_counts.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "tablefuzz/check/habits.h"
#include "tablefuzz/check/verbs/shared.h"

namespace tablefuzz::check {
namespace {

// While one lives, the process can map little more than it has. Its malloc then fails for a large
// block before a sanitizer has spent an eighth of that size on keeping track of it.
class AddressSpaceLimit {
 public:
  AddressSpaceLimit() {
    // Enough for a sanitizer to write its report.
    constexpr rlim_t spare_bytes = 64 << 20;
    rlim_t pages = 0;
    if (!(std::ifstream("/proc/self/statm") >> pages) || getrlimit(RLIMIT_AS, &before_) != 0)
      return;
    const rlimit lower{std::min(before_.rlim_cur, pages * getpagesize() + spare_bytes),
                       before_.rlim_max};
    is_set_ = setrlimit(RLIMIT_AS, &lower) == 0;
  }
  ~AddressSpaceLimit() {
    if (is_set_) setrlimit(RLIMIT_AS, &before_);
  }
  AddressSpaceLimit(const AddressSpaceLimit&) = delete;
  AddressSpaceLimit& operator=(const AddressSpaceLimit&) = delete;

 private:
  rlimit before_{};
  bool is_set_ = false;
};

// While one lives, the table gets a mebibyte more than it has. That is enough for a count that has
// wrapped round, and soon stops a table that takes its room in small blocks.
class Ration {
 public:
  explicit Ration(RunContext& context)
      : context_(context),
        meters_(context.environment.meters()),
        byte_cap_(std::exchange(meters_.byte_cap, context.environment.held_bytes() + bytes)),
        lift_cap_(std::exchange(meters_.lift_cap, [this] { return refuse(); })),
        // The heap also holds the blocks of our allocator, which is to refuse first.
        blow_up_bytes_(
            std::exchange(context.heap.blow_up_bytes, context.heap.allocated_bytes() + 4 * bytes)),
        lift_limit_(std::exchange(context.heap.lift_limit, nullptr)),
        allocations_before_(allocations()) {
    meters_.takes_reservations = false;
    context.limits.note(HugeCount::in_call);
  }
  ~Ration() {
    context_.limits.note(HugeCount::none);
    meters_.byte_cap = byte_cap_;
    meters_.lift_cap = std::move(lift_cap_);
    meters_.cap_reached = false;
    meters_.takes_reservations = true;
    context_.heap.blow_up_bytes = blow_up_bytes_;
    context_.heap.lift_limit = std::move(lift_limit_);
  }
  Ration(const Ration&) = delete;
  Ration& operator=(const Ration&) = delete;

 private:
  static constexpr std::size_t bytes = 1 << 20;

  std::int64_t allocations() const {
    return static_cast<std::int64_t>(meters_.calls[static_cast<std::size_t>(Fault::allocation)]);
  }

  bool refuse() {
    if (context_.contract.exceptions == Exceptions::none && context_.options.on_blow_up != nullptr)
      context_.options.on_blow_up();
    if (!meters_.injected) context_.injector.strike_allocation(allocations() - allocations_before_);
    return false;
  }

  RunContext& context_;
  Environment::Meters& meters_;
  std::size_t byte_cap_;
  std::function<bool()> lift_cap_;
  std::size_t blow_up_bytes_;
  std::function<bool()> lift_limit_;
  std::int64_t allocations_before_;
  AddressSpaceLimit address_space_;
};

constexpr std::int64_t ordinary_count = 4096;

// The slots of a new table after the call with an ordinary count, or 0 if it does not heed that.
std::size_t slots_for_ordinary_count(CheckedTable& checked, Verb verb) {
  RunContext& context = checked.context;
  if (!context.plan.habits.takes_argument(verb, ordinary_count) ||
      checked.table->max_size() < ordinary_count)
    return 0;
  std::size_t slots = 0;
  context.guard(false, [&] {
    const std::unique_ptr<Table> table =
        context.subject.make_table(context.environment, checked.index);
    table->adjust({.verb = verb, .numbers = {ordinary_count}});
    slots = table->shape().value_or(Shape{}).hash_slots;
  });
  // A bucket may be meant to hold several entries.
  constexpr std::size_t most_per_slot = 4;
  return slots >= ordinary_count / most_per_slot ? slots : 0;
}

// The call has returned, and no allocation was refused. `before` is the table's shape before it.
void check_room(CheckedTable& checked, const Call& call, std::optional<Shape> before) {
  RunContext& context = checked.context;
  const auto count = static_cast<std::uint64_t>(call.numbers[0]);
  const std::optional<Shape> now = checked.table->shape();
  if (!now || now->hash_slots > limits::bulk_count) {
    // The table may put off its allocation until the next insertion.
    return context.limits.note(HugeCount::granted);
  }
  // The standard defines reserve(n) as rehash(ceil(n / max_load_factor())). For the largest n, that
  // conversion is undefined.
  if (call.verb == Verb::reserve && count == UINT64_MAX) return;
  const std::size_t least = slots_for_ordinary_count(checked, call.verb);
  if (now->hash_slots >= least) return;

  // A table outside the standard's interface may refuse by a result that we do not see.
  const bool is_ignored = now == before && !info(call.verb).is(trait::replaces);
  if (is_ignored &&
      (context.plan.habits.ignores_huge_counts || !context.contract.verbs.has(Verb::rehash)))
    return;
  checked.trace_shape();
  const std::string condition = fmt::format("$answer >= {}", least);
  checked.violation(
      Rule::result, is_ignored ? "huge count ignored" : "huge count wraps round",
      fmt::format("room for {} entries, or a refusal", count),
      fmt::format("{} slots, fewer than it has for a count of {}", now->hash_slots, ordinary_count),
      {.kind = Expectation::Kind::condition, .condition = condition},
      is_ignored ? habit::ignores_huge_counts : "");
}

bool may_be_given(const CheckedTable& checked, Verb verb, std::uint64_t count) {
  const RunContext& context = checked.context;
  const Habits& habits = context.plan.habits;
  return context.options.gives_huge_counts && count <= context.contract.largest_count &&
         (!habits.crashes_when_full || count <= checked.table->max_size()) &&
         habits.takes_argument(
             verb, static_cast<std::int64_t>(std::min<std::uint64_t>(count, INT64_MAX)));
}

}  // namespace

void check_huge_count(CheckedTable& checked, Call call) {
  RunContext& context = checked.context;
  const VerbInfo& verb = info(call.verb);
  const std::uint64_t count = huge_count(call.numbers[0]);
  if (!may_be_given(checked, call.verb, count)) return;
  call.numbers[0] = static_cast<std::int64_t>(count);
  checked.compare_if_changed();
  if (context.over()) return;
  checked.end_traversals();
  checked.expect_room_for(0);
  const std::optional<Shape> before = checked.table->shape();

  context.tick(verb.change);
  bool lacked_memory = false;
  const Ending ending = checked.call(call, {.may_throw = true}, [&] {
    const Ration ration(context);
    checked.table->adjust(call);
    lacked_memory = context.environment.meters().injected;
  });
  if (ending == Ending::stopped) return;
  if (ending != Ending::returned) {
    lacked_memory = ending == Ending::injected || context.thrown.is_bad_alloc;
    if (context.contract.built_without_exceptions ||
        (lacked_memory && context.contract.exceptions == Exceptions::none))
      return context.stop_for(Stop::table_gave_up);
    const bool may_have_changed = lacked_memory && context.plan.exceptions_declared &&
                                  !checked.must_be_unchanged(Ending::injected, call.verb);
    checked.recover(lacked_memory ? Ending::injected : Ending::refused, !may_have_changed);
  } else {
    if (verb.is(trait::replaces)) {
      checked.forget_all();
      checked.model.follow_modulus();
    }
    if (!lacked_memory) check_room(checked, call, before);
    checked.changed();
  }
  if (!context.over()) checked.compare_if_changed();
}

}  // namespace tablefuzz::check
