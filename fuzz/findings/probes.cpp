// The probes are small scripts that aim at each habit, so that a first run shows all the
// differences that it can even if it stops early at a bug. Each is an ordinary script, judged by
// the one checker.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tablefuzz/check/projection.h"
#include "tablefuzz/findings/habit_trials.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz {
namespace {

// Enough keys for most tables to grow several times.
constexpr int growing_keys = 70;
// The largest max_size() that a table is filled to.
constexpr std::size_t most_declared_keys = 1 << 20;

// `lines` once for each number from 1 to `last`, which stands for "{0}".
std::string repeated(std::string_view lines, int last) {
  std::string text;
  for (int number = 1; number <= last; ++number) text += fmt::format(fmt::runtime(lines), number);
  return text;
}

// The lines, on a table that holds only key 1 and then on a larger one.
std::string on_present_key(std::string_view lines) {
  return fmt::format("set 1 1\n{0}fill 11 30\nset 1 1\n{0}", lines);
}

std::string key_probe(std::int64_t key) { return fmt::format("set {0} 1\nerase {0}\n", key); }

std::span<const std::int64_t> tried_arguments(Verb verb) {
  static constexpr std::array<std::int64_t, 8> capacities{0, 1, 3, 8, 100, 128, 4096, 1 << 16};
  static constexpr std::array<std::int64_t, 11> percents{10, 25,  50,  75,  90,  95,
                                                         99, 100, 150, 400, 1000};
  if (verb == Verb::max_load) return percents;
  return capacities;
}

std::string argument_probe(const VerbInfo& verb, std::int64_t number) {
  return fmt::format("{} {}{}\n", verb.name, verb.numbers.size() == 2 ? "0 " : "", number);
}

bool fails_at_once(const Result& result, Rule rule) {
  return result.failure && result.failure->rule() == rule && result.failure->position.step == 0;
}

bool asserts_at_once(const Result& result) {
  if (!fails_at_once(result, Rule::crash)) return false;
  const std::string& symptom = result.failure->violations.front().symptom;
  return symptom.starts_with("abort") || symptom.starts_with("signal 6,");
}

bool dies(const Result& result) {
  return hangs(result) || (result.failure && result.failure->rule() == Rule::crash);
}

class Prober {
 public:
  explicit Prober(HabitTrials& trials) : trials_(trials) {}

  Probed run() {
    // The only habit that Lua's manual allows a table is to break when memory runs out.
    if (!plan().kind.holds_any_datum) {
      // Every probe would die as the empty script does, and each death costs a new process.
      const Result empty = trials_.judge({}, assumed_);
      if (dies(empty) && dies(attempt(""))) {
        probed_.failing.emplace_back();
        return std::move(probed_);
      }
      // A habit that lets a table be made at all may have been noted just now.
      const std::size_t max_size = (empty.failure ? attempt("") : empty).max_size;
      if (plan().kind.evicts) probe_eviction(max_size);
      probe("size\n");
      probe("set 1 1\nget 1\nwalk\nerase 1\n");
      probe_special_keys();
      if (!plan().kind.evicts) probe_capacity(max_size);
      probe_insertions();
      probe_at();
      probe_arguments();
      probe("b: fill 1 20\nmove\nb: fill 1 20\nmove-new\n");
      if (plan().contract.follows_hash) probe("hash constant\ncompare rarely\nfill 1 100\n");
      probe(
          repeated("set {0} 1\ninsert 1 1\nemplace 1 1\ntry-emplace 1 1\nset 1 1\n", growing_keys));
    }
    if (plan().kind.holds_any_datum && plan().contract.follows_hash) probe_rare_paths();
    // Plain elements seldom show these habits, so the second kind of element is tried too.
    const std::vector<Elements> kinds = plan().contract.elements;
    for (const Elements kind : std::span(kinds).first(std::min<std::size_t>(kinds.size(), 2))) {
      const std::string elements =
          fmt::format("elements {}\n", elements_names[static_cast<std::size_t>(kind)]);
      probe_aliases(elements);
      probe_exceptions(elements);
    }
    return std::move(probed_);
  }

 private:
  const Plan& plan() const { return trials_.backend_under(assumed_).plan(); }

  void note(const std::string& habit, const Script& script, const Failure& failure) {
    probed_.differences.push_back({habit, script, failure, assumed_});
    assumed_.push_back(habit);
  }

  // Runs the script, and notes each habit that its failures point to, until it passes or fails for
  // no evident habit.
  Result attempt(const std::string& text) {
    const Script script = probed_.scripts.emplace_back(parse_text(text));
    while (true) {
      Result result = trials_.judge(script, assumed_);
      const std::optional<std::string> habit =
          result.failure ? trials_.evident_habit_of(script, *result.failure, assumed_)
                         : std::nullopt;
      if (!habit) return result;
      note(*habit, script, *result.failure);
    }
  }

