#include "litmus.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "tablefuzz/search/random.h"
#include "tablefuzz/threads/scheduler.h"

namespace litmus {
namespace {

using namespace tablefuzz;

struct Instruction {
  int thread;  // from 1
  char kind;
  int atomic;
  int order;
  int value;

  bool reads() const { return kind == 'R' || kind == 'U'; }
  bool writes() const { return kind == 'W' || kind == 'U'; }
};
using Program = std::vector<Instruction>;
constexpr int atomics = 3;

Program parse(const std::string& text) {
  const std::map<std::string, int> orders{{"rlx", __ATOMIC_RELAXED},
                                          {"acq", __ATOMIC_ACQUIRE},
                                          {"rel", __ATOMIC_RELEASE},
                                          {"ar", __ATOMIC_ACQ_REL},
                                          {"sc", __ATOMIC_SEQ_CST}};
  Program program;
  std::array<int, atomics> stores{};
  std::istringstream words(text);
  int thread = 1;
  for (std::string word; words >> word;) {
    if (word == "|") {
      ++thread;
      continue;
    }
    Instruction& added =
        program.emplace_back(Instruction{thread, word[0], word[0] == 'F' ? -1 : word[1] - 'x',
                                         orders.at(word.substr(word.find('.') + 1)), 0});
    if (added.writes()) added.value = ++stores[added.atomic];
  }
  return program;
}

std::string outcome_of(const Program& program, const std::vector<int>& read) {
  std::string outcome;
  for (std::size_t index = 0; index < program.size(); ++index) {
    if (program[index].reads()) outcome += static_cast<char>('0' + read[index]);
  }
  return outcome;
}

// Between the instructions of a program, of which there are at most 8: a bit for each pair.
struct Relation {
  static constexpr int size = 8;
  std::uint64_t pairs = 0;

