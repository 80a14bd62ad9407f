// Who may call what beside whom, when threads share an adapter's table.
//
// Calls on one key are promised to be safe, unless the adapter says otherwise. Every other member
// is tried beside them: a failure that needs such a call is a difference, unless the adapter has
// promised that member too.
#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tablefuzz/script/script.h"
#include "tablefuzz/subject/contract.h"

namespace tablefuzz {

struct Plan;

enum class Standing : std::uint8_t {
  promised,
  tried,
  alone,    // the adapter declares that no other thread may be in the table
  excused,  // it was tried, and a habit now has it called alone
};

// Whether a script's threads may make such a call.
constexpr bool is_shared(Standing standing) {
  return standing == Standing::promised || standing == Standing::tried;
}

struct Roles {
  struct Member {
    std::string name;  // as in concurrent_NAME
    VerbSet verbs;
    Standing standing;
    // Where members share a verb, the first number of this one's calls: the way of a set-by, or the
    // index of a user's operation.
    std::optional<std::int64_t> number = {};
    bool writes = true;
  };

  std::vector<Member> members;            // none if the contract lists its concurrent_verbs itself
  int writers = limits::calling_threads;  // how many of a script's threads may change the table
};

// Throws std::invalid_argument, with the reason, if the declarations contradict each other.
Roles roles_of(const Contract& contract);

// Sets the plan's concurrent_verbs from its roles.
void apply_roles(Plan& plan);
// Adds notes on the roles for the user. Call it once the habits are assumed.
void note_roles(Plan& plan);
// For the habit. It does nothing to a member that is promised.
void excuse_member(Plan& plan, std::string_view name);

// The member that the operation calls. Null if the plan has no roles, or none for it.
const Roles::Member* member_of(const Plan& plan, const Operation& operation);
Standing standing_of(const Plan& plan, const Operation& operation);
// The names of the members that the script's threads call although they are only tried.
std::vector<std::string> tried_members(const Plan& plan, const Script& script);

inline bool writes(Verb verb) { return info(verb).change != Change::none; }
// As for its verb, except that an operation of the user's may be declared read-only.
bool writes(const Plan& plan, const Operation& operation);
// Why the roles keep one of the script's threads from making a call of this verb, or nothing.
std::string why_barred(const Plan& plan, const Script& script, Verb verb);

// The threads of one script that change the table. The first to do so take the places that there
// are.
class Writers {
 public:
  explicit Writers(const Plan& plan);

  bool lacks(int thread) const { return !threads_[thread]; }
  bool has_room_for(int thread) const {
    return threads_[thread] || std::cmp_less(threads_.count(), most_);
  }
  // Whether the operation's thread may make it. If it writes, that thread is a writer from now on.
  bool admit(const Operation& operation) {
    if (!writes(plan_, operation)) return true;
    if (!has_room_for(operation.thread)) return false;
    threads_.set(operation.thread);
    return true;
  }

 private:
  const Plan& plan_;
  int most_;
  std::bitset<limits::threads + 1> threads_;
};

}  // namespace tablefuzz
