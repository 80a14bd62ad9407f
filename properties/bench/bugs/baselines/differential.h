// What the two baselines share: the test that a table's author would write without tablefuzz. It
// applies steps to two tables and to a std::unordered_map for each, and compares the results.
#pragma once

#include <cstdint>
#include <memory>

namespace baseline {

struct Step {
  std::uint8_t action = 0;  // Taken modulo the number that the table has.
  bool on_second = false;
  std::int16_t key = 0;
  std::uint8_t key_type = 0;  // For a table that takes several.
  std::uint8_t amount = 0;    // The value, or the count.
};

enum class Hashing : std::uint8_t { good, identity, four_values, kMaxValue = four_values };

class Differential {
 public:
  virtual ~Differential() = default;
  // Each is false if a table and its model disagree.
  virtual bool apply(const Step& step) = 0;
  virtual bool contents_agree() = 0;
};

// Each design defines this. A map holds strings or 64-bit integers.
std::unique_ptr<Differential> make_differential(Hashing hashing, bool strings);

inline std::size_t spoiled(std::size_t bits, Hashing hashing) {
  const std::size_t mixed = (bits * 0x9e3779b97f4a7c15) >> 16;
  return hashing == Hashing::identity ? bits : hashing == Hashing::good ? mixed : mixed % 4;
}

}  // namespace baseline
