#include "tablefuzz/subjects/process/playback.h"

#include <algorithm>
#include <unordered_map>

#include "tablefuzz/check/projection.h"

namespace tablefuzz::process {
namespace {

// Finds the question that belongs to each of the checker's calls, by its step and its verb.
class Player {
 public:
  Player(const Playback& playback, const Answers& answers, const Progress& progress)
      : playback_(playback),
        questions_(playback.questions.list()),
        answers_(answers),
        progress_(progress) {}

  // The first question that the process did not finish answering, or null.
  const Question* unfinished() const {
    return answers_.whole_groups() < questions_.size() ? &questions_[answers_.whole_groups()]
                                                       : nullptr;
  }
  // Where the checker was when it needed those answers, if it got that far.
  const std::optional<Position>& stopped_at() const { return stopped_at_; }

  bool compares_after(std::size_t step) const {
    const auto is_later = [](std::size_t sought, const Question& question) {
      return sought < question.step;
    };
    const auto end = std::upper_bound(questions_.begin(), questions_.end(), step, is_later);
    return end != questions_.begin() && end[-1].step == step &&
           end[-1].kind == Question::Kind::lookups;
  }

  // The index of this step's next question with that verb. Each is returned only once.
  std::optional<std::size_t> take(Verb verb) {
    catch_up();
    for (std::size_t index = next_; is_of_this_step(index); ++index) {
      const Question& question = questions_[index];
      if (question.kind == Question::Kind::entries) break;
      if (question.verb != verb) continue;
      next_ = index + 1;
      return index;
    }
    return std::nullopt;
  }

  // The index of the `entries` question in the table's latest comparison.
  std::optional<std::size_t> comparison(int table) {
    catch_up();
    return comparisons_[table];
  }

  const Question& question(std::size_t index) const { return questions_[index]; }
  bool is_whole(std::size_t index) const { return index < answers_.whole_groups(); }
  // The question need not have been finished.
  std::span<const Datum> answers_so_far(std::size_t index) const { return answers_.group(index); }

  // The call's results. Throws KeyRefused if it raised an error, and NoAnswer if it never ended.
  std::span<const Datum> answers(std::size_t index) {
    require_whole(index);
    const std::span<const Datum> group = answers_.group(index);
    if (questions_[index].kind != Question::Kind::protected_call) return group;
    if (group.size() < 2) throw NoAnswer();
    if (group[0] == Datum::boolean(true)) return group.subspan(1);
    throw KeyRefused(group[1].kind() == Kind::string ? std::string(group[1].as_string()) : "");
  }

  std::span<const Datum> answers(Verb verb, std::size_t least = 0) {
    const std::optional<std::size_t> index = take(verb);
    if (!index) throw NoAnswer();
    const std::span<const Datum> group = answers(*index);
    if (group.size() < least) throw NoAnswer();
    return group;
  }

  void require_whole(std::size_t index) {
    if (is_whole(index)) return;
    if (index > answers_.whole_groups() || stopped_at_) throw NoAnswer();
    stopped_at_ = progress_.position;
    if (answers_.error) throw KeyRefused(*answers_.error);
    throw NoAnswer();
  }

  // A store has no answers, and a bulk operation is one question for all of its stores. If that is
  // unfinished, the last store takes the blame, so that a trace includes every one.
  void store() {
    const Operation& operation = playback_.script.operations[progress_.position.step];
    if (const std::optional<std::size_t> index = take(operation.verb)) {
      storing_ = index;
      stores_left_ = step_count(operation);
    }
    if (storing_ && is_of_this_step(*storing_) && --stores_left_ == 0) answers(*storing_);
  }

  Datum key(Datum given) const { return playback_.model_key(given); }

  const Playback& playback() const { return playback_; }

 private:
  bool is_of_this_step(std::size_t index) const {
    return index < questions_.size() && questions_[index].step == progress_.position.step;
  }

  void catch_up() {
    const std::size_t step = progress_.position.step;
    while (next_ < questions_.size() && questions_[next_].step < step) ++next_;
    for (; first_later_ < questions_.size() && questions_[first_later_].step <= step;
         ++first_later_) {
      if (questions_[first_later_].kind == Question::Kind::entries)
        comparisons_[questions_[first_later_].table] = first_later_;
    }
  }

  const Playback& playback_;
  const std::vector<Question>& questions_;
  const Answers& answers_;
  const Progress& progress_;
  std::size_t next_ = 0;         // the first question that may still be taken
  std::size_t first_later_ = 0;  // the first question of a later step
  std::array<std::optional<std::size_t>, 2> comparisons_;
  std::optional<std::size_t> storing_;  // the question of the stores in progress
  std::int64_t stores_left_ = 0;
  std::optional<Position> stopped_at_;
};

// A lookup or a walk that the script does not make is the checker's own, and is answered from the
// latest comparison.
class RecordedTable final : public Table {
 public:
  RecordedTable(Player& player, int index) : player_(player), index_(index) {}

  Answer lookup(const Call& call) override {
    const std::optional<std::size_t> own = player_.take(Verb::get);
    const std::span<const Datum> given = own ? player_.answers(*own) : std::span<const Datum>();
    const Datum value = given.empty() ? looked_up(call.key) : given[0];
    return {.matches = value.is_nil() ? 0 : 1, .value = value};
  }

  Answer store(const Call& /*call*/) override {
    player_.store();
    return {};
  }
  Answer remove(const Call& call) override { return store(call); }
  void adjust(const Call& call) override { player_.answers(call.verb); }

