#include "tablefuzz/adapter.h"

#include <functional>
#include <map>

#include "subject_support.h"

#ifdef TABLEFUZZ_HAS_UTHASH
#include "../../../docs/examples/uthash_adapter.cpp"  // NOLINT(bugprone-suspicious-include)
#endif

std::unique_ptr<tablefuzz::Subject> cxx14_records_subject();
std::unique_ptr<tablefuzz::Subject> cxx14_texts_subject();

namespace tablefuzz {
namespace {

#ifdef TABLEFUZZ_HAS_UTHASH
TEST(Adapters, TheUthashExamplePassesUnderTheScriptsHash) {
  const auto subject = adapter_subject<::Adapter>("uthash");
  EXPECT_TRUE(subject->contract().follows_hash);
  EXPECT_EQ(verbs_served(*subject), "get set erase size walk");
  expect_random_scripts_pass(*subject);
}
#endif

// Keeps only the first `kept` bytes of a key.
template <std::size_t kept>
struct Strings {
  std::map<std::string, std::uint8_t> entries;

  void set(const char* key, std::uint8_t value) {
    entries[std::string(key).substr(0, kept)] = value;
  }
  bool get(const char* key, std::uint8_t& value) {
    const auto at = entries.find(std::string(key).substr(0, kept));
    if (at != entries.end()) value = at->second;
    return at != entries.end();
  }
  void erase(const char* key) { entries.erase(key); }
  void for_each(const std::function<void(const char*, std::uint8_t)>& visit) {
    for (const auto& [key, value] : entries) visit(key.c_str(), value);
  }
  void erase_if(auto chosen) {
    std::erase_if(entries, [&](const auto& entry) { return chosen(entry.first, entry.second); });
  }
  void clear() { entries.clear(); }
  void copy_from(const Strings& other) { entries = other.entries; }
};

TEST(Adapters, TakesStringKeysAndNarrowValues) {
  const auto subject = adapter_subject<Strings<1000>>("strings");
  EXPECT_EQ(verbs_served(*subject), "get set erase walk walk-erase clear copy");
  EXPECT_EQ(subject->contract().integer_bits, 64);
  expect_random_scripts_pass(*subject);
}

TEST(Adapters, SomeStringKeysDifferOnlyFarIn) {
  const auto subject = adapter_subject<Strings<32>>("strings");
  EXPECT_EQ(verdict_on(*subject, "fill 1 4"), "passed");
  EXPECT_NE(verdict_on(*subject, "fill 1 16"), "passed");
}

// A set in one C array. The careless one takes realloc's null for its new array.
template <bool careful>
struct Array {
  std::uint16_t* keys = nullptr;
  std::size_t count = 0;

  ~Array() { tablefuzz_free(keys); }
  bool get(std::uint16_t key) { return std::count(keys, keys + count, key) != 0; }
  void set(std::uint16_t key) {
    if (get(key)) return;
    auto* grown = static_cast<std::uint16_t*>(tablefuzz_realloc(keys, (count + 1) * sizeof key));
    if (grown == nullptr && !careful) keys = nullptr, count = 0;
    if (grown == nullptr) throw std::bad_alloc();
    keys = grown;
    keys[count++] = key;
  }
  void for_each(auto visit) { std::for_each(keys, keys + count, visit); }
};

TEST(Adapters, FailsTheAllocationsOfATableInC) {
  const std::string script = "set 1 1\nfail-alloc 1\nset 2 2";
  expect_random_scripts_pass(*adapter_subject<Array<true>>("array"), {Exceptions::strong});
  EXPECT_EQ(verdict_on(*adapter_subject<Array<false>>("array"), script, {Exceptions::basic}),
            "leak: memory");
}

struct Endless {
  void set(int /*key*/) {}
  bool get(int key) { return key == 1; }
  void for_each(auto visit) {
    while (true) visit(1);
  }
};

TEST(Adapters, GetsOutOfAnEndlessTraversal) {
  EXPECT_EQ(verdict_on(*adapter_subject<Endless>("endless"), "set 1 1"), "walk: repeated");
}

enum class Slip : std::uint8_t { none, insert, second_set, update, maintain, load, scan, count };

Slip slip = Slip::none;

// Has the optional members that the adapters above lack, and a slip in one of them.
struct Full {
  using Entries = std::map<long, int>;
  Entries entries;

