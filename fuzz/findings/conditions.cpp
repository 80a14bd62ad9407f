#include "tablefuzz/findings/conditions.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "tablefuzz/check/model.h"
#include "tablefuzz/search/random.h"
#include "tablefuzz/search/work.h"

namespace tablefuzz {
namespace {

constexpr std::int64_t most_ordinary_key = 100;

std::optional<std::uint64_t> key_of(const Operation& operation) {
  if (!info(operation.verb).takes_key) return std::nullopt;
  return fingerprint(operation.key.view());
}

// Words for an unusual key, such as "a negative key". Empty for an integer from 1 to 100.
std::string class_of(Datum key) {
  if (key.kind() != Kind::integer)
    return fmt::format("a key of kind {}", static_cast<int>(key.kind()));
  if (key.as_integer() > most_ordinary_key) return "a large key";
  if (key.as_integer() < 0) return "a negative key";
  return key.as_integer() == 0 ? "the key 0" : "";
}

// Stores and erases are left out, since nearly every script has them. So are resizes, which are
// often only a short way to a large table.
std::set<std::string> uncommon_calls_in(const Script& script) {
  std::set<std::string> found;
  for (const Operation& operation : script.operations) {
    const Change change = info(operation.verb).change;
    if (change > Change::erase_range && change != Change::resize) found.emplace(name_of(change));
  }
  if (script.settings.elements != Elements::plain) found.emplace("elements that are not plain");
  return found;
}

// The script with each bulk operation written as its single calls. Nothing if it has a cost trial,
// or more than 200,000 calls.
std::optional<Script> spelled_out(const Script& script) {
  constexpr std::size_t most_operations = 200'000;
  Script result{script.settings, {}};
  for (const Operation& operation : script.operations) {
    const Family family = info(operation.verb).family;
    if (family == Family::cost ||
        result.operations.size() + step_count(operation) > most_operations)
      return std::nullopt;
    if (family != Family::bulk) {
      result.operations.push_back(operation);
      continue;
    }
    const std::vector<LoopCall> loop = loop_of(operation);
    for (std::int64_t round = 0; round < loop.front().keys.count; ++round) {
      for (const auto& [verb, keys] : loop) {
        const Datum key = Datum::integer(keys[round]);
        normalise(result.operations.emplace_back(
            Operation{.verb = verb, .table = operation.table, .key = key, .value = key}));
      }
    }
  }
  return result;
}

// Cuts a script down while it fails at the same call. The shrinker would take any script with the
// same identity, and so turn a bug that needs 40 entries into one that needs 5. Here no step
// changes the table's size by more than an eighth, except to halve it, since tables double.
class Reduction {
 public:
  Reduction(Backend& backend, Failure failure) : backend_(backend), failure_(std::move(failure)) {}

  // False if the script does not fail like that.
  bool reduce(Script script) {
    if (!take(std::move(script), SIZE_MAX)) return false;
    simplify_settings();
    take(dropping([](const Operation& each) { return info(each.verb).change == Change::resize; }),
         SIZE_MAX);
    take(dropping([](const Operation& each) { return info(each.verb).change == Change::none; }));
    drop_erased_keys();
    reduce_further();
    return true;
  }

  void reduce_further() {
    for (std::size_t before = SIZE_MAX; size() < before && has_work_left();) {
      before = size();
      while (drop_keys(2, 2) && has_work_left()) continue;
      for (std::size_t classes = 8; !drop_keys(classes) && classes < size(); classes *= 4) continue;
      if (size() == before) drop_spans();
    }
  }

  // Whether the script fails with each of eight other sets of keys. If so, it keeps one of those
  // sets. Its own keys may run code that has no part in the bug, or may have avoided the bug until
  // the table was large.
  bool any_keys_do() {
    constexpr std::uint64_t tries = 8;
    Script soonest;
    for (std::uint64_t seed = 0; seed < tries; ++seed) {
      Script candidate = with_other_keys(seed);
      const std::optional<Failure> seen = failure_of(candidate);
      if (!seen) return false;
      cut_after_failure(candidate, *seen);
      if (seed == 0 || candidate.operations.size() < soonest.operations.size())
        soonest = std::move(candidate);
    }
    if (soonest.operations.size() < size()) return !reduce(std::move(soonest)) || any_keys_do();
    // With many keys, some collide whichever are chosen. So try again with half as many.
    for (std::uint64_t seed = 0; seed < tries; ++seed) {
      best_ = with_other_keys(seed);
      if (drop_keys(2, 2)) {
        reduce_further();
        return any_keys_do();
      }
    }
    return true;
  }