  template <class Holds>
  static Relation of(const Program& program, Holds holds) {
    Relation relation;
    for (int from = 0; from < std::ssize(program); ++from) {
      for (int to = 0; to < std::ssize(program); ++to)
        relation.pairs |= std::uint64_t{holds(from, to)} << (from * size + to);
    }
    return relation;
  }
  Relation operator|(Relation other) const { return {pairs | other.pairs}; }
  // One and then the other.
  Relation operator*(Relation other) const {
    Relation both;
    for (int middle = 0; middle < size; ++middle)
      both.pairs |= (pairs >> middle & 0x0101010101010101) * (other.pairs >> middle * size & 0xff);
    return both;
  }
  Relation closure() const {
    Relation all = *this;
    for (int length = 1; length < size; length *= 2) all = all | all * all;
    return all;
  }
  bool is_reflexive_anywhere() const { return (pairs & 0x8040201008040201) != 0; }
  bool has_cycle() const { return closure().is_reflexive_anywhere(); }
};

// Judges one execution. `rank` is each write's place in its atomic's modification order, and
// `source` is the write that each read sees, or -1 for the initial value.
void judge(const Program& p, const std::vector<int>& rank, const std::vector<int>& source,
           Verdict& verdict) {
  const auto relation = [&p](auto holds) { return Relation::of(p, holds); };
  const auto only = [&](auto is) {
    return relation([&](int a, int b) { return a == b && is(p[a]); });
  };
  const auto rank_read = [&](int a) { return source[a] < 0 ? -1 : rank[source[a]]; };
  const auto follows = [&](int a, int b) {
    return a != b && p[b].writes() && p[a].atomic == p[b].atomic;
  };

  const Relation all = only([](auto&) { return true; });
  const Relation fence = only([](auto& each) { return each.kind == 'F'; });
  const Relation exchange = only([](auto& each) { return each.kind == 'U'; });
  const Relation seq_cst = only([](auto& each) { return each.order == __ATOMIC_SEQ_CST; });
  const Relation acquiring = only(
      [](auto& each) { return each.order != __ATOMIC_RELAXED && each.order != __ATOMIC_RELEASE; });
  const Relation releasing = only([](auto& each) { return each.order >= __ATOMIC_RELEASE; });
  const Relation sequenced =
      relation([&](int a, int b) { return a < b && p[a].thread == p[b].thread; });
  const Relation read_by = relation([&](int a, int b) { return p[b].reads() && source[b] == a; });
  const Relation modified =
      relation([&](int a, int b) { return p[a].writes() && follows(a, b) && rank[a] < rank[b]; });
  const Relation missed = relation(
      [&](int a, int b) { return p[a].reads() && follows(a, b) && rank_read(a) < rank[b]; });

  const Relation release_sequence = all | (read_by * exchange).closure();
  const Relation synchronises = releasing * (all | fence * sequenced) * release_sequence * read_by *
                                (all | sequenced * fence) * acquiring;
  const Relation happens = (sequenced | synchronises).closure();
  const Relation coherence = (read_by | modified | missed).closure();
  if ((coherence | happens | happens * coherence).is_reflexive_anywhere()) return;
  const Relation strongly =
      (sequenced | seq_cst * synchronises * seq_cst | sequenced * happens * sequenced).closure();
  const Relation total =
      seq_cst * (strongly | (all | fence * happens) * coherence * (all | happens * fence)) *
      seq_cst;
  if (total.has_cycle()) return;

  std::vector<int> read(p.size());
  for (std::size_t index = 0; index < p.size(); ++index)
    read[index] = source[index] < 0 ? 0 : p[source[index]].value;
  verdict.allowed.insert(outcome_of(p, read));
  if (!(sequenced | read_by | modified | total).has_cycle())
    verdict.in_one_order.insert(outcome_of(p, read));
}

// Tries each rank and source for this instruction and those after it.
void judge_all(const Program& program, int index, std::vector<int>& rank, std::vector<int>& source,
               Verdict& verdict) {
  if (index == std::ssize(program)) return judge(program, rank, source, verdict);
  const Instruction& here = program[index];
  std::vector<int> writes;
  for (int other = 0; other < std::ssize(program); ++other) {
    if (program[other].writes() && program[other].atomic == here.atomic) writes.push_back(other);
  }
  std::vector<int> sources{-1};
  if (here.reads()) sources.insert(sources.end(), writes.begin(), writes.end());
  for (rank[index] = 0; rank[index] < (here.writes() ? std::ssize(writes) : 1); ++rank[index]) {
    const auto has_this_rank = [&](int other) {
      return other < index && rank[other] == rank[index];
    };
    if (here.writes() && std::any_of(writes.begin(), writes.end(), has_this_rank)) continue;
    for (const int each : sources) {
      source[index] = each;
      judge_all(program, index + 1, rank, source, verdict);
    }
  }
}

// One run. `turns` has the thread of each step.
struct Run {
  std::vector<int> turns;
  std::vector<int> missed;  // by each load that has a choice, in the order that they run
  std::vector<int> read = {};
  std::vector<threads::Choice> choices = {};
};

// Makes the run, and then each in which one of the loads after `missed` is stale too.
template <class Perform>
void vary(const Program& program, Run run, Perform& perform, Outcomes& outcomes) {
  run.read.assign(program.size(), 0);
  perform(run);
  outcomes.insert(outcome_of(program, run.read));
  for (std::size_t index = run.missed.size(); index < run.choices.size(); ++index) {
    Run next = run;
    next.missed.resize(index + 1);
    while (++next.missed.back() <= run.choices[index].most) vary(program, next, perform, outcomes);
  }
}

template <class Perform>
Outcomes explore(const Program& program, Perform perform) {
  Outcomes outcomes;
  std::vector<int> turns;
  for (const Instruction& each : program) turns.push_back(each.thread);
  do {
    vary(program, {turns, {}}, perform, outcomes);
  } while (std::next_permutation(turns.begin(), turns.end()));
  return outcomes;
}

// Every call begins before the first step, since one that began later could miss nothing.
Script script_for(const Program& program, const Run& run) {
  Script script;
  const auto add = [&](int thread, Verb verb, std::int64_t first = 0, std::int64_t second = 0) {
    script.operations.push_back(
        {.verb = verb, .numbers = {first, second}, .thread = static_cast<std::uint8_t>(thread)});
  };
  for (int thread = 1; thread <= program.back().thread; ++thread) {
    add(thread, Verb::size);
    add(thread, Verb::switch_thread, 0);
  }
  for (const int thread : run.turns) add(thread, Verb::switch_thread, 1);
  for (std::size_t index = 0; index < run.missed.size(); ++index) {
    const threads::Choice& choice = run.choices[index];
    if (run.missed[index] != 0)
      add(run.turns[choice.turn - program.back().thread], Verb::stale, choice.nth,
          run.missed[index]);
  }
  return script;
}

int perform(const Instruction& each, std::array<int, atomics>& memory) {
  if (each.kind == 'R') return __atomic_load_n(&memory[each.atomic], each.order);
  if (each.kind == 'U') return __atomic_exchange_n(&memory[each.atomic], each.value, each.order);
  if (each.kind == 'W') __atomic_store_n(&memory[each.atomic], each.value, each.order);
  if (each.kind == 'F') __atomic_thread_fence(each.order);
  return 0;
}

}  // namespace

Verdict by_the_standard(const std::string& text) {
  const Program program = parse(text);
  std::vector<int> rank(program.size());
  std::vector<int> source(program.size());
  Verdict verdict;
  judge_all(program, 0, rank, source, verdict);
  return verdict;
}

Outcomes shown_by_the_model(const std::string& text) {
  static threads::WeakMemory model;
  const Program program = parse(text);
  return explore(program, [&](Run& run) {
    model.restart();
    run.choices.clear();
    std::array<int, atomics> memory{};
    std::array<std::size_t, limits::calling_threads + 1> next{};
    for (const int thread : run.turns) {
      while (program[next[thread]].thread != thread) ++next[thread];
      const std::size_t index = next[thread]++;
      const Instruction& each = program[index];
      if (each.kind == 'F') {
        model.fence(thread, each.order);
        continue;
      }
      int& held = memory[each.atomic];
      const threads::WeakMemory::Access access{thread, sizeof held * each.atomic, sizeof held,
                                               each.order, static_cast<threads::Bits>(held)};
      run.read[index] = held;
      if (each.writes()) held = each.value;
      if (each.kind == 'W') model.store(access, held);
      if (each.kind == 'U') model.modify(access, held);
      if (each.kind != 'R') continue;
      const std::size_t nth = run.choices.size();
      run.choices.push_back({.most = static_cast<std::uint8_t>(model.missable(access))});
      run.read[index] =
          static_cast<int>(model.load(access, nth < run.missed.size() ? run.missed[nth] : 0));
    }
  });
}

Outcomes shown_by_the_scheduler(const std::string& text) {
  const Program program = parse(text);
  threads::Scheduler& scheduler = threads::Scheduler::get();
  return explore(program, [&](Run& run) {
    const Script script = script_for(program, run);
    std::vector<ThreadCall> lines;
    for (const Operation& each : script.operations)
      lines.push_back({lines.size(), each.thread, {.verb = each.verb, .numbers = each.numbers}});
    std::array<int, atomics> memory{};
    const auto make_call = [&](std::size_t line) {
      for (std::size_t index = 0; index < program.size(); ++index) {
        if (program[index].thread == lines[line].thread)
          run.read[index] = perform(program[index], memory);
      }
      return threads::Reply{};
    };
    Progress progress;
    threads::timeline().clear();
    scheduler.begin_run(script, {Verb::stale}, progress);
    scheduler.run_calls(lines, make_call, false);
    scheduler.end_run();
    run.choices.assign(threads::timeline().choices().begin(), threads::timeline().choices().end());
  });
}

std::string random_program(std::uint64_t seed) {
  constexpr std::array kinds{"Wx.rlx", "Wx.rlx", "Wx.rel", "Wx.sc",  "Rx.rlx", "Rx.rlx",
                             "Rx.acq", "Rx.sc",  "Rx.rlx", "Wx.rlx", "Rx.sc",  "Wx.sc",
                             "Ux.rlx", "Ux.acq", "Ux.rel", "Ux.sc"};
  constexpr std::array fences{"F.acq ", "F.rel ", "F.ar ", "F.sc ", "F.sc "};
  search::Random random(seed);
  std::string text;
  // The shapes that tell models apart have threads that each go from one atomic to the other.
  for (std::int64_t threads = random.between(2, 3), room = Relation::size - 1; threads > 0;
       --threads) {
    std::size_t atomic = random.below(2);
    const std::int64_t accesses = std::min(random.pick({1, 2, 2, 2, 3}), room - (threads - 1));
    room -= accesses;
    for (std::int64_t index = 0; index < accesses; ++index, atomic += random.one_in(4) ? 0 : 1) {
      if (index > 0 && room >= threads && random.one_in(3)) text += (--room, random.pick(fences));
      std::string access = random.pick(kinds);
      access[1] = "xy"[atomic % 2];
      text += access + ' ';
    }
    if (threads > 1) text += "| ";
  }
  return text;
}

}  // namespace litmus
