#include "tablefuzz/cli/subject_selection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tablefuzz/build/installation.h"
#include "tablefuzz/build/project_flags.h"
#include "tablefuzz/campaign/folder.h"
#include "tablefuzz/cli/commands.h"
#include "tablefuzz/report/report.h"
#include "tablefuzz/script/load.h"

namespace tablefuzz::cli {
namespace {

namespace fs = std::filesystem;

Options with_option(Options options, const char* name, const std::string& value) {
  options.words[name] = {value};
  return parsed_again(options);
}

Options for_named_subject(const Options& options, const ProjectFile& file) {
  const SubjectChoice& subject = options.subject;
  if (const auto found = file.find_name(subject.name)) return with_file(options, file, *found);
  // A --map or --set with no --include takes the headers of the file's only subject.
  if (const auto names = file.names();
      names.size() == 1 && !(subject.map + subject.set).empty() && subject.includes.empty()) {
    Options inheriting = with_file(options, file, names.front());
    if (!inheriting.subject.includes.empty()) return inheriting;
  }
  return with_file(options, file);
}

Options for_default_subject(const Options& options, const ProjectFile& file) {
  const std::vector<std::string> names = file.names();
  if (names.size() > 1) {
    throw std::runtime_error(fmt::format("{} has several subjects; give --subject with one of {}",
                                         file.path().string(), fmt::join(names, ", ")));
  }
  return with_file(options, file, names.empty() ? "" : names.front());
}

Options for_report(const Options& options, const ProjectFile& file) {
  const std::vector<std::string> names = file.names();
  const Options plain = with_file(options, file, names.size() == 1 ? names.front() : "");
  return by_saved_name(options, file, report::campaign_subject(plain.out)).value_or(plain);
}

// What a saved script says that it needs.
struct Needs {
  std::string subject;
  bool threads = false;
  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 that the compiler compares with.
  auto operator<=>(const Needs&) const = default;
};

struct Group {
  std::vector<fs::path> files;
  int threads = 1;
};

std::string subject_of(const SavedScript& saved, const ProjectFile& file) {
  const std::vector<std::string>& subjects = saved.origin.subjects;
  if (subjects.size() == 1) return subjects.front();
  if (subjects.size() > 1) {
    throw std::runtime_error(fmt::format("{} was found on one of {}; name its subject",
                                         saved.file.string(), fmt::join(subjects, ", ")));
  }
  if (file.names().empty() && absolute(saved.file).parent_path().filename() == "findings")
    throw std::runtime_error(saved.file.string() +
                             " does not say what it was found on; name its subject");
  return "";
}

std::vector<Options> for_scripts(const Options& options, const ProjectFile& file) {
  const bool is_named = options.subject.given();
  std::map<Needs, Group> groups;
  for (const fs::path& input : inputs_of(options)) {
    std::optional<SavedScript> saved;
    try {
      // A pipe can be read only once.
      if (!fs::is_fifo(input)) saved = load_finding(input);
    } catch (const ScriptError&) {
      // It is reported with the other wrong inputs.
    }
    const int threads = saved ? saved->threads() : 1;
    std::string subject = saved && !is_named ? subject_of(*saved, file) : "";
    if (subject.empty() && !is_named && file.names().size() == 1) subject = file.names().front();
    Group& group = groups[{subject, threads > 1 && options.choices.threads == 1}];
    group.files.push_back(input);
    group.threads = std::max(group.threads, threads);
  }

  std::vector<Options> chosen;
  for (const auto& [needs, group] : groups) {
    Options own = options;
    if (groups.size() > 1) own.paths = group.files;
    if (needs.threads) own = with_option(own, "threads", std::to_string(group.threads));
    if (needs.subject.empty()) {
      chosen.push_back(is_named ? for_named_subject(own, file) : for_default_subject(own, file));
    } else if (const std::optional<Options> found = by_saved_name(own, file, needs.subject)) {
      chosen.push_back(*found);
    } else {
      throw std::runtime_error(fmt::format(
          "{} was found on {}; give that subject's options, or name it once with `tablefuzz init`",
          group.files.front().string(), needs.subject));
    }
  }
  if (chosen.size() > 1 && options.json && !options.all) {
    std::vector<std::string> names;
    names.reserve(chosen.size());
    for (const Options& each : chosen)
      names.push_back(subject_names(each).front() +
                      (each.subject.threads ? " with --threads" : ""));
    throw std::runtime_error(fmt::format(
        "--json describes one subject, and these scripts are for {}", fmt::join(names, ", ")));
  }
  return chosen;
}

}  // namespace

Options with_project_flags(Options options) {
  if (options.subject.compile_commands.empty()) return options;
  const ProjectFlags taken = project_flags(options.subject);
  fmt::print(stderr, "{}", taken.note);
  Words& flags = options.words["flags"];
  flags.insert(flags.begin(), taken.flags.begin(), taken.flags.end());
  // A finding's replay command then leaves them out, as it does those of tablefuzz.toml.
  Words& from_file = options.words["from-file"];
  from_file.insert(from_file.end(), taken.flags.size(), "flags");
  return parsed_again(options);
}

bool is_built_in(const std::string& name) {
  const std::vector<std::string> names = Installation::of_this_command().subject_names();
  return std::count(names.begin(), names.end(), name) != 0;
}

std::optional<Options> by_saved_name(const Options& options, const ProjectFile& file,
                                     const std::string& name) {
  if (const auto found = file.find_name(name)) return with_file(options, file, *found);
  for (const std::string& each : file.names()) {
    const Options candidate = with_file(options, file, each);
    const std::vector<std::string> names = subject_names(candidate);
    if (std::count(names.begin(), names.end(), name) != 0) return candidate;
  }
  if (is_built_in(name)) return with_file(with_option(options, "subject", name), file);
  return std::nullopt;
}

std::vector<Options> select_subjects(const Options& options, const ProjectFile& file) {
  const bool is_named = options.subject.given();
  // Plain Lua needs no subject.
  if (options.show_as == "lua" && !is_named) return {options};
  if (!searches(options) && !options.paths.empty()) return for_scripts(options, file);
  if (is_named) return {for_named_subject(options, file)};
  if (options.command == Command::report) return {for_report(options, file)};
  if (options.command == Command::list && file.names().size() > 1) return {options};
  return {for_default_subject(options, file)};
}

}  // namespace tablefuzz::cli
