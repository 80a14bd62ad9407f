#include "report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace bench {
namespace {

double median(const Measurement& measurement) {
  std::vector<double> times = measurement.nanoseconds;
  std::sort(times.begin(), times.end());
  return (times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2;
}

double speedup(const Cell& cell, Contender ours, Contender peer) {
  return median(cell.by_contender[peer]) / median(cell.by_contender[ours]);
}

// The geometric mean over the rows from `first` to `last`; NaN if none was measured.
double mean_speedup(const std::vector<Cell>& cells, Contender ours, Contender peer, Row first,
                    Row last) {
  double logarithms = 0;
  double count = 0;
  for (const Cell& cell : cells) {
    if (cell.row < first || cell.row > last) continue;
    logarithms += std::log(speedup(cell, ours, peer));
    ++count;
  }
  return std::exp(logarithms / count);
}

double worst_memory_share(const std::vector<Cell>& cells) {
  double worst = 0;
  for (const Cell& cell : cells) {
    worst = std::max(worst, cell.by_contender[lua51_table].bytes_per_entry /
                                cell.by_contender[lua51_core].bytes_per_entry);
  }
  return worst;
}

struct Ratio {
  std::string_view name;
  double value;
  std::string_view meaning;
};

std::vector<Ratio> ratios(const std::vector<Cell>& cells) {
  const auto lua51 = [&](Row first, Row last) {
    return mean_speedup(cells, lua51_table, lua51_core, first, last);
  };
  const auto flat = [&](Row first, Row last) {
    return mean_speedup(cells, flat_table, boost_map, first, last);
  };
  // Lua can only traverse by key, so for it the iteration row repeats the next row.
  return {{"lua51_vs_core_keyed", lua51(Row::append, Row::next), "every row but iteration"},
          {"lua51_vs_core", lua51(Row::append, Row::iteration), "every row"},
          {"lua51_memory_share", worst_memory_share(cells), "bytes over Lua's, in the worst row"},
          {"flat_vs_boost_lookup", flat(Row::hit, Row::string_hit), "hit, miss and string_hit"},
          {"flat_vs_boost_hash", flat(Row::insert, Row::churn), "those, insert and churn"},
          {"flat_vs_boost", flat(Row::append, Row::iteration), "every row"}};
}

std::string_view name_of(Row row) { return row_names[static_cast<std::size_t>(row)]; }

}  // namespace

void print_table(const std::vector<Cell>& cells) {
  fmt::print("{:<19}{:>11}{:>12}{:>12}\n", "ns per operation", fmt::join(contender_names, ""),
             "core/Lua51", "boost/Flat");
  for (const Cell& cell : cells) {
    fmt::print("{:<11}{:>8}", name_of(cell.row), cell.size);
    for (const Measurement& measured : cell.by_contender) fmt::print("{:>11.2f}", median(measured));
    fmt::print("{:>12.2f}{:>12.2f}\n", speedup(cell, lua51_table, lua51_core),
               speedup(cell, flat_table, boost_map));
  }
  fmt::print("\n{:<19}{:>11}\n", "bytes per entry", fmt::join(contender_names, ""));
  for (const Cell& cell : cells) {
    if (cell.row != Row::append && cell.row != Row::insert && cell.row != Row::churn) continue;
    fmt::print("{:<11}{:>8}", name_of(cell.row), cell.size);
    for (const Measurement& measured : cell.by_contender)
      fmt::print("{:>11.1f}", measured.bytes_per_entry);
    fmt::print("\n");
  }
  fmt::print("\nBoost {}, Abseil {}\n", peer_versions.boost, peer_versions.abseil);
  for (const Ratio& ratio : ratios(cells)) {
    fmt::print("{:<21}{:>5.2f}   {}\n", ratio.name, ratio.value, ratio.meaning);
  }
}

void print_json(const std::vector<Cell>& cells) {
  nlohmann::ordered_json report{{"boost", peer_versions.boost}, {"abseil", peer_versions.abseil}};
  for (const Ratio& ratio : ratios(cells)) report[ratio.name] = ratio.value;
  for (const Cell& cell : cells) {
    nlohmann::ordered_json row{{"row", name_of(cell.row)}, {"entries", cell.size}};
    for (std::size_t i = 0; i < contender_names.size(); ++i) {
      row["nanoseconds"][contender_names[i]] = median(cell.by_contender[i]);
      row["bytes_per_entry"][contender_names[i]] = cell.by_contender[i].bytes_per_entry;
    }
    report["rows"].push_back(row);
  }
  fmt::print("{}\n", report.dump(2));
}

}  // namespace bench
