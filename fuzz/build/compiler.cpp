#include "tablefuzz/build/compiler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "tablefuzz/build/errors.h"
#include "tablefuzz/sandbox/symbolizer.h"

namespace tablefuzz::cli {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view left_out_mark = "tablefuzz-left-out";
constexpr std::string_view fixed_types_mark = "tablefuzz-fixed-types";

// The standard headers are those that most tables include.
constexpr const char* precompiled_source = R"(#include <{}>
#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <iterator>
#include <list>
#include <memory>
#include <optional>
#include <stdexcept>
#include <tuple>
#include <vector>
)";

BuildRequest request_for(SubjectChoice choice, const Installation& installation) {
  if (choice.needs_compiling()) return make_request(choice);
  if (choice.name.empty()) choice.name = "engine";
  return make_request(choice, installation.recipe(choice.name));
}

bool is_clang() { return toolchain().version.starts_with("Clang"); }

std::string names_in_words(const std::vector<Elements>& kinds) {
  std::string words;
  for (const Elements kind : kinds) (words += words.empty() ? "" : " or ") += name_of(kind);
  return words;
}

fs::path source_beside(const fs::path& object) { return object.parent_path() / generated_source; }

Files inputs_or_throw(ToolRun run, const std::string& title) {
  if (!run.succeeded) throw std::runtime_error(explain_compile_error(title, run.output));
  return std::move(run.inputs);
}

using Omissions = std::set<std::string>;  // the words of TABLEFUZZ_OMIT

// The words that the user gave as -DTABLEFUZZ_OMIT="...", each with a space after it.
std::string declared_omissions(const Arguments& arguments) {
  constexpr std::string_view macro = "TABLEFUZZ_OMIT=";
  std::string words;
  for (const std::string& argument : arguments) {
    if (holds(argument, macro)) words = argument.substr(argument.find(macro) + macro.size()) + ' ';
  }
  std::erase(words, '"');
  return words;
}

// Tries again without the members that the errors name, for as long as they name new ones.
// `compile` is also given all the errors so far.
ToolRun omit_members(ToolRun run, Omissions& omitted,
                     const std::function<ToolRun(const Omissions&, const std::string&)>& compile) {
  constexpr int most_tries = 8;
  std::string errors;
  for (int tries = 0; !run.succeeded && tries < most_tries; ++tries) {
    Omissions members = failed_members(run.output);
    if (members.contains("find") ||
        std::includes(omitted.begin(), omitted.end(), members.begin(), members.end()))
      break;
    omitted.merge(members);
    errors += run.output;
    run = compile(omitted, errors);
  }
  return run;
}

// What to try, in order, if leaving out members is not enough: an allocator of pair<Key, Value>
// without the const; the template's default hash, equality and allocator; and integer keys.
std::vector<Omissions> other_instantiations(const std::string& errors, bool may_keep_integer_keys) {
  std::vector<Omissions> ways;
  if (holds(errors, "ArenaAllocator")) ways.push_back({"const_key"});
  if (!ways.empty() || holds(errors, "PlainHash") || holds(errors, "OwningHash") ||
      holds(errors, "OwningLess")) {
    ways.push_back({"parameters"});
  }
  if (may_keep_integer_keys) ways.push_back({"integer_keys"});
  return ways;
}

// Five of UBSan's checks take a third of the time to compile a map, and ASan finds most of what
// they would. The optimised build for plain elements keeps null, alignment and pointer-overflow,
// which is enough since all kinds share the map's code. Large elements keep alignment, which they
// exist to test.
Arguments without_slow_checks(Elements kind, Effort effort) {
  if (kind == Elements::large) return {"-fno-sanitize=object-size,vptr,null,pointer-overflow"};
  if (kind == Elements::plain && effort == Effort::optimised) {
    return {"-fno-sanitize=object-size,vptr"};
  }
  return {"-fno-sanitize=object-size,vptr,null,alignment,pointer-overflow"};
}

}  // namespace

Compiler::Compiler(const SubjectChoice& choice, Instrumentation instrumentation,
                   std::function<void(const BuildRequest&)> starting)
    : request_(request_for(choice, installation_)),
      threads_(choice.threads),
      starting_(std::move(starting)) {
  const Toolchain& tools = toolchain();
  flags_ = joined({tools.subject_flags, threads_ ? tools.thread_flags : tools.sanitizer_flags});
  if (threads_)
    flags_.push_back("-isystem" +
                     (installation_.include_folder() / "tablefuzz/threads/overlay").string());
  if (instrumentation == Instrumentation::source_coverage) {
    flags_ = joined({flags_, tools.source_coverage_flags});
    // Under ThreadSanitizer the counters would be atomic. The scheduler would count each update as
    // a step, and a saved script would switch threads at other places.
    if (threads_) flags_.emplace_back("-fprofile-update=single");
  } else if (!threads_) {  // ThreadSanitizer would report races on the counters
    flags_ = joined({flags_, tools.coverage_flags});
  }
}

