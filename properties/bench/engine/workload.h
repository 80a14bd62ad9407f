// What is measured: the same keys, in the same order, for every contender.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace bench {

// The report takes its means over ranges of rows, so their order matters.
enum class Row : std::uint8_t {
  append,
  array_read,
  insert,
  hit,
  miss,
  string_hit,
  churn,
  next,
  iteration
};
inline constexpr std::array<std::string_view, 9> row_names{
    "append", "array_read", "insert", "hit", "miss", "string_hit", "churn", "next", "iteration"};

struct Workload {
  Workload(Row measured, std::size_t entries);

  Row row;
  std::size_t size;        // Entries in a table.
  std::size_t tables;      // The rows that build or traverse use several small tables.
  std::size_t operations;  // In one run.
  // Each table takes the next `size` of these. Churn goes round them all.
  std::vector<std::int32_t> keys;
  std::vector<std::int32_t> probes;  // What a lookup row asks for.
};

// One contender, set up for one workload.
class Trial {
 public:
  virtual ~Trial() = default;

  virtual void reset() = 0;  // Not timed: frees what the last run built.
  virtual void run() = 0;
  // Of all that was read and is stored. Contenders that did the same work agree on it.
  virtual std::uint64_t checksum() = 0;
  virtual std::size_t table_bytes() = 0;
};

struct PeerVersions {
  std::string_view boost;
  long abseil;
};
extern const PeerVersions peer_versions;

using MakeTrial = Trial*(const Workload&);

MakeTrial make_lua51_table, make_flat_table, make_lua_core, make_boost, make_absl, make_std;

}  // namespace bench
