// A user's program, written against the installed headers of version 0.1.0. It must go on compiling
// and passing as it stands: add to it, but change nothing.
#include <tablefuzz/adapter.h>
#include <tablefuzz/gtest.h>
#include <tablefuzz/hooks.h>
#include <tablefuzz/script/bytes.h>
#include <tablefuzz/script/load.h>
#include <tablefuzz/script/text.h>
#include <tablefuzz/subject/choices.h>

#include <map>
#include <unordered_set>

namespace {

using namespace tablefuzz;

class OwnTable final : public Table {
 public:
  explicit OwnTable(Environment& environment) : environment_(environment) {}

  Answer lookup(const Call& call) override {
    if (environment_.fails(Fault::hash)) throw InjectedFailure();
    const auto found = entries_.find(call.key.as_integer());
    if (found == entries_.end()) return {0};
    return {1, call.key, Datum::integer(found->second), &found->second};
  }
  Answer store(const Call& call) override {
    entries_[call.key.as_integer()] = call.value.as_integer();
    return {};
  }
  Answer remove(const Call& call) override {
    return {.matches = entries_.erase(call.key.as_integer())};
  }
  void walk(const Call& /*call*/, Visitor& visitor) override {
    for (const auto& [key, value] : entries_) {
      if (visitor.visit(Datum::integer(key), Datum::integer(value)) == Visitor::Action::stop)
        return;
    }
  }
  std::int64_t size() override { return static_cast<std::int64_t>(entries_.size()); }
  std::optional<Shape> shape() override { return Shape{entries_.size(), 0}; }
  std::optional<std::string> audit() override { return std::nullopt; }
  std::vector<Slot> layout() override { return {{false, {}, -1, -1}}; }

 private:
  using Allocator = LedgerAllocator<std::pair<const std::int64_t, std::int64_t>>;
  Environment& environment_;
  std::map<std::int64_t, std::int64_t, std::less<>, Allocator> entries_;
};

class OwnSubject final : public Subject {
 public:
  Contract contract() const override {
    return {.name = "own",
            .summary = "a table that implements the interface itself",
            .verbs = {Verb::get, Verb::set, Verb::erase, Verb::walk, Verb::size, Verb::fail_alloc},
            .stable_verbs = {},
            .styles = style::constant,
            .domain = Domain::integers,
            .objects = false,
            .integer_bits = 32,
            .value_bits = 16,
            .follows_hash = false,
            .follows_modulus = false,
            .follows_allocators = false,
            .elements = {Elements::plain},
            .copying_verbs = {},
            .weak_own_hash = false,
            .exceptions = Exceptions::strong,
            .stable_references = true,
            .stable_reserve = false,
            .notes = {"a note"}};
  }
  std::unique_ptr<Table> make_table(Environment& environment, int /*index*/) override {
    return std::make_unique<OwnTable>(environment);
  }
};

struct Adapter {
  std::map<int, int> entries;
  void set(int key, int value) { entries[key] = value; }
  int* get(int key) { return entries.contains(key) ? &entries[key] : nullptr; }
  bool erase(int key) { return entries.erase(key) != 0; }
  void for_each(auto visit) {
    for (const auto& [key, value] : entries) visit(key, value);
  }
};

TABLEFUZZ_TEST(ReleasedSubject, std::make_unique<OwnSubject>(), .cases = 2);
TABLEFUZZ_TEST(ReleasedAdapter, adapter_subject<Adapter>("adapter"), .exceptions = Exceptions::none,
               .stable_references = false, .stable_reserve = false, .cost = false,
               .skip = {"churn", "key=0"}, .seed = 2, .cases = 2);
TABLEFUZZ_TEST(ReleasedSet, TABLEFUZZ_SET_OF(std::unordered_set, Elements::plain),
               .skip = {"merge"}, .cases = 2);

TEST(ReleasedHeaders, ScriptsKeepTheirFunctions) {
  const Operation fill{Verb::fill, 1, 0, {}, {}, {1, 9, 2}};
  const Script script{{{HashKind::few, 3}, Elements::owning, 4, true, false}, {fill}};
  EXPECT_EQ(parse_text(to_text(script)), script);
  EXPECT_EQ(read_script(encode(script)), script);
  EXPECT_EQ(decode(encode(script)), script);
  EXPECT_TRUE(is_byte_form(encode(script)) && within_limits(script));
  EXPECT_EQ(to_text(fill), "b: fill 1 9 2");
  EXPECT_EQ(step_count(fill), 5);
  EXPECT_EQ(key_range(fill)[4], 9);
  EXPECT_THROW(parse_text("nonsense"), ScriptError);
}

TEST(ReleasedHeaders, VerbsKeepTheirNumbersAndRows) {
  EXPECT_EQ(static_cast<int>(Verb::cost_memory), 52);
  EXPECT_EQ(all_verbs().size(), verb_count);
  EXPECT_EQ(find_verb("walk-set"), Verb::walk_set);
  const VerbInfo& row = info(Verb::walk_set);
  EXPECT_TRUE(row.family == Family::traverse && row.takes_value && !row.takes_key);
  EXPECT_EQ(row.numbers[0].role, Role::amount);
  EXPECT_EQ(style::names[0], "const");
  VerbSet verbs{Verb::get, Verb::set};
  verbs.remove(Verb::get);
  EXPECT_EQ(verbs, VerbSet{Verb::set});
}

TEST(ReleasedHeaders, TheEnvironmentKeepsItsMembers) {
  Environment environment({.hash = {HashKind::constant, 7}});
  const int key = 1;
  EXPECT_EQ(tablefuzz_hash(&key, sizeof key), hash_of(environment.settings().hash, 1));
  void* block = tablefuzz_calloc(2, 8);
  EXPECT_EQ(environment.ledger().bytes(), 16U);
  tablefuzz_free(block);
  environment.complain({"argument", "moved from", "this", "that"});
  EXPECT_EQ(environment.meters().complaint->rule, "argument");
  const Choices choices{Exceptions::basic, true, false, false, {"merge"}};
  EXPECT_TRUE(choices.stable_references && !OwnSubject().contract().lua_rules());
}

}  // namespace
