#include "tablefuzz/map.h"

#include <unordered_set>

#include "faulty_map.h"
#include "flat_map.h"
#include "odd_maps.h"
#include "sized_maps.h"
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

const Choices overwriting{.habits = {"insert-key-value-overwrites"}};

TEST(MapAdapter, ServesTheWholeStandardInterface) {
  const auto subject = TABLEFUZZ_MAP_OF(std::unordered_map, owning, Elements::move_only);
  EXPECT_EQ(parameters_of(*subject), "key, value, hash, equality, allocator");
  EXPECT_EQ(verbs_served(*subject),
            "get at count contains equal-range set insert emplace try-emplace insert-or-assign "
            "index insert-list erase erase-at extract erase-range size walk walk-erase walk-set "
            "step clear reserve rehash max-load presize self-assign self-swap copy copy-new move "
            "move-new swap merge transfer insert-range range-new equal bucket emplace-from "
            "assign-from buckets-new list-new erase-if list-assign");
  const Contract contract = subject->contract();
  EXPECT_EQ(contract.styles, (((style::repeated << 1) - 1) & ~style::backward) | style::free |
                                 style::heterogeneous | style::reentrant);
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
  EXPECT_EQ(verdict_on(*subject, "set 1 1\ninsert-two 1 2", overwriting), "passed");
  expect_random_scripts_pass(*subject, {.exceptions = Exceptions::none, .skip = {"insert-two"}});
}

template <class K, class V>
struct OverwritesOddKeys : odd::Overwriting<K, V> {
  void insert(const K& key, V value) {
    if (key % 2 == 1 || this->find(key) == this->end()) odd::Overwriting<K, V>::insert(key, value);
  }
};

