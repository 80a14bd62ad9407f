// Runs scripts in children, which send back a picture of the table after each step.
#include <algorithm>
#include <set>

#include "tablefuzz/report/report.h"
#include "tablefuzz/report/snapshot.h"
#include "tablefuzz/report/supervised.h"
#include "tablefuzz/sandbox/wire.h"
#include "tablefuzz/script/load.h"

namespace tablefuzz::report {
namespace {

constexpr std::size_t most_slots_in_a_script = 1 << 19;  // shared among its steps
constexpr std::size_t most_picture_bytes = 2 << 20;      // then no more findings get pictures
constexpr std::size_t sample_steps = 12;
constexpr std::size_t most_sample_candidates = 500;

Html picture_of(Table& table, Datum key, std::size_t most_slots, LayoutDiff& diff,
                Progress& progress) {
  const Shape shape = table.shape().value_or(Shape{});
  if (const std::size_t room = shape.array_slots + shape.hash_slots; room > most_slots) {
    diff.skip_step();
    return Html().add("<figure><figcaption>{}: too many to draw</figcaption></figure>",
                      {counted(room, "slot")});
  }
  const std::vector<Slot> slots = table.layout();
  // The time that drawing takes is not the subject's.
  progress.running = false;
  Html picture = slot_picture(diff.take(slots, key));
  ++progress.beats;
  progress.running = true;
  return picture;
}

void add_pictures(Pictured& pictured, const std::optional<Failure>& failure, Subject& subject,
                  const Plan& plan) {
  Script script = pictured.script;
  const StepRange shown = shown_steps(script, failure);
  std::optional<std::uint64_t> stop_tick;
  if (failure && failure->position.step < script.operations.size()) {
    script.operations.resize(failure->position.step + 1);
    // Of a bulk operation, the picture is of the moment that it went wrong.
    if (info(script.operations.back().verb).family == Family::bulk)
      stop_tick = failure->position.tick;
  }
  // Each table is also captured at its last step before the shown ones, so that the first picture
  // can mark what changed.
  std::array<std::optional<std::size_t>, 2> step_before;
  for (std::size_t step = 0; step < shown.first; ++step) {
    const Operation& operation = script.operations[step];
    if (plan.contract.verbs.has(operation.verb) && info(operation.verb).family != Family::fault)
      step_before[operation.table] = step;
  }

  const auto run_and_draw = [&](RunOptions options, int socket) {
    std::array<LayoutDiff, 2> diffs;
    options.stop_tick = stop_tick;
    options.after_step = [&](std::size_t step, Table& table) {
      const Operation& operation = script.operations[step];
      if (step < shown.first && step != step_before[operation.table]) return;
      const std::size_t most_slots = most_slots_in_a_script / (shown.end - shown.first);
      const Html picture = picture_of(table, operation.key.view(), most_slots,
                                      diffs[operation.table], *options.progress);
      if (step >= shown.first && !picture.markup().empty())
        wire::send(socket, std::to_string(step) + ' ' + picture.markup());
    };
    run(script, subject, plan, options);
  };
  const TimeLimit time_limit =
      failure && failure->rule() == Rule::hang ? TimeLimit::brief : TimeLimit::full;
  for (const std::string& message : run_supervised(time_limit, run_and_draw).messages)
    pictured.pictures[std::stoul(message)] = Html::trusted(message.substr(message.find(' ') + 1));
}

// Scores a script as a sample to draw. It scores for each short key that it stores, and for each
// family of verbs that it then uses on one.
std::size_t interest_of(const Script& script) {
  constexpr std::size_t most_key_letters = 8;
  std::set<std::pair<Family, std::uint64_t>> changes;
  for (const Operation& operation : script.operations) {
    const Family family = info(operation.verb).family;
    if (family == Family::bulk || family == Family::fault || operation.table != 0) return 0;
    if (to_text(operation.key.view()).size() > most_key_letters) continue;
    if (family == Family::store && !operation.value.view().is_nil()) {
      changes.emplace(family, fingerprint(operation.key.view()));
    } else if (changes.contains({Family::store, fingerprint(operation.key.view())})) {
      changes.emplace(family, 0);
    }
  }
  return changes.size();
}

std::optional<Pictured> choose_sample(const std::vector<std::filesystem::path>& corpus) {
  std::optional<Pictured> best;
  for (std::size_t index = 0; index < std::min(corpus.size(), most_sample_candidates); ++index) {
    try {
      Script script = load_script(corpus[index]);
      if (script.operations.size() > sample_steps) script.operations.resize(sample_steps);
      if (!best || interest_of(script) > interest_of(best->script)) best = {std::move(script)};
    } catch (const ScriptError&) {
      // A running campaign may be writing it.
    }
  }
  return best;
}

}  // namespace

void capture_layouts(Report& report, Subject& subject, const Plan& plan) {
  std::size_t bytes = 0;
  for (SavedFinding& finding : report.findings) {
    if (finding.status == Status::unreadable || bytes > most_picture_bytes) continue;
    add_pictures(finding.pictured, finding.failure, subject,
                 finding.plan != nullptr ? *finding.plan : plan);
    for (const auto& [step, picture] : finding.pictured.pictures) bytes += picture.markup().size();
  }
  if (bytes != 0) return;
  report.sample = choose_sample(report.corpus);
  if (!report.sample) return;
  add_pictures(*report.sample, std::nullopt, subject, plan);
  if (report.sample->pictures.empty()) report.sample.reset();
}

}  // namespace tablefuzz::report
