#include "tablefuzz/threads/linearizability.h"

#include <algorithm>
#include <map>
#include <set>

namespace tablefuzz::threads {
namespace {

// A depth-first search, after Wing and Gong, that remembers the states that it has been in.
class OrderSearch {
 public:
  OrderSearch(std::span<const Event* const> events, const check::Model& model, const Event* excused)
      : events_(events), model_(model), excused_(excused) {}

  bool succeeds(Datum held) { return extends(firsts(), held); }
  std::optional<Range> change_in_size(Datum held, const Event& size) {
    return counted_from(firsts(), held, size);
  }

 private:
  // For each thread, the index of its first event that is not yet in the order.
  using Places = std::array<std::size_t, limits::calling_threads + 1>;
  using State = std::tuple<Places, Kind, std::uint64_t>;

  std::size_t next(std::size_t thread, std::size_t from) const {
    while (from < events_.size() && static_cast<std::size_t>(events_[from]->thread) != thread)
      ++from;
    return from;
  }

  Places firsts() const {
    Places places{};
    for (std::size_t thread = 0; thread < places.size(); ++thread) places[thread] = next(thread, 0);
    return places;
  }

  bool is_end(const Places& places) const {
    return std::all_of(places.begin(), places.end(),
                       [this](std::size_t place) { return place == events_.size(); });
  }

  // Whether the reply is legal if the key had the value `held` before the call, and `left` after.
  bool fits(const Event& event, Datum held, Datum left) const {
    // A store gives the entry as it leaves it, and any other call as it finds it.
    const Datum answered = info(event.call->verb).family == Family::store ? left : held;
    const Reply& reply = event.reply;
    const auto matches = model_.legal_matches(event.call->verb, held.is_nil() ? 0 : 1);
    return &event == excused_ || ((!reply.matches || !matches || reply.matches == matches) &&
                                  (reply.value.is_nil() || reply.value == answered));
  }

  // Calls `visit(event, the places after it, the value that it leaves)` for each way to put one
  // more event in the order, until that returns true.
  template <class Visit>
  bool any_next(const Places& places, Datum held, const Visit& visit) const {
    std::uint64_t first_end = UINT64_MAX;
    for (const std::size_t place : places) {
      if (place < events_.size()) first_end = std::min(first_end, events_[place]->ended);
    }
    for (std::size_t thread = 0; thread < places.size(); ++thread) {
      if (places[thread] == events_.size()) continue;
      const Event& event = *events_[places[thread]];
      const Datum left = model_.value_after(event.call->verb, held, event.call->value);
      if (event.began > first_end || !fits(event, held, left)) continue;
      Places rest = places;
      rest[thread] = next(thread, places[thread] + 1);
      const bool is_optional = &event == excused_ || event.may_do_nothing;
      if (visit(event, rest, left) || (is_optional && visit(event, rest, held))) return true;
    }
    return false;
  }

  // Whether the events from `places` on can be ordered, if the key now has the value `held`.
  bool extends(const Places& places, Datum held) {
    if (is_end(places)) return true;
    const State state(places, held.kind(), fingerprint(held));
    if (dead_ends_.contains(state)) return false;
    if (any_next(places, held, [this](const Event&, const Places& rest, Datum left) {
          return extends(rest, left);
        }))
      return true;
    dead_ends_.insert(state);
    return false;
  }

  // What the events from `places` on may add to the size, over all their legal orders.
  std::optional<Range> counted_from(const Places& places, Datum held, const Event& size) {
    if (is_end(places)) return Range{};
    const State state(places, held.kind(), fingerprint(held));
    if (const auto known = ranges_.find(state); known != ranges_.end()) return known->second;
    std::optional<Range> widest;
    any_next(places, held, [&](const Event& event, const Places& rest, Datum left) {
      const std::optional<Range> later = counted_from(rest, left, size);
      if (!later) return false;
      const int change = (left.is_nil() ? 0 : 1) - (held.is_nil() ? 0 : 1);
      const int surely = event.ended < size.began ? change : 0;
      const int perhaps = event.began < size.ended ? change : 0;
      const Range range{later->least + std::min(surely, perhaps),
                        later->most + std::max(surely, perhaps)};
      const Range before = widest.value_or(range);
      widest = Range{std::min(before.least, range.least), std::max(before.most, range.most)};
      return false;
    });
    return ranges_[state] = widest;
  }

  std::span<const Event* const> events_;
  const check::Model& model_;
  const Event* excused_;
  std::set<State> dead_ends_;
  std::map<State, std::optional<Range>> ranges_;
};

}  // namespace

bool is_linearizable(std::span<const Event* const> events, Datum held, const check::Model& model,
                     const Event* excused) {
  return OrderSearch(events, model, excused).succeeds(held);
}

Range change_in_size(std::span<const Event* const> events, Datum held, const check::Model& model,
                     const Event& size) {
  return OrderSearch(events, model, nullptr).change_in_size(held, size).value();
}

}  // namespace tablefuzz::threads
