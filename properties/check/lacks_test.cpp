// Tables with less: no set, no erase, no walk.
#include <gtest/gtest.h>

#include "plain_table.h"

namespace tablefuzz {
namespace {

// It has get, insert and erase, and objects to any other call.
class InsertingTable : public PlainTable {
 public:
  Answer store(const Call& call) override {
    if (call.verb != Verb::insert) throw std::logic_error("it has only insert");
    if (holds(call.key)) return {1};
    if (Environment::current().fails(Fault::allocation)) throw std::bad_alloc();
    put(call);
    return {0};
  }
  void put(const Call& call) { PlainTable::store(call); }
  void walk(const Call& /*call*/, Visitor& /*visitor*/) override {
    throw std::logic_error("it cannot walk");
  }
};

const Contract only_insert{.verbs = {Verb::get, Verb::insert}};
const Contract without_walk = with({Verb::erase, Verb::fail_alloc}, only_insert);

TEST(Lacks, SetAndTheBulkVerbsCallInsertAndAreJudgedAsThat) {
  EXPECT_EQ(SubjectOf<InsertingTable>(only_insert).verdict("set 1 5\nset 1 6\nfill 1 99\nget 1"),
            "passed");
  EXPECT_EQ(SubjectOf<InsertingTable>(without_walk).verdict("fill 1 9\nchurn 1 9 50\ndrain 1 55"),
            "passed");
  EXPECT_EQ(SubjectOf<InsertingTable>(without_walk).verdict("cost-memory 256"), "passed");

  struct Overwriting : PlainTable {};
  EXPECT_TRUE(SubjectOf<Overwriting>(only_insert).run("set 1 5\nset 1 6").failure);
  EXPECT_EQ(SubjectOf<InsertingTable>(only_insert).verdict("fill 1 9", {.skip = {"insert"}}),
            "skipped");
}

TEST(Lacks, SkippingSetKeepsTheFills) {
  SubjectOf<InsertingTable> subject(with({Verb::set}, only_insert));
  EXPECT_EQ(subject.verdict("fill 1 9", {.skip = {"set"}}), "passed");
  EXPECT_EQ(subject.verdict("set 1 1", {.skip = {"set"}}), "skipped");
}

TEST(Lacks, ThreadsMaySetWhereTheyMayInsert) {
  Contract contract = only_insert;
  contract.concurrent_verbs = contract.verbs;
  const Plan plan = make_plan(contract, {.threads = 2});
  EXPECT_TRUE(plan.contract.concurrent_verbs.has(Verb::set));
  EXPECT_TRUE(plan.contract.verbs.has(Verb::fill));
}

TEST(Lacks, TheNotesSayWhatIsLeftUnchecked) {
  const std::vector<std::string> notes = make_plan(only_insert).contract.notes;
  ASSERT_EQ(notes.size(), 3);
  EXPECT_TRUE(notes[0].starts_with("not tested: overwriting"));
  EXPECT_TRUE(notes[1].starts_with("not tested: erasing"));
  EXPECT_TRUE(notes[2].starts_with("not tested: iteration"));
  EXPECT_TRUE(make_plan(plain_contract()).contract.notes.empty());
  EXPECT_FALSE(make_plan(only_insert, {.cost = true}).contract.verbs.has(Verb::cost_reinsert));
}

TEST(Lacks, WithoutAWalkAKeyThatComesBackLongAfterIsFound) {
  struct Reviving : InsertingTable {
    Answer store(const Call& call) override {
      if (entries.size() == 40) put({Verb::set, 0, Datum::integer(1), call.value});
      return InsertingTable::store(call);
    }
  };
  const std::string script = "fill 1 30\ndrain 1 30\nfill 101 ";
  EXPECT_EQ(SubjectOf<Reviving>(without_walk).verdict(script + "140"), "passed");
  const Result result = SubjectOf<Reviving>(without_walk).run(script + "141");
  ASSERT_TRUE(result.failure);
  EXPECT_EQ(result.failure->violations.front().symptom, "phantom");
}

TEST(Lacks, WithoutAWalkAKeyThatWasNeverStoredIsFound) {
  struct Truncating : InsertingTable {
    Answer lookup(const Call& call) override {
      return PlainTable::lookup({call.verb, 0, Datum::integer(call.key.as_integer() & 0xffff)});
    }
  };
  const Result result = SubjectOf<Truncating>(only_insert).run("insert 5 1");
  ASSERT_TRUE(result.failure);
  EXPECT_EQ(result.failure->violations.front().symptom, "phantom");
}

TEST(Lacks, WithoutAWalkLookupsSayWhatAFailedCallLeft) {
  // The basic guarantee lets it lose one key and keep the new one.
  struct Reshuffling : InsertingTable {
    Answer store(const Call& call) override {
      if (!Environment::current().fails(Fault::hash)) return InsertingTable::store(call);
      entries.erase(entries.begin());
      put(call);
      throw InjectedFailure();
    }
  };
  struct Miscounting : Reshuffling {
    std::int64_t size() override { return PlainTable::size() + (holds(Datum::integer(9)) ? 1 : 0); }
  };
  const Contract contract = with({Verb::size, Verb::fail_hash}, without_walk);
  const std::string script = "fill 1 4\nfail-hash 1\ninsert 9 9\nget 1\nget 9";
  EXPECT_EQ(SubjectOf<Reshuffling>(contract).verdict(script), "passed");
  EXPECT_TRUE(SubjectOf<Miscounting>(contract).run(script).failure);
}

}  // namespace
}  // namespace tablefuzz
