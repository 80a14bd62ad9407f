// tablefuzz.toml: subjects by name, each with its options.
#pragma once

#include <map>

#include "tablefuzz/cli/options.h"

namespace tablefuzz::cli {

class ProjectFile {
 public:
  // The one in the working folder or the nearest above it; with none, it has no subject. Throws
  // std::runtime_error, as "FILE:LINE: cause", for anything wrong in it.
  static ProjectFile find();

  const std::filesystem::path& path() const { return path_; }
  const std::string& text() const { return text_; }
  std::vector<std::string> names() const;
  // The name as the file spells it, in whatever case it is given.
  std::optional<std::string> find_name(const std::string& name) const;
  // Those above all subjects, and then those of the subject, if a name is given.
  std::vector<std::string> habits_of(const std::string& name) const;

  // The options, with what they leave open taken from the subject of that name, and from the keys
  // above all subjects. With no name, from those alone.
  Options apply(Options options, const std::string& name = "") const;

 private:
  // The values of each key, with paths that hold in the working folder.
  using Keys = std::map<std::string, std::vector<std::string>>;

  std::filesystem::path path_;
  std::string text_;
  Keys shared_;
  std::map<std::string, Keys> subjects_;
};

// Replaces the file whole or not at all, through any link, and keeps its owner and mode.
void save_project_file(const std::filesystem::path& path, const std::string& text);

// `init`: adds the options' subject to the file in the working folder.
int init_command(const Options& options);

}  // namespace tablefuzz::cli
