#include "little_tested.h"

#include <fmt/core.h>

#include "tablefuzz/sandbox/linked_backend.h"
#include "tablefuzz/search/mutator.h"
#include "tablefuzz/threads/threads.h"

namespace tablefuzz {
namespace {

constexpr std::uint64_t few_scripts = 1000;
// An adapter's own lines come to fewer than this, and any table's to more.
constexpr std::size_t few_lines = 20;

// How many lines of the user's own code a sample of scripts reaches, if that can be told.
std::optional<std::size_t> lines_reached(Backend& backend) {
  constexpr std::uint64_t sample = 24;
  GeneratorOptions options = generator_options_for(backend.plan());
  options.hashes = false;
  options.most_bulk = 200;
  Mutator mutator(options);
  std::set<std::uint32_t> edges;
  for (std::uint64_t seed = 0; seed < sample; ++seed) {
    for (const std::uint32_t edge :
         edges_among(backend.cover(mutator.generate(seed), Patience::brief).second))
      edges.insert(edge);
  }
  std::set<std::string> lines;
  for (const auto& [edge, place] : backend.places_of(edges)) lines.insert(short_place(place));
  // With none at all, the table is the standard library's or there is no symbolizer.
  return lines.empty() ? std::nullopt : std::optional(lines.size());
}

}  // namespace

std::vector<std::string> why_little_was_tested(Backend& backend, const Tally& tally) {
  std::vector<std::string> warnings;
  const bool has_threads = backend.plan().threads > 1;
  if (has_threads) warnings = threads::warnings();
  if (tally.scripts < few_scripts) {
    warnings.push_back(
        fmt::format("little was tested: only {} scripts ran; give the search more --time or --runs",
                    tally.scripts));
  } else if (tally.cut_short > tally.scripts / 2) {
    warnings.push_back(fmt::format("little was tested: {} of the {} scripts ended early",
                                   tally.cut_short, tally.scripts));
  }
  constexpr std::uint64_t many_edges = 500;
  if (has_threads || !has_edge_counters() || tally.timeline.empty() ||
      tally.timeline.back().edges >= many_edges)
    return warnings;
  if (const std::optional<std::size_t> lines = lines_reached(backend);
      lines && *lines < few_lines) {
    warnings.push_back(
        fmt::format("little was tested: coverage shows only about {} lines of the table. If it is "
                    "in a prebuilt library, the search is blind there and the sanitizers miss most "
                    "errors; give its sources after --",
                    *lines));
  }
  return warnings;
}

}  // namespace tablefuzz
