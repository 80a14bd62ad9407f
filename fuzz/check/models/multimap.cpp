// A table that holds equal keys side by side, by the rules of std::unordered_multimap.
//
// Entries with the same key and the same value cannot be told apart, so they share one Record,
// which counts them in `copies`.
#include <utility>

#include "tablefuzz/check/model.h"

namespace tablefuzz::check {
namespace {

class MultimapModel final : public Model {
 public:
  using Model::Model;

  Record* find(Datum key) override {
    const auto found = groups_.find({canonical_key(key)});
    return found == groups_.end() ? nullptr : found->second.records.back();
  }

  Record* find(Datum key, Datum value) override {
    const auto found = records_.find({canonical_key(key), value.as_integer()});
    return found == records_.end() ? nullptr : &found->second;
  }

  Record& prefer_value(Record& record, Datum value) override {
    Record* exact = find(record.key, value);
    return exact != nullptr ? *exact : record;
  }

  std::size_t count(const Record& record) const override {
    return groups_.at({canonical_key(record.key)}).size;
  }

  std::pair<Record&, bool> insert(Datum key, Datum value) override {
    const Datum canonical = canonical_key(key);
    const auto [record, is_new] = find_or_add({canonical, value.as_integer()}, {key, value});
    Group& group = groups_[{canonical}];
    ++group.size;
    ++size_;
    if (is_new) {
      record.place_in_group = group.records.size();
      group.records.push_back(&record);
    } else {
      ++record.copies;
    }
    return {record, true};
  }

  bool overwrite_in_place(Record& /*record*/, Datum /*value*/) override { return false; }

  void erase(Record& record) override {
    const Datum canonical = canonical_key(record.key);
    Group& group = groups_[{canonical}];
    --group.size;
    --size_;
    if (--record.copies != 0) return;
    group.records[record.place_in_group] = group.records.back();
    group.records.back()->place_in_group = record.place_in_group;
    group.records.pop_back();
    if (group.size == 0) groups_.erase({canonical});
    records_.erase(Key{canonical, record.value.as_integer()});
  }

  void clear() override {
    Model::clear();
    groups_.erase(groups_.begin(), groups_.end());
  }

  void swap(Model& other) override {
    Model::swap(other);
    groups_.swap(static_cast<MultimapModel&>(other).groups_);
  }

  // A record may stand for several entries, so it has no one address.
  void note_address(Record& /*record*/, const void* /*address*/,
                    std::uint32_t /*layout*/) override {}

  bool returns_to_key(const Record& record, int lane, std::uint32_t traversal) override {
    Group& group = groups_[{canonical_key(record.key)}];
    return std::exchange(group.entered_by[lane], traversal) == traversal;
  }

  std::optional<std::int64_t> legal_matches(Verb verb, std::size_t held) const override {
    // A multimap's insert does not say whether the key was there. A table that only has the habit
    // keeps-both has the insert of a map, and is held to what that returns.
    if (info(verb).change == Change::insert && !plan_.habits.keeps_both) return std::nullopt;
    return Model::legal_matches(verb, held);
  }

  Call call_for_set(const Call& set) const override {
    if (set.value.is_nil() || !plan_.contract.verbs.has(Verb::insert))
      return Model::call_for_set(set);
    return {Verb::insert, set.style, set.key, set.value};
  }

  bool answers_by_walk(Verb lookup) const override { return lookup == Verb::equal_range; }

  // Without a limit, a few lines that insert each table into the other would double both each time.
  std::size_t most_after_range(std::uint64_t operations) const override {
    constexpr std::size_t spare_entries = 4096;
    return spare_entries + operations;
  }

 private:
  // The entries of one key.
  struct Group {
    std::vector<Record*> records;
    std::size_t size = 0;
    std::array<std::uint32_t, 3> entered_by{};  // by lane, the last traversal that came to the key
  };

  std::unordered_map<Key, Group, Hash> groups_;
};

}  // namespace

std::unique_ptr<Model> make_multimap_model(const Plan& plan, Table& table, NodePool& pool) {
  return std::make_unique<MultimapModel>(plan, table, pool);
}

}  // namespace tablefuzz::check
