#include "tablefuzz/threads/own_operations.h"

#include <algorithm>

#include "tablefuzz/threads/event.h"

namespace tablefuzz::threads {
namespace {

// Makes the calls of some steps one after another, and watches the user's operations among them.
class SerialTrial {
 public:
  SerialTrial(const Suspicion& suspicion, Table& table, const check::Model& model)
      : suspicion_(suspicion), table_(table), model_(model) {}

  bool leaves_key_alone(const ThreadCall& line) {
    Event event{&line.call};
    const auto changes = suspicion_.changes.find(line.step);
    if (changes == suspicion_.changes.end()) {
      perform(event, table_, limits::bulk_count, false);
      return true;
    }
    // It gets the model that it got beside the threads, in case it copies from that to the table.
    event.contents = model_.entries();
    const Reply before = read(suspicion_.key);
    std::vector<Reply> quiet;
    quiet.reserve(suspicion_.quiet_keys.size());
    for (const Datum key : suspicion_.quiet_keys) quiet.push_back(read(key));
    perform(event, table_, 0, false);
    auto held = quiet.begin();
    for (const Datum key : suspicion_.quiet_keys) {
      const bool has_changed = read(key) != *held++;
      if (has_changed != changes->second.contains(fingerprint(key))) return false;
    }
    return read(suspicion_.key) == before;
  }

 private:
  Reply read(Datum key) {
    const Call get{Verb::get, 0, key};
    Event event{&get};
    perform(event, table_, 0, false);
    return event.reply;
  }

  const Suspicion& suspicion_;
  Table& table_;
  const check::Model& model_;
};

bool is_left_alone_by(const std::vector<std::size_t>& steps, const Suspicion& suspicion,
                      const Replay& replay) {
  bool is_alone = false;
  replay([&](Table& table, std::span<const ThreadCall> lines, check::Model& model) {
    SerialTrial trial(suspicion, table, model);
    is_alone = std::all_of(steps.begin(), steps.end(), [&](std::size_t step) {
      const auto line = std::find_if(lines.begin(), lines.end(),
                                     [step](const ThreadCall& each) { return each.step == step; });
      return line != lines.end() && trial.leaves_key_alone(*line);
    });
    return ThreadsOutcome{.stop = Stop::open_outcome};
  });
  return is_alone;
}

}  // namespace

Contents contents_of(std::span<const Entry> entries, const check::Model& model) {
  Contents contents;
  for (const Entry& entry : entries) {
    if (!entry.key.is_nil() && !entry.value.is_nil())
      contents[fingerprint(model.canonical_key(entry.key))] = entry;
  }
  return contents;
}

Contents changes_between(const Contents& before, const Contents& after, const check::Model& model) {
  Contents changes;
  for (const auto& [place, entry] : before) {
    if (!after.contains(place)) changes[place] = {model.canonical_key(entry.key), {}};
  }
  for (const auto& [place, entry] : after) {
    const auto old = before.find(place);
    if (old == before.end() || old->second.value != entry.value)
      changes[place] = {model.canonical_key(entry.key), entry.value};
  }
  return changes;
}

bool is_left_alone(const Suspicion& suspicion, const Replay& replay) {
  constexpr std::size_t most_other_writes = 6;
  if (suspicion.writing_steps.size() > most_other_writes + 1) return false;
  for (const auto& [own_step, changes] : suspicion.changes) {
    std::vector<std::size_t> others = suspicion.writing_steps;
    std::erase(others, own_step);
    // The largest subset is the likeliest to show a change.
    for (std::size_t subset = std::size_t{1} << others.size(); subset-- > 0;) {
      std::vector<std::size_t> steps;
      for (std::size_t index = 0; index < others.size(); ++index) {
        if ((subset >> index & 1) != 0) steps.push_back(others[index]);
      }
      steps.push_back(own_step);
      if (!is_left_alone_by(steps, suspicion, replay)) return false;
      std::reverse(steps.begin(), steps.end() - 1);
      if (!is_left_alone_by(steps, suspicion, replay)) return false;
    }
  }
  return true;
}

}  // namespace tablefuzz::threads
