// Where objects and programs are kept, each until a file that it was built from changes, or
// one appears that the compiler or the linker would now find.
//
// Sources are compared by their contents. Make and Ninja go by the time of the last change, and so
// would keep a stale program when an older copy of a header is put back.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "tablefuzz/build/installation.h"
#include "tablefuzz/build/text_files.h"

namespace tablefuzz::cli {

using Files = std::set<std::filesystem::path>;

// The folder for what one compile or link command builds. It is locked while this object lives.
class CacheEntry {
 public:
  // `command` chooses the folder. `parts` are the files of other entries that it reads.
  CacheEntry(const Arguments& command, const Arguments& parts);
  ~CacheEntry();
  CacheEntry(const CacheEntry&) = delete;
  CacheEntry& operator=(const CacheEntry&) = delete;

  const std::filesystem::path& folder() const { return folder_; }

  // The file that was built before, unless one of its inputs has changed since.
  std::optional<std::filesystem::path> fresh_file() const;
  // Renames the newly built file after its inputs' versions, and returns the new name.
  std::filesystem::path keep(const std::filesystem::path& file, Files inputs) const;

 private:
  std::filesystem::path name_for(const Files& inputs, const Files& sought,
                                 const std::vector<std::string>& findable) const;

  Arguments key_;
  std::string parts_;
  std::filesystem::path folder_;
  int lock_ = -1;
  std::filesystem::file_time_type opened_;
};

// What a file in the cache was last built from.
Files inputs_of_cached(const std::filesystem::path& file);

void remove_unused_from_cache();

}  // namespace tablefuzz::cli
