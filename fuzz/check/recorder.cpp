#include "tablefuzz/check/recorder.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <utility>

#include "tablefuzz/script/script.h"

namespace tablefuzz {
namespace {

// Room for `capacity` items in shared memory. Only the pages that are written cost anything.
template <class Item, std::size_t capacity>
struct Stack {
  std::size_t size;
  alignas(Item) std::byte bytes[capacity * sizeof(Item)];

  Item* begin() { return reinterpret_cast<Item*>(bytes); }
  Item* end() { return begin() + size; }
  Item& operator[](std::size_t index) { return begin()[index]; }
  bool has_room_for(std::size_t count) const { return size + count <= capacity; }
  Item* push(const Item& item) { return new (begin() + size++) Item(item); }
};

// The most keys that a reproducer lists one by one as those that a walk changes.
constexpr std::size_t most_chosen = 8;

}  // namespace

struct Trace::Storage {
  // Where a call's part of the other stacks begins.
  struct Start {
    std::size_t lines;
    std::size_t data;
    std::size_t text;
  };
  static constexpr std::size_t most_calls = limits::operations / 2;

  bool keeps_comparisons;
  bool contents_chosen;
  bool overflowed;
  bool finished;
  bool has_failure;
  Expectation expectation;
  Stack<TracedCall, most_calls> calls;
  Stack<Start, most_calls> starts;
  Stack<SourceLine, 6 * most_calls> lines;
  Stack<Datum, most_calls> data;
  Stack<char, 128 * most_calls> text;
};

Trace::Trace(bool keeps_comparisons) {
  void* memory = mmap(nullptr, sizeof(Storage), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  // The new pages are zero, which is every member's empty state.
  storage_ = static_cast<Storage*>(memory);
  storage_->keeps_comparisons = keeps_comparisons;
}

Trace::~Trace() { munmap(storage_, sizeof(Storage)); }

std::span<const TracedCall> Trace::calls() const {
  return {storage_->calls.begin(), storage_->calls.size};
}

const Expectation& Trace::expectation() const {
  static const Expectation returns;
  return storage_->finished ? storage_->expectation : returns;
}

bool Trace::contents_chosen() const { return storage_->contents_chosen; }
bool Trace::has_failure() const { return storage_->has_failure; }
bool Trace::overflowed() const { return storage_->overflowed; }

namespace check {
namespace {

std::optional<std::int64_t> whole_number(Datum datum) {
  const auto bits = static_cast<std::int64_t>(fingerprint(datum));
  const bool whole = datum.kind() == Kind::integer ||
                     (datum.kind() == Kind::real && datum.as_real() == static_cast<double>(bits));
  const bool exact = bits >= -2 * limits::bulk_key && bits <= 2 * limits::bulk_key;
  return whole && exact ? std::optional(bits) : std::nullopt;
}

// The stride of a loop that has gone `rounds` times from `first`, if `next` continues it.
std::optional<std::int64_t> stride_to(Datum next, Datum first, std::int64_t rounds,
                                      std::int64_t stride) {
  const std::optional<std::int64_t> from = whole_number(first);
  const std::optional<std::int64_t> to = whole_number(next);
  if (!from || !to) return next == first && stride == 0 ? std::optional(stride) : std::nullopt;
  if (rounds == 1) return *to - *from;
  return *to == *from + rounds * stride ? std::optional(stride) : std::nullopt;
}

bool is_same_call(const TracedCall& left, const TracedCall& right) {
  const auto same_line = [](const SourceLine& one, const SourceLine& other) {
    return one.kind == other.kind && one.text == other.text;
  };
  const auto is_plain = [](const TracedCall& call) {
    return !call.threw && !call.injected && !call.comparison;
  };
  return is_plain(left) && is_plain(right) && left.kind == right.kind && left.step == right.step &&
         left.table == right.table && left.keys == right.keys &&
         left.call.verb == right.call.verb && left.call.numbers == right.call.numbers &&
         std::equal(left.source.begin(), left.source.end(), right.source.begin(),
                    right.source.end(), same_line);
}

}  // namespace

Recorder::Recorder(Trace& trace) : storage_(trace.storage()) {
  restart();
  detail::source_recorder = this;
}

Recorder::~Recorder() { detail::source_recorder = nullptr; }

void Recorder::restart() {
  if (storage_.calls.size != 0) drop_from(0);
  storage_.contents_chosen = storage_.overflowed = storage_.finished = storage_.has_failure = false;
  storage_.expectation = {};
  last_is_open_ = false;
  broken_.reset();
}

void Recorder::drop_from(std::size_t index) {
  const Trace::Storage::Start start = storage_.starts[index];
  storage_.calls.size = storage_.starts.size = index;
  storage_.lines.size = start.lines;
  storage_.data.size = start.data;
  storage_.text.size = start.text;
}

std::string_view Recorder::keep(std::string_view text) {
  storage_.overflowed |= !storage_.text.has_room_for(text.size());
  if (storage_.overflowed) return {};
  char* copy = storage_.text.end();
  storage_.text.size += text.copy(copy, text.size());
  return {copy, text.size()};
}

Datum Recorder::keep(Datum datum) {
  return datum.kind() == Kind::string ? Datum::string(keep(datum.as_string())) : datum;
}

void Recorder::begin_call(TracedCall call) {
  close_last_call();
  storage_.overflowed |= !storage_.calls.has_room_for(1);
  if (storage_.overflowed) return;
  storage_.starts.push({storage_.lines.size, storage_.data.size, storage_.text.size});
  call.call.key = keep(call.call.key);
  call.call.value = keep(call.call.value);
  call.source = {storage_.lines.end(), 0};
  call.chosen.emplace(storage_.data.end(), 0);
  last_round_ = std::exchange(call.loop_calls, 1);
  storage_.calls.push(call);
  in_call_ = last_is_open_ = true;
}

void Recorder::record(detail::Line kind, std::string_view text) {
  if (!in_call_) return;
  TracedCall& call = storage_.calls.end()[-1];
  // A traversal records how it reads an entry at each one that it meets.
  const bool is_reading = kind != detail::Line::call && kind != detail::Line::declaration;
  const auto is_this = [&](const SourceLine& line) {
    return line.kind == kind && line.text == text;
  };
  if (is_reading && std::any_of(call.source.begin(), call.source.end(), is_this)) return;
  storage_.overflowed |= !storage_.lines.has_room_for(1);
  if (storage_.overflowed) return;
  storage_.lines.push({kind, keep(text)});
  call.source = {call.source.data(), call.source.size() + 1};
}

void Recorder::chose(Datum key) {
  if (!in_call_) return;
  std::optional<std::span<const Datum>>& chosen = storage_.calls.end()[-1].chosen;
  if (chosen && chosen->size() < most_chosen && storage_.data.has_room_for(1)) {
    storage_.data.push(keep(key));
    chosen.emplace(chosen->data(), chosen->size() + 1);
  } else {
    chosen.reset();
  }
}

void Recorder::end_call(bool threw, std::optional<std::pair<Verb, std::int64_t>> injected) {
  if (!std::exchange(in_call_, false)) return;
  storage_.calls.end()[-1].threw = threw;
  storage_.calls.end()[-1].injected = injected;
}

void Recorder::close_last_call() {
  if (!std::exchange(last_is_open_, false)) return;
  const std::size_t last = storage_.calls.size - 1;
  if (storage_.calls[last].comparison && !storage_.keeps_comparisons) return drop_from(last);
  if (last_round_ != 0 && join_loop(last_round_)) drop_from(last + 1 - last_round_);
}

// Whether the last `round` calls are one more round of those before them, which then count it.
bool Recorder::join_loop(std::size_t round) {
  if (storage_.calls.size < 2 * round) return false;
  TracedCall* const latest = storage_.calls.end() - round;
  TracedCall* const loop = latest - round;
  std::array<TracedCall, 2> longer;
  for (std::size_t index = 0; index < round; ++index) {
    const TracedCall& first = loop[index];
    const TracedCall& next = latest[index];
    const auto key = stride_to(next.call.key, first.call.key, first.rounds, first.key_stride);
    const auto value =
        stride_to(next.call.value, first.call.value, first.rounds, first.value_stride);
    const bool in_step = first.rounds == loop->rounds && next.rounds == 1 &&
                         (first.rounds == 1 || first.loop_calls == static_cast<int>(round));
    if (!key || !value || !in_step || !is_same_call(first, next)) return false;
    longer[index] = first;
    ++longer[index].rounds;
    longer[index].loop_calls = static_cast<int>(round);
    longer[index].key_stride = *key;
    longer[index].value_stride = *value;
  }
  std::copy_n(longer.begin(), round, loop);
  return true;
}

void Recorder::broke(Rule rule, Expectation expectation) {
  if (storage_.overflowed || storage_.calls.size == 0 || (broken_ && *broken_ <= rule)) return;
  const std::size_t last = storage_.calls.size - 1;
  // This rule comes earlier in rule.h, so drop the comparison that showed the other one.
  if (broken_ && failed_call_ + 1 == last && storage_.calls[failed_call_].comparison &&
      !storage_.keeps_comparisons) {
    storage_.calls[failed_call_] = storage_.calls[last];
    storage_.calls.size = storage_.starts.size = last;
  }
  broken_ = rule;
  failed_call_ = storage_.calls.size - 1;
  last_is_open_ = false;

  expectation.key = keep(expectation.key);
  expectation.value = keep(expectation.value);
  expectation.condition = keep(expectation.condition);
  storage_.overflowed |= !storage_.data.has_room_for(expectation.results.size());
  if (storage_.overflowed) return;
  const Datum* results = storage_.data.end();
  for (const Datum result : expectation.results) storage_.data.push(keep(result));
  expectation.results = {results, expectation.results.size()};
  storage_.expectation = expectation;
}

void Recorder::note_contents_chosen() { storage_.contents_chosen = true; }

void Recorder::finish() {
  close_last_call();
  if (broken_) storage_.calls.size = storage_.starts.size = failed_call_ + 1;
  storage_.finished = true;
  storage_.has_failure = broken_.has_value();
}

}  // namespace check
}  // namespace tablefuzz
