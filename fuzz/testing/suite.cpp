#include "tablefuzz/testing/suite.h"

#include <fmt/format.h>

#include "tablefuzz/sandbox/finding.h"
#include "tablefuzz/sandbox/linked_backend.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/script/text.h"
#include "tablefuzz/search/enumerator.h"
#include "tablefuzz/search/long_scripts.h"
#include "tablefuzz/search/mutator.h"
#include "tablefuzz/search/work.h"

namespace tablefuzz::detail {
namespace {

constexpr int random_scripts_per_case = 40;
constexpr int enumerated_scripts_per_case = 60;
constexpr int least_draws_per_long_case = 10;
// Some correct tables pass over a whole run of colliding keys for each key in it. Unchecked, they
// would hold a test up for many minutes.
constexpr std::uint64_t most_work_per_estimate = 32;
constexpr std::uint64_t spare_work = 100'000;

Plan plan_for(const Subject& subject, const TestOptions& options) {
  return make_plan(subject.contract(), {.exceptions = options.exceptions,
                                        .stable_references = options.stable_references,
                                        .stable_reserve = options.stable_reserve,
                                        .cost = options.cost,
                                        .skip = options.skip,
                                        .strict = options.strict,
                                        .order = options.order,
                                        .threads = options.threads});
}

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

// The script ends at a blank line, so that it can be cut out of a log.
std::string report_of(const Script& script, const Failure& failure) {
  return fmt::format("{}\n{}{}", to_text(script), describe(failure, script), failure.log);
}

}  // namespace

struct Suite::Parts {
  Parts(std::unique_ptr<Subject> given, const TestOptions& options)
      : subject(std::move(given)),
        backend(*subject, plan_for(*subject, options), CrashTriage({"addr2line"})),
        enumerator(allowed),
        short_mutator(short_allowed(allowed)),
        bulk_mutator(allowed) {}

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

  Result result_of(const Script& script) {
    const std::optional<std::uint64_t> work_limit = work_limit_for(script);
    Result result = backend.judge_within(script, Patience::brief, work_limit);
    // On a busy machine, only full patience tells a hang from a slow call.
    if (result.failure && result.failure->rule() == Rule::hang)
      return backend.judge_within(script, Patience::full, work_limit);
    return result;
  }

  std::unique_ptr<Subject> subject;
  LinkedBackend backend;
  GeneratorOptions allowed = generator_options_for(backend.plan());
  Enumerator enumerator;
  Mutator short_mutator;
  Mutator bulk_mutator;
  std::optional<LongScripts> long_source;
};

Suite::Suite(std::unique_ptr<Subject> subject, const TestOptions& options)
    : parts_(std::make_unique<Parts>(std::move(subject), options)) {}

Suite::~Suite() = default;

std::optional<std::string> Suite::search(Length length, std::uint64_t seed, int size) {
  const std::vector<Script> scripts = length == Length::short_sequences
                                          ? parts_->short_scripts(seed)
                                          : parts_->long_scripts(seed, size);
  bool spares_hashes = false;
  for (const Script& script : scripts) {
    if (spares_hashes && script.settings.hash.kind != HashKind::good) continue;
    const Result result = parts_->result_of(script);
    spares_hashes |= result.cut_short && length == Length::long_sequences;
    if (!result.failure) {
      if (on_pass) on_pass(script);
      continue;
    }
    const Finding finding = minimise(parts_->backend, script, *result.failure);
    std::string report = "This script fails. Save it as a .ops file to keep it as a test.\n\n" +
                         report_of(finding.script, finding.failure);
    if (const auto [failures, tries] = finding.reproduction; failures != tries) {
      report += fmt::format("It failed in {} of {} runs.\n", failures, tries);
    }
    return report;
  }
  return std::nullopt;
}

std::optional<std::string> Suite::replay(const std::filesystem::path& file) {
  try {
    const Script script = load_script(file);
    const Result result = parts_->backend.judge(script, Patience::full);
    if (result.failure) return describe(*result.failure, script) + result.failure->log;
    return std::nullopt;
  } catch (const ScriptError& error) {
    return error.what();
  }
}

std::vector<std::filesystem::path> Suite::inputs(const std::filesystem::path& folder) {
  return list_inputs(folder);
}

}  // namespace tablefuzz::detail
