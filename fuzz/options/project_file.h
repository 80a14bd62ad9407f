// Reads tablefuzz.toml, which names subjects and gives each its options.
#pragma once

#include <stdexcept>

#include "tablefuzz/options/option_info.h"

namespace tablefuzz {

inline constexpr const char* project_file_name = "tablefuzz.toml";

// The options that each name a table. A subject has one of them.
inline const Words table_options{"subject", "map", "set", "adapter", "lua", "driver"};

class ProjectFile {
 public:
  // The keys under one [subject.NAME], or those above all subjects.
  struct Section {
    OptionWords words;                      // with paths that hold in the working folder
    std::map<std::string, unsigned> lines;  // of each key, by its option's name
    unsigned heading_line = 0;
  };

  // Stands for no file, and has no subjects.
  ProjectFile() = default;
  // Throws error() for wrong syntax, an unknown key or a value of the wrong type.
  explicit ProjectFile(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  const std::string& text() const { return text_; }
  // "FILE:LINE: cause"
  std::runtime_error error(unsigned line, const std::string& cause) const;

  Words names() const;
  // The subject's name as the file spells it. Case is ignored.
  std::optional<std::string> find_name(const std::string& name) const;
  // The empty name gives the keys above all subjects.
  const Section& section(const std::string& name) const { return sections_.at(name); }
  // The habits above all subjects, and then those of the named one.
  Words habits_of(const std::string& name) const;

  // Fills in the options that `given` leaves open: first from the named subject, and then from the
  // keys above all subjects. Habits and flags add up instead. The name may be empty.
  OptionWords merged_with(OptionWords given, const std::string& name) const;

 private:
  std::filesystem::path path_;
  std::string text_;
  std::map<std::string, Section> sections_{{"", {}}};
};

}  // namespace tablefuzz