  // Whether the script passes under the guess, or under it and habits that the checker names.
  bool passes_under(const Script& script, const HabitNames& guess) {
    HabitNames assumed = assumed_;
    assumed.insert(assumed.end(), guess.begin(), guess.end());
    while (const std::optional<Failure> failure = trials_.judge(script, assumed).failure) {
      const std::string named = named_habit(*failure);
      if (named.empty() || covers(assumed, named)) return false;
      assumed.push_back(named);
    }
    return true;
  }

  // If the script fails for no evident habit, the table has the habits of the first guess under
  // which it passes.
  void probe(const std::string& text, const std::vector<HabitNames>& guesses = {}) {
    if (!attempt(text).failure) return;
    const Script script = parse_text(text);
    const auto guess = std::find_if(guesses.begin(), guesses.end(), [&](const HabitNames& each) {
      return passes_under(script, each);
    });
    if (guess == guesses.end()) return probed_.failing.push_back(script);
    for (const std::string& habit : *guess) {
      if (const Result result = attempt(text); result.failure) note(habit, script, *result.failure);
    }
  }

  void probe_special_keys() {
    // A table keeps keys for itself to mark empty and erased slots, and little else.
    constexpr std::size_t most_refused = 3;
    const std::vector<std::int64_t> keys = special_keys(plan().contract);
    std::string all;
    for (const std::int64_t key : keys) all += key_probe(key);
    const Result together = attempt(all);
    if (!together.failure) return;
    // If it hangs on an ordinary key too, waiting for each of these would only take long.
    if (hangs(together) && hangs(attempt(key_probe(1)))) return;
    std::vector<std::int64_t> refused;
    for (const std::int64_t key : keys) {
      const Result result = attempt(key_probe(key));
      if (asserts_at_once(result) || fails_at_once(result, Rule::error)) refused.push_back(key);
    }
    if (!refused.empty() && refused.size() <= most_refused) {
      probe(key_probe(refused.front()),
            {{fmt::format("{}={}", habit::refuses_keys, fmt::join(refused, ","))}});
    }
    probe(all);
  }

  // A crash just past the max_size() that a table declares is a precondition. At any other size it
  // could be a bug in growth. If a table refuses keys only at a larger size than is probed, the
  // checker names that habit when a search gets there.
  void probe_capacity(std::size_t declared) {
    const bool is_small = declared != 0 && declared <= most_declared_keys;
    const std::string script =
        fmt::format("compare rarely\nfill 1 {}\n", is_small ? declared + 1 : probed_entries);
    const std::optional<Failure> failure = attempt(script).failure;
    if (!failure) return;
    const bool may_be_precondition = is_small && failure->rule() == Rule::crash;
    probe(script, std::vector<HabitNames>(may_be_precondition ? 1 : 0, {habit::crashes_when_full}));
  }

  // Fills the cache, makes a call on its oldest key, and sees which key the next insertion drops.
  void probe_eviction(std::size_t capacity) {
    if (capacity == 0 || capacity > most_declared_keys) {
      throw std::invalid_argument(
          fmt::format("--evicts: {} must have a max_size() that gives the cache's capacity, from 1 "
                      "to {} entries",
                      plan().contract.name, most_declared_keys));
    }
    const auto when_full = [capacity](std::string_view call) {
      return fmt::format("fill 1 {}\n{}\nset {} 1\n", capacity, call, capacity + 1);
    };
    const bool is_fifo = plan().kind.evicts == Eviction::fifo;
    if (attempt(when_full("")).failure) return probed_.failing.push_back(parse_text(when_full("")));
    probe(when_full("get 1"));
    probe(when_full("get 1 const"), {{habit::const_peeks}});
    probe(when_full("at 1 const"), {{habit::const_peeks}});
    probe(when_full("set 1 2"),
          std::vector<HabitNames>(is_fifo ? 1 : 0, {habit::overwrite_refreshes}));
    probe(when_full("contains 1\ncount 1"), {{habit::contains_refreshes}});
    probe(when_full("insert 1 1\ninsert-two 1 1\nemplace 1 1\ntry-emplace 1 1"),
          {{habit::insert_refreshes}});
  }

  // Two things that a brief search seldom does: each call on zero with the other sign, and moving a
  // few entries into a large table, which may have code of its own for that.
  void probe_rare_paths() {
    probe(
        "set 0 1\nset 0.5 1\nget -0.0\nnext -0.0\nerase -0.0\n"
        "set -0.0 1\nget 0\nnext 0\nerase 0\n");
    probe("compare rarely\nfill -1 -40\nset 0 1\nrehash 65536\nget -0.0\nwalk\n");
  }

