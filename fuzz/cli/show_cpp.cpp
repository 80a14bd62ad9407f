#include "tablefuzz/cli/show_cpp.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <fstream>

#include "tablefuzz/build/builder.h"
#include "tablefuzz/build/request.h"
#include "tablefuzz/cli/threads_reproducer.h"
#include "tablefuzz/findings/finding.h"
#include "tablefuzz/reproduce/cpp.h"
#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz::cli {
namespace {

// From worst to best.
enum class Outcome : std::uint8_t { does_not_compile, passes, fails_otherwise, fails_alike };

struct Attempt {
  std::string program;
  Outcome outcome = Outcome::does_not_compile;
  std::string output;
};

[[noreturn]] void refuse_subject(const Plan& plan) {
  throw std::runtime_error(
      fmt::format("{} has no reproducer in C++: {}", plan.contract.name,
                  plan.kind.holds_any_datum
                      ? "use --as lua"
                      : "only a struct Adapter has one, and this file defines make_subject()"));
}

// An adapter that includes our hooks is pasted in without that line, and the program defines them.
CppSources sources_of(const SubjectChoice& choice, const Plan& plan) {
  CppSources sources{choice.includes, "", choice.compiler_arguments};
  if (choice.adapter.empty()) return sources;
  if (make_request(choice).wrapper.empty()) refuse_subject(plan);
  std::ifstream file(choice.adapter);
  bool includes_hooks = false;
  for (std::string line; std::getline(file, line);) {
    const bool is_hooks =
        line.find("include") != line.npos && line.find("tablefuzz/hooks.h") != line.npos;
    includes_hooks |= is_hooks;
    if (!is_hooks) sources.pasted += line + '\n';
  }
  const std::filesystem::path folder = std::filesystem::path(choice.adapter).parent_path();
  if (!includes_hooks) {
    sources.pasted.clear();
    sources.headers.push_back(choice.adapter);
    sources.hooks_folder = Installation::of_this_command().include_folder().string();
  } else if (!folder.empty()) {
    sources.flags.push_back("-I" + folder.string());
  }
  return sources;
}

// Compiles and runs the program. `asserts` says that the program is meant to fail by an assertion
// of its own.
Attempt attempt(const SubjectChoice& choice, std::string program, bool asserts) {
  const Reproducer built = build_reproducer(choice, program);
  if (built.program.empty()) return {std::move(program), Outcome::does_not_compile, built.errors};
  // A table with a random seed may not fail each time. A program with threads has its own loop.
  const int most_tries = choice.threads ? 1 : 3;
  constexpr std::chrono::seconds longest_wait(120);
  Attempt result{std::move(program), Outcome::passes};
  for (int tries = 0; tries < most_tries && result.outcome == Outcome::passes; ++tries) {
    // The options that our own programs run under would turn off its leak check.
    Child child([&built](int) {
      setenv("ASAN_OPTIONS", "symbolize=0", 1);
      setenv("TSAN_OPTIONS", "symbolize=0:halt_on_error=1", 1);
      return execute({built.program.string()});
    });
    const auto deadline = std::chrono::steady_clock::now() + longest_wait;
    std::optional<Exit> exit;
    while (!exit && !interrupted() && std::chrono::steady_clock::now() < deadline)
      exit = child.wait_for(std::chrono::milliseconds(100));
    if (!exit) break;
    if (exit->success()) continue;
    const bool alike = !asserts || child.output.find("int main(): Assertion") != std::string::npos;
    result.outcome = alike ? Outcome::fails_alike : Outcome::fails_otherwise;
  }
  return result;
}

class ReproducerSearch {
 public:
  ReproducerSearch(const Options& options, Subject& subject, Backend& backend, const Script& script,
                   const Failure& failure)
      : choice_(options.subject),
        subject_(subject),
        backend_(backend),
        script_(script),
        failure_(failure),
        sources_(sources_of(choice_, backend.plan())) {}

  // Tries the subject's declarations, the simplest first, until a program fails as the script does.
  Attempt find() {
    const Plan& plan = backend_.plan();
    Trace trace;
    Trace with_comparisons(true);
    record(trace);
    if (needs_comparisons(trace)) {
      record(with_comparisons);
      if (try_each_syntax({plan, script_, trace, &failure_, &with_comparisons})) return best_;
    }
    if (try_each_syntax({plan, script_, trace, &failure_})) return best_;
    // The failure may depend on the checker's own reads, so try a program that makes them too.
    if (with_comparisons.calls().empty()) record(with_comparisons);
    if (best_.outcome < Outcome::fails_otherwise &&
        with_comparisons.calls().size() < most_statements) {
      try_each_syntax({plan, script_, with_comparisons, &failure_});
    }
    return best_;
  }

