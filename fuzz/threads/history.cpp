#include "tablefuzz/threads/history.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tablefuzz/check/refusals.h"
#include "tablefuzz/script/text.h"
#include "tablefuzz/threads/endings.h"
#include "tablefuzz/threads/linearizability.h"

namespace tablefuzz::threads {
namespace {

bool is_of(const Event& event, Family family) { return info(event.call->verb).family == family; }

// What is wrong with the reply of a call, if the history is legal without it.
std::string symptom_of(const Event& event) {
  const Reply& reply = event.reply;
  const bool absent = reply.matches == 0;
  if (event.thread == 0) return absent ? "a key is lost" : "a key is left wrong";
  if (!reply.matches) return "no order fits";
  const std::string_view name = info(event.call->verb).name;
  if (absent) return fmt::format("{} misses a key", name);
  return fmt::format("{} finds what is not there", name);
}

// Whether a user's operation left an entry in its model that no script can name.
bool has_unnamed_entry(const Event& event, const check::Model& model) {
  return std::any_of(event.contents.begin(), event.contents.end(), [&model](const Entry& each) {
    return each.key.is_nil() || each.value.is_nil() || model.canonical_key(each.key) != each.key ||
           model.held_as(each.value) != each.value;
  });
}

bool call_writes(const Call& call, const Plan& plan) {
  if (call.verb != Verb::call) return writes(call.verb);
  return writes(plan, {.verb = Verb::call, .name = plan.contract.own_operations[call.numbers[0]]});
}

Contents changes_by(const Event& own, const check::Model& model) {
  if (own.reply.threw) return {};
  return changes_between(contents_of(own.given, model), contents_of(own.contents, model), model);
}

}  // namespace

History::History(Table& table, std::span<const ThreadCall> lines, check::Model& model,
                 const Plan& plan, Progress& progress)
    : table_(table), model_(model), plan_(plan), progress_(progress), events_(lines.size()) {
  for (std::size_t line = 0; line < lines.size(); ++line) {
    Event& event = events_[line];
    const Call& call = lines[line].call;
    if (info(call.verb).family == Family::schedule) continue;
    event.call = &call;
    event.thread = lines[line].thread;
    event.step = lines[line].step;
    event.key = model.canonical_key(call.key);
    event.writes = call_writes(call, plan);
    if (event.writes) ++writing_calls_;
    if (!is_of(event, Family::own)) continue;
    event.contents = event.given = model.entries();
    has_own_operation_ = true;
  }
  const auto first = std::find_if(events_.begin(), events_.end(), std::mem_fn(&Event::writes));
  if (!has_own_operation_ || first == events_.end()) return;
  if (std::all_of(first, events_.end(), [&](const Event& each) {
        return !each.writes || each.thread == first->thread;
      })) {
    lone_writer_ = first->thread;
    written_ = contents_of(model.entries(), model);
  } else {
    has_stale_writer_ = std::any_of(first, events_.end(), [](const Event& each) {
      return each.writes && is_of(each, Family::own);
    });
  }
}

Reply History::make_call(std::size_t line) {
  Event& event = events_[line];
  if (event.thread == lone_writer_ && is_of(event, Family::own)) {
    event.given.clear();
    for (const auto& [place, entry] : written_) event.given.push_back(entry);
    event.contents = event.given;
  }
  perform_now(event);
  if (event.thread == lone_writer_ && event.writes && !event.reply.threw) follow_write(event);
  return event.reply;
}

void History::follow_write(const Event& event) {
  const Call& call = *event.call;
  if (is_of(event, Family::own)) {
    written_ = contents_of(event.contents, model_);
  } else if (info(call.verb).takes_key) {
    const auto held = written_.try_emplace(fingerprint(event.key), Entry{call.key, {}}).first;
    held->second.value = model_.value_after(call.verb, held->second.value, call.value);
    if (held->second.value.is_nil()) written_.erase(held);
  } else if (info(call.verb).change == Change::clear) {
    written_.clear();
  }
  for (const Datum key : event.erased) written_.erase(fingerprint(model_.canonical_key(key)));
}

// Whether a user's operation was given just what the table held, from its start to its end. If not,
// it may rightly find the table's result wrong, or throw.
bool History::has_true_model(const Event& own) const {
  return own.thread == lone_writer_ ||
         std::none_of(events_.begin(), events_.end(), [&own](const Event& other) {
           return &other != &own && other.writes && other.began < own.ended;
         });
}

void History::perform_now(Event& event) {
  // Each write may make a walk start again. A scan may meet an entry many times anyway, and a
  // user's operation may store many.
  constexpr std::size_t spare_entries = 1 << 16;
  const bool is_bounded = event.call->verb != Verb::scan && !has_own_operation_;
  const std::size_t most_entries =
      (1 + writing_calls_) * (model_.size() + writing_calls_) + (is_bounded ? 0 : spare_entries);
  event.began = ++clock_;
  perform(
      event, table_, most_entries,
      writing_calls_ != 0 || has_own_operation_ || plan_.contract.concurrent_verbs.has(Verb::scan));
  event.ended = ++clock_;
}

Event& History::add_event(const Call& call, const Event& times) {
  auto& [kept_call, event] = added_events_.emplace_back(call, Event());
  return event = {&kept_call, call.key, times.thread, times.step, times.began, times.ended};
}

KeyHistory& History::history_of(Datum key) {
  const auto [found, is_new] = keys_.try_emplace(fingerprint(key), KeyHistory{key});
  if (const check::Record* record = is_new ? model_.find(key) : nullptr)
    found->second.before = record->value;
  return found->second;
}

ThreadsOutcome History::judge() {
  std::erase_if(events_, [](const Event& event) { return event.call == nullptr; });
  timeline().sighting_count = 0;
  const bool only_reads = writing_calls_ == 0 && !has_own_operation_;
  ThreadsOutcome outcome = only_reads ? ThreadsOutcome{judge_reads()} : judge_writes();
  if (outcome.violation && !plan_.checks(outcome.violation->rule))
    return {.stop = Stop::skipped_rule};
  return outcome;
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
    perform_now(alone);
    // An adapter's reads may move entries, so two scans may repeat different ones.
    if (event.call->verb == Verb::scan && !event.reply.threw) continue;
    if (alone.reply == event.reply && alone.walked == event.walked) continue;
    progress_.position.step = event.step;
    return Violation{Rule::linearizable,
                     fmt::format("{} differs beside other reads", info(event.call->verb).name),
                     "the same answer as " + to_text(alone), to_text(event)};
  }
  return plan_.contract.concurrent_verbs.has(Verb::scan) ? judge_whole_table() : std::nullopt;
}

