// Guesses what a driver will answer, so that calls can be sent before their answers are known. It
// judges nothing: a wrong guess only costs time.
#pragma once

#include <array>
#include <list>
#include <unordered_map>

#include "tablefuzz/check/plan.h"
#include "tablefuzz/subjects/driver/protocol.h"

namespace tablefuzz::driver {

// A driver that serves `use` has this many tables: a script's two, and one for the checker's own
// experiments.
inline constexpr std::size_t table_slots = 3;

// The tables of a driver that has no bug, and the habits that the plan assumes.
class IdealTables {
 public:
  IdealTables(const Plan& plan, const Protocol& protocol) : plan_(plan), protocol_(protocol) {}

  void answer(const Request& request, Reply& reply);

 private:
  using Entries = std::list<std::pair<std::int64_t, std::int64_t>>;
  struct Contents {
    Entries entries;  // the oldest first
    std::unordered_map<std::int64_t, Entries::iterator> places;

    void add(std::int64_t key, std::int64_t value);
    bool erase(std::int64_t key);
  };

  // A cache that may drop any entry is guessed to drop the least recently used.
  bool is_lru() const { return plan_.kind.evicts && plan_.kind.evicts != Eviction::fifo; }
  void store(Contents& table, const Request& request, Reply& reply) const;
  void walk(const Contents& table, Reply& reply) const;

  const Plan& plan_;
  const Protocol& protocol_;
  std::array<Contents, table_slots> tables_;
  std::size_t slot_ = 0;
};

}  // namespace tablefuzz::driver