  void walk(const Call& /*call*/, Visitor& visitor) override {
    std::optional<std::size_t> index = player_.take(Verb::walk);
    if (!index) index = player_.comparison(index_);
    if (!index) return;
    const std::span<const Datum> met = player_.answers_so_far(*index);
    for (std::size_t at = 0; at + 1 < met.size(); at += 2) {
      if (visitor.visit(player_.key(met[at]), met[at + 1]) == Visitor::Action::stop) return;
    }
    player_.require_whole(*index);
  }

  Entry next(Datum /*key*/) override {
    const std::span<const Datum> given = player_.answers(Verb::next, 2);
    return {player_.key(given[0]), given[1]};
  }

  Entry step(int /*cursor*/, bool restart) override {
    if (const std::optional<std::size_t> index = player_.take(Verb::step)) {
      stepping_ = *index;
      steps_ = player_.answers_so_far(*index);
      // The first answer says whether the process restarted the cursor. It decides that by a
      // lookup, so after a wrong lookup it may disagree with the checker.
      if (!steps_.empty() && steps_[0] != Datum::boolean(restart)) throw NoAnswer();
      if (!steps_.empty()) steps_ = steps_.subspan(1);
    }
    if (steps_.size() == 1 && steps_[0].is_nil()) return {};
    if (steps_.size() < 2) {
      player_.require_whole(stepping_);
      throw NoAnswer();
    }
    const Entry entry{player_.key(steps_[0]), steps_[1]};
    steps_ = steps_.subspan(2);
    return entry;
  }

  std::int64_t length() override {
    const Datum given = player_.answers(Verb::length, 1)[0];
    const auto length = static_cast<std::int64_t>(fingerprint(given));
    return project_key(Datum::integer(length), player_.playback().plan.contract) == given ? length
                                                                                          : -1;
  }

  std::vector<Datum> invoke(const Call& call, Table& /*other*/) override {
    const std::span<const Datum> given = player_.answers(call.verb);
    return {given.begin(), given.end()};
  }

 private:
  Datum looked_up(Datum key) {
    const std::optional<std::size_t> entries = player_.comparison(index_);
    if (!entries) return {};
    if (!player_.is_whole(*entries)) throw NoAnswer();
    if (std::exchange(cached_comparison_, entries) != entries) read_comparison(*entries);
    if (unanswered_ && SameKey()(key, *unanswered_)) player_.require_whole(*entries + 1);
    const auto found = values_.find(key);
    return found == values_.end() ? Datum{} : found->second;
  }

  // Fills `values_`. A key that the process did not look up has the value that the walk gave.
  void read_comparison(std::size_t entries) {
    const std::span<const Datum> met = player_.answers_so_far(entries);
    values_ = {};
    values_.reserve(met.size() / 2);
    for (std::size_t at = 0; at + 1 < met.size(); at += 2) values_[met[at]] = met[at + 1];

    const Question& lookups = player_.question(entries + 1);
    const std::span<const Datum> found = player_.answers_so_far(entries + 1);
    std::size_t at = 0;
    const auto note = [&](Datum key) {
      if (at == found.size()) unanswered_ = key;
      if (at < found.size() && found[at].is_nil()) values_.erase(key);
      if (at < found.size() && !found[at].is_nil()) values_[key] = found[at];
      ++at;
    };
    for (const Datum key : std::span(player_.playback().questions.keys()).first(lookups.key_count))
      note(key);
    for (const KeyRange& keys : lookups.ranges) {
      for (std::int64_t index = 0; index < keys.count; ++index) note(Datum::integer(keys[index]));
    }
  }

  Player& player_;
  int index_;
  std::optional<std::size_t> cached_comparison_;  // which `values_` and `unanswered_` come from
  std::unordered_map<Datum, Datum, KeyHash, SameKey> values_;
  std::optional<Datum> unanswered_;  // the key whose lookup never returned
  std::size_t stepping_ = 0;         // the question of the latest `step`
  std::span<const Datum> steps_;     // what is left of its answers
};

class RecordedSubject final : public Subject {
 public:
  explicit RecordedSubject(Player& player) : player_(player) {}
  Contract contract() const override { return player_.playback().plan.contract; }
  std::unique_ptr<Table> make_table(Environment& /*environment*/, int index) override {
    return std::make_unique<RecordedTable>(player_, index);
  }

 private:
  Player& player_;
};

}  // namespace

std::span<const Datum> Answers::group(std::size_t index) const {
  if (index > whole_groups()) return {};
  const std::size_t end = index == whole_groups() ? answers_.size() : starts_[index + 1];
  return std::span(answers_).subspan(starts_[index], end - starts_[index]);
}

Result Playback::judge(const Answers& answers, const std::optional<Violation>& death,
                       Trace* trace) const {
  Progress progress;
  Player player(*this, answers, progress);
  RecordedSubject subject(player);
  RunOptions options;
  options.progress = &progress;
  options.trace = trace;
  options.compares_after = [&](std::size_t step) { return player.compares_after(step); };
  Result result = run(script, subject, plan, options);
  if (result.failure) return result;

  // If the checker reached the call that raised the error and reported nothing, it was legal.
  std::optional<Violation> violation = death;
  if (answers.error && !player.stopped_at() && !result.stopped_early())
    violation = {Rule::error, "exception", "no exception", *answers.error};
  if (!violation || !plan.checks(violation->rule)) return result;
  const std::size_t last_step = std::max<std::size_t>(script.operations.size(), 1) - 1;
  const Question* unfinished = player.unfinished();
  const Position unplaced{.step = unfinished != nullptr ? unfinished->step : last_step};
  result.failure = Failure{{*violation}, player.stopped_at().value_or(unplaced), ""};
  result.stop = Stop::none;
  return result;
}

}  // namespace tablefuzz::process
