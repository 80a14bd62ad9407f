// A table that is plainly right, for tests to bend.
#pragma once

#include <algorithm>
#include <map>

#include "tablefuzz/check/run.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz {

class PlainTable : public Table {
 public:
  Answer lookup(const Call& call) override {
    const auto found = entries.find(fingerprint(call.key));
    if (found == entries.end()) return {.matches = 0};
    return {.matches = 1, .value = found->second.value};
  }

  Answer store(const Call& call) override {
    if (call.value.is_nil()) return remove(call);
    entries[fingerprint(call.key)] = {call.key, call.value};
    return {};
  }

  Answer remove(const Call& call) override {
    return {.matches = entries.erase(fingerprint(call.key))};
  }

  void walk(const Call& /*call*/, Visitor& visitor) override {
    for (const auto& [place, entry] : entries) {
      if (visitor.visit(entry.key, entry.value) == Visitor::Action::stop) return;
    }
  }

  Entry next(Datum key) override {
    const auto after = key.is_nil() ? entries.begin() : entries.upper_bound(fingerprint(key));
    return after == entries.end() ? Entry{} : after->second;
  }

  std::int64_t size() override { return std::ssize(entries); }

  void adjust(const Call& call) override {
    if (call.verb == Verb::clear) entries.clear();
  }

 protected:
  bool holds(Datum key) const { return entries.contains(fingerprint(key)); }

  std::map<std::uint64_t, Entry> entries;
};

// A multimap that is plainly right.
class ListTable : public Table {
 public:
  Answer lookup(const Call& call) override {
    if (call.verb == Verb::count)
      return {std::count_if(find(call.key), entries.end(), of(call.key))};
    const auto found = find(call.key);
    return found == entries.end() ? Answer{0} : Answer{.matches = 1, .value = found->value};
  }

  Answer store(const Call& call) override {
    entries.insert(find(call.key), {call.key, call.value});
    return {};
  }

  Answer remove(const Call& call) override { return {std::erase_if(entries, of(call.key))}; }

  void walk(const Call& call, Visitor& visitor) override {
    for (const Entry& entry : entries) {
      if (call.verb == Verb::equal_range && entry.key != call.key) continue;
      if (visitor.visit(entry.key, entry.value) == Visitor::Action::stop) return;
    }
  }

  std::int64_t size() override { return std::ssize(entries); }
  void adjust(const Call& /*call*/) override { entries.clear(); }

 protected:
  static std::function<bool(const Entry&)> of(Datum key) {
    return [key](const Entry& entry) { return entry.key == key; };
  }
  std::vector<Entry>::iterator find(Datum key) {
    return std::find_if(entries.begin(), entries.end(), of(key));
  }

  std::vector<Entry> entries;
};

// The failure's identity, or how else the run ended.
inline std::string verdict_of(const Result& result) {
  if (result.failure) return result.failure->identity();
  if (!result.skipped.empty()) return "skipped";
  return result.stopped_early() ? "cut short" : "passed";
}

inline Contract plain_contract(Domain domain = Domain::integers) {
  return {.verbs = {Verb::get, Verb::set, Verb::erase, Verb::size, Verb::walk, Verb::clear},
          .domain = domain,
          .follows_hash = true};
}

inline Contract with(VerbSet verbs, Contract contract = plain_contract()) {
  contract.verbs.add(verbs);
  return contract;
}

template <class BentTable>
class SubjectOf final : public Subject {
 public:
  explicit SubjectOf(Contract contract = plain_contract()) : contract_(std::move(contract)) {}

  Contract contract() const override { return contract_; }
  std::unique_ptr<Table> make_table(Environment& /*environment*/, int /*index*/) override {
    return std::make_unique<BentTable>();
  }

  Result run(const std::string& text, const Choices& choices = {}) {
    return run_and_pinpoint(parse_text(text), *this, make_plan(contract_, choices));
  }

  std::string verdict(const std::string& text, const Choices& choices = {}) {
    return verdict_of(run(text, choices));
  }

 private:
  Contract contract_;
};

}  // namespace tablefuzz
