#include "tablefuzz/search/generate/scenarios.h"

#include <algorithm>

#include "tablefuzz/search/generate/operation_generator.h"
#include "tablefuzz/search/verb_kinds.h"
#include "tablefuzz/search/work.h"

namespace tablefuzz::search {
namespace {

std::int64_t entries_for(Random& random, Scenario scenario) {
  switch (scenario) {
    case Scenario::small: return random.pick({random.magnitude(24), 1 << random.below(6)});
    case Scenario::sparse: return random.magnitude(24);
    case Scenario::churned: return random.between(1, 24);
    case Scenario::grown_and_drained: return random.between(9'000, 40'000);
    // At most 280 keys, since some tables reinsert a whole run of colliding keys at each erasure.
    case Scenario::crowded:
    case Scenario::shrunk: return random.pick({random.between(257, 280), random.between(33, 256)});
    case Scenario::large: break;
  }
  return (1 << 16) + random.magnitude(8192);
}

// The order in which a large table is given the verbs. It is costly to build, so the verbs that
// keep its entries come first, then the fill that doubles it, and then those that erase more and
// more of it.
int turn_on_a_large_table(const VerbInfo& verb) {
  if (verb.verb == Verb::fill) return 1;
  if (verb.change == Change::erase_range) return 2;
  if (verb.change == Change::erase && verb.work == Work::whole_table) return 3;
  if (verb.change == Change::erase && verb.work == Work::per_step) return 4;
  if (verb.verb == Verb::clear) return 5;
  return verb.is(trait::replaces) && verb.family != Family::combine ? 6 : 0;
}

class ScenarioWriter {
 public:
  ScenarioWriter(Random& random, const GeneratorOptions& options, Scenario scenario)
      : random_(random),
        options_(options),
        scenario_(scenario),
        keys_{1, 1, std::min(entries_for(random, scenario), options.most_bulk)},
        generator_(random, options, 2 * keys_.count) {}

  Script write(std::int64_t most_work) {
    script_.settings = generator_.settings();
    if (scenario_ != Scenario::small) {
      script_.settings.modulus = 0;
      script_.settings.compare_rarely = true;
    }
    reach_state();
    for (const Verb verb : shuffled_verbs()) {
      visit(verb);
      if (estimate_work(script_) > most_work) break;
    }
    if (scenario_ == Scenario::crowded && random_.one_in(2)) add_on_all_keys(Verb::drain);
    return std::move(script_);
  }

 private:
  void reach_state() {
    Settings& settings = script_.settings;
    switch (scenario_) {
      case Scenario::small: return fill_small();
      case Scenario::crowded:
        if (options_.hashes && random_.one_in(3)) settings.hash = {HashKind::constant, 0};
        while (options_.hashes && settings.hash.kind <= HashKind::identity)
          settings.hash = generator_.hash();
        maybe_choose_load();
        fill();
        return maybe_erase();
      case Scenario::shrunk: return fill_and_shrink();
      case Scenario::sparse: return fill_sparse();
      case Scenario::churned: fill(); return churn();
      case Scenario::grown_and_drained:
        settings = {.elements = cheap_elements()};
        fill();
        return add_on_all_keys(Verb::drain);
      case Scenario::large:
        settings = {.elements = options_.elements.front(), .compare_rarely = true};
        // Keys from 1 upwards go into an array part, where there is one, if they come first.
        if (options_.lua_values) add_on_all_keys(Verb::fill);
        fill();
        if (options_.verbs.has(Verb::collect)) {
          // Collect at once: the script's work may be used up before `collect` has its turn.
          look_up_some_keys();
          add(Verb::collect, {});
        }
        return look_up_some_keys();
    }
  }

  Elements cheap_elements() {
    return options_.elements[random_.below(std::min<std::size_t>(options_.elements.size(), 2))];
  }

  std::int64_t last_key() const { return keys_[keys_.count - 1]; }

  void add(Verb verb, std::array<std::int64_t, 3> numbers) {
    if (!options_.verbs.has(verb)) return;
    script_.operations.push_back({.verb = verb, .table = table_, .numbers = numbers});
    normalise(script_.operations.back());
  }

  void add_on_all_keys(Verb verb) { add(verb, {keys_.first, last_key(), keys_.stride}); }

