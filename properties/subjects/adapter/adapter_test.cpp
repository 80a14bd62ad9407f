#include "tablefuzz/adapter.h"

#include <functional>
#include <map>

#include "subject_support.h"

#ifdef TABLEFUZZ_HAS_UTHASH
#include "../../../docs/examples/uthash_adapter.cpp"  // NOLINT(bugprone-suspicious-include)
#endif

namespace tablefuzz {
namespace {

#ifdef TABLEFUZZ_HAS_UTHASH
TEST(SimpleAdapter, TheUthashExamplePassesUnderTheScriptsHash) {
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

TEST(SimpleAdapter, TakesStringKeysAndNarrowValues) {
  const auto subject = adapter_subject<Strings<1000>>("strings");
  EXPECT_EQ(verbs_served(*subject), "get set erase walk walk-erase clear copy");
  EXPECT_EQ(subject->contract().integer_bits, 64);
  expect_random_scripts_pass(*subject);
}

TEST(SimpleAdapter, SomeStringKeysDifferOnlyFarIn) {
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

TEST(SimpleAdapter, FailsTheAllocationsOfATableInC) {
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

TEST(SimpleAdapter, GetsOutOfAnEndlessTraversal) {
  EXPECT_EQ(verdict_on(*adapter_subject<Endless>("endless"), "set 1 1"), "walk: repeated");
}

}  // namespace
}  // namespace tablefuzz
