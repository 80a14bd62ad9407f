#include "tablefuzz/mutate/planting.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>
#include <tuple>

#include "prelude_text.h"
#include "tablefuzz/build/tools.h"
#include "tablefuzz/campaign/files.h"
#include "tablefuzz/mutate/changed_lines.h"
#include "tablefuzz/mutate/own_source.h"
#include "tablefuzz/mutate/slip.h"
#include "tablefuzz/sandbox/process.h"

namespace tablefuzz::mutate {
namespace {

using cli::Arguments;

// Tells one place from every other, from one run to the next.
std::string name_of(const std::filesystem::path& file, const Place& place) {
  return digest(fmt::format("{} {} {}", file.filename().string(), place.at, place.change), 16);
}

void remove_places(Places& places, const std::function<bool(const std::string& name)>& goes) {
  for (auto& file : places) {
    std::erase_if(file.second.places,
                  [&](const Place& place) { return goes(name_of(file.first, place)); });
  }
  std::erase_if(places, [](const auto& file) { return file.second.places.empty(); });
}

// A larger sample from the same seed holds the smaller one.
void keep_sample(Places& places, std::uint64_t size, std::uint64_t seed) {
  const auto rank = [seed](const std::string& name) {
    return mix(std::stoull(name, nullptr, 16) ^ mix(seed));
  };
  std::vector<std::uint64_t> ranks;
  for (const auto& [path, file] : places) {
    for (const Place& place : file.places) ranks.push_back(rank(name_of(path, place)));
  }
  if (ranks.size() <= size) return;
  std::sort(ranks.begin(), ranks.end());
  remove_places(places, [&](const std::string& name) { return rank(name) >= ranks[size]; });
}

// A place that the compiler named in an error, or in one of the error's notes.
struct Mention {
  std::filesystem::path file;
  std::size_t line = 0;
  std::size_t column = 0;
};

// For each error, its own place and then those of its notes.
std::vector<std::vector<Mention>> errors_in(const std::string& output) {
  std::vector<std::vector<Mention>> errors;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t error = std::min(line.find(": error: "), line.find(": fatal error: "));
    const std::size_t note = line.find(": note: ");
    const std::string place = line.substr(0, std::min(error, note));
    Mention mention;
    const std::size_t numbers = place.rfind(':', place.rfind(':') - 1);
    if (error == note || numbers == std::string::npos ||
        std::sscanf(place.c_str() + numbers, ":%zu:%zu", &mention.line, &mention.column) != 2)
      continue;
    std::error_code missing;
    mention.file = std::filesystem::canonical(place.substr(0, numbers), missing);
    if (error < note) errors.emplace_back();
    if (!errors.empty()) errors.back().push_back(std::move(mention));
  }
  return errors;
}

// Ends a build, so that it can start again without these slips.
struct SlipsRejected {
  std::set<std::string> names;
};

// The planted copies of a table's files, in a folder of the cache that is named after their text.
class Copies {
 public:
  explicit Copies(const Places& places) : places_(places) {
    Arguments contents{"planted", prelude_text};
    std::size_t number = 0;
    for (const auto& [path, file] : places) {
      contents.insert(contents.end(), {path, (texts_[path] = plant(file, number)).text});
      number += file.places.size();
    }
    const cli::CacheEntry entry({"planted", digest(fmt::to_string(fmt::join(contents, "\n")), 16)},
                                {});
    folder = entry.folder();
    write_file(folder / "prelude.h", prelude_text, false);
    flags = {"-ferror-limit=0", "-include", folder / "prelude.h"};
    for (const auto& [path, file] : places) {
      if (cli::holds(file.spelling, ";"))
        throw std::runtime_error("Clang cannot read a copy in place of " + file.spelling +
                                 ", whose path has a semicolon");
      // The cache removes files with this prefix once they have not been used for a week.
      const std::filesystem::path copy = folder / fmt::format("built-copy-{}", flags.size());
      write_file(copy, texts_.at(path).text, false);
      flags.insert(flags.end(),
                   {"-Xclang", "-remap-file", "-Xclang", file.spelling + ';' + copy.string()});
    }
  }

  // Throws if the compile has errors that it does not have without the slips. The others are those
  // of members that do not compile, which the builder leaves out.
  void blame(Arguments command, const std::string& output) const {
    const auto ours = std::search(command.begin(), command.end(), flags.begin(), flags.end());
    if (ours == command.end()) return;
    command.erase(ours + 1, ours + std::ssize(flags));
    Child original(cli::joined({{"env", "LC_ALL=C"}, command, {"-w", "-fsyntax-only"}}));
    const bool compiles = original.wait().success();
    const std::vector<std::vector<Mention>> old_errors = errors_in(original.output);

    SlipsRejected rejected;
    for (const std::vector<Mention>& error : errors_in(output)) {
      const auto is_same = [&error](const std::vector<Mention>& old) {
        return old[0].file == error[0].file && old[0].line == error[0].line;
      };
      if (std::any_of(old_errors.begin(), old_errors.end(), is_same)) continue;
      rejected.names.merge(slips_near(error));
    }
    if (!rejected.names.empty()) throw std::move(rejected);
    if (compiles) {
      throw std::runtime_error(
          "the table does not compile with slips planted in it; --only can leave out the file\n" +
          output.substr(0, 2000));
    }
  }

  std::filesystem::path folder;
  Arguments flags;

 private:
  // An error may be some lines from its cause, as for an argument of a macro. If the nearest slips
  // are not to blame, the next build fails too, and the next nearest go.
  std::set<std::string> slips_near(const std::vector<Mention>& error) const {
    for (const std::size_t lines : {0, 1, 3, 10, 30}) {
      for (const Mention& mention : error) {
        std::set<std::string> names = slips_at(mention, lines);
        if (!names.empty()) return names;
      }
    }
    return {};
  }