TEST(MapAdapter, HoldsATwoArgumentInsertToOneHabit) {
  const auto subject = TABLEFUZZ_MAP_OF(OverwritesOddKeys, plain);
  for (const Choices& choices : {Choices{}, overwriting})
    EXPECT_EQ(verdict_on(*subject, "fill 1 3\ninsert-two 1 5\ninsert-two 2 5", choices),
              "get: stale");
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

template <class NameLambda>
bool takes_all(NameLambda /*name_lambda*/) {
  constexpr detail::SuppliedTypes taken =
      decltype(detail::bind_template<NameLambda, detail::Types<plain, false>>())::supplied;
  return taken.hash && taken.equal && taken.allocator;
}

TEST(MapAdapter, FillsAPackOfParameters) {
  EXPECT_TRUE(takes_all(TABLEFUZZ_DETAIL_NAME_LAMBDA(Forwarded)));
  EXPECT_TRUE(takes_all(TABLEFUZZ_DETAIL_NAME_LAMBDA(Derived)));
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

struct Case {
  faulty::Flaw flaw;
  const char* script;
  const char* verdict;
};

// Each script passes without its flaw, and has that verdict with it, unless the
// `excusing` habits are accepted.
void expect_verdicts(Subject& subject, const Choices& choices, std::initializer_list<Case> cases,
                     const std::vector<std::string>& excusing = {}) {
  for (const auto& [flaw, script, verdict] : cases) {
    EXPECT_EQ(verdict_on(subject, script, choices), "passed") << script;
    faulty::flaw = flaw;
    EXPECT_EQ(verdict_on(subject, script, choices), verdict) << script;
    if (!excusing.empty()) {
      EXPECT_NE(verdict_on(subject, script, {.habits = excusing}), verdict) << script;
    }
    faulty::flaw = faulty::Flaw::none;
  }
}

TEST(MapAdapter, SeesEachFaultThatOnlyItCan) {
  using enum faulty::Flaw;
  const auto subject = TABLEFUZZ_MAP_OF(faulty::Map, owning);
  expect_verdicts(
      *subject, {},
      {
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
          {frees_through_default_allocator, "allocators unequal\nclear",
           "allocator: wrong allocator"},
          {at_throws_another_type, "at 1", "get: exception"},
          {load_is_rounded, "set 1 1\nbucket 1", "result: load factor"},
          {bucket_is_next, "set 1 1\nbucket 1", "result: bucket misreports presence"},
          {bucket_size_is_capped, "hash constant\nfill 1 2\nbucket 1", "result: bucket size"},
          {sized_map_is_not_empty, "buckets-new 3", "walk: phantom"},
          {list_loses_its_last, "list-new 2 1", "get: missing"},
          {list_joins_old_entries, "set 9 9\nlist-assign 2 1", "get: phantom"},
          {large_erase_skips_one, "fill 1 5000\nerase-at 2500", "iterator: skips entries"},
          {large_erase_skips_one, "rehash 9000\nfill 1 2\nerase-at 2", "iterator: skips entries"},
      });
  faulty::destroys_on_another_thread = true;
  EXPECT_EQ(verdict_on(*subject, "fill 1 50\nb: copy-new\nbuckets-new 1"), "passed");
  faulty::destroys_on_another_thread = false;
  expect_verdicts(*subject, {}, {{frees_null, "size", "allocator: null block"}},
                  {"deallocates-null"});
}

TEST(MapAdapter, FollowsTheLoadFactorThroughCopiesMovesAndSwaps) {
  using enum faulty::Flaw;
  const char* lost = "settings: load factor lost";
  expect_verdicts(*TABLEFUZZ_MAP(faulty::Loaded), {},
                  {{copy_drops_load, "b: max-load 50\ncopy-new", lost},
                   {move_drops_load, "b: max-load 50\nmove-new", lost},
                   {copy_assignment_keeps_load, "b: max-load 50\ncopy", lost},
                   {move_assignment_keeps_load, "b: max-load 50\nmove", lost},
                   {swap_keeps_load, "b: max-load 50\nswap", lost},
                   {swap_gives_no_load_back, "b: max-load 50\nswap", lost}});
}

TEST(MapAdapter, WantsBucketsEnoughForTheLoadFactor) {
  using enum faulty::Flaw;
  // 0.7F is below 0.7, so 10 buckets hold 7 entries only if rounding is allowed for.
  expect_verdicts(
      *TABLEFUZZ_MAP(faulty::Loaded), {},
      {{reserve_ignores_load, "max-load 70\nreserve 7", "result: too few buckets"},
       {rehash_ignores_load, "max-load 70\nfill 1 7\nrehash 0", "result: too few buckets"}},
      {"rehash-ignores"});
}

TEST(MapAdapter, ATwoArgumentInsertThatKeepsTheOldValueMustSaySo) {
  expect_verdicts(*TABLEFUZZ_MAP(faulty::Loaded), {},
                  {{faulty::Flaw::insert_says_success, "insert-two 1 1\ninsert-two 1 2",
                    "result: claims an insertion"}},
                  {"insert-says-success"});
}

// `map = {...}` makes another of these, and moves that.
struct MadeFromAList : faulty::Overloaded {
  MadeFromAList() = default;
  MadeFromAList(std::initializer_list<value_type> items) : Overloaded{Inner(items)} {}
};

TEST(MapAdapter, TakesNoConversionFromAListForAnAssignmentOfOne) {
  static_assert(
      std::is_assignable_v<MadeFromAList&, std::initializer_list<MadeFromAList::value_type>>);
  const VerbSet verbs = TABLEFUZZ_MAP(MadeFromAList)->contract().verbs;
  EXPECT_TRUE(verbs.has(Verb::list_new));
  EXPECT_FALSE(verbs.has(Verb::list_assign));
}

TEST(MapAdapter, ABlockAlignedTo64BytesIsNotAlwaysAlignedForALargeValue) {
  int misaligned = 0;
  for (std::size_t values = 1; values <= 8; ++values) {
    void* block = std::aligned_alloc(64, values * sizeof(detail::Large));
    misaligned += reinterpret_cast<std::uintptr_t>(block) % alignof(detail::Large) != 0 ? 1 : 0;
    std::free(block);
  }
  EXPECT_GT(misaligned, 0);
}

TEST(MapAdapter, InsertsAConstEntryAndReadsThroughTheArrow) {
  using enum faulty::Flaw;
  expect_verdicts(
      *TABLEFUZZ_MAP(faulty::Overloaded), {},
      {
          {const_insert_overwrites, "insert 1 1\ninsert 1 4", "get: stale"},
          {arrow_gives_first_entry, "fill 1 2\nget 1 const\nget 2 const", "iterator: arrow"},
      });
}

TEST(MapAdapter, HoldsASortedMapToItsOrder) {
  using enum faulty::Flaw;
  const auto subject = TABLEFUZZ_MAP(faulty::Sorted<false>);
  EXPECT_EQ(subject->contract().order, Order::sorted);
  expect_random_scripts_pass(*subject);
  expect_verdicts(
      *subject, {},
      {
          {postfix_returns_next, "fill 1 2\nwalk postfix", "walk: repeated"},
          {decrement_skips, "fill 1 3\nwalk backward", "walk: missing"},
          {trusts_hints, "set 1 1\ninsert 2 4 hinted", "get: missing"},
          {upper_bound_is_lower, "fill 1 2\nupper-bound 1", "order: upper-bound is wrong"},
          {load_drops_an_entry, "fill 1 2\nreload", "get: missing"},
          {maintain_drops_an_entry, "fill 1 2\nmaintain 1", "get: missing"},
      });
  expect_verdicts(*subject, {},
                  {
                      {reads_argument_late, "set 9 9\ntry-emplace 8 8\nset 2 5\nemplace-from 1 2",
                       "get: stale"},
                      {moves_when_touched, "set 1 1\nindex 1\nindex 1", "reference: moved"},
                  },
                  {"moves-entries", "no-aliased-arguments"});
}

TEST(MapAdapter, HoldsARandomAccessIteratorToItsArithmetic) {
  const auto subject = TABLEFUZZ_MAP_OF(faulty::Flat, plain);
  expect_random_scripts_pass(*subject);
  expect_verdicts(
      *subject, {},
      {{faulty::Flaw::minus_loses_its_sign, "fill 1 2\nwalk jumping", "iterator: arithmetic"}});
}

TEST(MapAdapter, GivesASortedMapAComparatorWithStateAndMakesTheRarerCalls) {
  using enum faulty::Flaw;
  const auto subject = TABLEFUZZ_MAP_OF(faulty::Flat, owning);
  expect_random_scripts_pass(*subject, {.reentrant = true});
  expect_verdicts(
      *subject, {},
      {
          {ignores_comparator, "b: set 1 1\nb: set 2 2", "get: phantom"},
          {copy_forgets_functors, "copy-new", "settings: comparator lost"},
          {free_swap_keeps_comparator, "fill 1 3\nswap free", "get: missing"},
          {heterogeneous_emplace_overwrites, "set 1 1\ntry-emplace 1 2 heterogeneous",
           "get: stale"},
          {range_stops_at_present_key, "set 2 2\nb: fill 1 2\ninsert-range ranged", "get: missing"},
      });
}

TEST(MapAdapter, LetsADestructorEraseAnotherKeyOnlyWhereThatIsPromised) {
  const auto subject = TABLEFUZZ_MAP_OF(faulty::Flat, owning);
  const faulty::Flaw flaw = faulty::Flaw::destroys_before_erasing;
  const char* script = "fill 2 4\nerase 3 reentrant";
  expect_verdicts(*subject, {}, {{flaw, script, "passed"}});
  expect_verdicts(*subject, {.reentrant = true}, {{flaw, script, "get: missing"}});
  EXPECT_THROW(make_plan(TABLEFUZZ_MAP(odd::Listed)->contract(), {.reentrant = true}),
               std::invalid_argument);
}

TEST(MapAdapter, TestsWhatThereIsOfAMapWithLess) {
  const auto listed = TABLEFUZZ_MAP(odd::Listed);
  EXPECT_EQ(verbs_served(*listed), "get walk self-assign copy copy-new move move-new insert-two");
  expect_random_scripts_pass(*listed);
  const auto unwalked = TABLEFUZZ_MAP_OF(faulty::Buckets, plain);
  for (const Verb verb : {Verb::erase, Verb::walk, Verb::step})
    EXPECT_FALSE(unwalked->contract().verbs.has(verb)) << info(verb).name;
  expect_random_scripts_pass(*unwalked);
}

TEST(MapAdapter, NothingThrowsInAMapThatIsBuiltWithoutExceptions) {
  const auto subject = make_subject();
  EXPECT_EQ(verdict_on(*subject, "fail-copy 1\nset 1 1"), "skipped");
  EXPECT_EQ(verdict_on(*subject, "at 1"), "passed");
  EXPECT_THROW(make_plan(subject->contract(), basic), std::invalid_argument);
  expect_random_scripts_pass(*subject);
}

struct SortedBySign : faulty::Sorted<false> {
  struct key_compare {
    int operator()(int left, int right) const { return (left > right) - (left < right); }
  };
};

TEST(MapAdapter, ReadsAComparatorThatAnswersWithASign) {
  EXPECT_EQ(verdict_on(*TABLEFUZZ_MAP(SortedBySign), "fill 1 9\nwalk\nlower-bound 4"), "passed");
  const auto by_sign = [](int left, int right) { return left - right; };
  const auto yes_or_no = [](int left, int right) -> int { return left < right; };
  for (const int right : {1, 2, 3}) {
    EXPECT_EQ(detail::comes_first(by_sign, 2, right), 2 < right);
    EXPECT_EQ(detail::comes_first(yes_or_no, 2, right), 2 < right);
    EXPECT_EQ(detail::comes_first(std::compare_three_way(), 2, right), 2 < right);
  }
}

TEST(MapAdapter, HoldsAMultimapToAllTheEntriesOfAKey) {
  using enum faulty::Flaw;
  const auto subject = TABLEFUZZ_MAP(faulty::Sorted<true>);
  EXPECT_TRUE(subject->contract().repeated_keys);
  expect_random_scripts_pass(*subject);
  expect_verdicts(*subject, {},
                  {
                      {range_holds_one, "set 1 1\nset 1 2\nequal-range 1", "walk: missing"},
                      {erases_one_of_many, "set 1 1\nset 1 2\nerase 1", "get: phantom"},
                      {trusts_hints, "fill 1 2\ninsert 1 2 hinted", "order: equal keys apart"},
                  });
}

TEST(MapAdapter, ServesAStandardMultiset) {
  const auto subject = TABLEFUZZ_SET_OF(std::unordered_multiset, plain);
  EXPECT_TRUE(subject->contract().repeated_keys);
  expect_random_scripts_pass(*subject, {.skip = {"merge"}});
}

TEST(MapAdapter, ChecksTheOrderOfInsertionOnlyWhereItIsPromised) {
  const Choices as_inserted{.order = Order::insertion};
  expect_random_scripts_pass(*TABLEFUZZ_MAP(odd::Bare), as_inserted);
  const auto reversed = TABLEFUZZ_MAP_OF(odd::Overwriting, owning);
  EXPECT_EQ(verdict_on(*reversed, "fill 1 2"), "passed");
  EXPECT_EQ(verdict_on(*reversed, "fill 1 2", {.order = Order::sorted}), "order: not sorted");
  EXPECT_EQ(verdict_on(*reversed, "fill 1 2", as_inserted), "order: not as inserted");
}

TEST(MapAdapter, RunsATemplateOnEachFurtherKindOfElements) {
  using enum Elements;
  const auto subject = TABLEFUZZ_MAP_OF(odd::Bare, strings, large, throwing_move, copy_only);
  EXPECT_EQ(subject->contract().elements.size(), 4U);
  expect_random_scripts_pass(*subject, basic);
}

// As in C++03, it takes all allocators for equal, and it must be told two keys to keep for itself.
template <class K, class V, class Allocator = detail::ArenaAllocator<V, std::true_type>>
struct Dated : odd::Bare<K, V> {
  using allocator_type = Allocator;
  explicit Dated(const Allocator& given = Allocator()) : allocator(given) {}
  Allocator get_allocator() const { return allocator; }
  void set_empty_key(const K& key) { empty = key; }
  V* find(const K& key) { return key == empty.value() ? nullptr : odd::Bare<K, V>::find(key); }

  Allocator allocator;
  std::optional<K> empty;
};

TEST(MapAdapter, GivesADatedMapEqualAllocatorsAndItsEmptyKey) {
  const auto subject = TABLEFUZZ_MAP_OF(Dated, plain);
  EXPECT_EQ(parameters_of(*subject), "key, value, allocator");
  EXPECT_FALSE(subject->contract().follows_allocators);
  EXPECT_EQ(verdict_on(*subject, "fill -2000000005 -1999999995"), "passed");
}

template <class K, class V>
struct Misleading : odd::Overwriting<K, V> {
  void erase() = delete;
  // To ask what this returns for a key alone would be an error.
  auto emplace(auto&&... parts) { return emplace_entry(parts...); }
  void emplace_entry(const K& key, const V& value) {
    if (this->find(key) == this->end()) this->insert(key, value);
  }
  std::size_t remove(const K& key) { return odd::Overwriting<K, V>::erase(key) ? 1 : 0; }
  std::pair<K, V> at(std::size_t position);
  std::size_t equal_range(const K& key);
};

TEST(MapAdapter, ErasesByRemoveAndPassesOverMembersThatMeanSomethingElse) {
  const auto subject = TABLEFUZZ_MAP_OF(Misleading, plain);
  EXPECT_TRUE(subject->contract().verbs.has(Verb::emplace));
  EXPECT_FALSE(subject->contract().verbs.has(Verb::at));
  EXPECT_FALSE(subject->contract().verbs.has(Verb::equal_range));
  expect_random_scripts_pass(*subject, {.skip = {"insert-two"}});
  EXPECT_EQ(std::ranges::count(subject->members_called(), "remove"), 1);
}

}  // namespace
}  // namespace tablefuzz
