// A table has a habit if a small script fails under the standard's rules and passes once the habit
// is allowed. So each probe is an ordinary script, and the one checker judges it.
#include "tablefuzz/check/habits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "refusals.h"
#include "tablefuzz/check/projection.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz {
namespace {

// Each offers the table a key that it holds, with another value, in a small table and a larger one.
std::string repeated_key_probe(const VerbInfo& verb) {
  std::string text;
  for (const char* others : {"", "fill 11 30\n"}) {
    text += fmt::format("{}set 1 1\n", others);
    if (verb.family == Family::combine) {
      text += fmt::format("b: set 1 2\nb: set 2 2\n{}\n", verb.name);
    } else {
      text += fmt::format("{} 1 2{}\n", verb.name,
                          (verb.styles & style::repeated) != 0 ? " repeated" : "");
    }
  }
  return text;
}

// try_emplace is not among these: its whole purpose is to keep what is there.
constexpr std::array inserting_verbs{Verb::insert,      Verb::emplace,  Verb::insert_two,
                                     Verb::insert_list, Verb::list_new, Verb::insert_range,
                                     Verb::merge};

constexpr std::array<std::int64_t, 8> tried_capacities{0, 1, 3, 8, 100, 128, 4096, 1 << 16};
constexpr std::array<std::int64_t, 11> tried_percents{10, 25,  50,  75,  90,  95,
                                                      99, 100, 150, 400, 1000};

std::span<const std::int64_t> tried_arguments(Verb verb) {
  if (verb == Verb::max_load) return tried_percents;
  return tried_capacities;
}

std::string argument_probe(const VerbInfo& verb, std::int64_t number) {
  return fmt::format("{} {}{}\n", verb.name, verb.numbers.size() == 2 ? "0 " : "", number);
}

std::string key_probe(std::int64_t key) { return fmt::format("set {0} 1\nerase {0}\n", key); }

// The first operation ended in an assertion.
bool asserted(const Result& result) {
  if (!result.failure || result.failure->rule() != Rule::crash ||
      result.failure->position.step != 0)
    return false;
  const std::string& symptom = result.failure->violations.front().symptom;
  return symptom.starts_with("abort") || symptom.starts_with("signal 6,");
}

bool threw(const Result& result) {
  return result.failure && result.failure->rule() == Rule::error &&
         result.failure->position.step == 0;
}

class Learner {
 public:
  Learner(Plan plan, const JudgeUnder& judge) : plan_(std::move(plan)), judge_(judge) {}

  Plan learn() {
    const Contract& contract = plan_.contract;
    std::string keys;
    for (const std::int64_t key : special_keys(contract)) keys += key_probe(key);
    std::string insertions;
    for (const Verb verb : inserting_verbs) insertions += repeated_key_probe(info(verb));
    std::string arguments;
    for (const VerbInfo& verb : all_verbs()) {
      if (!takes_a_setting(verb.verb)) continue;
      for (const std::int64_t number : tried_arguments(verb.verb))
        arguments += argument_probe(verb, number);
    }
    // Most tables have none of these habits, which one process shows.
    if (plan_.strict || !passes_unexcused(keys + absent_probe + insertions)) {
      learn_reserved_keys();
      learn_insertions();
      learn_at();
    }
    if (plan_.strict) return std::move(plan_);
    if (!passes_unexcused(arguments)) {
      for (const VerbInfo& verb : all_verbs()) {
        if (takes_a_setting(verb.verb) && contract.verbs.has(verb.verb)) learn_arguments(verb);
      }
    }
    learn_capacity();
    learn_collisions();
    return std::move(plan_);
  }

 private:
  static constexpr const char* absent_probe = "at 5\nset 7 1\nat 5\nat 5 const\n";

