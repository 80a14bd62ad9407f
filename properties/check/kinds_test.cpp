// What is checked of tables with an order, with repeated keys, or with scans.
#include <gtest/gtest.h>

#include "plain_table.h"

namespace tablefuzz {
namespace {

const Choices sorted{.order = Order::sorted};
const Choices by_insertion{.order = Order::insertion};

TEST(Order, ASortedTableIsHeldToItOnlyIfItSaysSo) {
  // PlainTable sorts its keys as unsigned numbers.
  SubjectOf<PlainTable> subject;
  EXPECT_EQ(subject.verdict("fill 9 1", sorted), "passed");
  EXPECT_EQ(subject.verdict("fill -1 1"), "passed");
  EXPECT_EQ(subject.verdict("fill -1 1", sorted), "order: not sorted, after insert");
}

TEST(Order, ABoundIsTheFirstEntryInItsRange) {
  // Its lower bound is right, and it gives the same for the upper one.
  struct Bounding : PlainTable {
    Answer lookup(const Call& call) override {
      if (call.verb == Verb::get) return PlainTable::lookup(call);
      const auto found = entries.lower_bound(fingerprint(call.key));
      if (found == entries.end()) return {};
      return {.key = found->second.key, .value = found->second.value};
    }
  };
  SubjectOf<Bounding> subject(with({Verb::lower_bound, Verb::upper_bound}));
  const std::string keys = "fill 2 6 2\n";
  EXPECT_EQ(subject.verdict(keys + "lower-bound 4\nupper-bound 3\nupper-bound 7", sorted),
            "passed");
  EXPECT_EQ(subject.verdict(keys + "upper-bound 4", sorted), "order: upper-bound is wrong");
}

TEST(Order, AnOverwriteKeepsItsPlaceAndAKeyThatComesBackIsLast) {
  SubjectOf<PlainTable> subject;
  EXPECT_EQ(subject.verdict("fill 1 3\nset 1 7\nerase 3\nset 3 1", by_insertion), "passed");
  EXPECT_EQ(subject.verdict("fill 1 3\nerase 1\nset 1 1", by_insertion),
            "order: not as inserted, after insert");
}

Contract multimap_contract() {
  Contract contract = with({Verb::insert, Verb::count, Verb::equal_range});
  contract.repeated_keys = true;
  return contract;
}

TEST(RepeatedKeys, EachEntryCountsEvenIfItIsTheSameAsAnother) {
  struct DroppingTwins : ListTable {
    Answer store(const Call& call) override {
      const Answer held = lookup({Verb::get, 0, call.key});
      return held.value == call.value ? Answer{} : ListTable::store(call);
    }
  };
  const std::string script = "insert 1 1\ninsert 2 2\ninsert 1 1\ncount 1\nequal-range 1\nerase 1";
  EXPECT_EQ(SubjectOf<ListTable>(multimap_contract()).verdict(script), "passed");
  EXPECT_EQ(SubjectOf<DroppingTwins>(multimap_contract()).verdict(script),
            "walk: missing, after insert");
}

TEST(RepeatedKeys, EqualKeysMustFollowEachOther) {
  struct Appending : ListTable {
    Answer store(const Call& call) override {
      entries.push_back({call.key, call.value});
      return {};
    }
  };
  SubjectOf<Appending> subject(multimap_contract());
  EXPECT_EQ(subject.verdict("insert 1 1\ninsert 1 3\ninsert 2 2"), "passed");
  EXPECT_EQ(subject.verdict("insert 1 1\ninsert 2 2\ninsert 1 3"),
            "order: equal keys apart, after insert");

  Contract without_ranges = multimap_contract();
  without_ranges.verbs.remove(Verb::equal_range);
  EXPECT_EQ(SubjectOf<Appending>(without_ranges).verdict("insert 1 1\ninsert 2 2\ninsert 1 3"),
            "passed");
}

TEST(RepeatedKeys, ErasingAKeyErasesEachOfItsEntries) {
  struct ErasingOne : ListTable {
    Answer remove(const Call& call) override {
      if (find(call.key) != entries.end()) entries.erase(find(call.key));
      return {};
    }
  };
  SubjectOf<ErasingOne> subject(multimap_contract());
  EXPECT_EQ(subject.verdict("insert 1 1\nerase 1"), "passed");
  EXPECT_EQ(subject.verdict("insert 1 1\ninsert 1 2\nerase 1"), "get: phantom, after erase");
}

// A scan shows one entry at each call. Its cursor is a key, or a position that erasures shift.
template <bool ByKey>
struct CursorTable : PlainTable {
  std::uint64_t scan(std::uint64_t cursor, Visitor& visitor) override {
    const auto at = ByKey ? entries.upper_bound(cursor)
                          : std::next(entries.begin(), std::min<std::int64_t>(cursor, size()));
    if (at == entries.end()) return 0;
    visitor.visit(at->second.key, at->second.value);
    return ByKey ? at->first : cursor + 1;
  }
};

TEST(Scans, MustMeetWhatWasThereAllAlongAndNothingMore) {
  const std::string inserting = "fill 5 9\nscan 1 2\nset 1 1\nscan 1 100";
  const std::string erasing = "fill 5 9\nscan 1 2\nerase 5\nerase 9\nscan 1 100";
  SubjectOf<CursorTable<true>> by_key(with({Verb::scan}));
  SubjectOf<CursorTable<false>> by_position(with({Verb::scan}));
  EXPECT_EQ(by_key.verdict(inserting), "passed");       // it misses the new key
  EXPECT_EQ(by_position.verdict(inserting), "passed");  // it meets key 6 twice
  EXPECT_EQ(by_key.verdict(erasing), "passed");
  EXPECT_EQ(by_position.verdict(erasing), "scan: missing");
}

TEST(Scans, MustEnd) {
  struct Circling : PlainTable {
    std::uint64_t scan(std::uint64_t cursor, Visitor& /*visitor*/) override {
      return cursor % 5 + 1;
    }
  };
  EXPECT_EQ(SubjectOf<Circling>(with({Verb::scan})).verdict("scan 1 100"), "scan: no end");
}

}  // namespace
}  // namespace tablefuzz
