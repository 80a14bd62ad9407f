#include "tablefuzz/build/builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <map>

#include "tablefuzz/build/compiler.h"
#include "tablefuzz/build/processors.h"
#include "tablefuzz/sandbox/symbolizer.h"

namespace tablefuzz::cli {

namespace fs = std::filesystem;

namespace {

using Kinds = std::set<Elements>;

// One object file of a map. Its kinds of elements have the same types.
using Unit = std::pair<std::vector<Elements>, Effort>;

// One program of a map: which kinds of elements it has, and how they are compiled.
struct Stage {
  Kinds kinds;
  Effort plain_effort = Effort::optimised;
  Effort other_effort = Effort::optimised;

  // The plain one comes first.
  std::vector<Unit> units() const {
    std::vector<Unit> units;
    for (const Elements kind : kinds) {
      if (units.empty() || units.back().first.front() != compiled_as(kind))
        units.push_back({{}, kind == Elements::plain ? plain_effort : other_effort});
      units.back().first.push_back(kind);
    }
    return units;
  }
};

void before_compiling(const BuildRequest& request) {
  remove_unused_from_cache();
  fmt::print(stderr, "compiling {}\n", request.title);
}

class Build {
 public:
  Build(const SubjectChoice& choice, const BuildOptions& options)
      : compiler_(choice, options.instrumentation, before_compiling) {
    compiler_.overlay = options.overlay;
    const BuildRequest& request = compiler_.request();
    for (const std::string& note : request.notes) fmt::print(stderr, "{}\n", note);
    if (!request.wrapper.empty()) {
      others_.emplace_back(processors_.start([this] { return compile_adapter(); }));
      if (options.instrumentation == Instrumentation::fuzzing && options.overlay.flags.empty())
        member_warnings_ = processors_.start([this] { return warnings_of_misspelt_members(); });
    }
    for (const auto* sources : {&request.subject_sources, &request.sources}) {
      for (const fs::path& source : *sources) {
        others_.emplace_back(processors_.start([&] { return compiler_.compile_file(source); }));
      }
    }
  }
  ~Build() { compiler_.cancel(); }

  const BuildRequest& request() const { return compiler_.request(); }
  bool is_class() const { return is_class_; }

  Processors::Taken take_processor() { return processors_.take(); }

  void begin(const Stage& stage) {
    for (const Unit& unit : stage.units()) {
      Pending& object = maps_[unit];
      if (!object.valid())
        object = processors_.start(
            [this, unit] { return compiler_.compile_map(unit.first, unit.second); });
      if (is_class_) return;
    }
  }

  fs::path finish(const Stage& stage) {
    begin(stage);
    Arguments maps;
    std::vector<Elements> compiled;
    std::vector<Elements> left_out;
    for (const Unit& unit : stage.units()) {
      const std::vector<Elements>& kinds = unit.first;
      const ObjectFile& object = maps_.at(unit).get();
      if (printed_notes_.insert(object.note).second) fmt::print(stderr, "{}", object.note);
      if (kinds.front() == Elements::plain) is_class_ = has_fixed_types(object);
      maps.push_back(object.path);
      std::vector<Elements>& outcome = is_left_out(object) ? left_out : compiled;
      outcome.insert(outcome.end(), kinds.begin(), kinds.end());
      if (is_class_) break;
    }
    if (member_warnings_.valid()) fmt::print(stderr, "{}", member_warnings_.get());
    Arguments others;
    for (const Pending& object : others_) others.push_back(object.get().path);
    try {
      return compiler_.link(joined({maps, others}), true);
    } catch (const DuplicateDefinition&) {
      if (maps.size() < 2) throw;
    }
    // A header that defines a function without `inline` serves only one translation unit.
    const ObjectFile united = compiler_.compile_map(compiled, stage.plain_effort, left_out);
    return compiler_.link(joined({{united.path}, others}), true);
  }

 private:
  using Pending = std::shared_future<ObjectFile>;

