#include "tablefuzz/check/cost/workbench.h"

#include <algorithm>

#include "tablefuzz/check/projection.h"

namespace tablefuzz {

// NOLINTBEGIN(bugprone-macro-parentheses): it is the body of a function, and also that as text.
#define TABLEFUZZ_SCATTER                               \
  long bits = index * 0x2c1b3c6d % 0x40000000;          \
  bits = (bits ^ bits >> 15) * 0x297a2d39 % 0x40000000; \
  return -1 - (bits ^ bits >> 14);
// NOLINTEND(bugprone-macro-parentheses)

std::int64_t scattered_key(std::int64_t index) { TABLEFUZZ_SCATTER }
const std::string_view scattered_key_source =
    "long scattered(long index) {\n  " TABLEFUZZ_SOURCE_OF(TABLEFUZZ_SCATTER) "\n}\n";

namespace check {

template <class Function>
void Workbench::traced(TracedCall call, const Function& function) {
  call.table = table_;
  if (context.recorder) context.recorder->begin_call(call);
  function();
  if (context.recorder) context.recorder->end_call(false, {});
  context.beat();
  if (context.over()) throw RunIsOver{};
}

Datum Workbench::one() const { return project_value(Datum::integer(1), context.contract); }

void Workbench::call_on_key(Table& table, Verb verb, std::size_t index, int loop_calls) {
  const bool scatters = keys_ == TracedCall::Keys::scattered;
  const auto number = static_cast<std::int64_t>(index);
  const Datum key =
      project_key(Datum::integer(scatters ? scattered_key(number) : number + 1), context.contract);
  if (context.plan.skips_key(verb, key)) return;
  const Call call{verb, 0, key, info(verb).takes_value ? one() : Datum{}};
  traced({.call = {verb, 0, scatters ? Datum::integer(number) : key, call.value},
          .loop_calls = loop_calls,
          .keys = keys_},
         [&] { call_table(table, call); });
}

std::unique_ptr<Table> Workbench::new_table(int index) {
  if (context.recorder && index == 0) context.recorder->restart();
  table_ = index;
  std::unique_ptr<Table> table;
  traced({.kind = TracedCall::Kind::make_table},
         [&] { table = context.subject.make_table(context.environment, 0); });
  return table;
}

void Workbench::set(Table& table, std::size_t index, int loop_calls) {
  call_on_key(table, context.plan.store_verb, index, loop_calls);
}

void Workbench::erase(Table& table, std::size_t index, int loop_calls) {
  call_on_key(table, Verb::erase, index, loop_calls);
}

void Workbench::clear(Table& table) {
  traced({.call = {Verb::clear}}, [&] { table.adjust({Verb::clear}); });
}

void Workbench::fill(Table& table, std::size_t size) {
  for (std::size_t index = 0; index < size; ++index) set(table, index);
}

void Workbench::churn(Table& table, std::size_t size, std::size_t round) {
  erase(table, round, 2);
  set(table, size + round, 2);
}

std::vector<Datum> Workbench::keys_in_order(Table& table, std::size_t size) {
  std::vector<Datum> order;
  order.reserve(size);
  FunctionVisitor visitor([&order, size](Datum met, Datum /*value*/) {
    order.push_back(met);
    return order.size() < size ? Visitor::Action::keep : Visitor::Action::stop;
  });
  traced({.call = {Verb::walk}}, [&] { table.walk({Verb::walk}, visitor); });
  return order;
}

void Workbench::set_walked(Table& table, Datum walked) {
  const Call call{context.plan.store_verb, 0, walked, one()};
  traced(
      {.call = {call.verb, 0, {}, one()}, .loop_calls = 1, .keys = TracedCall::Keys::other_table},
      [&] { table.store(call); });
}

double Workbench::work() const {
  const Environment::Meters& meters = context.environment.meters();
  const auto& [allocations, hashes, comparisons, copies] = meters.calls;
  const std::uint64_t bytes =
      meters.allocated_bytes != 0 ? meters.allocated_bytes : context.heap.allocated_bytes();
  const std::uint64_t units = hashes + comparisons + copies + bytes / bytes_per_work;
  return static_cast<double>(units);
}

double Workbench::work_from_here() {
  traced({.kind = TracedCall::Kind::reset_meter}, [] {});
  return work();
}

// The heap's count includes our allocator's blocks other than the small ones, but it is 0 without a
// sanitizer.
double Workbench::live_bytes() const {
  const Environment& environment = context.environment;
  return static_cast<double>(
      std::max(environment.held_bytes(), HeapMeter::live_bytes() + environment.small_bytes()));
}

std::pair<std::size_t, std::size_t> Workbench::fullest_sizes(std::size_t most, std::size_t ratio) {
  // The sizes at which one insertion did work in proportion to the size.
  std::vector<std::size_t> full;
  const std::unique_ptr<Table> table = new_table();
  for (std::size_t size = 0; size <= most; ++size) {
    const double before = work();
    set(*table, size);
    if (8 * (work() - before) > static_cast<double>(size + 64)) full.push_back(size);
  }
  const auto fullest = [&full](std::size_t bound) {
    const auto after = std::upper_bound(full.begin(), full.end(), bound);
    return after != full.begin() && after[-1] > bound / 4 ? after[-1] : bound;
  };
  const std::size_t large = fullest(most);
  // An eighth is added, since growth steps are not exact multiples of each other.
  return {fullest(large / ratio + large / ratio / 8), large};
}

std::string Workbench::symptom(std::string words) const {
  if (keys_ != TracedCall::Keys::scattered) words += " with consecutive keys";
  return words;
}

}  // namespace check
}  // namespace tablefuzz
