#include "tablefuzz/threads/linearizability.h"

#include <set>

namespace tablefuzz::threads {
namespace {

using Event = History::Event;

// A depth-first search, after Wing and Gong, that remembers its dead ends.
class OrderSearch {
 public:
  OrderSearch(std::span<const Event* const> events, const check::Model& model, const Event* excused)
      : events_(events), model_(model), excused_(excused) {}

  bool succeeds(Datum held) {
    Places firsts{};
    for (std::size_t thread = 0; thread < firsts.size(); ++thread) firsts[thread] = next(thread, 0);
    return extends(firsts, held);
  }

 private:
  // For each thread, the index of its first event that is not yet in the order.
  using Places = std::array<std::size_t, limits::calling_threads + 1>;

  std::size_t next(std::size_t thread, std::size_t from) const {
    while (from < events_.size() && static_cast<std::size_t>(events_[from]->thread) != thread)
      ++from;
    return from;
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

  // Whether the events from `places` on can be ordered, if the key now has the value `held`.
  bool extends(const Places& places, Datum held) {
    std::uint64_t first_end = UINT64_MAX;
    for (const std::size_t place : places) {
      if (place < events_.size()) first_end = std::min(first_end, events_[place]->ended);
    }
    if (first_end == UINT64_MAX) return true;
    const std::tuple state(places, held.kind(), fingerprint(held));
    if (dead_ends_.contains(state)) return false;
    for (std::size_t thread = 0; thread < places.size(); ++thread) {
      if (places[thread] == events_.size()) continue;
      const Event& event = *events_[places[thread]];
      const Datum left = model_.value_after(event.call->verb, held, event.call->value);
      if (event.began > first_end || !fits(event, held, left)) continue;
      Places rest = places;
      rest[thread] = next(thread, places[thread] + 1);
      if (extends(rest, left) || (&event == excused_ && extends(rest, held))) return true;
    }
    dead_ends_.insert(state);
    return false;
  }

  std::span<const Event* const> events_;
  const check::Model& model_;
  const Event* excused_;
  std::set<std::tuple<Places, Kind, std::uint64_t>> dead_ends_;
};

}  // namespace

bool is_linearizable(std::span<const Event* const> events, Datum held, const check::Model& model,
                     const Event* excused) {
  return OrderSearch(events, model, excused).succeeds(held);
}

}  // namespace tablefuzz::threads
