// Every option of tablefuzz, one row each. The structs that hold options are generated from these
// rows, and so are the command's --help, the keys of tablefuzz.toml and the keywords of CMake's
// functions. A row is KIND(type, member, initial value, fields of OptionInfo...), and its kind says
// which struct gets the member:
//
//   SUBJECT  cli::SubjectChoice: which table is tested, and how it is compiled.
//   CHOICE   Choices and TestOptions: what the table promises, and what is checked. Unless it is a
//            list, it is also saved in a finding's `# checks:` line.
//   RUN      cli::Options: how the command runs.
//   TEST     TestOptions alone.
//
// Users write Choices and TestOptions with designated initialisers, so the CHOICE and TEST rows
// must keep their order. options/option_info.h describes the fields, and the types that may be
// used.
#pragma once

// clang-format off
#define TABLEFUZZ_OPTIONS(SUBJECT, CHOICE, RUN, TEST)                                              \
  SUBJECT(std::string, name, {}, .name = "subject", .value = "NAME",                               \
          .help = "One of tablefuzz.toml, or a built-in one; see `list`", .ignores_case = true)    \
  SUBJECT(std::string, map, {}, .name = "map", .value = "TEMPLATE",                                \
          .help = "A class or template shaped like std::unordered_map")                            \
  SUBJECT(std::string, set, {}, .name = "set", .value = "TEMPLATE",                                \
          .help = "One shaped like std::unordered_set")                                            \
  SUBJECT(std::string, adapter, {}, .name = "adapter", .value = "FILE.cpp",                        \
          .help = "A table of any other shape", .paths = Paths::always)                            \
  SUBJECT(std::string, lua, {}, .name = "lua", .value = "COMMAND",                                 \
          .help = "A Lua interpreter, run in another process", .paths = Paths::in_command)         \
  SUBJECT(std::string, driver, {}, .name = "driver", .value = "COMMAND",                           \
          .help = "A program that makes calls on a table in any language",                         \
          .paths = Paths::in_command)                                                              \
  SUBJECT(std::vector<std::string>, includes, {}, .name = "include", .value = "HEADER",            \
          .help = "The map's header: a path, or a name on the include path",                       \
          .paths = Paths::if_found)                                                                \
  SUBJECT(bool, move_only, false, .name = "move-only", .help = "The map takes move-only values")   \
  SUBJECT(std::string, compile_commands, {}, .name = "compile-commands", .value = "FILE",          \
          .help = "Take the table's compiler flags from this compile_commands.json",               \
          .paths = Paths::always)                                                                  \
  SUBJECT(std::vector<std::string>, compiler_arguments, {}, .name = "flags",                       \
          .help = "On the command line, these follow --", .paths = Paths::in_flags)                \
                                                                                                   \
  TEST(std::filesystem::path, regressions, {},                                                     \
       .help = "A folder of scripts that must pass, relative to the test's source file")           \
  CHOICE(std::optional<Exceptions>, exceptions, {}, .name = "exceptions",                          \
         .help = "What holds after an allocation, a hash or an element throws; "                   \
                 "none injects no failure",                                                        \
         .words = exceptions_names)                                                                \
  CHOICE(bool, stable_references, false, .name = "stable-references",                              \
         .help = "An entry keeps its address while it lives")                                      \
  CHOICE(bool, stable_reserve, false, .name = "stable-reserve", .help = "No rehash after reserve") \
  CHOICE(bool, cost, false, .name = "cost",                                                        \
         .help = "Spend much of the search on cost, and add the rules on work")                    \
  CHOICE(std::vector<std::string>, skip, {}, .name = "skip", .value = "NAME",                      \
         .help = "Turn off an operation, a rule, a style word or a kind of elements (repeatable)", \
         .splits_at_commas = true)                                                                 \
  TEST(std::uint64_t, seed, 1, .help = "Of each property; `seed` in RC_PARAMS overrides it")       \
  TEST(int, cases, 100, .help = "Of each property; `max_success` in RC_PARAMS overrides it")       \
  CHOICE(bool, strict, false, .name = "strict", .help = "Accept no habit")                         \
  CHOICE(std::optional<Order>, order, {}, .name = "order",                                         \
         .help = "The order of a traversal is promised", .words = order_names)                     \
  CHOICE(int, threads, 1, .name = "threads", .value = "N",                                         \
         .help = "Make calls from this many threads at once, 2 to 4",                              \
         .most = limits::calling_threads)                                                          \
  TEST(std::vector<std::filesystem::path>, known, {},                                              \
       .help = "As --known, relative to the test's source file")                                   \
  CHOICE(std::vector<std::string>, habits, {}, .name = "habit", .value = "NAME",                   \
         .help = "Accept a difference from the standard's containers (repeatable)",                \
         .plural = "habits")                                                                       \
  CHOICE(std::optional<Eviction>, evicts, {}, .name = "evicts",                                    \
         .help = "The table is a cache of max_size() entries, which drops one to make room",       \
         .words = eviction_names)                                                                  \
  CHOICE(bool, reentrant, false, .name = "reentrant",                                              \
         .help = "A value's destructor may erase another key of the map")                          \
                                                                                                   \
  RUN(bool, stress_jit, false, .name = "stress-jit",                                               \
      .help = "With --lua: spend much of the search on code that a JIT compiles",                  \
      .adds_checks = true)                                                                         \
  RUN(std::filesystem::path, out, default_out, .name = "out", .value = "DIR",                      \
      .help = "Where findings and the corpus go (default: tablefuzz-out)", .paths = Paths::always) \
  RUN(std::vector<std::filesystem::path>, known, {}, .name = "known", .value = "PATH",             \
      .help = "Scripts, or folders of them, whose failures are no findings (repeatable)",          \
      .paths = Paths::always)                                                                      \
  RUN(bool, keep_going, false, .name = "keep-going",                                               \
      .help = "Search on past failures, with one finding for each cause")                          \
  RUN(bool, json, false, .name = "json", .help = "Print the result as one JSON object")            \
  RUN(double, seconds, 30, .name = "time", .value = "SECONDS",                                     \
      .help = "How long to search (default: 30)", .commands = "fuzz check init mutate")            \
  RUN(std::optional<std::uint64_t>, runs, {}, .name = "runs", .value = "N",                        \
      .help = "Stop after this many scripts, however long they take",                              \
      .commands = "fuzz check init mutate")                                                        \
  RUN(std::optional<std::uint64_t>, seed, {}, .name = "seed", .value = "N",                        \
      .help = "Repeat an earlier search (default: random)",                                        \
      .commands = "fuzz check init mutate")                                                        \
  RUN(unsigned, jobs, 1, .name = "jobs", .value = "N", .help = "Search in this many processes",    \
      .commands = "fuzz check init mutate", .most = 256)                                           \
  RUN(std::filesystem::path, junit, {}, .name = "junit", .value = "FILE",                          \
      .help = "Also write the results as JUnit XML", .commands = "fuzz check replay")              \
  RUN(std::filesystem::path, sarif, {}, .name = "sarif", .value = "FILE",                          \
      .help = "Also write the findings as SARIF, on the table's source lines",                     \
      .commands = "fuzz check replay")                                                             \
  RUN(bool, all, false, .name = "all",                                                             \
      .help = "Take every subject of tablefuzz.toml; they share --time and --runs",                \
      .commands = "fuzz check replay accept")                                                      \
  RUN(std::string, show_as, "text", .name = "as", .help = "The form to print (default: text)",     \
      .commands = "show", .words = printed_forms)                                                  \
  RUN(std::string, base, {}, .name = "base", .value = "REV",                                       \
      .help = "Plant slips only in the lines that have changed since this Git revision",           \
      .commands = "mutate")                                                                        \
  RUN(std::vector<std::filesystem::path>, only, {}, .name = "only", .value = "PATH",               \
      .help = "Plant slips in this file or folder, and no other (repeatable)",                     \
      .commands = "mutate", .paths = Paths::always)                                                \
  RUN(std::optional<std::uint64_t>, sample, {}, .name = "sample", .value = "N",                    \
      .help = "Plant only this many slips, chosen by the seed", .commands = "mutate",              \
      .most = 1000000)                                                                             \
  RUN(std::uint64_t, runs_each, 1000, .name = "runs-each", .value = "N",                           \
      .help = "The most new scripts for each slip (default: 1000)", .commands = "mutate")          \
  RUN(bool, edges_only, false, .name = "edges-only",                                               \
      .help = "Keep only what covers the subject's code", .commands = "merge")                     \
                                                                                                   \
  RUN(std::string, name_in_file, {}, .name = "name-in-file",                                       \
      .help = "The subject's name in tablefuzz.toml, if it has one", .is_internal = true)          \
  RUN(std::vector<std::string>, from_file, {}, .name = "from-file",                                \
      .help = "An option that tablefuzz.toml gave; \"flags\" and \"habit\" once for each value",   \
      .is_internal = true)                                                                         \
  RUN(std::filesystem::path, planted, {}, .name = "planted",                                       \
      .help = "The list of the slips that this program has", .is_internal = true)                  \
  RUN(bool, preview, false, .name = "preview",                                                     \
      .help = "This is a quick build, which says nothing unless a script fails",                   \
      .is_internal = true)
// clang-format on

// To pass to TABLEFUZZ_OPTIONS: the first declares a row's member, and the second leaves a row out.
// NOLINTNEXTLINE(bugprone-macro-parentheses): an initial value may be in braces.
#define TABLEFUZZ_OPTION_MEMBER(type, member, initial, ...) type member = initial;
#define TABLEFUZZ_OPTION_NONE(...)
