// What is checked of a cache.
#include <gtest/gtest.h>

#include <list>

#include "plain_table.h"

namespace tablefuzz {
namespace {

// What a Cache does. The defaults make a correct LRU cache.
struct Policy {
  std::size_t capacity = 3;
  std::size_t holds = capacity;
  bool get_refreshes = true;
  bool set_refreshes = true;
  bool contains_refreshes = false;
  bool const_peeks = false;
  bool drops_second = false;
  bool drops_new_key = false;
};

std::size_t cache_visits = 0;

template <Policy policy>
class Cache : public PlainTable {
 public:
  Answer lookup(const Call& call) override {
    const bool peeks = policy.const_peeks && (call.style & style::constant) != 0;
    if (call.verb == Verb::get ? policy.get_refreshes && !peeks : policy.contains_refreshes)
      refresh(call.key);
    return call.verb == Verb::get ? PlainTable::lookup(call) : Answer{holds(call.key) ? 1 : 0};
  }

  Answer store(const Call& call) override {
    const bool is_new = !holds(call.key);
    if (is_new) queue_.push_back(call.key);
    if (!is_new && policy.set_refreshes) refresh(call.key);
    PlainTable::store(call);
    if (queue_.size() > policy.holds) {
      const Datum oldest = *std::next(queue_.begin(), policy.drops_second ? 1 : 0);
      remove({Verb::erase, 0, policy.drops_new_key ? call.key : oldest});
    }
    // As many caches do, it says whether the key is new. That must not be taken for a refusal.
    return {.may_be_refusal = !is_new, .status = is_new ? 1 : 0};
  }

  Answer remove(const Call& call) override {
    if (holds(call.key)) queue_.erase(std::find(queue_.begin(), queue_.end(), call.key));
    return PlainTable::remove(call);
  }

  void walk(const Call& call, Visitor& visitor) override {
    cache_visits += entries.size();
    PlainTable::walk(call, visitor);
  }

  void adjust(const Call& call) override {
    PlainTable::adjust(call);
    queue_.clear();
  }

  bool combine(const Call& /*call*/, Table& other) override {
    *this = static_cast<Cache&>(other);
    return true;
  }

  std::size_t max_size() override { return policy.capacity; }

 private:
  void refresh(Datum key) {
    if (holds(key))
      queue_.splice(queue_.end(), queue_, std::find(queue_.begin(), queue_.end(), key));
  }

