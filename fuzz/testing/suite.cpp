#include "tablefuzz/testing/suite.h"

#include <fmt/format.h>

#include "tablefuzz/sandbox/differences.h"
#include "tablefuzz/sandbox/linked_backend.h"
#include "tablefuzz/sandbox/replayer.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/script/text.h"
#include "tablefuzz/search/generate/enumerator.h"
#include "tablefuzz/search/generate/long_scripts.h"
#include "tablefuzz/search/generate/mutator.h"
#include "tablefuzz/search/work.h"
#include "tablefuzz/threads/threads.h"

extern "C" [[gnu::weak]] int __asan_report_present();

namespace tablefuzz::detail {
namespace {

constexpr int random_scripts_per_case = 40;
constexpr int enumerated_scripts_per_case = 60;
constexpr int explored_scripts_per_case = 100;
constexpr int least_draws_per_long_case = 10;
// Some correct tables pass over a whole run of colliding keys for each key in it. Unchecked, they
// would hold a test up for many minutes.
constexpr std::uint64_t most_work_per_estimate = 32;
constexpr std::uint64_t spare_work = 100'000;

GeneratorOptions short_allowed(GeneratorOptions allowed) {
  allowed.most_bulk = 32;
  allowed.verbs.remove({Verb::cost_churn, Verb::cost_reinsert, Verb::cost_memory});
  return allowed;
}

// A cost trial is there to measure excess work, and bounds its own.
std::optional<std::uint64_t> work_limit_for(const Script& script) {
  for (const Operation& operation : script.operations) {
    if (info(operation.verb).family == Family::cost) return std::nullopt;
  }
  return most_work_per_estimate * estimate_work(script) + spare_work;
}

std::string ask_about(const Finding& difference) {
  return fmt::format(
      "DIFFERS from std::unordered_map: {}\n\n{}If that is by design, add \"{}\" to .habits\n",
      difference.difference, explain(difference), difference.habit);
}

}  // namespace

struct Suite::Parts {
  Parts(std::unique_ptr<Subject> given, const TestOptions& options,
        std::vector<std::string> own_test)
      : subject(std::move(given)),
        replayer({subject->contract().name}, choices_of(options),
                 [this, own_test = std::move(own_test)](const Choices& choices,
                                                        const Checks& /*checks*/) {
                   return std::make_unique<LinkedBackend>(
                       *subject, make_plan(subject->contract(), choices),
                       CrashTriage({"addr2line"}), nullptr,
                       Restart{!own_test.empty(), own_test, choices});
                 }),
        enumerator(allowed),
        short_mutator(short_allowed(allowed)),
        bulk_mutator(allowed) {
    if (options.threads > 1) explorer.emplace(backend().plan(), options.seed);
  }

  std::vector<Script> short_scripts(std::uint64_t seed) {
    std::vector<Script> scripts;
    for (int count = 0; count < enumerated_scripts_per_case; ++count) {
      if (std::optional<Script> script = enumerator.next()) scripts.push_back(*std::move(script));
    }
    for (int count = 0; count < random_scripts_per_case; ++count) {
      scripts.push_back(short_mutator.generate(seed + count));
    }
    return scripts;
  }

  // What a campaign would run among its short scripts: bulk operations, and thousands of single
  // ones.
  std::vector<Script> long_scripts(std::uint64_t seed, int size) {
    if (!long_source) long_source.emplace(allowed, seed);
    std::vector<Script> scripts;
    for (int count = 0; count < least_draws_per_long_case + size / 2; ++count) {
      Script script = bulk_mutator.generate(seed + count);
      long_source->keep_up_with(script);
      if (estimate_work(script) > work_bounds.front()) scripts.push_back(std::move(script));
      if (const Script* due = long_source->next()) scripts.push_back(*due);
    }
    return scripts;
  }

  // With threads, each script is chosen by what the one before it did.
  std::function<std::optional<Script>()> scripts_of_case(Length length, std::uint64_t seed,
                                                         int size) {
    if (explorer) {
      return [this, left = explored_scripts_per_case]() mutable {
        return left-- > 0 ? std::optional(explorer->next()) : std::nullopt;
      };
    }
    return [scripts =
                length == Length::short_sequences ? short_scripts(seed) : long_scripts(seed, size),
            next = std::size_t{0}]() mutable {
      return next < scripts.size() ? std::optional(std::move(scripts[next++])) : std::nullopt;
    };
  }

  LinkedBackend& backend() { return static_cast<LinkedBackend&>(differences.backend()); }

  // A report of the script's bug, unless that is known. A difference is kept for later.
  std::optional<std::string> bug_in(const Script& script, std::optional<Failure> failure) {
    while (failure && (failure = differences.get_past(script, *failure))) {
      causes.use(backend());
      const Finding* cause = causes.find(script, *failure);
      if (cause == nullptr) {
        Finding finding = causes.minimise(script, *failure);
        if (differences.explains(finding)) {
          failure = result_of(script).failure;
          continue;
        }
        cause = &causes.add(std::move(finding)).first;
      }
      if (cause->known) break;
      // The script ends at a blank line, so that it can be cut out of a log.
      return fmt::format(
          "This script fails. Save it as a .ops file to keep it as a test.\n\n{}\n{}",
          to_text(replayer.origin_of(*cause, backend()), cause->script), explain(*cause));
    }
    return std::nullopt;
  }

