#include "tablefuzz/build/builder.h"

#include <fmt/format.h>

#include <cstdlib>
#include <list>
#include <sstream>
#include <utility>

#include "build_cache.h"
#include "build_errors.h"
#include "build_request.h"
#include "build_tools.h"

namespace tablefuzz::cli {

namespace fs = std::filesystem;

namespace {

// One translation unit.
struct Unit {
  fs::path source;
  fs::path object;
  bool generated = false;
  std::vector<Elements> flavours;
  std::set<std::string> omitted;  // for TABLEFUZZ_OMIT
  int tries = 0;
  std::string first_output;  // of a failed try: later errors may only follow from what is omitted
  bool compiled = false;
};

class Build {
 public:
  Build(const BuildRequest& request, Arguments flags, const Installation& installation,
        fs::path folder)
      : request_(request),
        flags_(std::move(flags)),
        installation_(installation),
        folder_(std::move(folder)) {
    for (const Elements elements : request.flavours) {
      add_generated(request.source_for({elements})).flavours = {elements};
    }
    if (!request.wrapper.empty()) add_generated(request.wrapper);
    for (const fs::path& source : request.sources) add(source);
  }

  ~Build() {
    std::error_code missing;
    for (const Unit& unit : units_) fs::remove(unit.object, missing);
  }

  fs::path run() {
    compile_all();
    ToolRun linked = link();
    // A header that defines a function without `inline` serves only one translation unit.
    if (!linked.succeeded && request_.flavours.size() > 1 &&
        (linked.output.find("multiple definition") != std::string::npos ||
         linked.output.find("duplicate symbol") != std::string::npos)) {
      unite_flavours();
      compile_all();
      linked = link();
    }
    // The headers that the user named come first, since pkg-config is slow over many packages.
    for (const Files& headers :
         {Files(request_.includes.begin(), request_.includes.end()), inputs_}) {
      if (linked.succeeded) break;
      found_libraries_ = libraries_for(missing_namespaces(linked.output), headers);
      if (!found_libraries_.empty()) linked = link();
    }
    if (!linked.succeeded) {
      throw std::runtime_error(explain_link_error(request_.title, linked.output));
    }
    return program();
  }

  const Files& inputs() const { return inputs_; }

 private:
  fs::path program() const { return folder_ / "linked"; }

  Unit& add(const fs::path& source) {
    return units_.emplace_back(Unit{source, folder_ / fmt::format("{}.o", units_.size())});
  }

  Unit& add_generated(const std::string& text) {
    Unit& unit = add(folder_ / fmt::format("generated{}.cpp", units_.size()));
    unit.generated = true;
    write_whole(unit.source, text);
    return unit;
  }

  // Only a template's later flavours can be done without.
  bool is_essential(const Unit& unit) const {
    return unit.flavours.empty() || unit.flavours.front() == request_.flavours.front();
  }

  Arguments compile_command(const Unit& unit) const {
    const bool is_c = unit.source.extension() == ".c";
    const Toolchain& tools = toolchain();
    Arguments language =
        is_c ? joined({{tools.c_compiler.string()}, request_.c_arguments})
             : joined({{tools.cxx_compiler.string(), "-ftemplate-backtrace-limit=0"},
                       tools.cxx_flags,
                       request_.cxx_arguments});
    if (!unit.omitted.empty()) {
      language.push_back(fmt::format("-DTABLEFUZZ_OMIT=\"{}\"", fmt::join(unit.omitted, " ")));
    }
    // These checks are a third of the time to compile, and ASan sees most of what they would. The
    // first flavour makes the last three, on the same code as the others have.
    Arguments lighter;
    if (!unit.flavours.empty()) lighter = {"-fno-sanitize=object-size,vptr"};
    if (!is_essential(unit)) lighter.emplace_back("-fno-sanitize=null,alignment,pointer-overflow");
    return joined({language,
                   flags_,
                   lighter,
                   installation_.include_arguments(),
                   request_.common_arguments,
                   unit.generated ? request_.includes : Arguments{},
                   {"-w", "-MD", "-MT", "object", "-MF", unit.object.string() + ".d", "-c",
                    unit.source.string(), "-o", unit.object.string()}});
  }

  void compile_all() {
    std::vector<Unit*> pending;
    for (Unit& unit : units_) {
      if (unit.tries == 0) pending.push_back(&unit);
    }
    while (!pending.empty()) {
      std::vector<Arguments> commands;
      commands.reserve(pending.size());
      for (const Unit* unit : pending) commands.push_back(compile_command(*unit));
      const std::vector<ToolRun> runs = run_tools(commands);
      std::vector<Unit*> again;
      for (std::size_t index = 0; index < runs.size(); ++index) {
        if (!settle(*pending[index], runs[index])) again.push_back(pending[index]);
      }
      pending = std::move(again);
    }
  }