fs::path Compiler::cached(Arguments command, const Arguments& parts, const Make& make) {
  // The user's arguments may hold relative paths.
  if (!request_.common_arguments.empty() || !request_.link_arguments.empty()) {
    command.push_back(fs::current_path());
  }
  const CacheEntry entry(command, parts);
  if (std::optional<fs::path> file = entry.fresh_file()) return *std::move(file);

  const Toolchain& tools = toolchain();
  if (!fs::exists(tools.cxx_compiler)) {
    throw std::runtime_error(fmt::format("cannot compile {}: this tablefuzz needs {} at {}",
                                         request_.title, tools.version,
                                         tools.cxx_compiler.string()));
  }
  std::call_once(started_, starting_, request_);
  // The name holds our process id, since the compiler of a killed run may still be writing its own.
  const fs::path output = entry.folder() / fmt::format("partial-{}", getpid());
  return entry.keep(output, make(output));
}

Arguments Compiler::compile_command(bool is_c, Effort effort, const Arguments& lighter) const {
  const Toolchain& tools = toolchain();
  const Arguments language = is_c ? joined({{tools.c_compiler}, request_.c_arguments})
                                  : joined({{tools.cxx_compiler, "-ftemplate-backtrace-limit=0"},
                                            tools.cxx_flags,
                                            request_.cxx_arguments});
  return joined({language,
                 flags_,
                 effort == Effort::quick ? Arguments{"-O0"} : Arguments{},
                 lighter,
                 {"-I" + installation_.include_folder().string()},
                 request_.common_arguments});
}

// Optimisation and UBSan's checks make no difference to a header, so all objects share one.
fs::path Compiler::precompiled_header() {
  const std::lock_guard lock(precompiling_);
  if (!precompiled_header_.empty()) return precompiled_header_;
  const std::string text = fmt::format(precompiled_source, request_.our_header);
  const Arguments command = joined(
      {compile_command(false, Effort::optimised), {"-fpch-instantiate-templates", "-xc++-header"}});
  return precompiled_header_ = cached(joined({command, {text}}), {}, [&](const fs::path& output) {
           return inputs_or_throw(compile_generated(command, text, output), request_.title);
         });
}

Arguments Compiler::header_arguments(bool precompiled) {
  // A header that the user forces in may have to come before the standard ones.
  const bool forces_header =
      std::any_of(request_.common_arguments.begin(), request_.common_arguments.end(),
                  [](const std::string& word) {
                    return word.starts_with("-include") || word.starts_with("-imacros");
                  });
  Arguments arguments{"-include", request_.our_header};
  if (precompiled && is_clang() && !forces_header) {
    // The cache has compared contents, where Clang would compare times.
    arguments = {"-Xclang", "-fno-validate-pch", "-include-pch", precompiled_header()};
  }
  for (const std::string& header : request_.headers) {
    arguments.insert(arguments.end(), {"-include", header});
  }
  return joined({overlay.flags, arguments, request_.header_folders});
}

ToolRun Compiler::compile(const Arguments& command, const fs::path& object) const {
  ToolRun run = tools_.compile(command, object);
  if (!run.succeeded && overlay.on_errors) overlay.on_errors(command, run.output);
  return run;
}

ToolRun Compiler::compile_generated(const Arguments& command, const std::string& text,
                                    const fs::path& object) const {
  write_whole(source_beside(object), text);
  return compile(joined({command, {"-c", source_beside(object)}}), object);
}

// Half of an optimised compile goes on choosing instructions and registers, which gains little in
// code that is full of a sanitizer's checks. Clang has one level for both halves, so it runs twice.
ToolRun Compiler::compile_in_two_steps(const Arguments& command, const std::string& text,
                                       const fs::path& object) const {
  const fs::path bitcode = fs::path(object) += ".bc";
  ToolRun run = compile_generated(joined({command, {"-emit-llvm"}}), text, bitcode);
  if (!run.succeeded) return run;
  ToolRun second = tools_.run({toolchain().cxx_compiler, "-O0", "-w", "-c", bitcode, "-o", object});
  fs::remove(bitcode);
  return second.succeeded ? run : second;
}

ObjectFile Compiler::compile_file(const fs::path& source) {
  const Arguments command = joined({compile_command(source.extension() == ".c", Effort::optimised),
                                    overlay.flags,
                                    {"-c", source}});
  return {cached(command, {}, [&](const fs::path& output) {
    return inputs_or_throw(compile(command, output), source);
  })};
}