ThreadsOutcome History::judge_writes() {
  std::size_t most_entries = model_.size();
  const Event* threw = nullptr;
  for (const Event& event : events_) {
    const bool is_stale = is_of(event, Family::own) && !has_true_model(event);
    if ((event.writes || !is_stale) && has_unnamed_entry(event, model_))
      return {.stop = Stop::unnamed_entry};
    if (info(event.call->verb).change == Change::insert ||
        (is_of(event, Family::own) && event.writes))
      ++most_entries;
    most_entries += event.contents.size() - std::min(event.contents.size(), model_.size());
    if (event.reply.threw && threw == nullptr && !is_stale) threw = &event;
  }
  // After a refusal, what the table holds is unknown.
  if (check::may_have_refused(plan_, table_, most_entries, threw != nullptr))
    return {.stop = Stop::table_gave_up};
  if (threw != nullptr) return {error_in(*threw)};
  for (const Event& event : events_) {
    if (auto violation = is_of(event, Family::own) ? follow_own_operation(event) : std::nullopt)
      return {std::move(violation)};
  }

  sort_by_key();
  for (auto& [place, history] : keys_) {
    if (history.is_open) {
      const auto left = written_.find(place);
      last_values_.push_back(left != written_.end() ? left->second : Entry{history.key, {}});
    } else if (auto violation = judge_key(history)) {
      return {std::move(violation)};
    }
  }
  std::optional<Violation> violation = judge_whole_table();
  if (!violation && has_stale_writer_) return adopt_contents();
  return {std::move(violation), Stop::none, std::move(last_values_)};
}

