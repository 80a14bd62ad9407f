#include "tablefuzz/cli/source_places.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "tablefuzz/sandbox/text.h"
#include "tablefuzz/search/generate/mutator.h"
#include "tablefuzz/search/work.h"

namespace tablefuzz::cli {
namespace {

namespace fs = std::filesystem;
using Basis = SourcePlace::Basis;
using SourcePlaces = std::vector<SourcePlace>;

bool is_source_file(const fs::path& file) {
  std::error_code unfit;
  return fs::is_regular_file(file, unfit);
}

// What a line of a log says of the places in it. threads/picture.cpp writes these phrases.
Basis basis_of(const std::string& line) {
  const auto has_any = [&line](std::initializer_list<const char*> phrases) {
    return std::any_of(phrases.begin(), phrases.end(),
                       [&line](const char* phrase) { return has(line, phrase); });
  };
  if (has_any({" is stale, as C++ allows", "  it sees ", "  it misses "})) return Basis::stale_load;
  if (has_any({" stops at ", " spins at ", "  waits for ", ", waits for ",
               " loads a stale value at ", " fails spuriously at "}))
    return Basis::schedule;
  return Basis::report;
}

// Each "PATH:LINE" in the text, and each `"PATH", line LINE`, whether or not there is such a file.
// A path may hold spaces, so each word before the number may be where it starts.
SourcePlaces mentions_in(const std::string& text) {
  SourcePlaces mentions;
  for (const std::string& line : lines_of(text)) {
    for (const std::string_view mark : {":", "\", line "}) {
      for (std::size_t end = 0; (end = line.find(mark, end + 1)) != line.npos;) {
        int number = 0;
        std::from_chars(line.data() + end + mark.size(), line.data() + line.size(), number);
        for (std::size_t start = 0; number > 0 && start < end; ++start) {
          if (start == 0 || has(" \t\"'(", line.substr(start - 1, 1)))
            mentions.push_back({line.substr(start, end - start), number, basis_of(line)});
        }
      }
    }
  }
  return mentions;
}

// The files that the options name, the table's own first.
std::vector<fs::path> files_named_by(const SubjectChoice& subject) {
  std::vector<fs::path> files(subject.includes.begin(), subject.includes.end());
  for (const std::string& word : subject.compiler_arguments) {
    for (const std::string& header : subject.includes) {
      if (word.starts_with("-I")) files.push_back(fs::path(word.substr(2)) / header);
    }
    if (fs::path(word).extension().string().starts_with(".c")) files.emplace_back(word);
  }
  files.emplace_back(subject.adapter);
  std::istringstream driver(subject.driver);
  for (std::string word; driver >> word;) {
    if (fs::path(word).has_extension() && !word.starts_with("/usr/")) files.emplace_back(word);
  }
  std::erase_if(files, [](const fs::path& file) { return !is_source_file(file); });
  return files;
}

// Ranks the edges that a failing script takes, by running scripts that differ a little from it. An
// edge ranks high if those that fail alike take it, and those that pass do not.
class Spectrum {
 public:
  Spectrum(Backend& backend, const Script& script, const Failure& failure)
      : backend_(backend), identity_(failure.identity()) {
    const std::vector<std::uint32_t> features = backend.cover(script, TimeLimit::brief).second;
    for (const std::uint32_t edge : edges_among(features)) counts_[edge].failing = 1;
    mark_last_step(script, failure, features);
    try_neighbours(script);
  }

  // `adapter` only makes the calls, so its lines come after the table's.
  SourcePlaces ranked(const fs::path& adapter) const {
    std::vector<std::uint32_t> edges;
    for (const auto& [edge, count] : counts_) edges.push_back(edge);
    std::stable_sort(edges.begin(), edges.end(), [this](std::uint32_t left, std::uint32_t right) {
      return counts_.at(left).score() > counts_.at(right).score();
    });
    SourcePlaces places;
    for (const std::string& place : backend_.places_of(edges)) {
      const SourcePlaces mentions = mentions_in(place);
      if (!mentions.empty() && is_source_file(mentions.front().file))
        places.push_back({mentions.front().file, mentions.front().line, Basis::coverage});
    }
    std::stable_partition(places.begin(), places.end(), [&](const SourcePlace& each) {
      std::error_code missing;
      return !fs::equivalent(each.file, adapter, missing);
    });
    return places;
  }

 private:
  struct Count {
    int failing = 0;
    int passing = 0;
    bool is_of_last_step = false;

    // Ochiai's measure, without its constant factor. The failing step's code gets a small lead.
    double score() const {
      return failing / std::sqrt(failing + passing) * (is_of_last_step ? 1.1 : 1);
    }
  };

