// Medians, ratios, and their two printed forms.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "workload.h"

namespace bench {

enum Contender : std::uint8_t {
  lua51_table,
  lua51_core,
  flat_table,
  boost_map,
  absl_map,
  std_map,
  lua54,
  luajit
};
inline constexpr std::array<std::string_view, 8> contender_names{
    "Lua51Table", "luaH_*", "FlatTable", "boost", "absl", "std", "lua5.4", "luajit"};

struct Measurement {
  std::vector<double> nanoseconds;  // Per operation, once for each round.
  double bytes_per_entry = 0;
};

// One row at one size.
struct Cell {
  Row row;
  std::size_t size;
  std::array<Measurement, contender_names.size()> by_contender;
};

void print_table(const std::vector<Cell>& cells);
void print_json(const std::vector<Cell>& cells);

}  // namespace bench