  Result judge(const std::string& script, const Plan& plan) const {
    return judge_(parse_text(script), plan);
  }
  bool passes(const std::string& script, const Plan& plan) const {
    return !judge(script, plan).failure;
  }
  // With every refusal a failure.
  Result judge_unexcused(const std::string& script) const {
    Plan plan = plan_;
    plan.habits.may_refuse = false;
    return judge(script, plan);
  }
  bool passes_unexcused(const std::string& script) const {
    return !judge_unexcused(script).failure;
  }

  // Takes on the habit if the script passes under it.
  template <class Edit>
  bool adopt_if_it_explains(const std::string& script, const std::string& note, const Edit& edit) {
    Plan guess = plan_;
    edit(guess);
    if (!passes(script, guess)) return false;
    plan_ = std::move(guess);
    if (!note.empty()) plan_.habits.notes.push_back(note);
    return true;
  }

  void learn_reserved_keys() {
    // A table marks empty and erased slots, and little else.
    constexpr std::size_t most_reserved = 3;
    if (plan_.strict) return;
    std::vector<std::int64_t> refused;
    for (const std::int64_t key : special_keys(plan_.contract)) {
      const Result result = judge_unexcused(key_probe(key));
      if (asserted(result) || threw(result)) refused.push_back(key);
    }
    if (refused.empty() || refused.size() > most_reserved) return;
    plan_.skipped_keys.insert(plan_.skipped_keys.end(), refused.begin(), refused.end());
    plan_.contract.follows_modulus = false;
    plan_.habits.notes.push_back(fmt::format("it refuses the key {}, so no call is given that",
                                             fmt::join(refused, " and the key ")));
  }

  void learn_insertions() {
    for (const Verb verb : inserting_verbs) {
      // No standard defines insert(key, value), so even --strict lets it overwrite.
      if (!plan_.contract.verbs.has(verb) || (plan_.strict && verb != Verb::insert_two)) continue;
      const std::string script = repeated_key_probe(info(verb));
      if (passes(script, plan_)) continue;
      const std::string_view name =
          verb == Verb::insert_two ? "insert(key, value)" : info(verb).name;
      const std::string overwrites =
          fmt::format("{} overwrites the value of a key that is present", name);
      const auto overwriting = [verb](Plan& plan) {
        plan.habits.overwriting.add(verb);
        // Of two keys that are only equivalent, no one could say which was last.
        if (info(verb).family == Family::combine) plan.contract.follows_modulus = false;
      };
      if (verb == Verb::merge) {
        adopt_if_it_explains(script,
                             "merge leaves its source's entries, and copies or moves from them",
                             [](Plan& plan) { plan.habits.merge_leaves_source = true; });
      } else if (plan_.kind.repeated_keys) {
        adopt_if_it_explains(script, "", [](Plan& plan) {
          plan.kind.repeated_keys = plan.contract.repeated_keys = false;
        });
      } else if (!adopt_if_it_explains(script, overwrites, overwriting) && verb == Verb::insert) {
        adopt_if_it_explains(
            script,
            "insert keeps both entries of a key that is present, so it is tested as a multimap",
            let_keys_repeat);
      }
    }
  }

  void learn_at() {
    using enum Habits::AtAbsentKey;
    if (plan_.strict || !plan_.contract.verbs.has(Verb::at) || passes(absent_probe, plan_)) return;
    if (adopt_if_it_explains(absent_probe,
                             "at() of an absent key throws something other than std::out_of_range",
                             [](Plan& plan) { plan.habits.at_absent_key = throws_anything; }))
      return;
    // One that throws at times has a bug, and not a habit.
    if (passes("at 5", plan_) || passes("set 7 1\nat 5", plan_)) return;
    adopt_if_it_explains(
        absent_probe, "at() of an absent key does not throw, so it is called only on present keys",
        [](Plan& plan) { plan.habits.at_absent_key = undefined; });
  }

