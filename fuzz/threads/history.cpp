#include "tablefuzz/threads/history.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "tablefuzz/check/refusals.h"
#include "tablefuzz/threads/linearizability.h"

namespace tablefuzz::threads {
namespace {

// Counts and hashes the entries of a walk, and stops one that meets too many.
class WalkDigest final : public Visitor {
 public:
  explicit WalkDigest(std::size_t most_entries) : most_entries_(most_entries) {}

  Action visit(Datum key, Datum value) override {
    digest += mix(mix(fingerprint(key)) + fingerprint(value));
    return static_cast<std::size_t>(++entries) > most_entries_ ? Action::stop : Action::keep;
  }

  std::int64_t entries = 0;
  std::uint64_t digest = 0;

 private:
  std::size_t most_entries_;
};

// A string that a table hands back lives only until its next call, so a reply keeps its hash.
Reply reply_of(const Answer& answer) {
  const bool is_text = answer.value.kind() == Kind::string;
  return {answer.matches,
          is_text ? Datum::pointer(static_cast<std::uint32_t>(fingerprint(answer.value)))
                  : answer.value};
}

std::string text_of(const History::Event& event) {
  const Call& call = *event.call;
  const VerbInfo& verb = info(call.verb);
  std::string text(verb.name);
  if (verb.takes_key) text += " " + to_text(call.key);
  if (verb.takes_value) text += " " + to_text(call.value);
  const std::string reply = to_text(event.reply, call.verb);
  return fmt::format("{}{}{}{}",
                     event.thread == 0 ? "at the end, " : fmt::format("t{}: ", event.thread), text,
                     reply.empty() ? "" : " -> ", reply);
}

// What is wrong with the reply of a call, if the history is legal without it.
std::string symptom_of(const History::Event& event) {
  const Reply& reply = event.reply;
  const bool absent = reply.matches == 0;
  if (event.thread == 0) return absent ? "a key is lost" : "a key is left wrong";
  const std::string_view name = info(event.call->verb).name;
  if (absent) return fmt::format("{} misses a key", name);
  return fmt::format("{} finds what is not there", name);
}

}  // namespace

std::string to_text(const Reply& reply, Verb verb) {
  if (reply.threw) return "an exception";
  if (!reply.value.is_nil()) return "found " + to_text(reply.value);
  if (!reply.matches) return "";
  if (!info(verb).takes_key || *reply.matches > 1) return std::to_string(*reply.matches);
  return *reply.matches == 0 ? "absent" : "present";
}

History::History(Table& table, std::span<const ThreadCall> lines, check::Model& model,
                 const Plan& plan, Progress& progress)
    : table_(table), model_(model), plan_(plan), progress_(progress), events_(lines.size()) {
  for (std::size_t line = 0; line < lines.size(); ++line) {
    events_[line].thread = lines[line].thread;
    events_[line].step = lines[line].step;
    const Call& call = lines[line].call;
    if (info(call.verb).family != Family::schedule) events_[line].call = &call;
    events_[line].key = model.canonical_key(call.key);
  }
}

Reply History::make_call(std::size_t line) {
  perform(events_[line]);
  return events_[line].reply;
}

void History::perform(Event& event) {
  Call call = *event.call;
  if (info(call.verb).change == Change::none) call.style |= style::constant;
  event.began = ++clock_;
  try {
    switch (info(call.verb).family) {
      case Family::lookup:
      case Family::store:
      case Family::remove:
      case Family::adjust: event.reply = reply_of(check::call_table(table_, call)); break;
      case Family::query:
        if (call.verb == Verb::next) {
          event.walked = fingerprint(table_.next(call.key).key);
        } else {
          event.reply.matches = call.verb == Verb::size ? table_.size() : table_.length();
        }
        break;
      case Family::traverse: {
        WalkDigest walked(model_.size());
        table_.walk(call, walked);
        event.reply.matches = walked.entries;
        event.walked = walked.digest;
        break;
      }
      // No contract lets threads make these at once.
      case Family::bulk:
      case Family::combine:
      case Family::fault:
      case Family::cost:
      case Family::schedule:
      case Family::own:
      case Family::lua: break;
    }
  } catch (const std::exception& error) {
    event.reply.threw = true;
    event.error = error.what();
  } catch (...) {
    event.reply.threw = true;
    event.error = "an exception that is no std::exception";
  }
  event.ended = ++clock_;
}

ThreadsOutcome History::judge() {
  std::erase_if(events_, [](const Event& event) { return event.call == nullptr; });
  const auto changes = [](const Event& event) {
    return info(event.call->verb).change != Change::none;
  };
  const bool only_reads = std::none_of(events_.begin(), events_.end(), changes);
  const auto threw = std::find_if(events_.begin(), events_.end(),
                                  [](const Event& event) { return event.reply.threw; });
  // A read may throw, as `at` does. After a refusal, what the table holds is unknown.
  const bool has_error = !only_reads && threw != events_.end();
  if (check::may_have_refused(plan_, table_, model_.size() + events_.size(), has_error))
    return {.stop = Stop::table_gave_up};
  std::optional<Violation> violation;
  if (only_reads) {
    violation = judge_reads();
  } else if (has_error) {
    violation = error_in(*threw);
  } else {
    violation = judge_keys();
  }
  if (violation && !plan_.checks(violation->rule)) return {.stop = Stop::skipped_rule};
  return {std::move(violation), Stop::none, std::move(last_values_)};
}

Violation History::error_in(const Event& event) {
  progress_.position.step = event.step;
  return {Rule::error, "exception", "no exception", event.error};
}

// If no call changes the table, each must answer as it does alone. The checker then compares the
// table with the model. The calls are made alone only now, since making them before the threads ran
// would fill any cache that the threads might race on.
std::optional<Violation> History::judge_reads() {
  for (const Event& event : events_) {
    Event alone{event.call};
    perform(alone);
    if (alone.reply == event.reply && alone.walked == event.walked) continue;
    progress_.position.step = event.step;
    return Violation{Rule::linearizable,
                     fmt::format("{} differs beside other reads", info(event.call->verb).name),
                     "the same answer as " + text_of(alone), text_of(event)};
  }
  return std::nullopt;
}

// A map's keys are independent, so a history is legal if that of each key is. `clear` counts as an
// erasure of each key at some moment of its own.
std::optional<Violation> History::judge_keys() {
  std::vector<const Event*> clears;
  std::map<std::uint64_t, std::pair<Datum, std::vector<const Event*>>> keys;  // by fingerprint
  const auto events_of = [&keys](Datum key) -> std::vector<const Event*>& {
    return keys.try_emplace(fingerprint(key), key, std::vector<const Event*>())
        .first->second.second;
  };
  for (const Event& event : events_) {
    const VerbInfo& verb = info(event.call->verb);
    if (verb.takes_key) events_of(event.key).push_back(&event);
    if (verb.change == Change::clear) clears.push_back(&event);
  }
  if (!clears.empty()) {
    for (const auto& [place, record] : model_) events_of(model_.canonical_key(record.key));
  }
  for (auto& [place, history] : keys) {
    auto& [key, events] = history;
    events.insert(events.begin(), clears.begin(), clears.end());
    if (auto violation = judge_key(key, events)) return violation;
  }
  return std::nullopt;
}

// Several last values may be legal, so the table is asked which it chose, as one more call.
std::optional<Violation> History::judge_key(Datum key, std::vector<const Event*>& events) {
  const check::Record* before = model_.find(key);
  const Datum value = before != nullptr ? before->value : Datum{};
  const Call read{Verb::get, 0, key};
  Event last{.call = &read, .step = events.back()->step};
  perform(last);
  if (last.reply.threw) return error_in(last);
  std::sort(events.begin(), events.end(),
            [](const Event* left, const Event* right) { return left->began < right->began; });
  events.push_back(&last);
  const bool legal = is_linearizable(events, value, model_);
  Timeline& record = timeline();
  if (!legal) record.last_read_count = 0;
  if (record.last_read_count < record.last_reads.size())
    record.last_reads[record.last_read_count++] = {key, last.reply};
  if (legal) {
    last_values_.push_back({key, last.reply.value});
    return std::nullopt;
  }

  const auto culprit = std::find_if(events.rbegin(), events.rend(), [&](const Event* event) {
    return is_linearizable(events, value, model_, event);
  });
  progress_.position.step = (culprit != events.rend() ? **culprit : last).step;
  std::vector<std::string> calls;
  calls.reserve(events.size());
  for (const Event* event : events) calls.push_back(text_of(*event));
  return Violation{
      Rule::linearizable, culprit != events.rend() ? symptom_of(**culprit) : "no order fits",
      fmt::format("the answers of some order of the calls on key {}, which {} before them",
                  to_text(key), value.is_nil() ? "was absent" : "held " + to_text(value)),
      fmt::format("{}", fmt::join(calls, "; "))};
}

}  // namespace tablefuzz::threads