  // The slip whose own text is at that column, or else all that are within so many lines.
  std::set<std::string> slips_at(const Mention& mention, std::size_t lines) const {
    const auto planted = texts_.find(mention.file);
    if (planted == texts_.end()) return {};
    const std::string& text = planted->second.text;
    const auto start_of = [&text](std::size_t line) {
      std::size_t at = 0;
      for (; line > 1 && at < text.size(); --line)
        at = std::min(text.find('\n', at), text.size()) + 1;
      return at;
    };
    const std::size_t offset = start_of(mention.line) + mention.column - 1;
    const std::size_t begin = start_of(mention.line - std::min(mention.line, lines));
    const std::size_t end = start_of(mention.line + lines + 1);
    std::set<std::string> names;
    const std::vector<Place>& places = places_.at(mention.file).places;
    for (std::size_t index = 0; index < places.size(); ++index) {
      const PlantedText::Span& span = planted->second.spans[index];
      if (span.begin <= offset && offset < span.opened)
        return {name_of(mention.file, places[index])};
      if (span.begin < end && span.end > begin) names.insert(name_of(mention.file, places[index]));
    }
    return names;
  }

  const Places& places_;
  std::map<std::filesystem::path, PlantedText> texts_;
};

Slips slips_at(const Places& places) {
  Slips slips;
  for (const auto& [path, file] : places) {
    slips.versions[path] = file_version(file.text);
    for (const Place& place : file.places) {
      const std::string_view before = std::string_view(file.text).substr(0, place.at);
      slips.all.push_back(
          {.file = path,
           .line = 1 + static_cast<std::size_t>(std::count(before.begin(), before.end(), '\n')),
           .column = before.size() - before.rfind('\n'),
           .change = place.change});
    }
  }
  return slips;
}

}  // namespace

PlantedText plant(const FilePlaces& file, std::size_t first_number) {
  // At one offset, inner slips close first and outer ones open first.
  enum Step : std::uint8_t { close, open, replace };
  std::vector<std::tuple<std::size_t, Step, std::size_t, std::size_t, std::size_t>> edits;
  for (std::size_t index = 0; index < file.places.size(); ++index) {
    const Place& place = file.places[index];
    edits.emplace_back(place.begin, open, ~place.end, index, index);
    if (!place.after.empty()) edits.emplace_back(place.end, close, ~place.begin, ~index, index);
    if (place.replaced != 0) edits.emplace_back(place.at, replace, 0, 0, index);
  }
  std::sort(edits.begin(), edits.end());

  PlantedText planted{.spans = std::vector<PlantedText::Span>(file.places.size())};
  std::string& text = planted.text;
  std::size_t copied = 0;
  for (const auto& [offset, step, nesting, tie, index] : edits) {
    const Place& place = file.places[index];
    PlantedText::Span& span = planted.spans[index];
    text += file.text.substr(copied, offset - copied);
    copied = offset + (step == replace ? place.replaced : 0);
    if (step == open) span.begin = text.size();
    for (const char letter : step == open    ? place.before
                             : step == close ? place.after
                                             : place.between)
      text += letter == '@' ? std::to_string(first_number + index) : std::string{letter};
    if (step == open) span.opened = text.size();
    span.end = text.size();
  }
  text += file.text.substr(copied);
  return planted;
}

Planted build_with_slips(const cli::SubjectChoice& subject, cli::BuildOptions build,
                         const PlantingOptions& options) {
  Places places = own_places(subject, options.only);
  if (places.empty()) {
    // If the table does not compile, that is the error to give.
    if (subject.needs_compiling()) cli::build_subject(subject, {});
    throw std::runtime_error(
        options.only.empty()
            ? "the table has no source to plant slips in: its code is in the standard library, or "
              "in a library that is already compiled"
            : "--only names no file that is compiled for the table and has a place for a slip");
  }
  if (!options.base.empty()) keep_changed_lines(places, options.base);
  const std::size_t found = count_of(places);
  if (options.sample) keep_sample(places, *options.sample, options.seed);
  const std::size_t chosen = count_of(places);

  // Which slips did not compile is kept, so that the next run needs no failed build to learn it.
  std::erase_if(places, [](const auto& file) { return file.second.places.empty(); });
  Arguments key{"rejected", Copies(places).folder};
  for (const Arguments& command : cli::parse_commands(subject)) key = cli::joined({key, command});
  const std::filesystem::path rejections = cli::CacheEntry(key, {}).folder() / "names";
  std::string rejected = cli::read_whole(rejections);
  while (true) {
    remove_places(places, [&](const std::string& name) { return cli::holds(rejected, name); });
    const Copies copies(places);
    build.overlay = {copies.flags, [&copies](const Arguments& command, const std::string& errors) {
                       copies.blame(command, errors);
                     }};
    try {
      Slips slips = slips_at(places);
      slips.places = found;
      slips.rejected = chosen - slips.all.size();
      Planted planted{cli::build_subject(subject, build),
                      copies.folder / fmt::format("slips-{}-{}.json", found, chosen)};
      save_slips(planted.slips, slips);
      return planted;
    } catch (const SlipsRejected& error) {
      fmt::print(stderr, "leaving out slips that do not compile: {}\n", error.names.size());
      rejected += fmt::format("{}\n", fmt::join(error.names, "\n"));
      write_file(rejections, rejected, false);
    }
  }
}

}  // namespace tablefuzz::mutate
