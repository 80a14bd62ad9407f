#include "tablefuzz/cli/options.h"

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>

#include "tablefuzz/script/script.h"

namespace tablefuzz::cli {
namespace {

const CLI::Validator not_empty(
    [](const std::string& text) { return text.empty() ? "is empty" : ""; }, "");

// CLI11 would read 010 as 8, and -1 or a number too long as the largest there is.
const CLI::Validator whole_number(
    [](std::string& text) -> std::string {
      std::uint64_t number = 0;
      const char* const end = text.data() + text.size();
      const auto [stop, error] = std::from_chars(text.data(), end, number);
      if (error != std::errc{} || stop != end) {
        return '"' + text + "\" is not a whole number from 0 to 2^64 - 1";
      }
      text = std::to_string(number);
      return "";
    },
    "");

constexpr const char* subject_group =
    "Subject: one of the first five (compiler and linker arguments follow --)";
constexpr const char* promise_group = "What the subject promises, and what is checked";

// An option whose value is the enumerator of that name.
template <class Enum, std::size_t count>
CLI::Option* add_choice(CLI::App& command, const char* name, std::optional<Enum>& choice,
                        const std::array<std::string_view, count>& names, const char* help) {
  const auto set = [&](const std::string& word) {
    choice = static_cast<Enum>(std::find(names.begin(), names.end(), word) - names.begin());
  };
  return command.add_option_function<std::string>(name, set, help)
      ->transform(
          CLI::IsMember(std::vector<std::string>(names.begin(), names.end()), CLI::ignore_case));
}

void add_subject_options(CLI::App& command, Options& options) {
  constexpr const char* group = subject_group;
  SubjectChoice& subject = options.subject;
  const std::array choices{
      command
          .add_option("--subject", subject.name,
                      "One of tablefuzz.toml, or a built-in one; see `list`")
          ->type_name("NAME")
          ->transform([](const std::string& name) { return CLI::detail::to_lower(name); }),
      command
          .add_option("--map", subject.map, "A class or template shaped like std::unordered_map")
          ->type_name("TEMPLATE"),
      command.add_option("--set", subject.set, "One shaped like std::unordered_set")
          ->type_name("TEMPLATE"),
      command.add_option("--adapter", subject.adapter, "A table of any other shape")
          ->type_name("FILE.cpp"),
      command.add_option("--lua", subject.lua, "A Lua interpreter, run in another process")
          ->type_name("COMMAND")};
  for (CLI::Option* choice : choices) choice->group(group)->check(not_empty);
  command
      .add_option("--include", subject.includes,
                  "The map's header: a path, or a name on the include path")
      ->type_name("HEADER")
      ->allow_extra_args(false)
      ->group(group);
}

void add_promise_options(CLI::App& command, Options& options) {
  constexpr const char* group = promise_group;
  Choices& choices = options.choices;
  add_choice(command, "--exceptions", choices.exceptions, exceptions_names,
             "What holds after an allocation, a hash or an element throws; none injects no failure")
      ->group(group);
  command
      .add_flag("--stable-references", choices.stable_references,
                "An entry keeps its address while it lives")
      ->group(group);
  command.add_flag("--stable-reserve", choices.stable_reserve, "No rehash after reserve")
      ->group(group);
  add_choice(command, "--order", choices.order, order_names, "The order of a traversal is promised")
      ->group(group);
  // A habit's value may have commas, as refuses-keys=0,-1 does.
  command
      .add_option("--habit", choices.habits,
                  "Accept a difference from the standard's containers (repeatable)")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->check(not_empty)
      ->group(group);
  command.add_flag("--strict", choices.strict, "Accept no habit")->group(group);
  command
      .add_option("--threads", choices.threads, "Make calls from this many threads at once, 2 to 4")
      ->type_name("N")
      ->transform(whole_number)
      ->check(CLI::Range(1, int{limits::calling_threads}).description(""))
      ->group(group);
  command.add_flag("--move-only", options.subject.move_only, "The map takes move-only values")
      ->group(group);
  command
      .add_flag("--cost", choices.cost,
                "Spend much of the search on cost, and add the rules on work")
      ->group(group);
  command
      .add_flag("--stress-jit", options.stress_jit,
                "With --lua: spend much of the search on code that a JIT compiles")
      ->group(group);
  command
      .add_option("--skip", choices.skip,
                  "Turn off an operation, a rule, a style word or a kind of elements (repeatable)")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->group(group);
}

void add_search_options(CLI::App& command, Options& options) {
  constexpr unsigned most_jobs = 256;
  command.add_option("--time", options.seconds, "How long to search (default: 30)")
      ->type_name("SECONDS")
      ->check(not_empty);
  command
      .add_option("--runs", options.runs, "Stop after this many scripts, however long they take")
      ->type_name("N")
      ->transform(whole_number);
  command.add_option("--seed", options.seed, "Repeat an earlier search (default: random)")
      ->type_name("N")
      ->transform(whole_number);
  command.add_option("--jobs", options.jobs, "Search in this many processes")
      ->type_name("N")
      ->transform(whole_number)
      ->check(CLI::Range(1U, most_jobs).description(""));
}

CLI::App& add_command(CLI::App& app, Options& options, Command command, const char* name,
                      const char* summary) {
  CLI::App& subcommand = *app.add_subcommand(name, summary);
  subcommand.callback([&options, command] { options.command = command; });
  add_subject_options(subcommand, options);
  add_promise_options(subcommand, options);
  // Every command takes these, so that one line of options serves them all.
  subcommand
      .add_option("--out", options.out, "Where findings and the corpus go (default: tablefuzz-out)")
      ->type_name("DIR")
      ->check(not_empty);
  subcommand
      .add_option("--known", options.known,
                  "Scripts, or folders of them, whose failures are no findings (repeatable)")
      ->type_name("PATH")
      ->allow_extra_args(false)
      ->check(not_empty);
  subcommand.add_flag("--keep-going", options.keep_going,
                      "Search on past failures, with one finding for each cause");
  subcommand.add_flag("--json", options.json, "Print the result as one JSON object");
  subcommand.add_option("--name-in-file", options.name_in_file)->group("");
  subcommand.add_option("--from-file", options.from_file)->allow_extra_args(false)->group("");
  subcommand.add_flag("--preview", options.preview)->group("");
  return subcommand;
}

void add_commands(CLI::App& app, Options& options) {
  const auto add = [&](Command command, const char* name, const char* summary) -> CLI::App& {
    return add_command(app, options, command, name, summary);
  };
  const auto with_paths = [&](CLI::App& command) -> CLI::App& {
    command.add_option("PATH", options.paths, "Scripts, or folders of them")->required();
    return command;
  };
  for (CLI::App* search :
       {&add(Command::fuzz, "fuzz", "Search for bugs, guided by coverage, and minimise them"),
        &add(Command::check, "check", "Search at random and exhaustively; needs no libFuzzer")}) {
    add_search_options(*search, options);
    search->add_option("PATH", options.paths,
                       "Scripts, or folders of them, to replay first and to start from");
  }
  with_paths(add(Command::replay, "replay", "Run saved scripts, each apart from the rest"))
      .add_option("--junit", options.junit, "Also write the results as JUnit XML")
      ->type_name("FILE")
      ->check(not_empty);
  with_paths(
      add(Command::minimise, "minimise", "Cut scripts to the shortest with the same failure"))
      .alias("minimize");
  CLI::App& show = add(Command::show, "show", "Print a saved input as text, or as a reproducer");
  show.add_option("FILE", options.paths, "A script in either form")->required()->expected(1);
  show.add_option("--as", options.show_as, "The form to print (default: text)")
      ->transform(CLI::IsMember({"text", "lua", "cpp"}, CLI::ignore_case));
  with_paths(
      add(Command::merge, "merge", "Shrink corpora without losing coverage or a failing input"))
      .add_flag("--edges-only", options.edges_only, "Keep only what covers the subject's code");
  add(Command::report, "report", "Write one HTML page on the campaign in --out");
  add(Command::list, "list", "Show the built-in subjects, or one subject, and what each promises");
  add_search_options(add(Command::init, "init", "Save a subject's options in tablefuzz.toml"),
                     options);
  add(Command::accept, "accept", "Save in tablefuzz.toml that a difference is by design")
      .add_option("HABIT", options.accepted, "(default: all that the last run in --out showed)")
      ->check(not_empty);
}

std::vector<OptionWords> words_in(const CLI::App& command) {
  std::vector<OptionWords> words;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_lnames().empty() || option == command.get_help_ptr()) continue;
    using Kind = OptionWords::Kind;
    const int most = option->get_items_expected_max();
    words.push_back({option->get_lnames().front(),
                     most == 0   ? Kind::flag
                     : most == 1 ? Kind::single
                                 : Kind::list,
                     option->get_group() == subject_group || option->get_group() == promise_group,
                     option->results()});
  }
  return words;
}

}  // namespace