  void add_any(Verb verb) {
    if (!options_.verbs.has(verb)) return;
    script_.operations.push_back(generator_.make(verb, script_.operations));
    script_.operations.back().table = table_;
  }

  void fill() {
    const bool from_one =
        scenario_ != Scenario::large && random_.one_in(scenario_ == Scenario::small ? 2 : 4);
    keys_.first = from_one ? 1 : -keys_.count - random_.pick({0, -1, 1000});
    add_on_all_keys(Verb::fill);
  }

  void maybe_choose_load() {
    if (!random_.one_in(3)) return;
    if (random_.one_in(2)) add_any(Verb::max_load);
    if (random_.one_in(2)) add(Verb::reserve, {keys_.count});
  }

  // Every state is also tried after erasing, and after shrinking.
  void maybe_erase() {
    const std::size_t way = random_.below(6);
    if (way == 0) add_on_all_keys(Verb::drain);
    if (way == 1) add_any(Verb::drain);
    if (way == 2) add_any(Verb::churn);
    if (random_.one_in(6)) generator_.append_shrinking(script_.operations, table_);
  }

  void make_room(std::int64_t slots) {
    slots = std::min(slots, options_.most_bulk);
    add(Verb::presize, {random_.one_in(4) ? slots : 0, slots});
    add(options_.verbs.has(Verb::rehash) && random_.one_in(2) ? Verb::rehash : Verb::reserve,
        {slots});
  }

  void fill_small() {
    maybe_choose_load();
    fill();
    if (options_.verbs.has(Verb::equal) && random_.one_in(4)) {
      // The other table gets the same entries by another history.
      add(Verb::fill, {last_key(), keys_.first, 1});
      script_.operations.back().table = 1;
    }
    maybe_erase();
  }

  void fill_sparse() {
    script_.settings.elements = cheap_elements();
    const std::int64_t slots = random_.between(1 << 16, 1 << 18);
    // A table that is presized starts empty.
    const bool room_first = options_.verbs.has(Verb::presize) || random_.one_in(2);
    if (room_first) make_room(slots);
    fill();
    if (!room_first) make_room(slots);
    maybe_erase();
  }

  // The hashes share about as many bits as a table of this size reads, so a larger table tells them
  // apart. Keys a power of two apart do the same under a table's own weak hash.
  void fill_and_shrink() {
    // The next insertion may mend what shrinking broke, so the table is compared at each resize.
    script_.settings.compare_rarely = false;
    const auto bits =
        static_cast<std::uint32_t>(std::bit_width<std::uint64_t>(keys_.count) + random_.below(3));
    const bool by_keys = !options_.hashes || random_.one_in(4);
    if (by_keys) keys_.stride = std::int64_t{1} << bits;
    if (options_.hashes) {
      const HashKind shared = random_.one_in(3) ? HashKind::high_bits : HashKind::low_bits;
      script_.settings.hash =
          by_keys ? HashBehaviour{HashKind::identity, 0} : HashBehaviour{shared, bits};
    }
    const std::int64_t room = std::int64_t{1} << (bits + random_.between(1, 4));
    if (options_.verbs.has(Verb::reserve) || options_.verbs.has(Verb::presize)) {
      make_room(room);
      fill();
    } else {
      // Other keys make the room, and then leave it.
      const std::array<std::int64_t, 3> others{-2000 - room / 4, -2000, 1};
      add(Verb::fill, others);
      fill();
      add(Verb::drain, others);
    }
    if (random_.one_in(4)) add_any(Verb::drain);
    // A scan that is under way must still meet every entry.
    add(Verb::scan, {1, keys_.count / 4});
    generator_.append_shrinking(script_.operations, table_);
    add(Verb::scan, {1, 4 * room});
  }

  // Enough repeats to wrap an 8-bit counter, such as the generation by which some tables clear.
  void churn() {
    constexpr int repeats = 260;
    if (random_.one_in(2)) {
      const std::int64_t most = script_.settings.hash.kind > HashKind::identity ? 600 : 4000;
      return add(Verb::churn, {keys_.first, last_key(), random_.between(repeats, most)});
    }
    script_.settings.compare_rarely = false;
    const Verb verb = random_.one_in(3) && options_.verbs.has(Verb::clear)
                          ? Verb::clear
                          : shuffled_verbs().front();
    const auto start = std::ssize(script_.operations);
    if (random_.one_in(2)) add_any(Verb::set);
    add_any(verb);
    const std::vector<Operation> turn(script_.operations.begin() + start, script_.operations.end());
    for (int count = 0; count < repeats; ++count)
      script_.operations.insert(script_.operations.end(), turn.begin(), turn.end());
  }