ObjectFile Compiler::compile_text(const std::string& text, Effort effort, bool with_headers) {
  Arguments command = compile_command(false, effort);
  command = joined({command, with_headers ? header_arguments(true)
                                          : joined({{"-iquote" + fs::current_path().string()},
                                                    request_.header_folders})});
  return {cached(joined({command, {text}}), {}, [&](const fs::path& output) {
    return inputs_or_throw(compile_generated(command, text, output), request_.title);
  })};
}

ObjectFile Compiler::compile_map(const std::vector<Elements>& kinds, Effort effort,
                                 const std::vector<Elements>& left_out) {
  const Arguments base = compile_command(false, effort, without_slow_checks(kinds.front(), effort));
  const Arguments command = joined({base, header_arguments(true)});
  const std::string text = request_.map_source(kinds, left_out);
  std::string note;
  const bool in_two_steps = effort == Effort::light && is_clang();
  const Arguments key = joined({command, {text, in_two_steps ? "in two steps" : ""}});
  fs::path object = cached(key, {}, [&](const fs::path& output) {
    const auto compile_by = [&](const Arguments& arguments) {
      return in_two_steps ? compile_in_two_steps(arguments, text, output)
                          : compile_generated(arguments, text, output);
    };
    const auto compile_without = [&](const Omissions& words, const std::string& causes) {
      const std::string macro =
          fmt::format("-DTABLEFUZZ_OMIT=\"{}{}\"", declared_omissions(request_.common_arguments),
                      fmt::join(words, " "));
      const fs::path record = output.parent_path() / "errors.h";
      write_whole(record, errors_as_header(kinds.front() == Elements::plain ? causes : ""));
      return compile_by(joined({base, {macro, "-include", record}, header_arguments(false)}));
    };
    ToolRun run = compile_by(command);
    const std::string errors = run.output;
    // No other instantiation may stand in for one that the user's hooks do not compile with.
    if (const std::string why = run.succeeded ? "" : explain_hook_error(request_.title, errors);
        !why.empty())
      throw std::runtime_error(why);
    Omissions omitted;
    run = omit_members(std::move(run), omitted, compile_without);
    for (const Omissions& way :
         other_instantiations(errors, kinds.front() != Elements::plain && !request_.is_set)) {
      if (run.succeeded) break;
      omitted = way;
      run = omit_members(compile_without(omitted, ""), omitted, compile_without);
    }
    omitted.erase("const_key");
    if (!run.succeeded || !omitted.empty()) {
      note = fmt::format("with {} elements, {} does not compile and is left out: {:.300}\n",
                         names_in_words(kinds), run.succeeded ? "part of it" : "it",
                         first_error(errors));
    }
    if (!run.succeeded && kinds.front() != Elements::plain) {
      const std::string mark = fmt::format(
          "[[gnu::used]] static const char tablefuzz_mark[] = \"{}\";\n", left_out_mark);
      run = compile_generated(command, request_.map_source({}, kinds) + mark, output);
    }
    if (!run.succeeded) {
      throw std::runtime_error(explain_map_error(request_, source_beside(output), errors));
    }
    return run.inputs;
  });
  return {std::move(object), std::move(note)};
}

std::vector<Arguments> Compiler::parse_commands() {
  std::vector<Arguments> commands;
  if (!request_.our_header.empty()) {
    commands.push_back(joined({compile_command(false, Effort::optimised),
                               header_arguments(false),
                               {"-xc++", "/dev/null"}}));
  }
  for (const auto* sources : {&request_.subject_sources, &request_.sources}) {
    for (const fs::path& source : *sources) {
      commands.push_back(
          joined({compile_command(source.extension() == ".c", Effort::optimised), {source}}));
    }
  }
  return commands;
}

Arguments Compiler::public_members() {
  if (!is_clang()) return {};
  const Arguments command =
      joined({compile_command(false, Effort::optimised), header_arguments(true)});
  const fs::path offers =
      cached(joined({command, {request_.title}}), {}, [&](const fs::path& file) {
        const std::string place = "-code-completion-at=" + source_beside(file).string() + ":2:7";
        ToolRun run;
        for (const char* arguments : {request_.is_set ? "<long>" : "<long, long>", ""}) {
          run = compile_generated(
              joined({command, {"-fsyntax-only", "-Xclang", place}}),
              fmt::format("void use({}{}& table) {{\ntable.\n", request_.title, arguments), file);
          if (run.succeeded) break;
        }
        write_whole(file, run.succeeded ? run.output : "");
        return run.inputs;
      });
  return offered_members(read_whole(offers)).functions;
}