  std::list<Datum> queue_;
};

const Choices as_lru{.evicts = Eviction::lru};
const Choices as_fifo{.evicts = Eviction::fifo};
const Choices as_any{.evicts = Eviction::any};

const Contract whole_cache = with({Verb::contains, Verb::copy});
const Contract bare_cache{.verbs = {Verb::get, Verb::set, Verb::erase, Verb::clear}};

// Every script of four of these calls, after the cache has been filled.
template <Policy policy>
std::size_t failures_of_short_scripts(const Contract& contract, const Choices& choices,
                                      const std::string& settings) {
  constexpr std::array calls{"get 1\n", "set 2 9\n", "set 4 4\n", "set 5 5\n", "erase 3\n"};
  SubjectOf<Cache<policy>> subject(contract);
  std::size_t failures = 0;
  for (std::size_t code = 0; code < 5 * 5 * 5 * 5; ++code) {
    std::string script = settings + "fill 1 3\n";
    for (std::size_t digits = code, left = 4; left > 0; --left, digits /= 5)
      script += calls[digits % 5];
    failures += subject.verdict(script, choices) == "passed" ? 0 : 1;
  }
  return failures;
}

TEST(Cache, EachPolicyPassesAsItselfAndAsAnyButNotAsTheOther) {
  constexpr Policy lru;
  constexpr Policy fifo{.get_refreshes = false, .set_refreshes = false};
  for (const Contract& contract : {whole_cache, bare_cache}) {
    for (const std::string settings : {"", "compare rarely\n"}) {
      EXPECT_EQ(failures_of_short_scripts<lru>(contract, as_lru, settings), 0);
      EXPECT_EQ(failures_of_short_scripts<lru>(contract, as_any, settings), 0);
      EXPECT_GT(failures_of_short_scripts<lru>(contract, as_fifo, settings), 0);
      EXPECT_EQ(failures_of_short_scripts<fifo>(contract, as_fifo, settings), 0);
      EXPECT_GT(failures_of_short_scripts<fifo>(contract, as_lru, settings), 0);
    }
  }
}

TEST(Cache, TheCheckersOwnLookupsDoNotMendAWrongOrder) {
  for (const Contract& contract : {whole_cache, bare_cache}) {
    SubjectOf<Cache<Policy{.set_refreshes = false}>> subject(contract);
    const Result result = subject.run("set 1 1\nset 2 2\nset 3 3\nset 1 7\nset 4 4", as_lru);
    ASSERT_TRUE(result.failure);
    EXPECT_NE(result.failure->violations.front().got.find("key 2, the least recently used"),
              std::string::npos);
  }
}

TEST(Cache, AnyPolicyMustKeepTheNewKeyAndExactlyItsCapacity) {
  const auto passes = []<Policy policy>(const Contract& contract) {
    return SubjectOf<Cache<policy>>(contract).verdict("fill 1 9", as_any) == "passed";
  };
  for (const Contract& contract : {whole_cache, bare_cache}) {
    EXPECT_TRUE(passes.operator()<Policy{.drops_second = true}>(contract));
    EXPECT_FALSE(passes.operator()<Policy{.drops_new_key = true}>(contract));
    EXPECT_FALSE(passes.operator()<Policy{.holds = 2}>(contract));
    EXPECT_FALSE(passes.operator()<Policy{.holds = 4}>(contract));
  }
}

TEST(Cache, ContainsIsAUseOnlyByHabit) {
  const std::string script = "fill 1 3\ncontains 1\nset 4 4";
  const Choices by_habit{.habits = {"contains-refreshes"}, .evicts = Eviction::lru};
  SubjectOf<Cache<Policy{}>> usual(whole_cache);
  SubjectOf<Cache<Policy{.contains_refreshes = true}>> refreshing(whole_cache);
  EXPECT_EQ(usual.verdict(script, as_lru), "passed");
  EXPECT_NE(usual.verdict(script, by_habit), "passed");
  EXPECT_NE(refreshing.verdict(script, as_lru), "passed");
  EXPECT_EQ(refreshing.verdict(script, by_habit), "passed");
}

TEST(Cache, AConstLookupIsNoUseOnlyByHabit) {
  const std::string script = "fill 1 3\nget 2\nget 1 const\nset 4 4\nset 5 5";
  const Choices by_habit{.habits = {"const-peeks"}, .evicts = Eviction::lru};
  Contract contract = whole_cache;
  contract.styles = style::constant;
  SubjectOf<Cache<Policy{}>> usual(contract);
  SubjectOf<Cache<Policy{.const_peeks = true}>> peeking(contract);
  EXPECT_EQ(usual.verdict(script, as_lru), "passed");
  EXPECT_NE(usual.verdict(script, by_habit), "passed");
  EXPECT_NE(peeking.verdict(script, as_lru), "passed");
  EXPECT_EQ(peeking.verdict(script, by_habit), "passed");
}

TEST(Cache, ACopyDropsItsEntriesInTheSameOrder) {
  SubjectOf<Cache<Policy{}>> subject(whole_cache);
  EXPECT_EQ(subject.verdict("fill 1 3\nget 1\nb: copy\nb: set 4 4\nb: set 5 5", as_lru), "passed");
}

TEST(Cache, FindingWhatWasDroppedKeepsARunLinear) {
  SubjectOf<Cache<Policy{.capacity = 1000, .get_refreshes = false, .drops_second = true}>> subject;
  cache_visits = 0;
  EXPECT_EQ(subject.verdict("fill 1 10000", as_any), "passed");
  EXPECT_LT(cache_visits, 4 * 10000);
}

TEST(Cache, ATableThatDropsEntriesAtItsMaxSizeIsToldOfTheOption) {
  const Result result = SubjectOf<Cache<Policy{}>>().run("fill 1 4");
  ASSERT_TRUE(result.failure);
  EXPECT_NE(result.failure->violations.front().got.find("--evicts"), std::string::npos);
}

}  // namespace
}  // namespace tablefuzz
