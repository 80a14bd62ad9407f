#include "tablefuzz/cli/options.h"

#include <CLI/CLI.hpp>
#include <cmath>

namespace tablefuzz::cli {
namespace {

constexpr const char* subject_group =
    "Subject: one of the first six (compiler and linker arguments follow --)";
constexpr const char* promise_group = "What the subject promises, and what is checked";

// Tells CLI11 to store the option in `member`.
template <class Member>
CLI::Option* bind_option(CLI::App& command, const OptionInfo& option, Member& member) {
  const std::string name = "--" + std::string(option.name);
  const std::string help(option.help);
  if constexpr (std::is_same_v<Member, bool>) {
    return command.add_flag(name, member, help);
  } else if constexpr (OptionalEnum<Member>) {
    const auto set = [&member, words = option.words](const std::string& word) {
      const auto index = std::find(words.begin(), words.end(), word) - words.begin();
      member = static_cast<typename Member::value_type>(index);
    };
    return command.add_option_function<std::string>(name, set, help);
  } else {
    return command.add_option(name, member, help);
  }
}

// Tells CLI11 how the option's values are checked, and how --help shows it.
void describe_option(CLI::Option& bound, const OptionInfo& option) {
  if (option.row == OptionInfo::Row::subject) {
    bound.group(subject_group);
  } else if (option.describes_subject()) {
    bound.group(promise_group);
  } else if (option.is_internal) {
    bound.group("");
  }
  if (option.kind == OptionInfo::Kind::flag) return;
  bound.type_name(option.words.empty() ? std::string(option.value)
                                       : '{' + CLI::detail::join(option.words, ",") + '}');
  // By itself CLI11 would read 010 as 8, and -1 or too long a number as the largest there is.
  bound.transform(
      CLI::Validator([option](std::string& value) { return check_value(option, value); }, ""));
  if (option.kind == OptionInfo::Kind::list) bound.allow_extra_args(false);
  if (option.splits_at_commas) bound.delimiter(',');
}

void add_options(CLI::App& command, Options& options) {
  const auto add = [&](const OptionInfo& option, auto& member) {
    // The flags follow `--`, and parse_command_line takes them off before CLI11 sees the line.
    if (option.name != "flags" && option.is_taken_by(command.get_name()))
      describe_option(*bind_option(command, option, member), option);
  };
#define SUBJECT(type, member, initial, ...) \
  add(TABLEFUZZ_OPTION_INFO(subject, type, member, __VA_ARGS__), options.subject.member);
#define CHOICE(type, member, initial, ...) \
  add(TABLEFUZZ_OPTION_INFO(choice, type, member, __VA_ARGS__), options.choices.member);
#define RUN(type, member, initial, ...) \
  add(TABLEFUZZ_OPTION_INFO(run, type, member, __VA_ARGS__), options.member);
  TABLEFUZZ_OPTIONS(SUBJECT, CHOICE, RUN, TABLEFUZZ_OPTION_NONE)
#undef SUBJECT
#undef CHOICE
#undef RUN
}

// Adding a command's options is slow, so only a command that is among the arguments gets them.
void add_commands(CLI::App& app, Options& options, const Words& arguments) {
  const auto is_typed = [&arguments](std::string_view name) {
    return std::any_of(arguments.begin(), arguments.end(), [name](const std::string& word) {
      return word == name || (word == "minimize" && name == "minimise");
    });
  };
  const auto add = [&](Command command, const char* name, const char* summary) -> CLI::App& {
    CLI::App& subcommand = *app.add_subcommand(name, summary);
    subcommand.callback([&options, command] { options.command = command; });
    if (is_typed(name)) add_options(subcommand, options);
    return subcommand;
  };
  const auto with_paths = [&](CLI::App& command) -> CLI::App& {
    command.add_option("PATH", options.paths, "Scripts, or folders of them")->required();
    return command;
  };
  for (CLI::App* search :
       {&add(Command::fuzz, "fuzz", "Search for bugs, guided by coverage, and minimise them"),
        &add(Command::check, "check", "Search at random and exhaustively; needs no libFuzzer"),
        &add(Command::mutate, "mutate",
             "Plant slips in the table's source, and count those caught")}) {
    search->add_option("PATH", options.paths,
                       "Scripts, or folders of them, to replay first and to start from");
  }
  with_paths(add(Command::replay, "replay", "Run saved scripts, each apart from the rest"));
  with_paths(
      add(Command::minimise, "minimise", "Cut scripts to the shortest with the same failure"))
      .alias("minimize");
  add(Command::show, "show", "Print a saved input as text, or as a reproducer")
      .add_option("FILE", options.paths, "A script in either form")
      ->required()
      ->expected(1);
  with_paths(
      add(Command::merge, "merge", "Shrink corpora without losing coverage or a failing input"));
  add(Command::report, "report", "Write one HTML page on the campaign in --out");
  add(Command::list, "list", "Show the built-in subjects, or one subject, and what each promises");
  add(Command::init, "init", "Save a subject's options in tablefuzz.toml");
  add(Command::accept, "accept", "Save in tablefuzz.toml that a difference is by design")
      .add_option("HABIT", options.accepted, "(default: all that the last run in --out showed)")
      ->check([](const std::string& habit) { return habit.empty() ? "is empty" : ""; });
}

OptionWords words_in(const CLI::App& command, const Words& flags) {
  OptionWords words;
  for (const CLI::Option* option : command.get_options()) {
    if (!option->get_lnames().empty() && !option->results().empty())
      words[option->get_lnames().front()] = option->results();
  }
  if (!flags.empty()) words["flags"] = flags;
  return words;
}

void check_driver_options(const Options& options) {
  const Choices& choices = options.choices;
  if (options.subject.driver.empty()) {
    if (options.show_as == "test") throw std::runtime_error("--as test goes with --driver");
    return;
  }
  if (options.show_as == "cpp")
    throw std::runtime_error("a driver's test is in its own language: use --as test");
  // A driver cannot show what these promise, so a pass would not mean that they hold.
  for (const auto& [is_given, name] :
       {std::pair(options.subject.threads, "--threads"), std::pair(choices.cost, "--cost"),
        std::pair(choices.stable_references, "--stable-references"),
        std::pair(choices.stable_reserve, "--stable-reserve"),
        std::pair(choices.reentrant, "--reentrant")}) {
    if (is_given) throw std::runtime_error(std::string(name) + " does not go with --driver");
  }
}

}  // namespace

void check_together(const Options& options) {
  const SubjectChoice& subject = options.subject;
  const std::array names{subject.name,    subject.map, subject.set,
                         subject.adapter, subject.lua, subject.driver};
  if (std::count(names.begin(), names.end(), "") + 1 < std::ssize(names)) {
    throw std::runtime_error(
        "give only one of --subject, --map, --set, --adapter, --lua and --driver");
  }
  if (options.stress_jit && subject.lua.empty() && options.show_as != "lua") {
    throw std::runtime_error("--stress-jit goes with --lua or `show --as lua`");
  }
  if (subject.threads && !subject.lua.empty())
    throw std::runtime_error("--threads does not go with --lua");
  if (options.command == Command::mutate &&
      (subject.threads || !subject.lua.empty() || !subject.driver.empty())) {
    throw std::runtime_error("`mutate` does not go with --threads, --lua or --driver");
  }
  if (options.words.contains("base") && options.base.empty())
    throw std::runtime_error("--base needs a Git revision");
  check_driver_options(options);
  if (subject.needs_compiling()) return;
  if (!subject.includes.empty()) throw std::runtime_error("--include goes with --map or --set");
  if (!subject.compile_commands.empty())
    throw std::runtime_error("--compile-commands goes with --map, --set or --adapter");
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
  add_commands(app, options, arguments);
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
  // A command that `extend` added has no such option, and has run already.
  if (command.get_option_no_throw("--subject") == nullptr) return std::nullopt;
  if (options.runs && command.count("--time") == 0) options.seconds = HUGE_VAL;
  options.subject.threads = options.choices.threads > 1;
  if (!(options.seconds >= 0))
    throw std::runtime_error("--time takes a number of seconds from 0 up");
  options.command_word = command.get_name();
  options.words = words_in(command, options.subject.compiler_arguments);
  return options;
}

}  // namespace tablefuzz::cli
