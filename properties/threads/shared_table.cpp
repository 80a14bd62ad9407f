#include "shared_table.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>

#include "tablefuzz/subject/subject.h"

namespace shared_table {
namespace {

using namespace tablefuzz;

Slip active_slip = Slip::none;
std::vector<std::string> active_operations;
bool has(Slip slip) { return active_slip == slip; }

class SharedTable final : public Table {
 public:
  Answer lookup(const Call& call) override {
    const std::lock_guard hold(lock_);
    const auto found = entries_.find(call.key.as_integer());
    return found == entries_.end() ? Answer{0} : Answer{1, {}, found->second};
  }

  Answer store(const Call& call) override {
    const bool overwrites = call.verb == Verb::set;
    if (!overwrites && has(Slip::insert_looks_first)) {
      if (lookup(call).matches == 1) return {1};
      put(call, true);
      return {0};
    }
    if (!overwrites && has(Slip::walk_meets_draft)) {
      const std::lock_guard hold(lock_);
      draft_ = {call.key, call.value};
    }
    const bool counts_first = !overwrites && has(Slip::size_counts_attempts);
    if (counts_first) ++count_;
    const bool is_new = put(call, overwrites);
    if (counts_first) --count_;
    return {is_new ? 0 : 1};
  }

  Answer remove(const Call& call) override {
    if (!has(Slip::erase_looks_first)) return {drop(call.key) ? 1 : 0};
    const Answer found = lookup(call);
    drop(call.key);
    return {found.matches};
  }

  void walk(const Call& call, Visitor& visitor) override {
    if (is_broken_) std::abort();
    if (const std::lock_guard hold(lock_); !draft_.key.is_nil())
      visitor.visit(draft_.key, draft_.value);
    Entry entry;
    for (std::size_t passed = 0;; ++passed) {
      const bool counts = has(Slip::walk_counts_entries) && call.verb == Verb::walk;
      entry = counts ? entry_at(passed) : entry_from(entry.key, 1);
      if (entry.key.is_nil()) return;
      const Visitor::Action action = visitor.visit(entry.key, entry.value);
      if (action == Visitor::Action::stop) return;
      if (action != Visitor::Action::erase) continue;
      const Datum key = has(Slip::erase_if_erases_next) ? entry_from(entry.key, 0).key : entry.key;
      if (!key.is_nil()) drop(key);
    }
  }

  // The cursor is one past the last key that was met, counted from the least integer.
  std::uint64_t scan(std::uint64_t cursor, Visitor& visitor) override {
    constexpr std::uint64_t sign = std::uint64_t{1} << 63;
    const bool counts = has(Slip::scan_counts_entries);
    const Datum first = Datum::integer(static_cast<std::int64_t>(cursor ^ sign));
    const Entry entry = counts ? entry_at(cursor) : entry_from(first, 0);
    if (entry.key.is_nil()) return 0;
    visitor.visit(entry.key, entry.value);
    return (counts ? cursor : entry.key.as_integer() ^ sign) + 1;
  }

  std::int64_t size() override { return std::max<std::int64_t>(count_, 0); }

  void adjust(const Call& call) override {
    if (call.verb == Verb::reserve && has(Slip::reserve_breaks_reads)) {
      is_broken_ = is_broken_ || call.numbers[0] > 200;
    } else if (call.verb == Verb::clear) {
      std::unique_lock hold(lock_);
      const auto erased = static_cast<std::int64_t>(std::exchange(entries_, {}).size());
      hold.unlock();
      if (!has(Slip::clear_forgets_count)) count_ -= erased;
    } else if (has(call.verb == Verb::reserve ? Slip::reserve_hides_entries
                                              : Slip::maintain_hides_entries)) {
      hide_entries();
    }
  }

  bool call_own(const Call& call, std::vector<Entry>& contents) override {
    const std::string& name = active_operations[call.numbers[0]];
    if (name == "bump") return bump(call, contents);
    if (name == "erase-below") return erase_below(call.key.as_integer(), contents);
    if (name == "pop") return pop(contents);
    if (name == "compact") return compact();
    return lookup(call).matches ==
           std::count_if(contents.begin(), contents.end(),
                         [&call](Entry each) { return each.key == call.key; });
  }

 private:
  bool erase_below(std::int64_t bound, std::vector<Entry>& contents) {
    const auto is_below = [bound](Entry each) {
      return !each.key.is_nil() && each.key.as_integer() < bound;
    };
    std::size_t erased = 0;
    for (Entry entry = entry_from({}, 0); is_below(entry); entry = entry_from(entry.key, 1))
      erased += drop(entry.key) ? 1 : 0;
    return erased == std::erase_if(contents, is_below);
  }