  ObjectFile compile_adapter() {
    try {
      return compiler_.compile_text(request().wrapper, Effort::optimised, true);
    } catch (const std::runtime_error& error) {
      // Our own lines fail only if there is no Adapter, or if make_subject() is defined already.
      const std::string_view text = error.what();
      if (!holds(text.substr(0, text.find('\n')), std::string(generated_source) + ':')) throw;
    }
    return compiler_.compile_file(request().headers.back());
  }

  std::string warnings_of_misspelt_members() {
    std::string text;
    try {
      for (const std::string& warning : misspelt_members(compiler_.adapter_members()))
        text += "warning: " + warning + '\n';
    } catch (const std::runtime_error&) {
      return {};  // the adapter's own compile reports the same error
    }
    return text;
  }

  Compiler compiler_;
  Processors processors_;
  bool is_class_ = compiler_.request().title.ends_with('>');
  std::set<std::string> printed_notes_;
  // Last, since destroying these waits for threads that use the rest.
  std::vector<Pending> others_;
  std::future<std::string> member_warnings_;
  std::map<Unit, Pending> maps_;
};

// Most bugs show on plain elements and without optimisation, and most others on owning elements.
std::vector<Stage> stages_for(const BuildOptions& options, bool previews) {
  Kinds first(options.needed.begin(), options.needed.end());
  first.insert(Elements::plain);
  const Kinds searched(options.searched.begin(), options.searched.end());
  Kinds all = first;
  all.insert(searched.begin(), searched.end());
  const Stage last{all, Effort::optimised, options.other_effort};
  if (!previews || (!searched.empty() && !searched.contains(Elements::plain))) return {last};

  Kinds second = first;
  if (searched.contains(Elements::owning)) second.insert(Elements::owning);
  const Stage quick{first, Effort::quick, Effort::quick};
  if (second == all) return {quick, last};
  return {quick, {second, Effort::optimised, options.other_effort}, last};
}

fs::path build_map(Build& build, const SubjectChoice& choice, const BuildOptions& options) {
  // There is no preview with threads: a script switches threads after a count of atomic accesses,
  // and optimisation may change that count.
  const std::vector<Stage> stages = stages_for(options, options.preview && !choice.threads);
  fs::path program = build.finish(stages.front());
  if (stages.size() == 1) return program;
  {
    // Most bugs show in the first preview, so it has a processor to itself.
    const Processors::Taken for_preview = build.take_processor();
    for (const Stage& stage : stages) build.begin(stage);
    if (options.preview(program)) return program;
  }
  program = build.finish(stages[1]);
  if (stages.size() == 2 || build.is_class() || options.preview(program)) return program;
  return build.finish(stages[2]);
}

}  // namespace

fs::path build_subject(const SubjectChoice& choice, const BuildOptions& options) {
  Build build(choice, options);
  if (!build.request().is_map) return build.finish({});
  try {
    return build_map(build, choice, options);
  } catch (const std::runtime_error& error) {
    const std::string& standard = build.request().replaced_standard;
    if (standard.empty() || !holds(error.what(), " does not compile: ")) throw;
    throw std::runtime_error(
        fmt::format("{0}\nThis was compiled as C++20, and not with {1}. If the table needs {1}, "
                    "write an adapter "
                    "for it and give --adapter, which keeps your standard from C++14 on.",
                    error.what(), standard));
  }
}

std::vector<std::string> public_members(const SubjectChoice& choice) {
  if ((choice.map + choice.set).empty()) return {};
  return Compiler(choice, Instrumentation::fuzzing, [](const BuildRequest&) {}).public_members();
}

std::vector<Arguments> parse_commands(const SubjectChoice& choice) {
  return Compiler(choice, Instrumentation::fuzzing, [](const BuildRequest&) {}).parse_commands();
}

Reproducer build_reproducer(const SubjectChoice& choice, const std::string& source) {
  try {
    Compiler compiler(choice, Instrumentation::fuzzing, [](const BuildRequest&) {});
    Arguments objects{compiler.compile_text(source, Effort::quick, false).path};
    for (const fs::path& file : compiler.request().sources) {
      objects.push_back(compiler.compile_file(file).path);
    }
    return {compiler.link(objects, false)};
  } catch (const std::runtime_error& error) {
    return {{}, error.what()};
  }
}

}  // namespace tablefuzz::cli
