#include "tablefuzz/build/project_flags.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "tablefuzz/build/include_scanner.h"
#include "tablefuzz/build/tools.h"
#include "tablefuzz/sandbox/process.h"

namespace tablefuzz::cli {

namespace fs = std::filesystem;

namespace {

bool is_same_file(const fs::path& first, const fs::path& second) {
  std::error_code missing;
  return fs::equivalent(first, second, missing);
}

// From the working folder, if it is below that.
std::string shown_path(const fs::path& file) {
  const std::string relative = fs::proximate(file);
  return relative.starts_with("..") ? file.lexically_normal().string() : relative;
}

// An entry that may use the table.
struct Candidate {
  const CompileEntry* entry;
  EntryFlags flags;
  bool is_given = false;  // the user gave its source after --
};

class EntrySearch {
 public:
  EntrySearch(const SubjectChoice& choice, const std::vector<CompileEntry>& entries)
      : choice_(choice) {
    for (const CompileEntry& entry : entries) {
      if (std::error_code unfit; !fs::exists(entry.file, unfit)) continue;
      const Arguments& given = choice.compiler_arguments;
      candidates_.push_back({&entry, sort_flags(entry),
                             std::any_of(given.begin(), given.end(), [&](const std::string& word) {
                               return is_same_file(word, entry.file);
                             })});
    }
  }

  bool has_candidates() const { return !candidates_.empty(); }

  // Null if no entry uses the table.
  const Candidate* find() {
    for (const Candidate& each : candidates_) {
      if (is_same_file(each.entry->file, choice_.adapter)) return &each;
    }
    for (std::string name : choice_.includes) {
      constexpr const char* edges = " \t\r\n<>\"";
      name.erase(name.find_last_not_of(edges) + 1).erase(0, name.find_first_not_of(edges));
      wanted_.push_back({name, fs::current_path()});
    }
    if (wanted_.empty() && !choice_.adapter.empty())
      want_headers_of({fs::canonical(choice_.adapter)});
    for (const Wanted& wanted : wanted_) sought.push_back(wanted.name);
    // A header that only wraps the table, for tablefuzz's sake, is in no entry. Those that it
    // includes may be.
    for (; !wanted_.empty(); want_headers_of(wanted_files())) {
      if (const Candidate* found = find_user_of_wanted()) return found;
    }
    // An adapter may itself declare the functions of a source that comes with it.
    const auto given = std::find_if(candidates_.begin(), candidates_.end(),
                                    [](const Candidate& each) { return each.is_given; });
    return choice_.adapter.empty() || given == candidates_.end() ? nullptr : &*given;
  }

  // Whether only the folder of the entry's source lets the compiler find one of the headers.
  bool needs_sources_folder(const Candidate& candidate) {
    return std::any_of(wanted_.begin(), wanted_.end(), [&](const Wanted& wanted) {
      return scanner_.find({wanted.name, true}, wanted.folder, candidate.flags.search_path) !=
             header_for(wanted, candidate);
    });
  }

  Arguments sought;  // the names of the headers that `find` first looked for

 private:
  using Header = IncludeScanner::Header;
  using Reach = IncludeScanner::Reach;

  // A header of the table, as the user or their adapter names it from that folder.
  struct Wanted {
    std::string name;
    fs::path folder;
  };

  // Only the project's own headers count, since any source may include <vector>.
  void want_headers_of(const Files& files) {
    wanted_.clear();
    for (const fs::path& file : files) {
      if (!opened_.insert(file).second) continue;
      for (const IncludeLine& line : include_lines(read_whole(file))) {
        const Wanted wanted{line.name, file.parent_path()};
        if (!line.name.starts_with("tablefuzz/") && !files_of(wanted).empty())
          wanted_.push_back(wanted);
      }
    }
  }

  // The project's files that the name stands for, under one entry or another.
  Files files_of(const Wanted& wanted) {
    Files files;
    for (const Candidate& each : candidates_) {
      const Header header = header_for(wanted, each);
      if (IncludeScanner::is_projects(header)) files.insert(*header);
    }
    return files;
  }

  Files wanted_files() {
    Files files;
    for (const Wanted& wanted : wanted_) files.merge(files_of(wanted));
    return files;
  }

  // Of the entries that include the most of them, the preferred one that does so most directly.
  const Candidate* find_user_of_wanted() {
    std::stable_sort(candidates_.begin(), candidates_.end(),
                     [this](const Candidate& left, const Candidate& right) {
                       return preference(left) > preference(right);
                     });
    const Candidate* best = nullptr;
    std::size_t most = 0;
    for (const Reach reach : {Reach::direct, Reach::certain}) {
      for (const Candidate& each : candidates_) {
        if (most == wanted_.size()) break;
        const std::size_t count =
            count_wanted(each, scanner_.headers_of(*each.entry, each.flags, reach));
        if (count > most) std::tie(best, most) = std::pair(&each, count);
      }
    }
    return best != nullptr ? best : find_by_preprocessor();
  }

  // A map is C++. After that, the table's own source is best: one that the user gave, or one that
  // is named after the header.
  std::tuple<bool, bool, bool> preference(const Candidate& candidate) const {
    const fs::path stem = candidate.entry->file.stem();
    return {!candidate.entry->is_c() || !choice_.adapter.empty(), candidate.is_given,
            std::any_of(wanted_.begin(), wanted_.end(),
                        [&](const Wanted& each) { return fs::path(each.name).stem() == stem; })};
  }

