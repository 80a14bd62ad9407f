// Follows #include lines by reading them, which is far quicker than running a preprocessor over
// every source of a project. It evaluates no condition and expands no macro, and says where that
// leaves it unsure.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "tablefuzz/build/entry_flags.h"

namespace tablefuzz::cli {

struct IncludeLine {
  std::string name;  // empty if a macro gives it
  bool is_quoted = false;
  bool is_conditional = false;  // it stands in an #if, other than the file's include guard
};

std::vector<IncludeLine> include_lines(std::string_view source);

// It reads each file once, and looks each name up once for each search path.
class IncludeScanner {
 public:
  // A file's canonical path. For a header that was not found, such as <vector>, its name. Equal
  // ones are the same object.
  using Header = const std::string*;
  enum class Reach : std::uint8_t {
    direct,    // the source's own unconditional lines
    certain,   // also those of each header that it reaches
    possible,  // conditional lines too; a name that a macro gives is the empty header
  };

  // What the line stands for in a file of that folder.
  Header find(const IncludeLine& line, const std::filesystem::path& folder, const SearchPath& path);
  std::set<Header> headers_of(const CompileEntry& entry, const EntryFlags& flags, Reach reach);

  // Whether it was found, and is none of the system's.
  static bool is_projects(Header header);

 private:
  struct Inclusion {
    Header header;
    bool is_conditional;
  };
  Header header_at(const std::filesystem::path& file);

  std::set<std::string> headers_;
  std::map<std::string, Header> by_path_;  // null where there is no file
  std::map<Header, std::vector<IncludeLine>> lines_;
  std::map<SearchPath, std::map<Header, std::vector<Inclusion>>> inclusions_;
};

}  // namespace tablefuzz::cli
