#include "tablefuzz/testing/suite.h"

#include <fmt/format.h>

#include <charconv>
#include <cstdlib>
#include <sstream>

#include "tablefuzz/check/kept_table.h"
#include "tablefuzz/findings/triage.h"
#include "tablefuzz/sandbox/linked_backend.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/script/text.h"
#include "tablefuzz/search/work.h"
#include "tablefuzz/threads/threads.h"

extern "C" [[gnu::weak]] int __asan_report_present();

namespace tablefuzz::detail {
namespace {

constexpr int enumerated_scripts_per_case = 60;
constexpr int explored_scripts_per_case = 100;
constexpr int least_draws_per_long_case = 10;
// Some correct tables take quadratic time on colliding keys, and would hold a test up for many
// minutes. So a script stops, without failing, after 32 times its estimated work.
constexpr std::uint64_t most_work_per_estimate = 32;
constexpr std::uint64_t spare_work = 100'000;

// A cost trial is there to measure excess work, and bounds its own.
std::optional<std::uint64_t> work_limit_for(const Script& script) {
  for (const Operation& operation : script.operations) {
    if (info(operation.verb).family == Family::cost) return std::nullopt;
  }
  return most_work_per_estimate * estimate_work(script) + spare_work;
}

std::string ask_about(const Finding& difference, const Contract& contract) {
  return fmt::format("DIFFERS from {}: {}\n\n{}If that is by design, add \"{}\" to .habits\n",
                     standard_for(contract), difference.difference, explain(difference),
                     difference.habit);
}

// Sets `number` if the word of RC_PARAMS is NAME=NUMBER. As in RapidCheck, that may be in quotes.
template <class Number>
void read_parameter(std::string word, std::string_view name, Number& number) {
  std::erase_if(word, [](char letter) { return letter == '"' || letter == '\''; });
  if (!word.starts_with(name) || word[name.size()] != '=') return;
  const char* last = word.data() + word.size();
  const auto [end, error] = std::from_chars(word.data() + name.size() + 1, last, number);
  if (error != std::errc() || end != last || word[name.size() + 1] == '-')
    throw std::invalid_argument(
        fmt::format("RC_PARAMS has {}, but {} takes a whole number", word, name));
}

}  // namespace

SearchBounds bounds_for(const TestOptions& options) {
  SearchBounds bounds{options.seed, options.cases};
  const char* parameters = std::getenv("RC_PARAMS");
  std::istringstream words(parameters != nullptr ? parameters : "");
  for (std::string word; words >> word;) {
    read_parameter(word, "seed", bounds.seed);
    read_parameter(word, "max_success", bounds.cases);
    read_parameter(word, "max_size", bounds.most_size);
  }
  return bounds;
}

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
        bulk_mutator(allowed) {
    if (options.threads > 1) explorer.emplace(backend().plan(), bounds_for(options).seed);
  }

  std::vector<Script> short_scripts() {
    std::vector<Script> scripts;
    for (int count = 0; count < enumerated_scripts_per_case; ++count) {
      if (std::optional<Script> script = enumerator.next()) scripts.push_back(*std::move(script));
    }
    return scripts;
  }

  // The large scripts that a campaign would run between its short ones: those with bulk operations,
  // and those of thousands of single operations.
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

  LinkedBackend& backend() { return static_cast<LinkedBackend&>(triage.backend()); }

  // A report of the script's bug, unless that is a known one. Differences are reported at the end.
  std::optional<std::string> bug_in(const Script& script, const std::optional<Failure>& failure) {
    const Finding* bug = failure ? triage.classify(script, *failure).bug : nullptr;
    if (bug == nullptr || bug->known) return std::nullopt;
    // The script ends at a blank line, so that it can be cut out of a log.
    return fmt::format("This script fails. Save it as a .ops file to keep it as a test.\n\n{}\n{}",
                       to_text(replayer.origin_of(*bug, backend()), bug->script), explain(*bug));
  }

  Result result_of(const Script& script) {
    backend().work_limit_for = work_limit_for;
    Result result = judge_confirming_hang(backend(), script);
    backend().work_limit_for = nullptr;
    return result;
  }

  class Case;

  std::unique_ptr<Subject> subject;
  Replayer replayer;
  Triage triage{replayer};
  std::vector<std::filesystem::path> known_files;
  std::uint64_t scripts_run = 0;
  GeneratorOptions allowed = generator_options_for(backend().plan());
  Enumerator enumerator;
  Mutator bulk_mutator;
  std::optional<LongScripts> long_source;
  std::optional<threads::Explorer> explorer;
};

// One case of a property. It stops at the first bug that is not a known one.
class Suite::Parts::Case final : public Worker {
 public:
  Case(Suite& suite, Length length, std::uint64_t seed)
      : suite_(suite),
        parts_(*suite.parts_),
        length_(length),
        seed_(seed),
        filter_(parts_.triage.causes.failures.filter()) {
    filter_.choose(seed);
  }

