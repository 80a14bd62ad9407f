// Which of a project's compiler arguments the table gets. Only those of a known kind are taken:
// include paths, macros, the standard, the dialect and the instruction sets. So none can load a
// plugin, name a program, write a file or turn a sanitizer off.
#pragma once

#include "tablefuzz/build/compile_entry.h"

namespace tablefuzz::cli {

// Where a compiler looks for headers, in its order. All paths are absolute.
struct SearchPath {
  std::vector<std::filesystem::path> quoted;  // only for #include "name"
  std::vector<std::filesystem::path> folders;
  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 that the compiler compares with.
  auto operator<=>(const SearchPath&) const = default;
};

struct EntryFlags {
  Arguments preprocessor;  // these hold in any folder
  Arguments language;
  // The rest, without those for warnings, optimisation, debugging and output.
  Arguments left_out;

  SearchPath search_path;
  std::vector<std::string> forced_headers;  // by -include
};

EntryFlags sort_flags(const CompileEntry& entry);

// Asks our compiler about the language flags. It leaves out those that the compiler lacks, such as
// GCC's own, and those for instructions that this processor lacks, which would look like a crash.
void keep_supported(EntryFlags& flags);

}  // namespace tablefuzz::cli
