// `accept`: decides which habits go to which subject, and writes them to tablefuzz.toml.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tablefuzz/campaign/folder.h"
#include "tablefuzz/check/habits.h"
#include "tablefuzz/cli/habits_in_toml.h"
#include "tablefuzz/cli/subject_selection.h"
#include "tablefuzz/sandbox/process.h"

namespace tablefuzz::cli {
namespace {

using Names = std::vector<std::string>;

bool has_name(const Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

struct LastRun {
  std::string subject;
  Names differences;
};

// The last search in the options' --out. If `subject` lists a subject's names, only its searches
// count.
std::optional<LastRun> last_run(const Options& options, const Names& subject = {}) {
  if (!std::filesystem::exists(options.out / "campaign.json")) return std::nullopt;
  const Folder folder(options.out);
  const std::string latest = folder.latest_subject();
  if (subject.empty() || has_name(subject, latest))
    return LastRun{latest, folder.tally(latest).differences};
  for (const std::string& name : subject) {
    const Tally tally = folder.tally(name);
    if (tally.scripts != 0 || !tally.differences.empty()) return LastRun{name, tally.differences};
  }
  return std::nullopt;
}

// The options of the subject that gets the habits, and those habits.
struct Acceptance {
  Options options;
  Names habits;
  Names added = {};  // those that it did not have
};

Acceptance choose_habits(const Options& given, const ProjectFile& file) {
  Names named = given.accepted;
  named.insert(named.end(), given.choices.habits.begin(), given.choices.habits.end());
  make_plan({}, {.habits = named});

  const Names subjects = file.names();
  const bool is_settled = given.subject.given() || (!named.empty() && subjects.size() <= 1);
  const Options options =
      is_settled ? select_subjects(given, file).front()
                 : with_file(given, file, subjects.size() == 1 ? subjects.front() : "");
  if (is_settled && !named.empty()) return {options, named};

  const std::optional<LastRun> run =
      last_run(options, is_settled ? subject_names(options) : Names());
  // With several subjects, named habits go to that of the last run only if it showed them.
  const auto was_shown = [&](const std::string& habit) {
    return run && has_name(run->differences, habit);
  };
  if (!std::all_of(named.begin(), named.end(), was_shown)) {
    throw std::runtime_error(fmt::format("{} has several subjects; give --subject with one of {}",
                                         file.path().string(), fmt::join(subjects, ", ")));
  }
  if (!run) {
    throw std::runtime_error(fmt::format(
        "{} holds no run{}; run `tablefuzz fuzz` first, give its --out, or name the habits",
        options.out.string(), is_settled ? " of " + subject_names(options).front() : ""));
  }
  // The folder may be a stranger's, so refuse any name in it that is not a habit's.
  make_plan({}, {.habits = run->differences});
  const Names habits = named.empty() ? run->differences : named;
  if (is_settled) return {options, habits};
  if (const auto found = by_saved_name(given, file, run->subject)) return {*found, habits};
  Options unnamed = given;
  unnamed.subject.name = run->subject;
  return {unnamed, habits};
}

std::runtime_error not_in_file(const Acceptance& chosen, const ProjectFile& file) {
  std::string options;
  for (const std::string& habit : chosen.habits) options += " --habit " + shell_quoted(habit);
  return std::runtime_error(fmt::format(
      "{0}. Add these options to each run:\n\n "
      "{1}\n\nor save them once, with the options that name your table:\n\n"
      "  tablefuzz init --map TEMPLATE --include HEADER{1}",
      file.path().empty() ? "there is no tablefuzz.toml to keep habits in"
                          : fmt::format("{} is no subject of {}", label_of(chosen.options.subject),
                                        file.path().string()),
      options));
}

// For --all: each subject of the file that has been searched, with what its last search showed.
std::vector<Acceptance> choose_for_all(const Options& given, const ProjectFile& file) {
  if (given.subject.given() || !given.accepted.empty() || !given.choices.habits.empty()) {
    throw std::runtime_error(
        "--all accepts what each subject's last search showed, so name no subject or habit");
  }
  std::vector<Acceptance> all;
  for (const std::string& name : file.names()) {
    Options own = given;
    own.words["subject"] = {name};
    own = parsed_again(own);
    const Options options = select_subjects(own, file).front();
    if (last_run(options, subject_names(options))) all.push_back(choose_habits(own, file));
  }
  if (all.empty())
    throw std::runtime_error(
        "no subject of tablefuzz.toml has a run; run `tablefuzz fuzz --all` first");
  return all;
}

// Adds the habits to `text`, which is the file's.
void add_habits(Acceptance& chosen, const ProjectFile& file, std::string& text) {
  const std::string& subject = chosen.options.name_in_file;
  if (subject.empty() && !chosen.habits.empty()) throw not_in_file(chosen, file);
  Names in_force;
  const auto put_in_force = [&in_force](const std::string& habit) {
    std::erase_if(in_force, [&](const std::string& older) { return replaces(habit, older); });
    in_force.push_back(habit);
  };
  std::ranges::for_each(file.habits_of(subject), put_in_force);
  for (const std::string& habit : chosen.habits) {
    if (covers(in_force, habit)) continue;
    text = with_habit(text, subject, habit);
    put_in_force(habit);
    chosen.added.push_back(habit);
  }
}

void say_accepted(const Acceptance& chosen, const ProjectFile& file, std::FILE* messages) {
  const auto& [options, habits, added] = chosen;
  if (habits.empty()) {
    fmt::print(
        messages,
        "nothing to accept: the last run{} showed no difference, and a bug cannot be accepted\n",
        options.all ? " of " + options.name_in_file : "");
    return;
  }
  fmt::print(messages, "[subject.{}] of {} {} accepts {}\n", options.name_in_file,
             file.path().string(), added.empty() ? "already" : "now",
             fmt::join(added.empty() ? habits : added, ", "));
  if (options.choices.strict) fmt::print(stderr, "under --strict, no habit counts\n");
}

}  // namespace

int accept_command(const Options& options, const ProjectFile& file) {
  std::vector<Acceptance> all =
      options.all ? choose_for_all(options, file) : std::vector{choose_habits(options, file)};
  std::string text = file.text();
  for (Acceptance& chosen : all) add_habits(chosen, file, text);
  if (text != file.text()) save_project_file(file.path(), text);

  nlohmann::ordered_json result{{"path", file.path().string()}};
  for (const Acceptance& chosen : all) {
    say_accepted(chosen, file, options.json ? stderr : stdout);
    nlohmann::ordered_json& object = options.all ? result["subjects"].emplace_back() : result;
    object["subject"] = chosen.options.name_in_file;
    object["accepted"] = chosen.added;
  }
  if (options.json)
    fmt::print("{}\n", result.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  return exit_passed;
}

}  // namespace tablefuzz::cli