  void mark_last_step(Script script, const Failure& failure, std::vector<std::uint32_t> features) {
    if (failure.position.step >= script.operations.size()) return;
    script.operations.resize(failure.position.step);
    const std::vector<std::uint32_t> before = backend_.cover(script, TimeLimit::brief).second;
    std::erase_if(features, [&](std::uint32_t feature) {
      return std::binary_search(before.begin(), before.end(), feature);
    });
    for (const std::uint32_t edge : edges_among(features)) counts_[edge].is_of_last_step = true;
  }

  void try_neighbours(const Script& script) {
    constexpr std::uint64_t most_scripts = 400;
    // In the units of estimate_work. A script that ends its process costs a new one.
    constexpr std::int64_t work_of_a_crash = 100'000;
    std::int64_t work_left = 3'000'000;
    GeneratorOptions options = generator_options_for(backend_.plan());
    options.most_bulk = 40;
    options.verbs.remove({Verb::cost_churn, Verb::cost_reinsert, Verb::cost_memory});
    Mutator mutator(options);
    for (std::uint64_t seed = 0; seed < most_scripts && work_left > 0; ++seed) {
      Script neighbour = script;
      if (seed < std::min<std::size_t>(script.operations.size(), most_scripts / 4)) {
        neighbour.operations.erase(neighbour.operations.end() - 1 - static_cast<int>(seed));
      } else {
        mutator.mutate(neighbour, seed);
      }
      // Each kind of elements has edges of its own.
      neighbour.settings.elements = script.settings.elements;
      const auto [result, features] = backend_.cover(neighbour, TimeLimit::brief);
      const std::optional<Failure>& failure = result.failure;
      work_left -= estimate_work(neighbour) + (failure && is_fatal(*failure) ? work_of_a_crash : 0);
      if (failure && failure->identity() != identity_) continue;
      for (const std::uint32_t edge : edges_among(features)) {
        if (const auto count = counts_.find(edge); count != counts_.end())
          ++(failure ? count->second.failing : count->second.passing);
      }
    }
  }

  Backend& backend_;
  std::string identity_;
  std::map<std::uint32_t, Count> counts_;
};

SourcePlaces covered_places(const Finding& finding, Replayer& replayer, const fs::path& adapter) {
  if (edge_count() == 0 || estimate_work(finding.script) > work_bounds.back()) return {};
  try {
    const SavedScript saved{finding.file, finding.script,
                            replayer.origin_of(finding, replayer.backend())};
    const Verdict verdict = replayer.replay(saved, {.tries_again = false});
    if (!verdict.result.failure) return {};
    return Spectrum(*verdict.backend, finding.script, *verdict.result.failure).ranked(adapter);
  } catch (const Interrupted&) {
    return {};
  }
}

}  // namespace

// The symptom and the picture of threads name a line without its folder. A sanitizer's report has
// the whole path.
SourcePlaces reported_places(const Failure& failure, const SubjectChoice& subject) {
  const Violation& violation = failure.violations.front();
  const auto is_foreign = [](const SourcePlace& each) {
    return !is_source_file(each.file) || author_of(each.file.native()) != Author::user;
  };
  SourcePlaces logged = mentions_in(violation.got + '\n' + failure.log);
  std::vector<fs::path> files;
  for (const SourcePlace& each : logged) {
    if (each.basis == Basis::report && !is_foreign(each)) files.push_back(each.file);
  }
  for (const fs::path& file : files_named_by(subject)) files.push_back(file);
  const auto add_folder = [&files](SourcePlace& place) {
    const auto file = std::find_if(files.begin(), files.end(), [&](const fs::path& each) {
      return each.filename() == place.file;
    });
    if (file != files.end()) place.file = *file;
    return file != files.end();
  };

  SourcePlaces places;
  for (SourcePlace& named : mentions_in(violation.symptom)) {
    if (add_folder(named)) places.push_back(named);
  }
  for (const Basis basis : {Basis::stale_load, Basis::report, Basis::schedule}) {
    for (SourcePlace& each : logged) {
      if (each.basis != basis) continue;
      if ((basis != Basis::report && add_folder(each)) || !is_foreign(each)) places.push_back(each);
    }
  }
  return places;
}

SourcePlaces places_in_source(const Finding& finding, Replayer& replayer, const Options& options) {
  constexpr std::size_t most_places = 4;
  SourcePlaces found = reported_places(finding.failure, options.subject);
  if (found.empty()) found = covered_places(finding, replayer, options.subject.adapter);
  if (const std::vector<fs::path> files = files_named_by(options.subject);
      found.empty() && !files.empty())
    found.push_back({files.front()});

  SourcePlaces places;
  for (SourcePlace& place : found) {
    place.file = fs::canonical(place.file);
    const auto is_same = [&place](const SourcePlace& other) {
      return other.file == place.file && other.line == place.line;
    };
    if (places.size() < most_places && std::none_of(places.begin(), places.end(), is_same))
      places.push_back(place);
  }
  return places;
}

}  // namespace tablefuzz::cli
