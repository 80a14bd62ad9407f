#include "tablefuzz/build/builder.h"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <future>
#include <map>

#include "tablefuzz/build/compiler.h"
#include "tablefuzz/sandbox/symbolizer.h"

namespace tablefuzz::cli {

namespace fs = std::filesystem;

namespace {

using Kinds = std::set<Elements>;

// One program of a map: which kinds of elements it has, and how they are compiled.
struct Stage {
  Kinds kinds;
  Effort plain_effort = Effort::optimised;
  Effort other_effort = Effort::optimised;

  Effort effort_for(Elements kind) const {
    return kind == Elements::plain ? plain_effort : other_effort;
  }
  bool operator==(const Stage&) const = default;
};

std::size_t processor_count() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void before_compiling(const BuildRequest& request) {
  remove_unused_from_cache();
  fmt::print(stderr, "compiling {}\n", request.title);
}

// Compiles each object on a thread of its own, as many at a time as there are processors.
class Build {
 public:
  Build(const SubjectChoice& choice, const BuildOptions& options)
      : compiler_(choice, options.instrumentation, before_compiling) {
    compiler_.overlay = options.overlay;
    const BuildRequest& request = compiler_.request();
    for (const std::string& note : request.notes) fmt::print(stderr, "{}\n", note);
    if (!request.wrapper.empty()) {
      others_.push_back(start([this] { return compile_adapter(); }));
      if (options.instrumentation == Instrumentation::fuzzing && options.overlay.flags.empty())
        member_warnings_ = start([this] { return warn_of_misspelt_members(); });
    }
    for (const auto* sources : {&request.subject_sources, &request.sources}) {
      for (const fs::path& source : *sources) {
        others_.push_back(start([&] { return compiler_.compile_file(source); }));
      }
    }
  }
  ~Build() { compiler_.cancel(); }

  const BuildRequest& request() const { return compiler_.request(); }
  bool is_class() const { return is_class_; }

  // Delays every compile that is started after this call.
  void pause(std::chrono::milliseconds delay) {
    const Pending slept = std::async(std::launch::async, [this, delay] {
      compiler_.sleep(delay);
      return ObjectFile();
    });
    started_.insert(started_.end(), processors_, slept);
  }

  void begin(const Stage& stage) {
    for (const Elements kind : stage.kinds) {
      const Effort effort = stage.effort_for(kind);
      Pending& object = maps_[{kind, effort}];
      if (object.valid() || (is_class_ && kind != Elements::plain)) continue;
      object = start([this, kind, effort] { return compiler_.compile_map({kind}, effort); });
    }
  }

  fs::path finish(const Stage& stage) {
    begin(stage);
    Arguments maps;
    std::vector<Elements> compiled;
    std::vector<Elements> left_out;
    for (const Elements kind : stage.kinds) {
      if (is_class_ && kind != Elements::plain) break;
      const ObjectFile& object = maps_.at({kind, stage.effort_for(kind)}).get();
      if (printed_notes_.insert(object.note).second) fmt::print(stderr, "{}", object.note);
      if (kind == Elements::plain) is_class_ = has_fixed_types(object);
      maps.push_back(object.path);
      (is_left_out(object) ? left_out : compiled).push_back(kind);
    }
    if (member_warnings_.valid()) fmt::print(stderr, "{}", member_warnings_.get().note);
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

  // Makes no object, but only its note.
  ObjectFile warn_of_misspelt_members() {
    ObjectFile result;
    try {
      for (const std::string& warning : misspelt_members(compiler_.adapter_members()))
        result.note += "warning: " + warning + '\n';
    } catch (const std::runtime_error&) {
      return {};  // the adapter's own compile reports the same error
    }
    return result;
  }

  // Each compile waits for the one that is as many places before it as there are processors.
  Pending start(const std::function<ObjectFile()>& compile) {
    const Pending before =
        started_.size() < processors_ ? Pending() : started_[started_.size() - processors_];
    return started_.emplace_back(std::async(std::launch::async, [before, compile] {
      if (before.valid()) before.wait();
      return compile();
    }));
  }

  Compiler compiler_;
  const std::size_t processors_ = processor_count();
  bool is_class_ = compiler_.request().title.ends_with('>');
  std::set<std::string> printed_notes_;
  // Last, since destroying these waits for threads that use the rest.
  std::vector<Pending> started_;
  std::vector<Pending> others_;
  Pending member_warnings_;
  std::map<std::pair<Elements, Effort>, Pending> maps_;
};

// Most bugs show on plain elements and without optimisation, and most others on owning elements.
std::vector<Stage> stages_for(const BuildOptions& options, bool previews) {
  Kinds first(options.needed.begin(), options.needed.end());
  first.insert(Elements::plain);
  const Kinds searched(options.searched.begin(), options.searched.end());
  Kinds all = first;
  all.insert(searched.begin(), searched.end());
  const Effort others = options.is_brief ? Effort::quick : Effort::optimised;
  const Stage last{all, Effort::optimised, others};
  if (!previews || (!searched.empty() && !searched.contains(Elements::plain))) return {last};

  Kinds second = first;
  if (searched.contains(Elements::owning)) second.insert(Elements::owning);
  std::vector<Stage> stages{
      {first, Effort::quick, Effort::quick}, {second, Effort::optimised, others}, last};
  stages.erase(std::unique(stages.begin(), stages.end()), stages.end());
  return stages;
}

fs::path build_map(Build& build, const SubjectChoice& choice, const BuildOptions& options) {
  // There is no preview with threads: a script switches threads after a count of atomic accesses,
  // and optimisation may change that count.
  const std::vector<Stage> stages = stages_for(options, options.preview && !choice.threads);
  for (std::size_t index = 0;; ++index) {
    fs::path program = build.finish(stages[index]);
    if (index + 1 == stages.size() || (build.is_class() && index > 0)) return program;
    if (index == 0) {
      // Most bugs show in the first 200 ms of a search, if no compiler is using the processors.
      build.pause(std::chrono::milliseconds(200));
      for (const Stage& stage : stages) build.begin(stage);
    }
    if (options.preview(program)) return program;
  }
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
  if (!toolchain().version.starts_with("Clang") || (choice.map + choice.set).empty()) return {};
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