  // The verbs to try in turn, in a random order. Calls on one key are left out, since `visit` puts
  // a few after each verb.
  std::vector<Verb> shuffled_verbs() {
    std::vector<Verb> verbs;
    for (const VerbInfo& verb : all_verbs()) {
      if (!options_.verbs.has(verb.verb) || !is_generated(verb) || verb.family == Family::fault ||
          (is_on_one_key(verb) && verb.family != Family::query)) {
        continue;
      }
      verbs.push_back(verb.verb);
      std::swap(verbs.back(), verbs[random_.below(verbs.size())]);
    }
    if (scenario_ == Scenario::large) {
      // A low load would make every later pass slow.
      std::erase(verbs, Verb::max_load);
      std::stable_sort(verbs.begin(), verbs.end(), [](Verb left, Verb right) {
        return turn_on_a_large_table(info(left)) < turn_on_a_large_table(info(right));
      });
    }
    return verbs;
  }

  // Sometimes injects a failure. Its count goes up to twice the entries, so it can strike anywhere
  // in a rehash or a copy.
  void maybe_fail() {
    if (scenario_ > Scenario::shrunk || !options_.verbs.has(Verb::fail_hash) || !random_.one_in(3))
      return;
    constexpr std::array faults{Verb::fail_hash, Verb::fail_hash, Verb::fail_copy,
                                Verb::fail_equal};
    add(random_.pick(faults), {random_.between(1, 2 * keys_.count)});
  }

  void visit(Verb verb) {
    const VerbInfo& row = info(verb);
    const bool large = scenario_ == Scenario::large;
    maybe_fail();
    if (large && verb == Verb::fill) {
      add(verb, {1, keys_.count, 1});
    } else {
      add_any(verb);
    }
    if (row.family == Family::combine && (large || !random_.one_in(4))) {
      // The other table takes from this one. If it has taken the entries, it is the one to follow.
      script_.operations.back().table = 1 - table_;
      const bool takes_all = row.work == Work::whole_table && row.change != Change::none;
      if (takes_all && (!row.is(trait::copies) || random_.one_in(2))) table_ = 1 - table_;
    } else if (verb == Verb::scan || row.change == Change::load) {
      generator_.follow_up(script_.operations);
    }
    for (std::size_t left = random_.below(4); left > 0; --left) {
      const Verb picked = generator_.pick_verb();
      if (is_on_one_key(info(picked)) || info(picked).family == Family::query) add_any(picked);
    }
    if (large) look_up_some_keys();
  }

  // Looks up a few keys. The checker seldom compares a large table in full, and the next resize may
  // repair what the last one broke.
  void look_up_some_keys() {
    add(Verb::size, {});
    if (!options_.verbs.has(Verb::get)) return;
    for (int index = 0; index < 6; ++index) {
      const std::int64_t key = index == 0 ? last_key() : random_.between(keys_.first, last_key());
      script_.operations.push_back(
          {.verb = Verb::get, .table = table_, .key = Datum::integer(key)});
    }
    if (!options_.lua_values || !options_.verbs.has(Verb::set)) return;
    // A fill stores only numbers, so each part also gets something for a collector to keep.
    // What the last call of this stored is read first, since a collection may have freed it.
    for (const std::int64_t key : {last_key(), keys_.count}) {
      script_.operations.push_back(
          {.verb = Verb::get, .table = table_, .key = Datum::integer(key)});
      const std::string text = "v" + std::to_string(script_.operations.size());
      script_.operations.push_back({.verb = Verb::set,
                                    .table = table_,
                                    .key = Datum::integer(key),
                                    .value = Datum::string(text)});
    }
  }

  Random& random_;
  const GeneratorOptions& options_;
  Scenario scenario_;
  KeyRange keys_;  // those that the table is filled with
  OperationGenerator generator_;
  Script script_;
  std::uint8_t table_ = 0;  // the one that is in the chosen state
};

}  // namespace

Script generate_scenario(Random& random, const GeneratorOptions& options, Scenario scenario,
                         std::int64_t most_work) {
  return ScenarioWriter(random, options, scenario).write(most_work);
}

}  // namespace tablefuzz::search
