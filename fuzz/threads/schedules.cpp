#include "tablefuzz/threads/schedules.h"

#include <algorithm>

namespace tablefuzz::threads {
namespace {

constexpr int most_switches = 6;
constexpr int most_choices = 4;
// A thread that spins has many turns, all alike.
constexpr std::size_t most_turns = 24;

Operation switch_after(int thread, std::int64_t steps) {
  return {
      .verb = Verb::switch_thread, .numbers = {steps}, .thread = static_cast<std::uint8_t>(thread)};
}

Operation line_taking(const Choice& choice, int thread) {
  return {.verb = choice.verb,
          .numbers = {choice.nth, choice.verb == Verb::stale ? choice.taken : 0},
          .thread = static_cast<std::uint8_t>(thread)};
}

bool is_taken(const Choice& choice) { return choice.taken != 0; }

std::uint32_t bit_of_thread(int thread) { return 1U << std::min(thread, 31); }

}  // namespace

bool is_switch(const Operation& operation) {
  return info(operation.verb).family == Family::schedule;
}

Operation go_on(int thread) {
  return switch_after(thread, info(Verb::switch_thread).numbers[0].most);
}

Script without_switches(Script script) {
  std::erase_if(script.operations, is_switch);
  return script;
}

Sharing::Use& Sharing::operator[](std::uintptr_t address) {
  // In a run with very many addresses some share a place, and pass for contended.
  constexpr int most_probes = 8;
  std::size_t index = mix(address);
  for (int probes = 0;; ++probes, ++index) {
    Use& use = uses_[index % uses_.size()];
    if (use.run != run_) use = {address, run_};
    if (use.address == address || probes == most_probes) return use;
  }
}

void Schedules::start_from(const Script& script) {
  script_ = script;
  fresh_ = true;
  roots_.clear();
  latest_.points.clear();
  latest_.choices.clear();
  contended_steps_ = 0;
}

Script& Schedules::next() {
  if (std::exchange(fresh_, false) || add_choice(latest_)) {
    // The script is ready.
  } else if (!latest_.points.empty() && latest_.switches < most_switches && !random_.one_in(4)) {
    add_switch(latest_);
  } else if (!roots_.empty() && !random_.one_in(2 * roots_.size() + 1)) {
    if (const Run& root = random_.pick(roots_); !add_choice(root)) add_switch(root);
  } else {
    std::vector<Operation>& operations = script_.operations;
    std::erase_if(operations, is_switch);
    const auto first =
        std::stable_partition(operations.begin(), operations.end(),
                              [](const Operation& each) { return each.thread == 0; });
    std::vector<Operation> calls(first, operations.end());
    operations.erase(first, operations.end());
    append_shuffled(calls, 0);
  }
  timeline().clear();
  return script_;
}

// Appends the calls in a random order, in which each thread's own keep theirs. The thread
// `not_first` is seldom first.
void Schedules::append_shuffled(std::vector<Operation>& calls, int not_first) {
  for (int tries = 0; !calls.empty(); ++tries) {
    const int thread = random_.pick(calls).thread;
    if (thread == not_first && tries < 8) continue;
    not_first = 0;
    const auto call = std::find_if(calls.begin(), calls.end(), [thread](const Operation& each) {
      return each.thread == thread;
    });
    script_.operations.push_back(std::move(*call));
    calls.erase(call);
  }
}

// Takes a choice that the parent's run did not: always if one has never been tried at its
// instruction, and otherwise now and then. False if it takes none.
bool Schedules::add_choice(const Run& parent) {
  // Most tables have a weak exchange in every call, and a loop around it.
  constexpr std::size_t odds_of_stale = 2;
  constexpr std::size_t odds_of_failure = 16;
  // The odds lengthen as a choice proves harmless, which leaves the time to deeper schedules.
  constexpr int tries_per_lengthening = 40;
  const std::vector<Choice>& choices = parent.choices;
  if (choices.empty() || std::count_if(choices.begin(), choices.end(), is_taken) >= most_choices)
    return false;
  const auto tries = [this](const Choice& choice) -> std::uint8_t& {
    return choice_tries_[mix(std::uint64_t{choice.site} << 8 | choice.most) % choice_tries_.size()];
  };
  const auto untried = std::find_if(choices.begin(), choices.end(), [&](const Choice& each) {
    return !is_taken(each) && tries(each) == 0;
  });
  Choice choice = untried != choices.end() ? *untried : random_.pick(choices);
  const std::size_t odds = (choice.verb == Verb::stale ? odds_of_stale : odds_of_failure) *
                           (1 + tries(choice) / tries_per_lengthening);
  if (untried == choices.end() && (is_taken(choice) || !random_.one_in(odds))) return false;
  if (tries(choice) < UINT8_MAX) ++tries(choice);
  choice.taken = random_.one_in(2) ? choice.most : random_.between(1, choice.most);

  script_ = parent.script;
  std::vector<Operation>& lines = script_.operations;
  const Turn& turn = parent.turns[choice.turn];
  lines.insert(turn.call == Turn::no_call
                   ? lines.end()
                   : lines.begin() + static_cast<std::ptrdiff_t>(turn.call) + 1,
               line_taking(choice, turn.thread));
  return true;
}

// Writes out the parent's run turn by turn as far as the new switch, and leaves the rest to chance.
void Schedules::add_switch(const Run& parent) {
  const double chosen =
      parent.points.back().weight * static_cast<double>(random_.bits() >> 11) * 0x1p-53;
  const Point point =
      *std::partition_point(parent.points.begin(), parent.points.end() - 1,
                            [chosen](const Point& each) { return each.weight <= chosen; });

  std::vector<Operation>& lines = script_.operations;
  const std::vector<Operation>& old_lines = parent.script.operations;
  lines.clear();
  std::copy_if(old_lines.begin(), old_lines.end(), std::back_inserter(lines),
               [](const Operation& each) { return each.thread == 0; });
  std::size_t begun = 0;  // calls begin in the order of their lines
  std::array<bool, limits::threads + 1> unfinished{};
  for (int own = limits::calling_threads + 1; own <= parent.own_threads; ++own)
    unfinished[own] = true;
  for (std::size_t index = 0; index <= point.turn; ++index) {
    const Turn& turn = parent.turns[index];
    if (turn.thread > limits::threads) continue;
    if (turn.begins_call) {
      lines.push_back(old_lines[turn.call]);
      begun = turn.call + 1;
    }
    for (const Choice& choice : parent.choices) {
      if (is_taken(choice) && choice.turn == index &&
          (index < point.turn || choice.steps <= point.steps))
        lines.push_back(line_taking(choice, turn.thread));
    }
    if (index == point.turn || turn.end == Turn::End::switched) {
      lines.push_back(switch_after(turn.thread, index == point.turn ? point.steps : turn.steps));
    } else if (!turn.begins_call) {
      lines.push_back(go_on(turn.thread));
    }
    unfinished[turn.thread] = turn.end != Turn::End::returned;
  }

  const int interrupted = parent.turns[point.turn].thread;
  unfinished[interrupted] = false;
  std::vector<Operation> rest;
  for (int thread = 1; thread <= limits::threads; ++thread) {
    if (unfinished[thread]) rest.push_back(go_on(thread));
  }
  std::copy_if(old_lines.begin() + static_cast<std::ptrdiff_t>(begun), old_lines.end(),
               std::back_inserter(rest),
               [](const Operation& each) { return each.thread != 0 && !is_switch(each); });
  append_shuffled(rest, interrupted);
}

Novelty Schedules::note_steps(const Timeline& timeline) {
  Novelty novelty;
  const auto note = [&](std::uint64_t first, std::uint64_t second) {
    const std::uint64_t feature = mix(first << 32 ^ second);
    auto seen = seen_[feature % seen_.size()];
    if (!seen && novelty.count++ == 0) novelty.first = feature;
    seen = true;
  };
  sharing_.begin_run();
  std::array<std::uint32_t, 32> last_sites{};
  for (const Turn& turn : timeline.turns()) {
    std::uint32_t& last_site = last_sites[turn.thread % last_sites.size()];
    if (turn.begins_call) last_site = 0;
    for (const Step& step : timeline.steps_of(turn)) {
      note(std::exchange(last_site, step.site), step.site);
      if (step.address == 0) continue;
      Sharing::Use& use = sharing_[step.address];
      if (use.last_thread != 0 && use.last_thread != turn.thread &&
          (step.writes || use.writers != 0))
        note(~use.last_site, step.site);
      (step.writes ? use.writers : use.readers) |= bit_of_thread(turn.thread);
      use.is_written_weakly |= step.writes && step.is_weak;
      use.last_site = step.site;
      use.last_thread = turn.thread;
    }
  }
  // Having a choice at an instruction is a feature, and taking it is another.
  for (const Choice& choice : timeline.choices()) note(choice.site, is_taken(choice) ? 1 : 2);
  return novelty;
}

void Schedules::find_points(const Timeline& timeline, Run& run) {
  constexpr double uncontended_weight = 0.1;
  constexpr double steps_of_full_weight = 4;
  std::size_t first = 0;
  run.switches = 0;
  for (std::size_t index = 0; index < run.turns.size(); ++index) {
    if (run.turns[index].end != Turn::End::switched) continue;
    first = index + 1;
    ++run.switches;
  }
  for (const Choice& choice : run.choices) {
    if (is_taken(choice)) first = std::max<std::size_t>(first, choice.turn);
  }
  run.points.clear();
  double total = 0;
  std::size_t contended = 0;
  // In the last turn, no other thread is left to switch to.
  const std::size_t end = run.turns.size() - (run.own_threads == 0 ? 1 : 0);
  for (std::size_t index = first; index < end; ++index) {
    const Turn& turn = run.turns[index];
    if (turn.thread > limits::threads) continue;
    const std::span<const Step> steps = timeline.steps_of(turn);
    // A loop's many steps share the weight of a few.
    std::array<std::uint16_t, 251> repeats{};
    for (const Step& step : steps) ++repeats[step.site % repeats.size()];
    // To stop before a call's first step is much like beginning it later. But only a call that has
    // begun can miss the stores of another that then returns, so a run's first switch is often
    // there.
    const bool could_miss =
        run.switches == 0 && std::any_of(steps.begin(), steps.end(), [&](const Step& step) {
          const Sharing::Use& use = sharing_[step.address];
          return !step.writes && (use.writers & ~bit_of_thread(turn.thread)) != 0 &&
                 (step.is_weak || use.is_written_weakly);
        });
    const std::size_t first_point = run.points.size();
    double sum = 0;
    for (std::size_t made = turn.begins_call ? 0 : 1; made < steps.size(); ++made) {
      const Step& step = steps[made];
      const Sharing::Use& use = sharing_[step.address];
      const std::uint32_t rivals = use.writers | (step.writes ? use.readers : 0);
      const bool is_contended = (rivals & ~bit_of_thread(turn.thread)) != 0;
      const bool counts = made > 0 ? is_contended : could_miss;
      contended += is_contended ? 1 : 0;
      sum += (counts ? 1 : uncontended_weight) * 2 / (1 + repeats[step.site % repeats.size()]);
      run.points.push_back(
          {static_cast<std::uint32_t>(index), static_cast<std::uint32_t>(made), sum});
    }
    // A turn's total weight is capped. Interrupting a short call is as likely to show a bug as
    // interrupting a resize, which has far more steps.
    const double scale = sum > steps_of_full_weight ? steps_of_full_weight / sum : 1;
    for (Point& point : std::span(run.points).subspan(first_point))
      point.weight = total + scale * point.weight;
    total += scale * sum;
  }
  if (roots_.empty()) contended_steps_ = std::max(contended_steps_, contended);
}

Novelty Schedules::observe() {
  constexpr std::size_t most_roots = 32;
  const Timeline& observed = timeline();
  const std::span<const Turn> turns = observed.turns();
  latest_.points.clear();
  latest_.choices.clear();
  if (turns.empty()) return {};
  const Novelty novelty = note_steps(observed);
  latest_.script = script_;
  latest_.turns.assign(turns.begin(), turns.first(std::min(turns.size(), most_turns)).end());
  for (const Choice& choice : observed.choices()) {
    if (choice.turn < latest_.turns.size()) latest_.choices.push_back(choice);
  }
  latest_.own_threads = std::min(observed.own_threads, limits::threads);
  find_points(observed, latest_);
  const bool is_root = latest_.switches == 0 || roots_.empty() ||
                       (novelty.count != 0 && latest_.switches < most_switches);
  if (is_root && !latest_.points.empty() && roots_.size() < most_roots) roots_.push_back(latest_);
  return novelty;
}

}  // namespace tablefuzz::threads