  void learn_arguments(const VerbInfo& verb) {
    Habits& habits = plan_.habits;
    std::vector<std::int64_t> taken;
    std::vector<std::int64_t> asserting;
    std::vector<std::int64_t> throwing;
    for (const std::int64_t number : tried_arguments(verb.verb)) {
      const Result result = judge_unexcused(argument_probe(verb, number));
      (asserted(result) ? asserting : threw(result) ? throwing : taken).push_back(number);
      if (!result.failure || result.failure->rule() != Rule::result) continue;
      // Any other wrong result, such as that of empty(), is a bug and must stay a finding.
      const std::string& symptom = result.failure->violations.front().symptom;
      if (symptom != "too few buckets") continue;
      habits.excused_symptoms.push_back(symptom);
      habits.notes.push_back(
          fmt::format("{} clamps or ignores an argument such as {}", verb.name, number));
    }
    // Each exception is judged as it comes, but an assertion must not be met at all.
    if (!throwing.empty()) {
      habits.notes.push_back(
          fmt::format("{} throws on arguments such as {}", verb.name, fmt::join(throwing, ", ")));
    }
    if (asserting.empty() || taken.empty()) return;
    ArgumentRange range{verb.verb};
    if (asserting.front() < taken.front()) range.least = taken.front();
    if (asserting.back() > taken.back()) range.most = taken.back();
    range.powers_of_two =
        std::count(asserting.begin(), asserting.end(), 100) != 0 && range.most > 100;
    habits.arguments.push_back(range);
    habits.notes.push_back(
        fmt::format("{} asserts against arguments such as {}, so it is given none like them",
                    verb.name, fmt::join(asserting, ", ")));
  }

  // A crash at the very size that the table declares as its most is a precondition. At any other
  // size it could be a bug in growth.
  bool learn_declared_capacity() {
    constexpr std::size_t most_tried = 1 << 20;
    Plan guess = plan_;
    guess.habits.crashes_when_full = true;
    const std::size_t declared = judge("size", guess).full_at;
    if (declared < check::least_capacity || declared > most_tried) return false;
    const std::string script = fmt::format("compare rarely\nfill 1 {}", declared + 1);
    const std::optional<Failure> failure = judge(script, plan_).failure;
    if (!failure || failure->rule() != Rule::crash) return false;
    const std::string note = fmt::format(
        "it crashes past its max_size() of {}, so nothing is stored in it while it is full",
        declared);
    return adopt_if_it_explains(script, note, [declared](Plan& plan) {
      plan.habits.crashes_when_full = true;
      plan.habits.capacity = declared;
    });
  }

  void learn_capacity() {
    if (learn_declared_capacity()) return;
    // A larger capacity is measured in the run that first reaches it.
    const Result result =
        judge(fmt::format("compare rarely\nfill 1 {}", check::probed_entries), plan_);
    if (result.failure || result.full_at == 0) return;
    plan_.habits.capacity = result.full_at;
    plan_.habits.notes.push_back(full_table_note(result.full_at));
  }

  void learn_collisions() {
    if (!plan_.contract.follows_hash) return;
    const std::size_t capacity = plan_.habits.capacity;
    const std::string script =
        fmt::format("hash constant\ncompare rarely\nfill 1 {}",
                    capacity != 0 ? std::min<std::size_t>(capacity, 100) : 100);
    const Result result = judge(script, plan_);
    if (result.failure || !(result.cut_short || result.refused)) return;
    plan_.habits.grows_under_collisions = result.cut_short;
    plan_.habits.notes.emplace_back(
        result.cut_short ? "it grows without limit when many keys collide, which ends that script"
                         : "it refuses a key when many collide");
  }

  Plan plan_;
  const JudgeUnder& judge_;
};

}  // namespace

std::string full_table_note(std::size_t capacity) {
  return fmt::format("it is full at {} entries, and refuses more", capacity);
}

Plan learn_habits(Plan plan, const JudgeUnder& judge) {
  // Lua's manual leaves a table no habits.
  if (plan.kind.holds_any_datum) return plan;
  return Learner(std::move(plan), judge).learn();
}

}  // namespace tablefuzz