  Header header_for(const Wanted& wanted, const Candidate& candidate) {
    const SearchPath& path = candidate.flags.search_path;
    const Header header = scanner_.find({wanted.name, true}, wanted.folder, path);
    if (header->starts_with('/')) return header;
    return scanner_.find({wanted.name, true}, candidate.entry->file.parent_path(), {});
  }

  std::size_t count_wanted(const Candidate& candidate, const std::set<Header>& reached) {
    return std::count_if(wanted_.begin(), wanted_.end(), [&](const Wanted& wanted) {
      return reached.contains(header_for(wanted, candidate));
    });
  }

  // For a table that is included under an #if, or by a macro. The likelier entries go first.
  const Candidate* find_by_preprocessor() {
    constexpr std::size_t most_runs = 100;
    const Header by_macro = scanner_.find({}, {}, {});
    std::vector<const Candidate*> likely;
    std::vector<const Candidate*> others;
    for (const Candidate& each : candidates_) {
      const std::set<Header> reached =
          scanner_.headers_of(*each.entry, each.flags, Reach::possible);
      if (count_wanted(each, reached) != 0) {
        likely.push_back(&each);
      } else if (reached.contains(by_macro)) {
        others.push_back(&each);
      }
    }
    likely.insert(likely.end(), others.begin(), others.end());
    likely.resize(std::min(likely.size(), most_runs));
    const auto found = std::find_if(likely.begin(), likely.end(), [this](const Candidate* each) {
      return preprocessor_reads_table(*each);
    });
    return found == likely.end() ? nullptr : *found;
  }

  bool preprocessor_reads_table(const Candidate& candidate) {
    EntryFlags flags = candidate.flags;
    keep_supported(flags);
    // With -MG it goes on past a header that the project's build has yet to generate.
    Child child(joined({{toolchain().cxx_compiler, candidate.entry->is_c() ? "-xc" : "-xc++"},
                        flags.preprocessor,
                        flags.language,
                        {"-w", "-M", "-MG", candidate.entry->file}}));
    child.wait();
    const Files read = parse_depfile(child.output);
    return std::any_of(wanted_.begin(), wanted_.end(), [&](const Wanted& wanted) {
      const std::string& header = *header_for(wanted, candidate);
      return std::any_of(read.begin(), read.end(), [&](const fs::path& file) {
        return header.starts_with('/') ? is_same_file(file, header)
                                       : file.native().ends_with('/' + header);
      });
    });
  }

  const SubjectChoice& choice_;
  IncludeScanner scanner_;
  std::vector<Candidate> candidates_;  // the entries whose source exists
  std::vector<Wanted> wanted_;
  Files opened_;
};

void check_response_files(const fs::path& database, const CompileEntry& entry) {
  if (entry.missing_response_files.empty()) return;
  throw std::runtime_error(fmt::format(
      "{}: the flags of {} are in {}, which does not exist; build the project first",
      database.string(), shown_path(entry.file), shown_path(entry.missing_response_files.front())));
}

std::string why_no_entry(const std::vector<CompileEntry>& entries, const EntrySearch& search) {
  if (entries.empty()) return "it has no entries";
  if (!search.has_candidates()) {
    return fmt::format("none of its sources exists, such as {}; generate it again on this machine",
                       entries.front().file.string());
  }
  if (search.sought.empty())
    return "no entry can be told to use the table; name the table's header with --include";
  return fmt::format(
      "no entry uses {}, directly or through other headers. Configure the project with a source "
      "that does, such as a test, or give the flags after --",
      fmt::join(search.sought, " or "));
}

std::string line_of_flags(std::string_view label, const Arguments& flags) {
  if (flags.empty()) return "";
  std::string line = fmt::format("  {}:", label);
  for (const std::string& flag : flags) line += ' ' + shell_quoted(flag);
  return line + '\n';
}

}  // namespace

ProjectFlags project_flags(const SubjectChoice& choice) {
  fs::path database = choice.compile_commands;
  if (fs::is_directory(database)) database /= "compile_commands.json";
  if (!choice.adapter.empty() && !fs::is_regular_file(choice.adapter))
    throw std::runtime_error("no such file: " + choice.adapter);
  const std::vector<CompileEntry> entries = read_compile_commands(database);
  EntrySearch search(choice, entries);
  const Candidate* const found = search.find();
  if (found == nullptr) {
    for (const CompileEntry& entry : entries) check_response_files(database, entry);
    throw std::runtime_error(database.string() + ": " + why_no_entry(entries, search));
  }
  const CompileEntry& entry = *found->entry;
  check_response_files(database, entry);

  EntryFlags sorted = found->flags;
  keep_supported(sorted);
  Arguments flags = joined({sorted.preprocessor, sorted.language});
  if (search.needs_sources_folder(*found))
    flags.push_back("-idirafter" + fs::canonical(entry.file).parent_path().string());
  return {flags, fmt::format("flags from the entry for {} in {}\n{}{}", shown_path(entry.file),
                             database.string(), line_of_flags("taken", flags),
                             line_of_flags("left out", sorted.left_out))};
}

}  // namespace tablefuzz::cli