PublicMembers Compiler::adapter_members() {
  if (!is_clang()) return {};
  const Arguments command = joined(
      {compile_command(false, Effort::optimised), header_arguments(true), {"-fsyntax-only"}});
  const fs::path offers = cached(command, {}, [&](const fs::path& file) {
    const std::string place = "-code-completion-at=" + source_beside(file).string() + ":2:7";
    const ToolRun run = compile_generated(joined({command, {"-w", "-Xclang", place}}),
                                          "void tablefuzz_use(::Adapter& table) {\ntable.\n", file);
    write_whole(file, run.output);
    return inputs_or_throw(run, request_.title);
  });
  return offered_members(read_whole(offers));
}

// Returns an object that names the inline assembly and prebuilt libraries in the program, if it has
// any. ThreadSanitizer cannot see how they order their accesses, so the scheduler warns of them.
Arguments Compiler::name_code_without_tsan(const Arguments& objects, const Files& linked) {
  Arguments names;
  // The sanitizer turns every other atomic operation into a call.
  if (tools_.has_atomic_instructions(objects)) names.emplace_back("the table's inline assembly");
  for (const fs::path& file : linked) {
    const auto is_named = [&](const std::string& word) {
      const std::string name = word.starts_with("-l") ? word.substr(2) : word;
      return fs::absolute(word) == file || file.filename() == "lib" + name + ".a" ||
             ':' + file.filename().string() == name;
    };
    if ((file.extension() == ".a" || file.extension() == ".o") &&
        std::any_of(request_.link_arguments.begin(), request_.link_arguments.end(), is_named) &&
        !holds(read_whole(file), "__tsan_")) {
      names.push_back(safe_in_quotes(file.filename()));
    }
  }
  if (names.empty()) return {};
  const std::string text = fmt::format(
      "extern \"C\" const char tablefuzz_without_tsan[] = \"{}\";\n", fmt::join(names, ", "));
  return {compile_text(text, Effort::quick, false).path};
}

fs::path Compiler::link(const Arguments& objects, bool with_harness) {
  const Arguments harness =
      with_harness ? installation_.link_arguments(threads_) : Arguments{"-pthread"};
  const Arguments all = joined({request_.link_arguments, harness});
  // Linkers differ in what --wrap redirects.
  const bool wraps = holds(fmt::to_string(fmt::join(all, " ")), "--wrap");
  // Before LLVM 18.1, a sanitizer's memory can overlap a program that is loaded at a random
  // address.
  const Arguments start =
      joined({{toolchain().cxx_compiler, "-no-pie", "-Wl,--build-id=none"},
              wraps || toolchain().lld.empty() ? Arguments{} : Arguments{"-fuse-ld=lld"},
              flags_,
              request_.common_arguments});
  Arguments key = joined({start, all, {request_.title}, request_.headers});
  key.push_back(std::to_string(objects.size()));
  return cached(key, objects, [&](const fs::path& output) {
    const auto try_with = [&](const Arguments& more) {
      return tools_.link(
          joined({start, objects, more, request_.link_arguments, found_libraries_, harness}),
          output);
    };
    // Asking pkg-config again after each edit would take half a second.
    const fs::path remembered = output.parent_path() / "libraries";
    if (std::istringstream words(read_whole(remembered)); found_libraries_.empty()) {
      found_libraries_.assign(std::istream_iterator<std::string>(words), {});
    }
    ToolRun run = try_with({});
    if (!run.succeeded && !found_libraries_.empty()) {
      found_libraries_.clear();
      run = try_with({});
    }
    if (holds(run.output, "multiple definition") || holds(run.output, "duplicate symbol")) {
      throw DuplicateDefinition(explain_link_error(request_.title, run.output));
    }
    // The headers that the user named come first, since pkg-config is slow over many packages.
    for (const bool named : {true, false}) {
      if (run.succeeded) break;
      Files headers(request_.headers.begin(), request_.headers.end());
      for (const fs::path object : named ? Arguments{} : objects)
        headers.merge(inputs_of_cached(object));
      found_libraries_ = tools_.libraries_for(missing_namespaces(run.output), headers);
      if (!found_libraries_.empty()) run = try_with({});
    }
    if (run.succeeded && threads_ && with_harness) {
      const Arguments names = name_code_without_tsan(objects, run.inputs);
      if (!names.empty()) run = try_with(names);
    }
    if (!run.succeeded) throw std::runtime_error(explain_link_error(request_.title, run.output));
    write_whole(remembered, fmt::to_string(fmt::join(found_libraries_, " ")));
    if (with_harness) installation_.link_from(output.parent_path());
    return run.inputs;
  });
}

bool is_left_out(const ObjectFile& object) { return holds(read_whole(object.path), left_out_mark); }

bool has_fixed_types(const ObjectFile& object) {
  return holds(read_whole(object.path), fixed_types_mark);
}

}  // namespace tablefuzz::cli