  Result result_of(const Script& script) {
    backend().work_limit_for = work_limit_for;
    Result result = backend().judge(script, TimeLimit::brief);
    // On a busy machine, only full patience tells a hang from a slow call.
    if (result.failure && result.failure->rule() == Rule::hang)
      result = backend().judge(script, TimeLimit::full);
    backend().work_limit_for = nullptr;
    return result;
  }

  std::unique_ptr<Subject> subject;
  Replayer replayer;
  Differences differences{replayer};
  Causes causes{backend()};
  std::vector<std::filesystem::path> known_files;
  std::uint64_t scripts_run = 0;
  GeneratorOptions allowed = generator_options_for(backend().plan());
  Enumerator enumerator;
  Mutator short_mutator;
  Mutator bulk_mutator;
  std::optional<LongScripts> long_source;
  std::optional<threads::Explorer> explorer;
};

Suite::Suite(std::unique_ptr<Subject> subject, const TestOptions& options,
             std::vector<std::string> own_test) {
  LinkedBackend::serve_if_restarted(*subject);
  parts_ = std::make_unique<Parts>(std::move(subject), options, std::move(own_test));
  for (const std::string& habit : parts_->replayer.standing_habits())
    notes.push_back(fmt::format("habit: {} ({})", describe_habit(habit), habit));
  // Only a map template has owning elements.
  if (const std::vector<Elements> kinds = parts_->subject->contract().elements;
      kinds == std::vector{Elements::plain, Elements::owning}) {
    notes.emplace_back(
        "not checked: elements other than plain and owning; define TABLEFUZZ_ALL_ELEMENTS for the "
        "rest");
  }
  if (__asan_report_present == nullptr && options.threads == 1) {
    notes.emplace_back(
        "not checked: memory errors and the table's own leaks, since this program has no "
        "AddressSanitizer; "
        "tablefuzz_add_gtest builds one that has");
  }
  std::vector<std::filesystem::path>& known_files = parts_->known_files;
  for (const std::filesystem::path& path : options.known) {
    const std::vector<std::filesystem::path> files = list_inputs(path);
    known_files.insert(known_files.end(), files.begin(), files.end());
  }
  for (const std::string& warning : add_known(known_files, parts_->replayer, parts_->causes, false))
    notes.push_back("warning: " + warning);
  for (const Finding& known : parts_->causes.findings(true))
    notes.push_back(fmt::format("known, and still failing: {} ({})", known.file.string(),
                                known.failure.identity()));
}

Suite::~Suite() = default;

std::optional<std::string> Suite::search(Length length, std::uint64_t seed, int size) {
  const auto next_script = parts_->scripts_of_case(length, seed, size);
  Causes& causes = parts_->causes;
  KnownFailureFilter filter = causes.failures.filter();
  filter.choose(seed);
  bool good_hash_only = false;
  while (std::optional<Script> next = next_script()) {
    Script& script = *next;
    filter.apply(script);
    if (good_hash_only && script.settings.hash.kind != HashKind::good) continue;
    const Result result = parts_->result_of(script);
    ++parts_->scripts_run;
    good_hash_only |= result.stopped_early() && length == Length::long_sequences;
    if (!result.failure) {
      if (on_pass) on_pass(script);
      continue;
    }
    if (!causes.has_new() && causes.passes_over(script, *result.failure, parts_->scripts_run))
      continue;
    if (std::optional<std::string> report = parts_->bug_in(script, result.failure)) return report;
  }
  return std::nullopt;
}

std::optional<std::string> Suite::finish() {
  for (const Script& script : parts_->differences.closing_scripts()) {
    if (auto report = parts_->bug_in(script, parts_->result_of(script).failure)) return report;
  }
  for (const std::string& warning : parts_->differences.unused_habits())
    notes.push_back("warning: " + warning);
  return std::nullopt;
}

std::string Suite::differences() {
  std::string report;
  for (const Finding& finding : parts_->differences.findings()) report += ask_about(finding) + '\n';
  return report;
}

std::optional<std::string> Suite::replay(const std::filesystem::path& file) {
  try {
    SavedScript saved = load_saved(file);
    // A test's folder holds its own table's findings, by whatever name the command knew it.
    if (!saved.origin.subjects.empty()) saved.origin.subjects = {parts_->replayer.subject()};
    const Verdict verdict = parts_->replayer.replay(saved);
    if (verdict.status == Verdict::Status::unchecked)
      return fmt::format("{} was not checked. {}", file.string(), verdict.reason);
    // A corpus, whose files have no extension, rightly holds scripts that a table gives up on.
    if (verdict.status == Verdict::Status::ended_early && file.has_extension())
      unchecked.push_back(fmt::format("{} ended early. {}", file.string(), verdict.reason));
    if (!verdict.result.failure) return std::nullopt;
    if (!verdict.habit.empty()) return ask_about(finding_of(saved, verdict));
    parts_->causes.use(*verdict.backend);
    const Finding* cause = parts_->causes.find(saved.script, *verdict.result.failure,
                                               input_of(file, parts_->known_files));
    if (cause == nullptr || !cause->known) return explain(finding_of(saved, verdict));
    unchecked.push_back(
        fmt::format("{} has the known failure of {}.", file.string(), cause->file.string()));
    return std::nullopt;
  } catch (const ScriptError& error) {
    return error.what();
  }
}

std::vector<std::filesystem::path> Suite::inputs(const std::filesystem::path& folder) {
  return list_inputs(folder);
}

}  // namespace tablefuzz::detail