  void set(long key, int value) { entries[key] = value; }
  void set_2(long key, int value) { entries[key] = slip == Slip::second_set ? 0 : value; }
  bool insert(long key, int value) {
    return slip == Slip::insert ? entries.insert_or_assign(key, value).second
                                : entries.emplace(key, value).second;
  }
  bool update(long key, int added) {
    if (slip != Slip::update && !entries.contains(key)) return false;
    entries[key] = static_cast<int>(static_cast<unsigned>(entries[key]) + added);
    return true;
  }
  const int* get(long key) { return entries.contains(key) ? &entries[key] : nullptr; }
  bool erase(long key) { return entries.erase(key) != 0; }
  void for_each(auto visit) {
    for (const auto& [key, value] : entries) visit(key, value);
  }
  std::size_t erase_if(auto chosen) {
    const std::size_t erased = std::erase_if(
        entries, [&](const auto& entry) { return chosen(entry.first, entry.second); });
    return slip == Slip::count ? 1 : erased;
  }
  void maintain(std::size_t /*steps*/) {
    if (slip == Slip::maintain) entries.erase(1);
  }
  Entries save() { return entries; }
  void load(const Entries& saved) {
    entries = saved;
    if (slip == Slip::load) entries.erase(1);
  }
  // Each call shows the keys of one remainder modulo 4.
  std::uint64_t scan(std::uint64_t cursor, auto visit) {
    for (const auto& [key, value] : entries) {
      if (static_cast<std::uint64_t>(key) % 4 == cursor) visit(key, value);
    }
    return (cursor + 1) % (slip == Slip::scan ? 3 : 4);
  }
};

TEST(Adapters, EachOptionalMemberIsCalledAndJudged) {
  const auto subject = adapter_subject<Full>("full");
  EXPECT_EQ(verbs_served(*subject),
            "get set insert erase walk walk-erase set-by update scan maintain reload erase-if");
  expect_random_scripts_pass(*subject);
  const std::tuple<Slip, const char*, const char*> rows[] = {
      {Slip::insert, "set 1 1\ninsert 1 2", "get: stale"},
      {Slip::second_set, "set-by 1 2 5", "get: stale"},
      {Slip::update, "update 1 5", "walk: phantom"},
      {Slip::maintain, "set 1 1\nmaintain 1", "get: missing"},
      {Slip::load, "set 1 1\nreload", "get: missing"},
      {Slip::count, "fill 1 4\nerase-if 1 2", "result: erase-if miscounts"},
      {Slip::scan, "fill 1 4\nscan 1 4", "scan: missing"}};
  for (const auto& [which, script, verdict] : rows) {
    slip = which;
    EXPECT_EQ(verdict_on(*subject, script), verdict) << script;
    slip = Slip::none;
    EXPECT_EQ(verdict_on(*subject, script), "passed") << script;
  }
}

struct Point {
  short x;
  float y;
  bool operator==(const Point&) const = default;
};

// Its keys are aggregates. With `slip`, it compares only their first fields.
struct Points {
  std::vector<std::pair<Point, double>> entries;

  double* get(const Point& key) {
    for (auto& [held, value] : entries) {
      if (slip == Slip::none ? held == key : held.x == key.x) return &value;
    }
    return nullptr;
  }
  void set(const Point& key, double value) {
    if (get(key) == nullptr) entries.emplace_back(key, value);
    *get(key) = value;
  }
  void for_each(auto visit) {
    for (const auto& [key, value] : entries) visit(key, value);
  }
};

TEST(Adapters, TakeTheUsersOwnTypesWithKeysThatDifferInOneField) {
  const auto subject = adapter_subject<Points>("points");
  expect_random_scripts_pass(*subject);
  slip = Slip::insert;
  EXPECT_NE(verdict_on(*subject, "fill 1 16"), "passed");
  slip = Slip::none;
}

struct OnlyInserts {
  std::map<int, int> entries;

