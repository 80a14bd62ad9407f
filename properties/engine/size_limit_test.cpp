// Every call that can resize a table respects its largest size. The real limits take gigabytes to
// reach, so these hash parts declare a small one.
#include <gtest/gtest.h>

#include <cstddef>
#include <memory>

#include "luatable/flat_table.h"
#include "luatable/lua51_table.h"
#include "support.h"

namespace luatable {
namespace {

constexpr int most_keys = 32;

template <class HashPart>
struct LimitedPart : HashPart {
  using HashPart::HashPart;
  static constexpr std::size_t max_keys = most_keys;
};

template <class HashPart>
class SizeLimit : public testing::Test {
 protected:
  using Limited = Table<LimitedPart<HashPart>, std::allocator<std::byte>>;

  // Has `hashed` keys in its hash part, and one in an array part that any rehash will cut.
  static Limited with_sparse_array(int hashed) {
    Limited table(Capacity{most_keys, most_keys});
    table.set(num(most_keys), num(1));
    for (int i = 1; i <= hashed; ++i) table.set(num(-i), num(1));
    EXPECT_EQ(table.array_capacity(), std::size_t{most_keys});
    return table;
  }

  // Adds keys until one is refused, which must change nothing.
  static void expect_set_to_overflow(Limited table) {
    for (int i = 0; i < 4 * most_keys; ++i) {
      const auto before = snapshot(table);
      try {
        table.set(num(i + 0.5), num(1));
      } catch (const TableOverflow&) {
        EXPECT_GE(table.size(), std::size_t{most_keys});
        EXPECT_EQ(snapshot(table), before);
        return;
      }
    }
    ADD_FAILURE() << "no key was refused";
  }
};

using HashParts = testing::Types<detail::ChainedPart<Lua51Hash>, detail::GroupedPart<DigitHash>>;
TYPED_TEST_SUITE(SizeLimit, HashParts);

TYPED_TEST(SizeLimit, ShrinkingMayFillTheHashPart) {
  auto table = this->with_sparse_array(most_keys - 1);
  table.shrink_to_fit();
  EXPECT_EQ(table.array_capacity(), 0U);
  EXPECT_EQ(broken_invariant(table), "");
}

TYPED_TEST(SizeLimit, ShrinkingRefusesToOverfillTheHashPart) {
  auto table = this->with_sparse_array(most_keys);
  const auto before = snapshot(table);
  EXPECT_THROW(table.shrink_to_fit(), TableOverflow);
  EXPECT_EQ(snapshot(table), before);
}

TYPED_TEST(SizeLimit, SettingRefusesToOverfillTheHashPart) {
  this->expect_set_to_overflow({});
  this->expect_set_to_overflow(this->with_sparse_array(most_keys));
}

TYPED_TEST(SizeLimit, AListGoesOnInTheHashPartOnceTheArrayPartIsFull) {
  typename TestFixture::Limited table;
  for (int i = 1; i <= 2 * most_keys; ++i) table.set(num(i), num(1));
  EXPECT_EQ(table.array_capacity(), std::size_t{most_keys});
  this->expect_set_to_overflow(table);
}

}  // namespace
}  // namespace luatable