  // Whether no ordinary key can stand in for this one.
  bool needs_key(Datum key) {
    for (std::int64_t other = 1; other <= most_ordinary_key; ++other) {
      Script candidate = best_;
      for (Operation& operation : candidate.operations) {
        if (key_of(operation) == fingerprint(key)) operation.key = Datum::integer(other);
      }
      if (failure_of(candidate)) return false;
    }
    return true;
  }

  const Script& best() const { return best_; }
  const Failure& failure() const { return failure_; }

 private:
  std::size_t size() const { return best_.operations.size(); }
  bool has_work_left() const { return work_left_ > 0; }

  std::optional<Failure> failure_of(const Script& script) {
    constexpr std::int64_t work_of_any_run = 400;
    work_left_ -= work_of_any_run + std::ssize(script.operations);
    std::optional<Failure> seen = backend_.judge(script, TimeLimit::brief).failure;
    if (seen && is_fatal(*seen)) work_left_ -= 100 * work_of_any_run;
    return seen && seen->identity() == failure_.identity() ? seen : std::nullopt;
  }

  // Takes the candidate if it fails at its last operation, or at most `slack` before it.
  bool take(Script candidate, std::size_t slack = 0) {
    if (!has_work_left() || (is_started_ && candidate == best_)) return false;
    std::optional<Failure> seen = failure_of(candidate);
    if (!seen) return false;
    const std::size_t whole = candidate.operations.size();
    cut_after_failure(candidate, *seen);
    if (whole - candidate.operations.size() > slack) return false;
    best_ = std::move(candidate);
    failure_ = *std::move(seen);
    is_started_ = true;
    return true;
  }

  // The script with its keys replaced by random small integers, and with a good hash.
  Script with_other_keys(std::uint64_t seed) const {
    constexpr std::int64_t widest_gap = 16;
    std::map<std::int64_t, std::int64_t> renamed;
    for (const Operation& operation : best_.operations) {
      if (const auto key = key_of(operation)) renamed[static_cast<std::int64_t>(*key)];
    }
    search::Random random(seed);
    std::int64_t next = 0;
    for (auto& [key, name] : renamed) name = next += random.between(1, widest_gap);
    Script script = best_;
    script.settings.hash = {};
    script.settings.modulus = 0;
    for (Operation& operation : script.operations) {
      if (const auto key = key_of(operation))
        operation.key = Datum::integer(renamed[static_cast<std::int64_t>(*key)]);
    }
    return script;
  }

  // The last operation always stays.
  Script dropping(const std::function<bool(const Operation&)>& is_dropped) const {
    Script candidate{best_.settings, {}};
    for (const Operation& operation : best_.operations) {
      if (&operation == &best_.operations.back() || !is_dropped(operation))
        candidate.operations.push_back(operation);
    }
    return candidate;
  }

  void simplify_settings() {
    const auto reset = [this](auto setting) {
      Script candidate = best_;
      candidate.settings.*setting = Settings().*setting;
      take(std::move(candidate));
    };
    // With comparisons after every step, the failure may show sooner, nearer to its cause.
    Script watched = best_;
    watched.settings.compare_rarely = false;
    take(std::move(watched), SIZE_MAX);
    reset(&Settings::elements);
    reset(&Settings::modulus);
    reset(&Settings::fresh_memory);
    reset(&Settings::unequal_allocators);
  }

  // Drops the keys that are erased before the failing call, since they add nothing to the table's
  // size there.
  void drop_erased_keys() {
    std::unordered_map<std::uint64_t, bool> is_erased;
    for (const Operation& operation : best_.operations) {
      if (const auto key = key_of(operation)) {
        is_erased[*key] =
            info(operation.verb).change == Change::erase && &operation != &best_.operations.back();
      }
    }
    take(dropping([&](const Operation& each) { return key_of(each) && is_erased[*key_of(each)]; }));
  }

  // Splits the keys into `classes` groups, and tries the script without each group in turn.
  bool drop_keys(std::size_t classes, std::size_t slack = 0) {
    std::unordered_map<std::uint64_t, std::size_t> ranks;
    for (const Operation& operation : best_.operations) {
      if (key_of(operation) && key_of(operation) != key_of(best_.operations.back()))
        ranks.emplace(*key_of(operation), ranks.size());
    }
    bool dropped = false;
    for (std::size_t turn = 0; turn < std::min(classes, ranks.size()) && has_work_left(); ++turn) {
      const auto is_in_class = [&](const Operation& each) {
        const auto rank = key_of(each) ? ranks.find(*key_of(each)) : ranks.end();
        return rank != ranks.end() && rank->second % classes == turn;
      };
      dropped |= take(dropping(is_in_class), slack);
      // Dropping the second half too would leave no keys.
      if (dropped && classes == 2) break;
    }
    return dropped;
  }

