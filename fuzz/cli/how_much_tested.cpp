#include "tablefuzz/cli/how_much_tested.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "tablefuzz/build/builder.h"
#include "tablefuzz/threads/threads.h"

namespace tablefuzz::cli {
namespace {

constexpr std::uint64_t few_scripts = 1000;
// Below both of these, only the adapter was instrumented and not its table. An adapter around a
// standard container also has few branching lines of its own, but it takes more edges.
constexpr std::size_t few_lines = 20;
constexpr std::ptrdiff_t few_edges = 150;

// Of each of the user's files, the lines on which a function or a branch begins.
std::vector<FileCoverage> branch_coverage(Backend& backend, const std::vector<bool>& taken) {
  std::vector<std::uint32_t> edges(taken.size());
  std::iota(edges.begin(), edges.end(), 0);
  const std::vector<std::string> places = backend.places_of(edges);
  std::map<std::string, bool> lines;
  for (const std::uint32_t edge : edges) {
    // Without its column, since the clean-up after an exception is an edge of its own on that line.
    const std::string& place = places[edge];
    lines[place.substr(0, place.find(':', place.find(':', place.rfind('/') + 1) + 1))] |=
        taken[edge];
  }
  lines.erase("");

  std::vector<FileCoverage> files;
  for (const auto& [place, is_covered] : lines) {
    const std::string path = place.substr(0, place.rfind(':'));
    if (files.empty() || files.back().path != path) files.push_back({path});
    files.back().covered += is_covered ? 1 : 0;
    ++files.back().lines;
  }
  return files;
}

bool links_a_library(const SubjectChoice& subject) {
  const std::vector<std::string>& flags = subject.compiler_arguments;
  return std::any_of(flags.begin(), flags.end(), [](const std::string& flag) {
    return flag.starts_with("-l") || flag.ends_with(".a") || flag.ends_with(".o") ||
           flag.ends_with(".so") || flag.find(".so.") != flag.npos;
  });
}

void add_coverage(const Options& options, Backend& backend, const CampaignResult& result,
                  Summary& summary) {
  const std::vector<FileCoverage> files = branch_coverage(backend, result.edges_taken);
  // If no file is covered, the table is the standard library's or there are no counters.
  if (files.empty()) return;
  summary.header = files[own_header(files, options.subject.includes)];
  std::size_t lines = 0;
  for (const FileCoverage& file : files) lines += file.lines;
  const std::vector<bool>& taken = result.edges_taken;
  if (!links_a_library(options.subject) || lines >= few_lines ||
      std::count(taken.begin(), taken.end(), true) >= few_edges)
    return;
  summary.warnings.push_back(
      fmt::format("little was tested: only {} of the table can be watched. If it is in a "
                  "prebuilt library, the search is blind there and the sanitizers miss most "
                  "errors; give its sources after --",
                  counted(lines, "branching line")));
}

}  // namespace

std::vector<std::string> never_called(const SubjectChoice& subject, const Tally& tally) {
  if (tally.members_called.empty()) return {};
  std::vector<std::string> names = public_members(subject);
  // Clang lists it even where it is deleted.
  std::erase(names, "operator=");
  std::erase_if(names,
                [&](const std::string& name) { return tally.members_called.contains(name); });
  return names;
}

void add_how_much_tested(const Options& options, Backend& backend, const CampaignResult& result,
                         Summary& summary) {
  const Tally& tally = result.tally;
  if (backend.plan().threads > 1) {
    for (const std::string& warning : threads::warnings()) summary.warnings.push_back(warning);
  }
  if (tally.scripts < few_scripts) {
    summary.warnings.push_back(
        fmt::format("little was tested: only {} ran; give the search more --time or --runs",
                    counted(tally.scripts, "script")));
  } else if (tally.cut_short > tally.scripts / 2) {
    summary.warnings.push_back(fmt::format("little was tested: {} of the {} scripts ended early",
                                           tally.cut_short, tally.scripts));
  }
  if (!options.subject.needs_compiling() || tally.scripts == 0 || interrupted()) return;
  try {
    add_coverage(options, backend, result, summary);
    summary.never_called = never_called(options.subject, result.total);
  } catch (const Interrupted&) {
    // The verdict needs neither the coverage nor the members.
  }
}

}  // namespace tablefuzz::cli