 private:
  // A compiler takes minutes over a function with more statements than this.
  static constexpr std::size_t most_statements = 5000;

  void record(Trace& trace) { record_failure(backend_, script_, failure_, trace); }

  bool try_each_syntax(const TracedRun& run) {
    const std::vector<detail::CppSyntax> syntaxes = cpp_syntaxes(subject_, run);
    if (syntaxes.empty()) refuse_subject(run.plan);
    if (run.trace.overflowed())
      throw std::runtime_error("the script makes too many calls to print: minimise it first");
    if (run.trace.calls().size() > most_statements) {
      best_ = {cpp_program(run, syntaxes.back(), sources_), Outcome::fails_alike};
      fmt::print(stderr, "warning: the program is too long to try; minimise the script first\n");
      return true;
    }
    const bool asserts = run.trace.expectation().kind != Expectation::Kind::returns;
    for (const detail::CppSyntax& syntax : syntaxes) {
      Attempt next = attempt(choice_, cpp_program(run, syntax, sources_), asserts);
      if (best_.program.empty() || next.outcome > best_.outcome) best_ = std::move(next);
      if (best_.outcome == Outcome::fails_alike) return true;
    }
    return false;
  }

  const SubjectChoice& choice_;
  Subject& subject_;
  Backend& backend_;
  const Script& script_;
  const Failure& failure_;
  CppSources sources_;
  Attempt best_;
};

std::string threaded_program(const Options& options, Subject& subject, Backend& backend,
                             const Script& script) {
  std::string program = threads::cpp_reproducer(script, subject, backend,
                                                sources_of(options.subject, backend.plan()));
  if (program.empty()) refuse_subject(backend.plan());
  return program;
}

std::string passing_program(const Options& options, Subject& subject, Backend& backend,
                            const Script& script) {
  Trace trace;
  backend.record(script, std::nullopt, trace);
  const TracedRun run{backend.plan(), script, trace, nullptr};
  const std::vector<detail::CppSyntax> syntaxes = cpp_syntaxes(subject, run);
  if (syntaxes.empty()) refuse_subject(run.plan);
  return cpp_program(run, syntaxes.back(), sources_of(options.subject, run.plan));
}

}  // namespace

int show_as_cpp(const Options& options, Subject& subject, Replayer& replayer) {
  const SavedScript saved = load_saved(options.paths.front());
  const Script& script = saved.script;
  const Verdict verdict = replayer.replay(saved, {.tries_again = false});
  Backend& backend = *verdict.backend;
  const Result& result = verdict.result;
  for (const Operation& operation : script.operations) {
    if (operation.verb == Verb::call &&
        !find_name(backend.plan().contract.own_operations, operation.name)) {
      throw std::runtime_error(
          fmt::format("the script calls {}, which tablefuzz_operations does not add",
                      name_text(operation.name)));
    }
  }
  std::vector<std::string_view> skipped;
  for (const VerbInfo& verb : all_verbs()) {
    if (result.skipped.has(verb.verb)) skipped.push_back(verb.name);
  }
  if (!skipped.empty()) {
    fmt::print(stderr, "left out, as the subject or the options leave them out: {}\n",
               fmt::join(skipped, ", "));
  }
  const std::optional<Failure> failure = result.failure ? result.failure : recheck(backend, script);
  const bool threaded = backend.plan().threads > 1 && threads::has_threads(script);
  if (!failure) {
    fmt::print("{}",
               (threaded ? threaded_program : passing_program)(options, subject, backend, script));
    fmt::print(stderr,
               "the script passes on {}, so the program makes its calls and checks nothing\n",
               backend.plan().contract.name);
    return exit_passed;
  }
  const Attempt best =
      threaded
          ? attempt(options.subject, threaded_program(options, subject, backend, script), false)
          : ReproducerSearch(options, subject, backend, script, *failure).find();
  fmt::print("{}", best.program);
  if (threaded)
    fmt::print(stderr,
               "the program leaves its threads' order to chance: only `replay` is certain to "
               "repeat the failure\n");
  if (verdict.habit.starts_with(habit::does_not_compile)) {
    fmt::print(stderr, "the program shows the failure by not compiling\n");
  } else if (best.outcome == Outcome::does_not_compile) {
    constexpr std::size_t most_bytes = 2000;
    fmt::print(stderr, "warning: the script fails, but this program does not compile:\n{}\n",
               best.output.substr(0, most_bytes));
  } else if (best.outcome == Outcome::passes) {
    fmt::print(
        stderr,
        "warning: the script fails, but this program does not; `replay` shows the failure\n");
  }
  return exit_passed;
}

}  // namespace tablefuzz::cli
