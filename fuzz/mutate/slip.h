// This folder measures what a pass is worth. It plants small slips in the table's own source, and
// counts how many of them a brief search catches.
//
// The command parses the source with libclang (syntax.h), finds the places for slips (places.h) and
// keeps those of the table's own files (own_source.h). It then compiles copies of those files, in
// which every slip is behind a switch (planting.h, prelude.h). So there is one build, and the
// user's files are only read.
//
// In the program that this gives, a survey runs scripts with every switch off, and notes which
// slips each reaches (survey.h). Each slip is then switched on in a process of its own, and tried
// with those scripts and with new ones made from them (trials.h). A Journal keeps each verdict.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tablefuzz::mutate {

enum class Fate : std::uint8_t {
  unjudged,
  caught,
  never_run,
  same_value,  // it ran, and always gave the value that the original gives
  unnoticed,   // it gave another value, and no check failed
  // It is in a template, and ran only with types that it does not fit, as a changed `+` on strings.
  // It does not count.
  misfit,
};

struct Slip {
  std::string file;  // an absolute path
  std::size_t line = 0;
  std::size_t column = 0;
  std::string change;  // such as "replace `i < n` with `i <= n`"
  Fate fate = Fate::unjudged;

  bool survived() const { return fate == Fate::never_run || survived_a_run(); }
  bool survived_a_run() const { return fate == Fate::same_value || fate == Fate::unnoticed; }
};

// The slips of one build, in the order of their switches.
struct Slips {
  std::string subject;
  std::vector<Slip> all;
  std::map<std::string, std::string> versions;  // a digest of each file, as it was read
  std::size_t places = 0;                       // how many there were before --sample chose
  std::size_t rejected = 0;                     // left out because they do not compile

  std::size_t count(Fate fate) const;
  std::size_t survivors() const;
  std::size_t judged() const { return count(Fate::caught) + survivors(); }
};

std::string file_version(std::string_view contents);
// The file's path from the working folder, if it is under that.
std::string shown_path(const std::string& file);

// Where a campaign's folder keeps the slips of the latest `mutate` that finished.
inline std::filesystem::path results_file(const std::filesystem::path& out) {
  return out / "slips" / "results.json";
}
void save_slips(const std::filesystem::path& file, const Slips& slips);
// Nothing if the file is missing or damaged.
std::optional<Slips> load_slips(const std::filesystem::path& file);

// What --json prints.
std::string result_json(const Slips& slips);

}  // namespace tablefuzz::mutate