// An operation that writes may make several calls, so other threads may see anything of its own key
// and of those that it changes.
std::optional<Violation> History::follow_own_operation(const Event& event) {
  const std::string name = name_text(plan_.contract.own_operations[event.call->numbers[0]]);
  const bool is_judged = has_true_model(event);
  if (is_judged && event.reply.matches == 0) {
    progress_.position.step = event.step;
    return Violation{Rule::linearizable, fmt::format("call {} is wrong beside readers", name),
                     "true, since no other thread writes meanwhile", "false"};
  }
  const Contents changes = changes_by(event, model_);
  if (!event.writes) {
    if (is_judged && !changes.empty())
      exit_unable(fmt::format("{} is declared read-only, but it changes its model", name));
    return std::nullopt;
  }
  history_of(event.key).is_open = true;
  // It may take its value for a second key.
  history_of(model_.canonical_key(event.call->value)).is_open = true;
  for (const auto& [place, entry] : changes) history_of(entry.key).is_open = true;
  return std::nullopt;
}

void History::suspect(Datum key) {
  if (!has_stale_writer_) return;
  Suspicion& suspicion = suspicion_.emplace(Suspicion{key});
  Contents quiet = contents_of(model_.entries(), model_);
  // No serial trial shows a `clear` or an erasing walk half done. Beside one, an operation that
  // changes any quiet key might have changed this one instead.
  const bool erases_many = std::any_of(events_.begin(), events_.end(), [](const Event& each) {
    return !each.erased.empty() || info(each.call->verb).change == Change::clear;
  });
  for (const Event& event : events_) {
    if (!event.writes) continue;
    suspicion.writing_steps.push_back(event.step);
    if (info(event.call->verb).takes_key) quiet.erase(fingerprint(event.key));
    if (!is_of(event, Family::own)) continue;
    quiet.erase(fingerprint(model_.canonical_key(event.call->value)));
    suspicion.changes[event.step] = erases_many ? Contents() : changes_by(event, model_);
  }
  for (const auto& [place, entry] : quiet)
    suspicion.quiet_keys.push_back(model_.canonical_key(entry.key));
}

// Nothing says what the open keys should hold, so the model takes what a walk meets. The checker
// then still holds `get`, `size` and the audit to that.
ThreadsOutcome History::adopt_contents() {
  // A user's operation may have stored objects that no number stands for.
  if (!plan_.has_walk || plan_.contract.own_types) return {.stop = Stop::open_outcome};
  const Call call{Verb::walk};
  Event walk{&call};
  perform_now(walk);
  if (walk.reply.threw || walk.is_endless || Environment::current().meters().complaint)
    return {.stop = Stop::open_outcome};
  last_values_.clear();
  for (const auto& [place, record] : model_) last_values_.push_back({record.key, {}});
  last_values_.insert(last_values_.end(), walk.met.begin(), walk.met.end());
  return {.last_values = std::move(last_values_)};
}

// A map's keys are independent, so a history is legal if that of each key is. `clear`, and a walk
// that erases, count as an erasure of each of their keys at some moment of its own.
void History::sort_by_key() {
  std::vector<const Event*> clears;
  for (const Event& event : events_) {
    const VerbInfo& verb = info(event.call->verb);
    if (verb.takes_key && !is_of(event, Family::own))
      history_of(event.key).events.push_back(&event);
    if (verb.change == Change::clear) clears.push_back(&event);
    for (const Datum erased : event.erased) {
      Event& erasure = add_event({Verb::erase, 0, model_.canonical_key(erased)}, event);
      // A walk may leave an entry that another call has changed since it was chosen.
      erasure.may_do_nothing = std::any_of(events_.begin(), events_.end(), [&](const Event& other) {
        const VerbInfo& other_verb = info(other.call->verb);
        return &other != &event && other.overlaps(event) && other.writes && other_verb.takes_key &&
               other.key == erasure.key;
      });
      history_of(erasure.key).events.push_back(&erasure);
    }
  }
  // Beside a user's operation, nothing else compares the set-up's keys with the model.
  if (!clears.empty() || has_stale_writer_) {
    for (const auto& [place, record] : model_) history_of(model_.canonical_key(record.key));
  }
  for (auto& [place, history] : keys_) {
    std::vector<const Event*>& events = history.events;
    events.insert(events.begin(), clears.begin(), clears.end());
    std::sort(events.begin(), events.end(),
              [](const Event* left, const Event* right) { return left->began < right->began; });
  }
}

