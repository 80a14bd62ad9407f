// Builds a subject's program with every slip behind a switch.
#pragma once

#include "tablefuzz/build/builder.h"
#include "tablefuzz/mutate/places.h"

namespace tablefuzz::mutate {

struct PlantingOptions {
  std::vector<std::filesystem::path> only;
  std::string base;
  std::optional<std::uint64_t> sample;
  std::uint64_t seed = 1;
};

struct Planted {
  std::filesystem::path program;
  std::filesystem::path slips;  // a file for load_slips
};

// The copies of the table's files go in the build cache. A slip that does not compile is left out,
// and the build starts again. Throws std::runtime_error if the table has no place for a slip.
Planted build_with_slips(const cli::SubjectChoice& subject, cli::BuildOptions build,
                         const PlantingOptions& options);

// A file's text with its slips planted.
struct PlantedText {
  std::string text;
  // For each place: where its `before` lies in that text, and where its last text ends.
  struct Span {
    std::size_t begin = 0;
    std::size_t opened = 0;
    std::size_t end = 0;
  };
  std::vector<Span> spans;
};
// The slips are numbered from `first_number`.
PlantedText plant(const FilePlaces& file, std::size_t first_number);

}  // namespace tablefuzz::mutate
