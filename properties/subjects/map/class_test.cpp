// Classes, with keys and values of their own types.
#include <array>
#include <bit>
#include <map>
#include <optional>
#include <set>

#include "subject_support.h"
#include "tablefuzz/map.h"

namespace own {

enum Colour { red, green, blue };
enum class Id : std::uint32_t {};

struct Point {
  double x;
  double y;
  bool operator==(const Point&) const = default;
};

struct Record {
  std::string name;
  Point place;
  int scores[3];
  std::optional<short> age;
  std::vector<Id> friends;
  char a, b, c, d, e;
};

class Handle {
 public:
  explicit Handle(std::int64_t number) : number_(number) {}
  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 that the compiler compares with.
  auto operator<=>(const Handle&) const = default;

 private:
  std::int64_t number_;
};
inline Handle tablefuzz_make(std::int64_t number, Handle* /*tag*/) { return Handle(number); }

// It has no typedefs, and `Rules` has its hash and its equality. It looks no further than this
// along a chain, which no chance collisions fill.
constexpr std::size_t longest_chain = 20;

template <class K, class V, class Rules>
class Chained {
 public:
  struct Entry {
    K key;
    V value;
  };

  V* find(const K& key) {
    std::size_t passed = 0;
    for (auto [at, last] = chains_.equal_range(Rules::slot_of(key)); at != last; ++at) {
      if (++passed > longest_chain) break;
      if (Rules::same(at->second.key, key)) return &at->second.value;
    }
    return nullptr;
  }
  void insert(const K& key, const V& value) {
    if (find(key) == nullptr) chains_.emplace(Rules::slot_of(key), Entry{key, value});
  }
  void erase(const K& key) {
    std::erase_if(chains_, [value = find(key)](auto& one) { return &one.second.value == value; });
  }

  struct Iterator : std::multimap<std::size_t, Entry>::iterator {
    Entry& operator*() const { return this->operator->()->second; }
  };
  Iterator begin() { return {chains_.begin()}; }
  Iterator end() { return {chains_.end()}; }

 private:
  std::multimap<std::size_t, Entry> chains_;
};

struct NameRules {
  static inline bool stops_at_nul = false;
  static std::size_t slot_of(const std::string& name) {
    std::size_t hash = 1;
    for (const char letter : stops_at_nul ? name.c_str() : name) hash = hash * 1'000'003 + letter;
    return hash % 251;
  }
  static bool same(const std::string& left, const std::string& right) {
    return stops_at_nul ? std::string_view(left.c_str()) == right.c_str() : left == right;
  }
};
class SymbolTable : public Chained<std::string, Record, NameRules> {};

// Zero and minus zero are equal, and it hashes them apart.
struct PointRules {
  std::size_t operator()(const Point& point) const {
    return tablefuzz::mix(std::bit_cast<std::size_t>(point.x) +
                          tablefuzz::mix(std::bit_cast<std::size_t>(point.y)));
  }
  static std::size_t slot_of(const Point& point) { return PointRules()(point) & 255; }
  static bool same(const Point& left, const Point& right) { return left == right; }
};
struct Places : Chained<Point, Handle, PointRules> {
  using hasher = PointRules;
};

}  // namespace own