  // try_emplace is not among these: its whole purpose is to keep what is there.
  void probe_insertions() {
    const std::string one_entry =
        on_present_key("insert 1 2\nset 1 1\ninsert-two 1 2\nset 1 1\nemplace 1 2\n");
    if (plan().kind.repeated_keys) {
      probe(one_entry,
            {{habit::unique_keys}, {habit::unique_keys, habit::insert_and_emplace_overwrite}});
    } else {
      probe(one_entry, {{habit::insert_overwrites},
                        {habit::emplace_overwrites},
                        {habit::insert_key_value_overwrites},
                        {habit::insert_and_emplace_overwrite},
                        {habit::insert_key_value_overwrites, habit::emplace_overwrites},
                        {habit::insert_says_success},
                        {habit::insert_says_success, habit::emplace_overwrites},
                        {habit::keeps_both}});
    }
    probe(on_present_key("insert-list 1 2\nset 1 1\nb: set 1 2\ninsert-range\n"),
          {{habit::range_overwrites}});
    probe("insert-list 2 4 repeated\nlist-new 2 4 repeated\n", {{habit::list_keeps_last}});
    probe(on_present_key("b: set 1 2\nb: set 2 2\nmerge\n"), {{habit::merge_leaves_source}});
  }

  void probe_at() {
    const std::string all = "at 5\nset 7 1\nat 5\nat 5 const\n";
    if (!attempt(all).failure) return;
    // An at() that throws only at times has a bug, and not a habit.
    const bool never_throws = attempt("at 5").failure && attempt("set 7 1\nat 5").failure;
    probe(all, std::vector<HabitNames>(never_throws ? 1 : 0, {habit::at_needs_key}));
  }

  // Whether the script's one call asserts. An assertion in the reads that follow it shows that the
  // call took its argument and broke the table, which is a bug.
  bool asserts_in_call(const std::string& text) {
    const Result result = attempt(text);
    if (!asserts_at_once(result)) return false;
    Trace trace;
    return !record_failure(trials_.backend_under(assumed_), parse_text(text),
                           result.failure.value(), trace) ||
           !trace.calls().back().comparison;
  }

  // A table may refuse an argument by throwing, which the checker judges by itself. If it asserts,
  // this finds the range that it takes, so that scripts can stay within it.
  void probe_arguments() {
    for (const VerbInfo& verb : all_verbs()) {
      if (!takes_a_setting(verb.verb) || !plan().contract.verbs.has(verb.verb)) continue;
      std::string all;
      for (const std::int64_t number : tried_arguments(verb.verb))
        all += argument_probe(verb, number);
      if (!attempt(all).failure) continue;
      std::vector<std::int64_t> taken;
      std::vector<std::int64_t> asserting;
      for (const std::int64_t number : tried_arguments(verb.verb))
        (asserts_in_call(argument_probe(verb, number)) ? asserting : taken).push_back(number);
      if (!asserting.empty() && !taken.empty()) {
        ArgumentRange range{verb.verb};
        if (asserting.front() < taken.front()) range.least = taken.front();
        if (asserting.back() > taken.back()) range.most = taken.back();
        range.powers_of_two =
            std::count(asserting.begin(), asserting.end(), 100) != 0 && range.most > 100;
        probe(argument_probe(verb, asserting.front()), {{habit::takes_only(range)}});
      }
      probe(all);
    }
  }

  void probe_aliases(const std::string& elements) {
    for (const Verb verb : {Verb::emplace_from, Verb::assign_from}) {
      if (!plan().contract.verbs.has(verb)) continue;
      probe(elements + "set 101 7\n" +
            repeated(fmt::format("{} {{0}} 101\n", info(verb).name), growing_keys));
      probe(fmt::format("{}set 1 7\n{} 1 1\n", elements, info(verb).name));
    }
  }

  // Inserts each of 18 keys with the first, second and third chance of failure injected, so that
  // each growth is struck too.
  void probe_exceptions(const std::string& elements) {
    constexpr int most_nth = 3;
    constexpr int keys = 18;
    for (const VerbInfo& fault : all_verbs()) {
      if (fault.family != Family::fault || !plan().contract.verbs.has(fault.verb) ||
          plan().exceptions_declared)
        continue;
      const auto failing = [&fault](std::string_view operation) {
        return repeated(fmt::format("{} {{0}}\n{}\n", fault.name, operation), most_nth);
      };
      std::string script = elements;
      for (int key = 1; key <= keys; ++key) {
        const std::string set = fmt::format("set {} 1", key);
        script += failing(set) + set + '\n';
      }
      for (const char* whole : {"b: copy", "b: copy-new", "reserve 64", "rehash 256"})
        script += failing(whole) + "size\n";
      probe(script);
    }
  }

  HabitTrials& trials_;
  HabitNames assumed_;
  Probed probed_;
};

}  // namespace

Probed run_probes(HabitTrials& trials) { return Prober(trials).run(); }

}  // namespace tablefuzz
