#include "tablefuzz/threads/history.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tablefuzz/threads/linearizability.h"

namespace tablefuzz::threads {
namespace {

class Summary final : public Visitor {
 public:
  explicit Summary(std::size_t most_entries) : most_entries_(most_entries) {}

  Action visit(Datum key, Datum value) override {
    digest += mix(mix(fingerprint(key)) + fingerprint(value));
    return static_cast<std::size_t>(++entries) > most_entries_ ? Action::stop : Action::keep;
  }

  std::int64_t entries = 0;
  std::uint64_t digest = 0;

 private:
  std::size_t most_entries_;
};

// A string that a table hands back does not outlast its next call.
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

History::History(Table& table, std::span<const ThreadCall> lines, std::vector<Entry>& contents,
                 const Plan& plan, Progress& progress)
    : table_(table), contents_(contents), plan_(plan), progress_(progress), events_(lines.size()) {
  for (std::size_t line = 0; line < lines.size(); ++line) {
    events_[line].thread = lines[line].thread;
    events_[line].step = lines[line].step;
    const Call& call = lines[line].call;
    if (info(call.verb).family != Family::schedule) events_[line].call = &call;
    const bool has_class = plan.contract.own_types && info(call.verb).takes_key;
    events_[line].key =
        has_class ? Datum::integer(table.key_class(call.key.as_integer())) : call.key;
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
      case Family::lookup: event.reply = reply_of(table_.lookup(call)); break;
      case Family::store: event.reply = reply_of(table_.store(call)); break;
      case Family::remove: event.reply = reply_of(table_.remove(call)); break;
      case Family::adjust: table_.adjust(call); break;
      case Family::query:
        if (call.verb == Verb::next) {
          event.walked = fingerprint(table_.next(call.key).key);
        } else {
          event.reply.matches = call.verb == Verb::size ? table_.size() : table_.length();
        }
        break;
      case Family::traverse: {
        Summary summary(contents_.size());
        table_.walk(call, summary);
        event.reply.matches = summary.entries;
        event.walked = summary.digest;
        break;
      }
      // No contract lets threads make these at once.
      case Family::bulk:
      case Family::combine:
      case Family::fault:
      case Family::cost:
      case Family::schedule:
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
  // Which of the calls a full table turns down is its own choice.
  const std::size_t capacity =
      plan_.habits.capacity != 0 ? plan_.habits.capacity : table_.max_size();
  if (contents_.size() + events_.size() > capacity) return {.stop = Stop::table_gave_up};
  std::optional<Violation> violation;
  if (std::none_of(events_.begin(), events_.end(), changes)) {
    violation = judge_reads();
  } else if (const auto threw = std::find_if(events_.begin(), events_.end(),
                                             [](const Event& event) { return event.reply.threw; });
             threw != events_.end()) {
    // A table may give up on keys that collide, and what it holds then is unknown.
    if (plan_.habits.gives_up_on_collisions &&
        Environment::current().settings().hash.kind != HashKind::good)
      return {.stop = Stop::table_gave_up};
    violation = error_in(*threw);
  } else {
    violation = judge_keys();
  }
  if (violation && !plan_.checks(violation->rule)) return {.stop = Stop::skipped_rule};
  return {std::move(violation)};
}

Violation History::error_in(const Event& event) {
  progress_.position.step = event.step;
  return {Rule::error, "exception", "no exception", event.error};
}

// Where nothing changes, each call must say what it says alone. That is judged by the comparison
// with the model which follows. Asking before the threads would fill the caches that they race on.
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
  std::vector<const Event*> keyed;
  for (const Event& event : events_) {
    const VerbInfo& verb = info(event.call->verb);
    if (verb.takes_key) keyed.push_back(&event);
    if (verb.change == Change::clear) clears.push_back(&event);
  }
  const auto by_key = [](const auto& left, const auto& right) {
    return fingerprint(left.key) < fingerprint(right.key);
  };
  const auto same_key = [](const Entry& left, const Entry& right) { return left.key == right.key; };
  // Every key, with its value or nil.
  for (const Event* event : keyed) contents_.push_back({event->key, {}});
  std::sort(contents_.begin(), contents_.end(), [&](const Entry& left, const Entry& right) {
    return same_key(left, right) ? right.value.is_nil() && !left.value.is_nil()
                                 : by_key(left, right);
  });
  contents_.erase(std::unique(contents_.begin(), contents_.end(), same_key), contents_.end());
  std::sort(keyed.begin(), keyed.end(),
            [&](const Event* left, const Event* right) { return by_key(*left, *right); });

  std::vector<const Event*> events;
  auto next = keyed.begin();
  for (Entry& entry : contents_) {
    events = clears;
    for (; next != keyed.end() && (*next)->key == entry.key; ++next) events.push_back(*next);
    if (events.empty()) continue;
    if (auto violation = judge_key(entry.key, events, entry.value)) return violation;
  }
  std::erase_if(contents_, [](const Entry& entry) { return entry.value.is_nil(); });
  return std::nullopt;
}

// Several last values may be legal, so the table is asked which it chose, as one more call.
std::optional<Violation> History::judge_key(Datum key, std::vector<const Event*>& events,
                                            Datum& value) {
  const Call read{Verb::get, 0, key};
  Event last{.call = &read, .step = events.back()->step};
  perform(last);
  if (last.reply.threw) return error_in(last);
  std::sort(events.begin(), events.end(),
            [](const Event* left, const Event* right) { return left->began < right->began; });
  events.push_back(&last);
  const bool legal = is_linearizable(events, value, plan_);
  Timeline& record = timeline();
  if (!legal) record.last_read_count = 0;
  if (record.last_read_count < record.last_reads.size())
    record.last_reads[record.last_read_count++] = {key, last.reply};
  if (legal) {
    value = last.reply.value;
    return std::nullopt;
  }

  const auto culprit = std::find_if(events.rbegin(), events.rend(), [&](const Event* event) {
    return is_linearizable(events, value, plan_, event);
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
