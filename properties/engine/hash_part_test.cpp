// What is particular to each hash part, and that the audit notices damage.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include <cstdio>
#include <fstream>

#include "luatable/flat_table.h"
#include "luatable/lua51_table.h"
#include "support.h"

namespace luatable {
namespace {

using Chained = BasicLua51Table<DigitHash>;
using Grouped = BasicFlatTable<DigitHash>;
using CountedFlat = BasicFlatTable<SeededHash, TestAllocator>;

const Value yes = Value::boolean(true);

TEST(Lua51Table, ErasingAChainHeadKeepsItsTailReachable) {
  Chained table(Capacity{0, 8});
  table.set(key_at(2, 0), yes);
  table.set(key_at(2, 1), yes);
  ASSERT_EQ(table.hash_slot(2).next, 7U);
  table.erase(key_at(2, 0));
  EXPECT_EQ(table.hash_slot(2).state, SlotView::State::cleared);
  EXPECT_EQ(table.probe_length(key_at(2, 1)), 2U);

  table.set(key_at(2, 2), yes);
  EXPECT_EQ(table.hash_slot(2).entry.key, key_at(2, 2));
  EXPECT_TRUE(table.contains(key_at(2, 1)));
}

TEST(Lua51Table, AGuestMovesOutOfANewcomersMainPosition) {
  Chained table(Capacity{0, 8});
  table.set(key_at(2, 0), yes);
  table.set(key_at(2, 1), yes);
  ASSERT_EQ(table.hash_slot(7).home, 2U);
  table.set(key_at(7, 0), yes);
  EXPECT_EQ(table.hash_slot(7).entry.key, key_at(7, 0));
  EXPECT_EQ(table.hash_slot(2).next, 6U);
  EXPECT_EQ(table.hash_slot(6).entry.key, key_at(2, 1));
}

TEST(Lua51Table, AssigningNilToAnAbsentKeyTakesANodeButErasingDoesNot) {
  Lua51Table table;
  table.erase(num(0.5));
  EXPECT_EQ(table.hash_capacity(), 0U);
  table.set(num(0.5), Value());
  EXPECT_EQ(table.hash_capacity(), 1U);
  EXPECT_TRUE(table.empty());
}

TEST(Lua51Table, KeepsTheSignOfTheFirstZero) {
  Lua51Table table;
  table.set(num(-0.0), num(1));
  table.set(num(0.0), num(2));
  EXPECT_TRUE(std::signbit(table.begin()->key.as_number()));
  EXPECT_EQ(table.begin()->value, num(2));
}

TEST(Lua51Table, ATableBeyondTheCachesIsSearchedAndTraversedByKey) {
  constexpr int count = 70'000;
  Lua51Table table;
  for (int i = 1; i <= count; ++i) table.set(num(-i), yes);
  ASSERT_GT(table.hash_capacity(), 1U << 16);
  int met = 0;
  for (auto entry = table.next(Value()); entry; entry = table.next(entry->key)) {
    met += table.erase(entry->key) ? 1 : 0;
  }
  EXPECT_EQ(met, count);
}

TEST(FlatTable, MinusZeroFindsZeroAtEverySizeAndInACopy) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    FlatTable table{SeededHash(seed)};
    table.set(num(seed % 2 == 0 ? 0.0 : -0.0), yes);
    for (int i = 1; i <= 200; ++i) {
      table.set(num(-i), yes);
      ASSERT_EQ(table.get(num(-0.0)), yes) << i;
    }
    FlatTable copy = table;
    copy.set(num(-0.0), num(7));
    EXPECT_EQ(copy.get(num(0.0)), num(7));
    EXPECT_TRUE(copy.erase(num(-0.0)));
    EXPECT_FALSE(copy.contains(num(0.0)) || copy.contains(num(-0.0)));
  }
}

TEST(FlatTable, AKeyThatOverflowedOutlivesThoseThatFilledItsGroup) {
  Grouped table(Capacity{0, 40});
  for (int i = 0; i < 16; ++i) table.set(key_at(3, i), yes);
  ASSERT_EQ(table.hash_slot(0).entry.key, key_at(3, 15)) << "it wraps from the last group";
  for (int i = 0; i < 15; ++i) table.erase(key_at(3, i));
  EXPECT_TRUE(table.contains(key_at(3, 15)));
  EXPECT_EQ(table.probe_length(key_at(3, 15)), 2U);
}

TEST(FlatTable, NextResumesFromTheLatestOfTwoClearedCopies) {
  Grouped table;
  for (int i = 0; i < 3; ++i) table.set(key_at(0, i), yes);
  table.erase(key_at(0, 0));
  table.erase(key_at(0, 2));
  table.set(key_at(0, 2), yes);
  table.erase(key_at(0, 2));
  ASSERT_EQ(table.hash_slot(0).entry.key, table.hash_slot(2).entry.key);
  EXPECT_EQ(table.next(key_at(0, 2)).value_or(Entry()).key, key_at(0, 1));
}

