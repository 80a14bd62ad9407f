#include "workload.h"

#include <algorithm>
#include <random>

namespace bench {
namespace {

// Enough different operations in a run that a branch predictor cannot learn them by heart.
constexpr std::size_t least_operations = 1 << 16;

// Distinct, scattered integers from 2^30 to 2^31, which no array part takes.
std::int32_t sparse_key(std::size_t serial) {
  constexpr std::uint32_t base = 1U << 30;
  auto bits = static_cast<std::uint32_t>(serial);
  for (int round = 0; round < 3; ++round) {
    bits = bits * 0x2C1B'3C6D % base;
    bits ^= bits >> 15;
  }
  return static_cast<std::int32_t>(base + bits);
}

}  // namespace

Workload::Workload(Row measured, std::size_t entries) : row(measured), size(entries) {
  const std::size_t repeats = std::max<std::size_t>(1, least_operations / size);
  const bool whole_tables =
      row == Row::append || row == Row::insert || row == Row::next || row == Row::iteration;
  const bool dense = row == Row::append || row == Row::array_read;
  tables = whole_tables ? repeats : 1;
  operations = repeats * size;

  keys.resize(row == Row::churn ? size + operations : tables * size);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    keys[i] = dense ? static_cast<std::int32_t>(i % size + 1) : sparse_key(i);
  }
  if (whole_tables || row == Row::churn) return;
  std::mt19937 random(1);
  for (std::size_t i = 0; i < operations; ++i) {
    probes.push_back(row == Row::miss ? sparse_key(size + i) : keys[random() % size]);
  }
}

}  // namespace bench