namespace tablefuzz {
namespace {

// How many different objects the numbers below `count` give, each of which must lead back to one
// that gives the same.
template <class T>
std::size_t objects_among(std::int64_t count) {
  using Values = detail::Values<T>;
  std::set<std::int64_t> classes;
  for (std::int64_t number = 0; number < count; ++number) {
    EXPECT_EQ(Values::number(Values::make(number)), Values::class_of(number));
    classes.insert(Values::class_of(number));
  }
  return classes.size();
}

TEST(OwnTypes, AreMadeFromNumbersAndLeadBackToThem) {
  EXPECT_EQ(objects_among<bool>(100), 2U);
  EXPECT_EQ(objects_among<own::Colour>(100), 4U);
  EXPECT_EQ(objects_among<own::Id>(100), 100U);
  EXPECT_EQ(objects_among<unsigned char>(1000), 256U);
  EXPECT_EQ(objects_among<float>(100), 99U);  // 0 and 3 give the two zeros
  EXPECT_EQ(objects_among<own::Point*>(100), 100U);
  EXPECT_EQ(objects_among<const char*>(100), 100U);
  EXPECT_EQ(objects_among<std::string>(100), 100U);
  EXPECT_EQ(objects_among<own::Handle>(100), 100U);
  EXPECT_EQ(objects_among<std::unique_ptr<int>>(100), 100U);
  // Each field in turn gives the object that is all ones.
  EXPECT_EQ((objects_among<std::pair<int, std::string>>(100)), 99U);
  EXPECT_EQ((objects_among<std::tuple<int, long, own::Id>>(100)), 98U);
  EXPECT_EQ((objects_among<std::array<std::uint8_t, 16>>(1000)), 985U);
  EXPECT_GT(objects_among<own::Record>(100), 80U);
  struct Derived : own::Point {
    int more;
  };
  EXPECT_FALSE(detail::makeable<Derived> || detail::makeable<std::function<void()>>);
}

TEST(OwnTypes, KeysAreToldApartAsTheirTableWould) {
  struct Hashed {
    struct key_equal {
      bool operator()(int left, int right) const { return left % 10 == right % 10; }
    };
  };
  struct Sorted {
    struct key_compare {
      bool operator()(int left, int right) const { return left / 10 < right / 10; }
    };
  };
  using ByLastDigit = detail::CollidingKeys<Hashed, int>::Base;
  using ByTens = detail::CollidingKeys<Sorted, int>::Base;
  EXPECT_EQ(ByLastDigit::class_of(3), ByLastDigit::class_of(13));
  EXPECT_NE(ByLastDigit::class_of(3), ByLastDigit::class_of(4));
  EXPECT_EQ(ByTens::class_of(103), ByTens::class_of(104));
  EXPECT_NE(ByTens::class_of(103), ByTens::class_of(113));
}

TEST(OwnTypes, StringsAreAwkward) {
  std::set<std::size_t> sizes;
  for (std::int64_t number = 0; number < 16; ++number) sizes.insert(detail::text_of(number).size());
  for (const std::size_t size : {0, 15, 16, 22, 23}) EXPECT_TRUE(sizes.contains(size)) << size;
  EXPECT_EQ(detail::text_of(5).substr(0, 40), detail::text_of(13).substr(0, 40));
}

TEST(MapClass, NeedsNoTypedefsAndIsGivenStringsWithNul) {
  const auto subject = TABLEFUZZ_MAP(own::SymbolTable);
  EXPECT_EQ(subject->contract().notes.front(), "keys: std::string; values: own::Record");
  const std::string script = "fill 0 160\ndrain 1 80\ncopy\nwalk-set 1 2 7";
  EXPECT_EQ(verdict_on(*subject, script), "passed");
  own::NameRules::stops_at_nul = true;
  EXPECT_EQ(verdict_on(*subject, "set 0 1\nget 3"), "get: phantom");
  own::NameRules::stops_at_nul = false;
}

template <class K, class Less = std::less<K>>
struct BareSet {
  bool insert(const K& key) { return keys.insert(key).second; }
  bool contains(const K& key) const { return keys.contains(key); }

  std::set<K, Less> keys;
};

TEST(MapClass, FindsTheKeyOfASetWhoseOtherArgumentsHaveDefaults) {
  const auto subject = TABLEFUZZ_SET(BareSet<int>);
  EXPECT_EQ(subject->contract().notes.front(), "keys: int");
  EXPECT_EQ(verdict_on(*subject, "fill 1 20\ninsert 1 0"), "passed");
}

TEST(MapClass, GetsKeysThatCollideUnderAHashThatItHides) {
  const auto subject = TABLEFUZZ_MAP(own::SymbolTable);
  EXPECT_EQ(verdict_on(*subject, "hash last-slots 1\nfill 1 20"), "passed");
  EXPECT_EQ(verdict_on(*subject, "hash last-slots 1\nfill 1 160"), "get: missing");
}

TEST(MapClass, GetsKeysThatCollideUnderItsHasherAndBothZeros) {
  const auto subject = TABLEFUZZ_MAP(own::Places);
  EXPECT_EQ(verdict_on(*subject, "fill 8 160"), "passed");
  EXPECT_EQ(verdict_on(*subject, "hash constant\nfill 8 70"), "get: missing");
  EXPECT_EQ(verdict_on(*subject, "set 0 1\nget 6"), "get: missing");
}

}  // namespace
}  // namespace tablefuzz