  void drop_spans() {
    for (std::size_t length = std::max<std::size_t>(size() / 8, 1); length > 0; length /= 2) {
      for (std::size_t first = 0; first + length < size() && has_work_left();) {
        // An injected failure and the call that it strikes may only be able to go together.
        const bool injects = info(best_.operations[first].verb).family == Family::fault;
        if (!drop_span(first, length) && !(injects && drop_span(first, length + 1)))
          first += length;
      }
    }
  }

  bool drop_span(std::size_t first, std::size_t length) {
    const Operation* const start = &best_.operations[first];
    return take(
        dropping([&](const Operation& each) { return &each >= start && &each < start + length; }));
  }

  Backend& backend_;
  Failure failure_;
  Script best_;
  bool is_started_ = false;
  std::int64_t work_left_ = 600'000;  // in operations
};

void count_stores(Conditions& conditions) {
  std::size_t stores = 0;
  bool resizes = false;
  conditions.changes_one_key_at_a_time = true;
  for (const Operation& operation : conditions.script.operations) {
    const VerbInfo& verb = info(operation.verb);
    stores += verb.family == Family::store ? 1 : 0;
    resizes |= verb.change == Change::resize || verb.is(trait::makes_room);
    conditions.changes_one_key_at_a_time &= verb.change == Change::none || changes_one_key(verb);
  }
  if (!resizes) conditions.stores = stores;
}

}  // namespace

bool changes_one_key(const VerbInfo& verb) {
  return verb.takes_key && verb.change != Change::erase_range && verb.family != Family::own &&
         !check::takes_list(verb.verb);
}

Conditions conditions_of(Backend& backend, const Script& script, const Failure& failure) {
  // A longer script may not be minimised, and then nothing in it is sure to be needed.
  constexpr std::size_t longest_minimised = 12;
  Conditions conditions{.script = script, .injected = failure.position.injected};
  const std::vector<Operation>& operations = conditions.script.operations;
  if (backend.plan().threads == 1) cut_after_failure(conditions.script, failure);
  Reduction reduction(backend, failure);
  if (!is_fatal(failure) && backend.plan().threads == 1 &&
      estimate_work(conditions.script) <= work_bounds.back()) {
    std::optional<Script> calls = spelled_out(conditions.script);
    conditions.is_reduced = calls && reduction.reduce(*std::move(calls));
  }
  if (conditions.is_reduced) {
    conditions.any_keys_do = reduction.any_keys_do();
    conditions.script = reduction.best();
    conditions.injected = reduction.failure().position.injected;
    count_stores(conditions);
  }
  conditions.has = uncommon_calls_in(conditions.script);
  const bool is_short = operations.size() <= longest_minimised;
  if (is_short) conditions.needs = conditions.has;
  for (const Operation& operation : operations) {
    const std::string key = key_of(operation) ? class_of(operation.key.view()) : "";
    if (key.empty() || !conditions.has.insert(key).second) continue;
    // Only the failing call's key can count as needed. Another unusual key may be there only to
    // collide.
    const bool is_last = key_of(operation) == key_of(operations.back());
    if (conditions.is_reduced && is_short && is_last && !conditions.any_keys_do &&
        conditions.script.settings.hash.kind == HashKind::good &&
        reduction.needs_key(operation.key.view()))
      conditions.needs.insert(key);
  }
  return conditions;
}

bool meets(const Conditions& later, const Conditions& earlier, bool same_identity) {
  if (!std::includes(later.has.begin(), later.has.end(), earlier.needs.begin(),
                     earlier.needs.end()))
    return false;
  if (later.is_reduced && earlier.is_reduced && later.injected != earlier.injected) return false;
  if (!later.stores || !earlier.stores || (!later.any_keys_do && !earlier.any_keys_do)) return true;
  const auto [fewer, more] = std::minmax(*later.stores, *earlier.stores);
  if (same_identity && later.changes_one_key_at_a_time && earlier.changes_one_key_at_a_time)
    return more <= fewer + std::max<std::size_t>(1, fewer / 4);
  return more <= 3 * fewer + 4;
}

}  // namespace tablefuzz
