#include "tablefuzz/mutate/survey.h"

#include <algorithm>
#include <cstring>

#include "tablefuzz/mutate/switch.h"
#include "tablefuzz/script/bytes.h"
#include "tablefuzz/search/generate/long_scripts.h"
#include "tablefuzz/search/generate/mutator.h"
#include "tablefuzz/search/work.h"

namespace tablefuzz::mutate {
namespace {

// The survey makes as many new scripts as this many slips get.
constexpr std::uint64_t survey_share = 4;
// A new script is kept if it comes to a slip that fewer scripts than this have come to.
constexpr std::size_t enough_scripts = 32;
constexpr std::uint64_t kept_long_scripts = 8;

// A search makes no script with a huge count, since a correct table may end the process for it.
bool has_huge_count(const Script& script) {
  return std::any_of(script.operations.begin(), script.operations.end(),
                     [](const Operation& each) { return (each.style & style::huge) != 0; });
}

// The child keeps one of these as it goes, and its parent another from what the child sends.
class Surveyor {
 public:
  Surveyor(const Bench& bench, const std::vector<Script>& given)
      : survey{.marks = std::vector<std::uint8_t>(bench.slips)},
        bench_(bench),
        given_(given),
        reaching_(bench.slips),
        changing_(bench.slips) {}

  // In the child.
  void run(const ScriptProcess::Runner& runner) {
    std::uint64_t& turn = runner.state.turn;
    const GeneratorOptions allowed = generator_options_for(runner.plan);
    Mutator mutator(allowed);
    LongScripts long_scripts(allowed, bench_.seed + turn);
    KnownFailureFilter filter = bench_.known.filter();
    mark_slips_in(marks_);
    std::uint64_t long_ones = 0;
    while (turn < given_.size() + survey_share * bench_.runs_each) {
      const std::uint64_t index = turn++;
      const std::uint64_t seed = mix(mix(bench_.seed) + index);
      const bool is_given = index < given_.size();
      const Script* long_script =
          !is_given && long_ones < kept_long_scripts ? long_scripts.next() : nullptr;
      Script script = is_given                 ? given_[index]
                      : long_script != nullptr ? *long_script
                                               : parent_for(seed);
      if (long_script != nullptr) {
        ++long_ones;
      } else if (!is_given) {
        mutator.mutate(script, seed);
        long_scripts.keep_up_with(script);
      }
      filter.choose(seed);
      filter.apply(script);
      std::memset(marks_.data(), 0, marks_.size());
      const Result result = runner.run(script);
      if (!is_given && long_script == nullptr && !is_news()) continue;
      const std::string message = message_for(script, result);
      runner.send(message);
      add(message);
    }
  }

  // In the parent, if the table has legally ended the child's process in this script.
  void add_last(const Script& script) {
    if (is_news()) add(message_for(script, {}));
  }

  void add(std::string_view message) {
    SurveyedScript script{.bytes = std::string(message.substr(sizeof script.work + bench_.slips)),
                          .reaches = std::vector<bool>(bench_.slips),
                          .changes = std::vector<bool>(bench_.slips)};
    std::memcpy(&script.work, message.data(), sizeof script.work);
    script.is_parent = !has_huge_count(decode(script.bytes));
    for (std::size_t slip = 0; slip < bench_.slips; ++slip) {
      const std::uint8_t mark = message[sizeof script.work + slip];
      if (mark == 0) continue;
      survey.marks[slip] |= mark;
      ++reaching_[slip];
      script.reaches[slip] = mark != did_not_fit;
      if ((mark & gave_other_value) == 0) continue;
      ++changing_[slip];
      script.changes[slip] = true;
    }
    survey.scripts.push_back(std::move(script));
  }

  Survey survey;

 private:
  // The script's work, then the marks that it left, then the script.
  std::string message_for(const Script& script, const Result& result) const {
    const std::int64_t work = work_of(script, result);
    std::string message(reinterpret_cast<const char*>(&work), sizeof work);
    return message.append(marks_.begin(), marks_.end()).append(encode(script));
  }

  // Of an empty script, the mutator makes a fresh one.
  Script parent_for(std::uint64_t seed) const {
    if (survey.scripts.empty()) return {};
    const SurveyedScript& parent = survey.scripts[seed % survey.scripts.size()];
    return parent.is_parent ? decode(parent.bytes) : Script();
  }

  bool is_news() const {
    for (std::size_t slip = 0; slip < marks_.size(); ++slip) {
      const std::uint8_t mark = marks_[slip];
      if (mark != 0 && (reaching_[slip] < enough_scripts || (mark & ~survey.marks[slip]) != 0 ||
                        ((mark & gave_other_value) != 0 && changing_[slip] < enough_scripts)))
        return true;
    }
    return false;
  }

  const Bench& bench_;
  const std::vector<Script>& given_;
  // For each slip, how many of the kept scripts do so.
  std::vector<std::size_t> reaching_;
  std::vector<std::size_t> changing_;
  // Those of the child's latest script.
  SharedBytes shared_{bench_.slips + 1};
  std::span<std::uint8_t> marks_{static_cast<std::uint8_t*>(shared_.address()), bench_.slips};
};

}  // namespace

bool Bench::fails_without_slips(const Script& script, const Failure& failure) {
  Result result = backend.judge(script, TimeLimit::brief);
  if (hangs(result)) {
    result = backend.judge(script, TimeLimit::full);
    // A call that is slow anyway may have seemed to hang.
    if (!result.failure) return failure.rule() == Rule::hang;
  }
  if (!result.failure) return false;
  if (known.find(*result.failure) == nullptr) {
    explain(script);
    known.add(script, *result.failure);
  }
  if (KnownFailures::Entry* entry = known.find(*result.failure)) ++entry->repeats;
  return true;
}

std::int64_t work_of(const Script& script, const Result& result) {
  constexpr std::int64_t work_to_begin = 50;
  return work_to_begin +
         std::max(estimate_work(script), static_cast<std::int64_t>(result.operations));
}

Survey take_survey(Bench& bench, const std::vector<Script>& given,
                   const std::function<void(std::uint64_t)>& progress) {
  using Kind = ScriptProcess::News::Kind;
  Surveyor surveyor(bench, given);
  ScriptProcess process(bench.subject, bench.backend.plan());
  for (Kind kind = Kind::ended; kind != Kind::finished;) {
    if (kind == Kind::ended)
      process.start([&surveyor](const ScriptProcess::Runner& runner) { surveyor.run(runner); });
    const ScriptProcess::News news = process.poll();
    kind = news.kind;
    if (kind == Kind::message) surveyor.add(news.message);
    if (news.failure) {
      bench.fails_without_slips(process.latest_script(), *news.failure);
    } else if (kind == Kind::ended) {
      surveyor.add_last(process.latest_script());
    }
    progress(process.state().turn);
  }
  std::vector<SurveyedScript>& scripts = surveyor.survey.scripts;
  std::stable_sort(scripts.begin(), scripts.end(),
                   [](const auto& left, const auto& right) { return left.work < right.work; });
  return std::move(surveyor.survey);
}

}  // namespace tablefuzz::mutate