void check_together(const Options& options) {
  const SubjectChoice& subject = options.subject;
  const std::array names{subject.name, subject.map, subject.set, subject.adapter, subject.lua};
  if (std::count(names.begin(), names.end(), "") + 1 < std::ssize(names)) {
    throw std::runtime_error("give only one of --subject, --map, --set, --adapter and --lua");
  }
  if (options.stress_jit && subject.lua.empty() && options.show_as != "lua") {
    throw std::runtime_error("--stress-jit goes with --lua or `show --as lua`");
  }
  if (subject.threads && !subject.lua.empty())
    throw std::runtime_error("--threads does not go with --lua");
  if (subject.needs_compiling()) return;
  if (!subject.includes.empty()) throw std::runtime_error("--include goes with --map or --set");
  if (subject.move_only) throw std::runtime_error("--move-only goes with --map");
  if (!subject.compiler_arguments.empty()) {
    throw std::runtime_error("compiler arguments after -- go with --map, --set or --adapter");
  }
}

std::optional<Options> parse_command_line(std::vector<std::string> arguments,
                                          void (*extend)(CLI::App&)) {
  Options options;
  const auto dashes = std::find(arguments.begin(), arguments.end(), "--");
  if (dashes != arguments.end())
    options.subject.compiler_arguments.assign(dashes + 1, arguments.end());
  arguments.erase(dashes, arguments.end());

  CLI::App app("Finds the bug in a hash table, cuts it to a few lines and hands you a test.",
               "tablefuzz");
  app.footer("Exit status: 0 nothing found, 1 a finding, 2 the command could not do its job.");
  app.set_version_flag("--version", "tablefuzz " TABLEFUZZ_VERSION);
  app.require_subcommand(0, 1);
  add_commands(app, options);
  if (extend != nullptr) extend(app);
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    if (app.get_subcommands().empty() && !arguments.empty()) {
      throw std::runtime_error("no command is called \"" + arguments.front() + "\"\n\n" +
                               app.help());
    }
    throw std::runtime_error(std::string(error.what()) + " (see --help)");
  }
  if (app.get_subcommands().empty()) throw std::runtime_error("give a command\n\n" + app.help());
  const CLI::App& command = *app.get_subcommands().front();
  if (command.get_option_no_throw("--subject") == nullptr) return std::nullopt;
  if (options.runs && command.count("--time") == 0) options.seconds = HUGE_VAL;
  options.subject.threads = options.choices.threads > 1;
  if (!(options.seconds >= 0))
    throw std::runtime_error("--time takes a number of seconds from 0 up");
  options.command_word = command.get_name();
  options.words = words_in(command);
  return options;
}

}  // namespace tablefuzz::cli