TEST(FlatTable, AMissEndsWhenEveryGroupHasOverflowed) {
  struct {
    detail::Group groups[2];
    Entry entries[30];
  } block;
  const detail::GroupedPart<DigitHash> part(&block, 30, {});
  for (detail::Group& group : block.groups) group.set_overflowed(DigitHash()(key_at(0, 0)));
  EXPECT_EQ(part.probe_length(key_at(0, 0)), 2U);
  EXPECT_TRUE(part.get(key_at(0, 0)).is_nil());
}

TEST(FlatTable, GrowsStraightToTwoGroupsButCanBeSizedToOne) {
  FlatTable table;
  table.set(num(-1), yes);
  EXPECT_EQ(table.hash_capacity(), 30U);
  table.shrink_to_fit();
  EXPECT_EQ(table.hash_capacity(), 15U);
  EXPECT_EQ(FlatTable(Capacity{0, 15}).hash_capacity(), 15U);
}

// The kernel lists "hg" among the flags of memory that has asked for huge pages.
bool asks_for_huge_pages(const void* memory) {
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  std::ifstream lines("/proc/self/smaps");
  bool is_within = false;
  for (std::string line; std::getline(lines, line);) {
    std::uintptr_t first = 0;
    std::uintptr_t end = 0;
    if (std::sscanf(line.c_str(), "%lx-%lx ", &first, &end) == 2)
      is_within = first <= address && address < end;
    if (is_within && line.starts_with("VmFlags:")) return line.find(" hg") != line.npos;
  }
  return false;
}

TEST(FlatTable, ALargeBlockAsksForHugePagesUnlessTheAllocatorIsTheUsers) {
  if (!std::ifstream("/sys/kernel/mm/transparent_hugepage/enabled")) GTEST_SKIP();
  constexpr std::size_t slots = 1 << 20;
  TestMemory memory;
  CountedFlat counted(SeededHash(1), &memory);
  counted.reserve({slots, 0});
  EXPECT_FALSE(asks_for_huge_pages(&counted.array_slots()[slots / 2]));
  const FlatTable table(Capacity{slots, 0});
  EXPECT_TRUE(asks_for_huge_pages(&table.array_slots()[slots / 2]));
}

TEST(FlatTable, ChurnRehashesRarelyAtEverySize) {
  for (const int size : {14, 15, 16, 26, 52, 92, 93, 94, 104, 105, 106, 128, 746, 840, 1024}) {
    TestMemory memory;
    CountedFlat table(SeededHash(1), &memory);
    for (int i = 0; i < size; ++i) table.set(num(-i), yes);
    const std::size_t bytes = memory.bytes;
    memory.allocations = 0;
    for (int i = 0; i < 10 * size; ++i) {
      table.erase(num(-i));
      table.set(num(-i - size), yes);
    }
    EXPECT_LE(memory.allocations, 20U) << size;
    EXPECT_LE(memory.bytes, 2 * bytes) << size;
  }
}

TEST(FlatTable, AnArrayAboutHalfFullDoesNotFlap) {
  CountedFlat table(Capacity{64, 0}, SeededHash(1));
  for (int i = 1; i <= 17; ++i) table.set(num(i), yes);
  table.set(num(-1), yes);
  EXPECT_EQ(table.array_capacity(), 64U);
  table.erase(num(17));
  for (int i = 2; i <= 27; ++i) table.set(num(-i), yes);
  EXPECT_EQ(table.array_capacity(), 16U);
}

TEST(FlatTable, AnyRehashMovesDenseKeysToTheArrayPart) {
  Grouped table(Capacity{0, 15});
  for (int i = 1; i <= 15; ++i) table.set(num(i), yes);
  ASSERT_EQ(table.array_capacity(), 0U);
  table.set(yes, yes);
  EXPECT_EQ(table.array_capacity(), 16U);
}