// Several last values may be legal, so the table is asked which it chose, as one more call.
std::optional<Violation> History::judge_key(KeyHistory& history) {
  auto& [key, before, events, is_open] = history;
  Event& last = add_event({Verb::get, 0, key},
                          {.step = events.empty() ? events_.back().step : events.back()->step});
  perform_now(last);
  if (last.reply.threw) return error_in(last);
  const bool is_named = !events.empty();
  events.push_back(&last);
  if (is_linearizable(events, before, model_)) {
    Timeline& record = timeline();
    if (is_named && record.last_read_count < record.last_reads.size())
      record.last_reads[record.last_read_count++] = {key, last.reply};
    last_values_.push_back({key, last.reply.value});
    return std::nullopt;
  }

  suspect(key);
  show_only(key);
  const auto culprit = std::find_if(events.rbegin(), events.rend(), [&](const Event* event) {
    return is_linearizable(history.events, history.before, model_, event);
  });
  progress_.position.step = (culprit != events.rend() ? **culprit : last).step;
  std::vector<std::string> calls;
  calls.reserve(events.size());
  for (const Event* event : events) calls.push_back(to_text(*event));
  return Violation{
      Rule::linearizable, culprit != events.rend() ? symptom_of(**culprit) : "no order fits",
      fmt::format("the answers of some order of the calls on key {}, which {} before them",
                  to_text(key), before.is_nil() ? "was absent" : "held " + to_text(before)),
      fmt::format("{}", fmt::join(calls, "; "))};
}

std::optional<Violation> History::judge_whole_table() {
  // Only a map with unique integer keys has rules for these calls beside writers.
  if (plan_.kind.holds_any_datum || plan_.kind.repeated_keys) return std::nullopt;
  for (const Event& event : events_) {
    std::optional<Violation> violation;
    if (event.call->verb == Verb::size) {
      violation = judge_size(event, keys_, model_);
    } else if (is_of(event, Family::traverse)) {
      const bool beside_writers =
          std::any_of(events_.begin(), events_.end(), [&event](const Event& other) {
            return &other != &event && other.overlaps(event) && other.writes;
          });
      if (const auto wrong = judge_traversal(event, beside_writers, keys_, model_)) {
        if (!wrong->entry.key.is_nil()) show_only(wrong->entry.key, &event, wrong->entry.value);
        if (!wrong->entry.key.is_nil()) suspect(wrong->entry.key);
        violation = wrong->violation;
      }
    }
    if (!violation) continue;
    progress_.position.step = event.step;
    return violation;
  }
  return std::nullopt;
}

// Leaves in the timeline, for a reproducer, what was seen of the key whose history is illegal.
void History::show_only(Datum key, const Event* wrong_traversal, Datum wrong_value) {
  Timeline& record = timeline();
  const Call get{Verb::get, 0, key};
  Event last{&get};
  const std::vector<const Event*>& events = history_of(key).events;
  if (events.empty() || events.back()->thread != 0) perform_now(last);
  record.last_reads[0] = {key, last.ended != 0 ? last.reply : events.back()->reply};
  record.last_read_count = 1;
  for (const Event& event : events_) {
    if (!is_of(event, Family::traverse) || record.sighting_count == record.sightings.size())
      continue;
    Timeline::Sighting& sighting = record.sightings[record.sighting_count++] = {event.step};
    if (&event == wrong_traversal) sighting.value = wrong_value;
    for (const Entry& entry : event.met) {
      if (!model_.same_key(entry.key, key)) continue;
      if (sighting.value.is_nil()) sighting.value = entry.value;
      if (entry.value == sighting.value) ++sighting.times;
    }
    std::vector<Datum> erased = event.erased;
    std::stable_partition(erased.begin(), erased.end(),
                          [&](Datum each) { return model_.same_key(each, key); });
    sighting.erased_count = std::min(erased.size(), sighting.erased.size());
    std::copy_n(erased.begin(), sighting.erased_count, sighting.erased.begin());
  }
}

}  // namespace tablefuzz::threads