  bool insert(int key, int value) {
    if (slip == Slip::insert && entries.size() == 20) entries.erase(entries.begin());
    return entries.emplace(key, value).second;
  }
  int* get(int key) { return entries.contains(key) ? &entries[key] : nullptr; }
};

TEST(Adapters, NeedOnlyGetAndInsert) {
  const auto subject = adapter_subject<OnlyInserts>("inserts");
  EXPECT_EQ(verbs_served(*subject), "get insert");
  expect_random_scripts_pass(*subject);
  slip = Slip::insert;
  EXPECT_EQ(verdict_on(*subject, "fill 1 30"), "get: missing");
  slip = Slip::none;
}

// All but its first two members have the right name and cannot be called.
class Mistyped {
 public:
  void set(int /*key*/, int /*value*/) {}
  int* get(int /*key*/) { return nullptr; }
  void set_3(int /*key*/, int /*value*/) {}
  void erase(int /*key*/, int /*value*/) {}
  void for_each(void (*)(int, int)) {}
  void scan(auto /*visit*/) {}
  static constexpr int max_size = 4;
  int capacity = 0;  // a field, and no attempt at the member

 private:
  void clear() { size = 0; }
  int size = 0;
};

TEST(Adapters, NameAMemberThatCannotBeCalled) {
  const auto subject = adapter_subject<Mistyped>("mistyped");
  EXPECT_EQ(verbs_served(*subject), "get set");
  std::string named;
  constexpr std::string_view start = "not tested: its member ";
  for (const std::string& note : subject->contract().notes) {
    if (note.starts_with(start))
      named += note.substr(start.size(), note.find(',') - start.size() + 1);
  }
  EXPECT_EQ(named, "set_3,erase,for_each,scan,max_size,clear,");
}

class Misdeclared {
 public:
  void set(int /*key*/, int /*value*/) {}
  int* get(int /*key*/) { return nullptr; }
  static inline bool concurrent_get = true;
  std::string concurrent_erase;  // a field, and no attempt at a role
  static constexpr bool read_only_operations = true;

 protected:
  static constexpr bool concurrent_size = true;
  static constexpr int writers = 1;
};

TEST(Adapters, NameARoleThatIsPrivateOrNoConstant) {
  const DeclaredRoles roles =
      adapter_subject<Misdeclared>("roles")->contract().roles.value_or(DeclaredRoles{});
  EXPECT_EQ(roles.misdeclared,
            (std::vector<std::string>{"concurrent_get", "concurrent_size", "writers"}));
  EXPECT_EQ(roles.read_only, std::vector<std::string>{"operations"});
}

// With `slip`, it wipes the old value before it reads the new one.
struct ByReference {
  std::map<int, long> entries;

  void set(int key, const long& value) {
    if (slip == Slip::second_set) entries[key] = 0;
    entries[key] = value;
  }
  bool insert(int key, const long& value) { return entries.emplace(key, value).second; }
  const long* get(int key) { return entries.contains(key) ? &entries[key] : nullptr; }
};

TEST(Adapters, PassAValueThatLiesInTheTable) {
  const auto subject = adapter_subject<ByReference>("reference");
  EXPECT_EQ(verbs_served(*subject), "get set insert emplace-from assign-from");
  expect_random_scripts_pass(*subject);
  slip = Slip::second_set;
  EXPECT_EQ(verdict_on(*subject, "set 1 5\nset 1 6\nassign-from 2 1\nemplace-from 3 1"), "passed");
  EXPECT_EQ(verdict_on(*subject, "set 1 5\nassign-from 1 1"), "get: stale");
  slip = Slip::none;
}

// The adapters of cxx14_adapters.cpp.
TEST(Adapters, RunAsCxx14WithoutExceptionsOrRtti) {
  for (const auto make : {cxx14_records_subject, cxx14_texts_subject}) {
    const auto subject = make();
    EXPECT_TRUE(subject->contract().built_without_exceptions);
    expect_random_scripts_pass(*subject);
  }
  EXPECT_EQ(verbs_served(*cxx14_texts_subject()), "get set erase walk assign-from");
  const DeclaredRoles roles = cxx14_records_subject()->contract().roles.value_or(DeclaredRoles{});
  EXPECT_EQ(roles.writers, 1);
  ASSERT_EQ(roles.members.size(), 1);
  EXPECT_EQ(roles.members.front().name, "for_each");
  EXPECT_FALSE(roles.members.front().concurrent);
}

}  // namespace
}  // namespace tablefuzz