TEST(FlatTable, FillingInAnotherTablesOrderKeepsProbesShort) {
  CountedFlat source(SeededHash(1));
  for (int i = 0; i < 10'000; ++i) source.set(num(-i), yes);
  CountedFlat target(SeededHash(1));
  std::size_t probes = 0;
  for (const auto& [key, value] : source) {
    target.set(key, value);
    probes += target.probe_length(key);
  }
  EXPECT_LT(probes, 12'000U);
}

TEST(FlatTable, BothMatchersAgreeWithAPlainLoop) {
  using namespace detail;
  std::mt19937 random(1);
  // Neighbouring values, on which a careless word-wide comparison borrows between bytes.
  const auto any_tag = [&] {
    return Tag(std::array<std::uint8_t, 8>{0, 1, 2, 3, 127, 128, 129, 255}[random() % 8]);
  };
  for (int round = 0; round < 10'000; ++round) {
    const Tag wanted = any_tag();
    Group group{.overflow = static_cast<Group::Overflow>(any_tag())};
    Lanes equal = 0;
    Lanes available = 0;
    for (std::size_t lane = 0; lane < Group::width; ++lane) {
      group.tags[lane] = any_tag();
      equal |= Lanes{group.tags[lane] == wanted} << lane;
      available |= Lanes{!is_live(group.tags[lane])} << lane;
    }
    ASSERT_EQ(PortableMatcher::equal(group, pattern_of(wanted)), equal);
    ASSERT_EQ(NativeMatcher::equal(group, pattern_of(wanted)), equal);
    ASSERT_EQ(PortableMatcher::available(group), available);
    ASSERT_EQ(NativeMatcher::available(group), available);
    const std::uint64_t hash = static_cast<std::uint64_t>(wanted) << 56;
    const Lanes matched = PortableMatcher::match(group, hash);
    if (is_live(wanted)) {
      ASSERT_EQ(matched, equal | (group.overflowed(hash) ? Group::overflow_lane : 0));
    }
    ASSERT_EQ(NativeMatcher::match(group, hash), matched);
    Group native = group;
    const std::size_t lane = random() % Group::width;
    NativeMatcher::set(native, lane, pattern_of(wanted));
    group.tags[lane] = wanted;
    ASSERT_TRUE(native.tags == group.tags && native.overflow == group.overflow);
  }
}

TEST(FlatTable, ARehashInBatchesKeepsEveryEntryAndBothZeros) {
  FlatTable table(SeededHash(1));
  table.set(num(0.0), yes);
  for (int key = 1; key < 1000; ++key) table.set(num(-key), num(key));
  table.reserve(Capacity{0, 100'000});
  ASSERT_GE(table.hash_capacity(), 4096 * detail::Group::width);
  EXPECT_EQ(broken_invariant(table), "");
  EXPECT_EQ(table.get(num(-0.0)), yes);
  for (int key = 1; key < 1000; ++key) EXPECT_EQ(table.get(num(-key)), num(key));
}

TEST(Audit, NoticesKeysThatTheHashNoLongerFinds) {
  std::uint64_t hash = 0;
  BasicLua51Table<FickleHash> chained(Capacity{0, 40}, FickleHash{&hash});
  BasicFlatTable<FickleHash> grouped(Capacity{0, 40}, FickleHash{&hash});
  chained.set(yes, yes);
  grouped.set(yes, yes);
  hash = 1;
  EXPECT_EQ(broken_invariant(chained), "key-reachable");
  EXPECT_EQ(broken_invariant(grouped), "key-reachable");
  hash = std::uint64_t{1} << 63;
  EXPECT_EQ(broken_invariant(grouped), "tag-matches-key");
}

TEST(Audit, NoticesAZeroThatMinusZeroDoesNotFind) {
  struct {
    detail::Group groups[2];
    Entry entries[30];
  } block;
  detail::GroupedPart<DigitHash> part(&block, 30, {});
  part.insert({num(0), yes});
  ASSERT_EQ(broken_invariant(part), "");
  for (detail::Group& group : block.groups) group.overflow = {};
  EXPECT_EQ(broken_invariant(part), "key-reachable");
}

TEST(Audit, NoticesAWrongSize) {
  Chained table(Capacity{1, 0});
  const_cast<Value&>(table.array_slots()[0]) = yes;
  EXPECT_EQ(broken_invariant(table), "size-is-counted");
}

TEST(Audit, NoticesDamagedNodes) {
  using detail::Node;
  const auto audit_after = [](void (*damage)(Node*)) {
    Node nodes[4];
    detail::ChainedPart<DigitHash> part(nodes, 4, {});
    part.insert({key_at(0, 0), yes});
    part.insert({key_at(0, 1), yes});
    damage(nodes);
    return broken_invariant(part);
  };
  EXPECT_EQ(audit_after([](Node*) {}), "");
  EXPECT_EQ(audit_after([](Node* nodes) { nodes[3].link_to(nodes + 4); }), "link-in-range");
  EXPECT_EQ(audit_after([](Node* nodes) { nodes[3].link_to(nodes); }), "chain-ends");
  EXPECT_EQ(audit_after([](Node* nodes) { nodes[1].set_value(yes); }), "unused-is-blank");
  EXPECT_EQ(audit_after([](Node* nodes) { nodes[3] = {}; }), "free-cursor");
  EXPECT_EQ(audit_after([](Node* nodes) { nodes[3].set_entry(nodes[0].entry()); }),
            "key-reachable");
  const auto seat_a_guest = [](Node* nodes) {
    nodes[1].set_entry({key_at(1, 0), Value()});
    nodes[1].link_to(nodes);
    nodes[0].set_entry({key_at(1, 1), yes});
  };
  EXPECT_EQ(audit_after(seat_a_guest), "home-is-owned");
}

}  // namespace
}  // namespace luatable