  const GeneratorOptions& allowed() const override { return parts_.allowed; }
  std::uint64_t seed() const override { return seed_; }
  bool going() const override {
    return !report && (!parts_.explorer || scripts_ < explored_scripts_per_case);
  }

  void prepare(Script& script, std::string_view /*bytes*/) override {
    filter_.apply(script);
    if (good_hash_only_ && script.settings.hash.kind != HashKind::good) script = {};
  }

  void ran(const Script& script, const Result& result) override {
    ++scripts_;
    ++parts_.scripts_run;
    good_hash_only_ |=
        result.stopped_early() && length_ == Length::long_sequences && !parts_.explorer;
    Causes& causes = parts_.triage.causes;
    if (!result.failure) {
      if (suite_.on_pass) suite_.on_pass(script);
    } else if (causes.has_new() ||
               !causes.passes_over(script, *result.failure, parts_.scripts_run)) {
      report = parts_.bug_in(script, result.failure);
    }
  }

  std::optional<std::string> report;

 private:
  Suite& suite_;
  Parts& parts_;
  Length length_;
  std::uint64_t seed_;
  KnownFailureFilter filter_;
  int scripts_ = 0;
  // Set once a long script has ended early, as under colliding keys. More like it would be slow.
  bool good_hash_only_ = false;
};

Suite::Suite(std::unique_ptr<Subject> subject, const TestOptions& options,
             std::vector<std::string> own_test) {
  if (!own_test.empty()) LinkedBackend::serve_if_restarted(*subject);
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
    const std::vector<std::filesystem::path> files = list_known(path);
    known_files.insert(known_files.end(), files.begin(), files.end());
  }
  for (const std::string& warning :
       add_known(known_files, parts_->replayer, parts_->triage.causes, false))
    notes.push_back("warning: " + warning);
  for (const Finding& known : parts_->triage.causes.findings(true))
    notes.push_back(fmt::format("known, and still failing: {} ({})", known.file.string(),
                                known.failure.identity()));
}

Suite::~Suite() = default;

std::shared_ptr<const GeneratorOptions> Suite::allowed() const {
  return std::make_shared<const GeneratorOptions>(parts_->allowed);
}

ScriptRun Suite::run(const Script& script, std::string_view signature) {
  expect_no_environment_kept();
  KeptTable kept{parts_->result_of(script)};
  const Result& result = kept.result;
  if (!result.failure && !result.stopped_early() && !signature.empty())
    kept = run_and_keep(script, *parts_->subject, parts_->backend().plan(), signature);
  if (!result.failure) return {std::nullopt, std::string(reason_for(result.stop)), kept.object};
  std::string text =
      result.failure->identity() + '\n' + describe(*result.failure, script) + result.failure->log;
  // Looking for a habit takes further runs, which are slow if each ends its process.
  if (ends_process(result.failure->rule())) return {std::move(text)};
  const std::string habit =
      parts_->replayer.replay({.script = script}, {.tries_again = false}).habit;
  if (!habit.empty()) text += fmt::format("If that is by design, add \"{}\" to .habits\n", habit);
  return {std::move(text)};
}

std::optional<std::string> Suite::search(Length length, std::uint64_t seed, int size,
                                         std::vector<Script> drawn) {
  Parts::Case worker(*this, length, seed);
  SearchLoop loop(worker, [this](const Script& script) { return parts_->result_of(script); });
  if (parts_->explorer) {
    loop.run(*parts_->explorer);
  } else {
    const std::vector<Script> more = length == Length::short_sequences
                                         ? parts_->short_scripts()
                                         : parts_->long_scripts(seed, size);
    drawn.insert(drawn.end(), more.begin(), more.end());
    ScriptList scripts(std::move(drawn));
    loop.run(scripts);
  }
  return std::move(worker.report);
}

std::optional<std::string> Suite::finish() {
  for (const Script& script : parts_->triage.differences.closing_scripts()) {
    if (auto report = parts_->bug_in(script, parts_->result_of(script).failure)) return report;
  }
  for (const std::string& warning : parts_->triage.differences.unused_habits())
    notes.push_back("warning: " + warning);
  return std::nullopt;
}

std::string Suite::differences() {
  std::string report;
  for (const Finding& finding : parts_->triage.differences.findings())
    report += ask_about(finding, parts_->subject->contract()) + '\n';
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
    if (!verdict.habit.empty())
      return ask_about(finding_of(saved, verdict), parts_->subject->contract());
    parts_->triage.causes.use(*verdict.backend);
    const Finding* cause = parts_->triage.causes.find(saved.script, *verdict.result.failure,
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