  // Erases an entry of the table's own choosing, which differs from one call to the next.
  bool pop(std::vector<Entry>& contents) {
    static std::atomic<std::size_t> calls = 0;
    const Datum key = entry_at(calls.fetch_add(1, std::memory_order_relaxed) % 3).key;
    if (key.is_nil() || !drop(key)) return true;
    return std::erase_if(contents, [key](Entry each) { return each.key == key; }) == 1;
  }

  bool compact() {
    std::unique_lock hold(lock_);
    Entries copy = entries_;
    hold.unlock();
    hold.lock();
    entries_.swap(copy);
    return true;
  }

  // Adds 1 to the key's value, if it is there.
  bool bump(const Call& call, std::vector<Entry>& contents) {
    if (has(Slip::bump_hides_entries)) hide_entries();
    const auto bumped = [](Datum value) { return Datum::integer(value.as_integer() + 1); };
    bool should_find = false;
    for (Entry& entry : contents) {
      if (entry.key != call.key) continue;
      entry.value = bumped(entry.value);
      should_find = true;
    }
    const std::lock_guard hold(lock_);
    const auto found = entries_.find(call.key.as_integer());
    if (found != entries_.end()) found->second = bumped(found->second);
    return should_find == (found != entries_.end());
  }

  struct Before {
    bool operator()(std::int64_t left, std::int64_t right) const { return left < right; }
  };
  using Entries = std::map<std::int64_t, Datum, Before>;

  bool put(const Call& call, bool overwrites) {
    std::unique_lock hold(lock_);
    draft_ = {};
    const auto [found, is_new] = entries_.emplace(call.key.as_integer(), call.value);
    if (overwrites) found->second = call.value;
    hold.unlock();
    if (is_new) ++count_;
    return is_new;
  }

  bool drop(Datum key) {
    std::unique_lock hold(lock_);
    const bool erased = entries_.erase(key.as_integer()) != 0;
    hold.unlock();
    if (erased) --count_;
    return erased;
  }

  Entry entry_of(Entries::const_iterator place) const {
    return place == entries_.end() ? Entry{} : Entry{Datum::integer(place->first), place->second};
  }
  Entry entry_at(std::size_t index) {
    const std::lock_guard hold(lock_);
    const auto passed = static_cast<std::ptrdiff_t>(std::min(index, entries_.size()));
    return entry_of(std::next(entries_.begin(), passed));
  }
  // The first entry whose key is at least `gap` past `key`, where the gap is 0 or 1.
  Entry entry_from(Datum key, int gap) {
    const std::lock_guard hold(lock_);
    if (key.is_nil()) return entry_of(entries_.begin());
    return entry_of(gap == 0 ? entries_.lower_bound(key.as_integer())
                             : entries_.upper_bound(key.as_integer()));
  }

  void hide_entries() {
    std::unique_lock hold(lock_);
    Entries hidden = std::exchange(entries_, {});
    hold.unlock();
    hold.lock();
    entries_.merge(hidden);
  }

  std::mutex lock_;
  Entries entries_;
  Entry draft_;
  std::atomic<bool> is_broken_ = false;
  std::atomic<std::int64_t> count_ = 0;
};

class SharedSubject final : public Subject {
 public:
  SharedSubject(DeclaredRoles roles, bool has_set) : roles_(std::move(roles)), has_set_(has_set) {}

  Contract contract() const override {
    Contract contract{
        .name = "shared",
        .verbs = {Verb::get, Verb::insert, Verb::erase, Verb::size, Verb::walk, Verb::walk_erase,
                  Verb::scan, Verb::clear, Verb::reserve, Verb::maintain, Verb::call}};
    if (has_set_) contract.verbs.add(Verb::set);
    contract.own_operations = active_operations;
    contract.roles = roles_;
    return contract;
  }

  std::unique_ptr<Table> make_table(Environment& /*environment*/, int /*index*/) override {
    return std::make_unique<SharedTable>();
  }

 private:
  DeclaredRoles roles_;
  bool has_set_;
};

}  // namespace

std::unique_ptr<Subject> make_subject(Slip slip, DeclaredRoles roles, bool has_set) {
  active_slip = slip;
  active_operations = {"bump"};
  return std::make_unique<SharedSubject>(std::move(roles), has_set);
}

std::unique_ptr<Subject> make_subject_with(std::vector<std::string> operations,
                                           DeclaredRoles roles) {
  std::unique_ptr<Subject> subject = make_subject(Slip::none, std::move(roles));
  active_operations = std::move(operations);
  return subject;
}

}  // namespace shared_table