  // False if the unit is to be tried again.
  bool settle(Unit& unit, const ToolRun& run) {
    unit.compiled = run.succeeded;
    if (unit.tries++ == 0) unit.first_output = run.output;
    if (run.succeeded) {
      inputs_.merge(parse_depfile(read_whole(unit.object.string() + ".d")));
    } else if (!unit.flavours.empty() && omit_more(unit, run.output)) {
      return false;
    } else if (is_essential(unit)) {
      throw std::runtime_error(
          explain_compile_error(unit.generated ? request_.title : unit.source.string(),
                                !unit.flavours.empty(), folder_, unit.first_output));
    }
    if (!unit.compiled ||
        (unit.tries > 1 && unit.omitted.size() > unit.omitted.count("const_key"))) {
      fmt::print(stderr, "with {} elements, {} does not compile and is left out: {:.300}\n",
                 elements_names[static_cast<std::size_t>(unit.flavours.front())],
                 unit.compiled ? "part of it" : "it", first_error(unit.first_output));
    }
    return true;
  }

  // Leaves out the members that do not compile. Where the trouble lies deeper, tries an allocator
  // of the other pair, and then the template's own defaults.
  static bool omit_more(Unit& unit, const std::string& output) {
    constexpr int most_tries = 10;
    if (unit.tries == most_tries) return false;
    std::set<std::string> members = failed_members(output);
    const std::size_t before = unit.omitted.size();
    if (!members.contains("find")) unit.omitted.merge(members);
    if (unit.omitted.size() > before) return true;

    if (unit.omitted.contains("parameters")) return false;
    const auto names = [&](const char* type) {
      return unit.first_output.find(type) != std::string::npos;
    };
    if (names("ArenaAllocator") && !unit.omitted.contains("const_key")) {
      unit.omitted = {"const_key"};
      return true;
    }
    unit.omitted = {"parameters"};
    return names("ArenaAllocator") || names("PlainHash") || names("OwningHash");
  }

  void unite_flavours() {
    std::vector<Elements> flavours;
    std::set<std::string> omitted;
    for (Unit& unit : units_) {
      if (unit.flavours.empty() || !std::exchange(unit.compiled, false)) continue;
      flavours.push_back(unit.flavours.front());
      omitted.merge(unit.omitted);
    }
    Unit& united = add_generated(request_.source_for(flavours));
    united.flavours = flavours;
    united.omitted = omitted;
  }

  ToolRun link() {
    Arguments objects;
    for (const Unit& unit : units_) {
      if (unit.compiled) objects.push_back(unit.object.string());
    }
    ToolRun run = run_tool(joined({{toolchain().cxx_compiler.string(), "-w", "-Wl,--trace"},
                                   flags_,
                                   request_.common_arguments,
                                   objects,
                                   request_.link_arguments,
                                   found_libraries_,
                                   installation_.link_arguments(),
                                   {"-o", program().string()}}));
    // --trace lists each file that the linker read, among its messages.
    std::istringstream lines(std::exchange(run.output, {}));
    for (std::string line; std::getline(lines, line);) {
      std::error_code unfit;
      if (fs::is_regular_file(line, unfit)) {
        inputs_.insert(line);
      } else {
        run.output += line + '\n';
      }
    }
    return run;
  }

  const BuildRequest& request_;
  Arguments flags_;
  const Installation& installation_;
  fs::path folder_;
  std::list<Unit> units_;
  Arguments found_libraries_;
  Files inputs_;
};

Arguments search_paths() {
  Arguments values;
  for (const char* name :
       {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "PKG_CONFIG_PATH"}) {
    const char* value = std::getenv(name);
    values.emplace_back(value == nullptr ? "" : value);
  }
  return values;
}

}  // namespace

fs::path build_subject(const SubjectChoice& choice, Instrumentation instrumentation,
                       const Installation& installation) {
  const BuildRequest request = make_request(choice, installation);
  const Toolchain& tools = toolchain();
  const Arguments flags =
      joined({tools.subject_flags, tools.sanitizer_flags,
              instrumentation == Instrumentation::fuzzing ? tools.coverage_flags
                                                          : tools.source_coverage_flags});
  const CacheEntry entry(joined({{tools.cxx_compiler.string(), tools.version},
                                 flags,
                                 installation.link_arguments(),
                                 search_paths(),
                                 request.key()}));
  if (std::optional<fs::path> program = entry.fresh_program()) return *std::move(program);

  if (!fs::exists(tools.cxx_compiler)) {
    throw std::runtime_error(fmt::format("cannot compile {}: this tablefuzz needs {} at {}",
                                         request.title, tools.version,
                                         tools.cxx_compiler.string()));
  }
  fmt::print(stderr, "compiling {}\n", request.title);
  Build build(request, flags, installation, entry.folder());
  const fs::path program = build.run();
  Files inputs = build.inputs();
  for (const fs::path& library : installation.libraries()) inputs.insert(library);
  return entry.keep(program, inputs);
}

}  // namespace tablefuzz::cli
