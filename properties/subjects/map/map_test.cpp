#include "tablefuzz/map.h"

#include <unordered_set>

#include "faulty_map.h"
#include "odd_maps.h"
#include "subject_support.h"
#include "tablefuzz/check/habits.h"

namespace tablefuzz {
namespace {

constexpr Elements plain = Elements::plain;
constexpr Elements owning = Elements::owning;
const Choices basic{.exceptions = Exceptions::basic};

std::string parameters_of(const Subject& subject) {
  const std::string note = subject.contract().notes.front();
  return note.substr(note.find(": ") + 2);
}

bool fails_with_habits(Subject& subject, const std::string& text) {
  const auto judge = [&](const Script& script, const Plan& plan) {
    return run(script, subject, plan);
  };
  const Plan plan = learn_habits(make_plan(subject.contract(), {}), judge);
  return judge(parse_text(text), plan).failure.has_value();
}

TEST(MapAdapter, ServesTheWholeStandardInterface) {
  const auto subject = TABLEFUZZ_MAP_OF(std::unordered_map, owning, Elements::move_only);
  EXPECT_EQ(parameters_of(*subject), "key, value, hash, equality, allocator");
  EXPECT_EQ(verbs_served(*subject),
            "get at count contains equal-range set insert emplace try-emplace insert-or-assign "
            "index insert-list erase erase-at extract erase-range size walk walk-erase walk-set "
            "step clear reserve rehash max-load presize self-assign self-swap copy copy-new move "
            "move-new swap merge transfer insert-range range-new equal bucket emplace-from "
            "assign-from buckets-new list-new");
  const Contract contract = subject->contract();
  EXPECT_EQ(contract.styles, ((style::repeated << 1) - 1) & ~style::backward);
  EXPECT_TRUE(contract.follows_hash && contract.follows_modulus && contract.follows_allocators);
  // libstdc++ 12's merge loses keys between hashers that differ.
  expect_random_scripts_pass(
      *subject, {.exceptions = Exceptions::basic, .stable_references = true, .skip = {"merge"}});
}

TEST(MapAdapter, ServesAStandardSet) {
  const auto subject = TABLEFUZZ_SET_OF(std::unordered_set, plain);
  EXPECT_EQ(parameters_of(*subject), "key, hash, equality, allocator");
  EXPECT_TRUE(subject->contract().verbs.has(Verb::transfer));
  expect_random_scripts_pass(*subject, {.exceptions = Exceptions::strong, .skip = {"merge"}});
}

TEST(MapAdapter, NeedsOnlyInsertFindEraseAndIteration) {
  const auto subject = TABLEFUZZ_MAP(odd::Bare);
  EXPECT_EQ(parameters_of(*subject), "key, value");
  EXPECT_EQ(verbs_served(*subject), "get set insert erase walk walk-set step");
  expect_random_scripts_pass(*subject, basic);
}

TEST(MapAdapter, ReadsProxiesAndGoesByPositionWithoutDefaults) {
  const auto subject = TABLEFUZZ_MAP_OF(odd::Columns, owning);
  EXPECT_EQ(parameters_of(*subject), "key, value, hash (without state), equality (without state)");
  EXPECT_EQ(verbs_served(*subject), "get set insert erase erase-at walk step");
  expect_random_scripts_pass(*subject, basic);
}

TEST(MapAdapter, ErasesInStrideOnlyWhereReferencesAreDeclaredStable) {
  const auto subject = TABLEFUZZ_MAP_OF(odd::Columns, owning);
  const std::string script = "fill 1 3\nwalk-erase 1 0\n";
  EXPECT_EQ(verdict_on(*subject, script), "skipped");
  EXPECT_EQ(verdict_on(*subject, script, {.stable_references = true}), "walk: missing");
}

TEST(MapAdapter, LeavesAPolicyAloneAndLetsATwoArgumentInsertOverwrite) {
  const auto subject = TABLEFUZZ_MAP_OF(odd::Overwriting, owning);
  EXPECT_EQ(parameters_of(*subject), "key, value, hash");
  EXPECT_TRUE(subject->contract().verbs.has(Verb::walk_erase));
  EXPECT_EQ(verdict_on(*subject, "set 1 1\ninsert-two 1 2"), "get: stale");
  EXPECT_FALSE(fails_with_habits(*subject, "set 1 1\ninsert-two 1 2"));
  expect_random_scripts_pass(*subject, {.skip = {"insert-two"}});
}

template <class K, class V>
struct OverwritesOddKeys : odd::Overwriting<K, V> {
  void insert(const K& key, V value) {
    if (key % 2 == 1 || this->find(key) == this->end()) odd::Overwriting<K, V>::insert(key, value);
  }
};

TEST(MapAdapter, HoldsATwoArgumentInsertToOneHabit) {
  const auto subject = TABLEFUZZ_MAP_OF(OverwritesOddKeys, plain);
  EXPECT_TRUE(fails_with_habits(*subject, "fill 1 3\ninsert-two 1 5\ninsert-two 2 5"));
}

template <class K, class V>
struct FindsPoints : odd::Bare<K, V> {
  struct Point {
    V* held;
    V& value() const { return *held; }
    bool operator!=(decltype(odd::Bare<K, V>().end()) /*end*/) const { return held != nullptr; }
  };
  Point find(const K& key) { return {odd::Bare<K, V>::find(key)}; }
};

TEST(MapAdapter, TakesAFindWhoseResultCannotStepOn) {
  expect_random_scripts_pass(*TABLEFUZZ_MAP_OF(FindsPoints, plain));
}

template <class K, class V>
struct KeepsZeroForItself : odd::Bare<K, V> {
  V* find(const K& key) { return key == 0 ? nullptr : odd::Bare<K, V>::find(key); }
};

TEST(MapAdapter, NeverUsesASkippedKey) {
  const auto subject = TABLEFUZZ_MAP_OF(KeepsZeroForItself, plain);
  EXPECT_EQ(verdict_on(*subject, "fill -2 2"), "get: missing");
  EXPECT_EQ(verdict_on(*subject, "fill -2 2", {.skip = {"key=1"}}), "get: missing");
  expect_random_scripts_pass(*subject, {.skip = {"key=0"}});
  EXPECT_THROW(make_plan(subject->contract(), {.skip = {"key=0x"}}), std::invalid_argument);
}

TEST(MapAdapter, SeesThroughAnAliasAndTakesNoOrderingForAnEquality) {
  const auto subject = TABLEFUZZ_MAP_OF(odd::Ordered, plain);
  EXPECT_EQ(parameters_of(*subject), "key, value, allocator");
  expect_random_scripts_pass(*subject, basic);
}

template <class... All>
using Forwarded = std::unordered_map<All...>;
template <class K, class V, class... Rest>
struct Derived : std::unordered_map<K, V, Rest...> {};

template <class Namer>
bool takes_all(Namer /*namer*/) {
  constexpr detail::Taken taken =
      decltype(detail::bind_template<Namer, detail::Types<plain, false>>())::taken;
  return taken.hash && taken.equal && taken.allocator;
}

TEST(MapAdapter, FillsAPackOfParameters) {
  EXPECT_TRUE(takes_all(TABLEFUZZ_DETAIL_NAMER(Forwarded)));
  EXPECT_TRUE(takes_all(TABLEFUZZ_DETAIL_NAMER(Derived)));
}

template <class K, class V, class Hash = std::hash<K>>
struct BrokenByDefault : odd::Overwriting<K, V, odd::FrontFirst, Hash> {
  BrokenByDefault() { this->insert(K(1), V(1)); }
  explicit BrokenByDefault(const Hash& /*hash*/) {}
};

TEST(MapAdapter, UsesTheDefaultConstructorBesideOneThatTakesAHasher) {
  const auto subject = TABLEFUZZ_MAP_OF(BrokenByDefault, plain);
  EXPECT_EQ(parameters_of(*subject), "key, value, hash");
  EXPECT_EQ(verdict_on(*subject, "get 1"), "get: phantom");
}

TEST(MapAdapter, ServesASetWithoutFind) {
  expect_random_scripts_pass(*TABLEFUZZ_SET_OF(odd::Bag, plain));
}

TEST(MapAdapter, SeesEachFaultThatOnlyItCan) {
  using enum faulty::Flaw;
  const struct {
    faulty::Flaw flaw;
    const char* script;
    const char* verdict;
  } cases[] = {
      {try_emplace_consumes, "set 1 1\ntry-emplace 1 2 moved", "argument: moved from"},
      {insert_steals_lvalue, "insert 1 2", "argument: lvalue changed"},
      {erase_returns_begin, "fill 1 3\nerase-at 2\nerase-at 1\n", "iterator: repeats entries"},
      {empty_is_stale, "set 1 1", "result: empty"},
      {range_runs_on, "fill 1 2\nequal-range 1\nequal-range 2", "result: range"},
      {rehash_does_nothing, "rehash 100", "result: too few buckets"},
      {clear_forgets_functors, "clear", "settings: hasher lost"},
      {clear_forgets_load, "max-load 50\nclear", "settings: load factor lost"},
      {copy_forgets_functors, "copy-new", "settings: hasher lost"},
      {relocates_by_memcpy, "set 1 1\nerase 1", "lifetime: dead element used"},
      {destroys_twice, "set 1 1\nerase 1", "lifetime: dead element destroyed"},
      {leaks_an_element, "set 1 1\nerase 1", "leak: elements"},
      {frees_through_default_allocator, "allocators unequal\nclear", "allocator: wrong allocator"},
  };
  const auto subject = TABLEFUZZ_MAP_OF(faulty::Map, owning);
  for (const auto& [flaw, script, verdict] : cases) {
    faulty::flaw = none;
    EXPECT_EQ(verdict_on(*subject, script), "passed") << script;
    faulty::flaw = flaw;
    EXPECT_EQ(verdict_on(*subject, script), verdict) << script;
  }
  faulty::flaw = at_throws_another_type;
  EXPECT_EQ(verdict_on(*subject, "at 1"), "get: exception");
}

}  // namespace
}  // namespace tablefuzz
