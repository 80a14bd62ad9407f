#include "generate/scenarios.h"

#include "generate/operation_generator.h"
#include "tablefuzz/search/work.h"

namespace tablefuzz::search {
namespace {

// These end a large scene, so there they come last.
constexpr std::array closing_verbs{Verb::fill,  Verb::erase_range, Verb::walk_erase,
                                   Verb::drain, Verb::clear,       Verb::presize};
// These leave the entries in the operation's own table alone.
constexpr VerbSet taking_verbs{Verb::move, Verb::move_new, Verb::swap, Verb::merge};

std::int64_t entries_for(Random& random, Scenario scene) {
  switch (scene) {
    case Scenario::small: return random.pick({random.magnitude(24), 1 << random.below(6)});
    case Scenario::roomy: return random.magnitude(24);
    case Scenario::worn: return random.between(1, 24);
    case Scenario::tidal: return random.between(9'000, 40'000);
    // No more, since some tables place a whole run again at each erasure.
    case Scenario::crowded: return random.pick({random.between(257, 280), random.between(33, 256)});
    case Scenario::large: break;
  }
  return (1 << 16) + random.magnitude(8192);
}

class Stage {
 public:
  Stage(Random& random, const GeneratorOptions& allowed, Scenario scene)
      : random_(random),
        allowed_(allowed),
        scene_(scene),
        entries_(std::min(entries_for(random, scene), allowed.most_bulk)),
        generator_(random, allowed, 2 * entries_) {}

  Script play(std::int64_t most_work) {
    choose_settings();
    set_scene();
    if (scene_ == Scenario::large) sample();
    if (scene_ == Scenario::worn) wear();
    for (const Verb verb : shuffled_verbs()) {
      visit(verb);
      if (scene_ == Scenario::large) sample();
      if (estimate_work(script_) > most_work) break;
    }
    if (scene_ == Scenario::crowded && random_.one_in(2))
      add(Verb::drain, {first_key_, last_key(), 1});
    return std::move(script_);
  }

 private:
  std::int64_t last_key() const { return first_key_ + entries_ - 1; }

  void choose_settings() {
    Settings& settings = script_.settings = generator_.settings();
    if (scene_ == Scenario::small) return;
    settings.modulus = 0;
    settings.compare_rarely = scene_ != Scenario::worn;
    if (scene_ == Scenario::crowded) {
      if (allowed_.hashes && random_.one_in(3)) settings.hash = {HashKind::constant, 0};
      while (allowed_.hashes && settings.hash.kind <= HashKind::identity)
        settings.hash = generator_.hash();
    } else if (scene_ == Scenario::tidal) {
      settings = {.elements = settings.elements};
    } else if (scene_ == Scenario::large) {
      // The first kind of element is the cheapest.
      settings = {.elements = allowed_.elements.front(), .compare_rarely = true};
    }
  }

  void add(Verb verb, std::array<std::int64_t, 3> numbers) {
    if (!allowed_.verbs.has(verb)) return;
    script_.operations.push_back({.verb = verb, .table = table_, .numbers = numbers});
    normalise(script_.operations.back());
  }

  void add_any(Verb verb) {
    if (!allowed_.verbs.has(verb)) return;
    script_.operations.push_back(generator_.compose(verb, script_.operations));
    script_.operations.back().table = table_;
  }

  void make_room() {
    const std::int64_t slots = std::min(random_.between(1 << 16, 1 << 18), allowed_.most_bulk);
    add(Verb::presize, {random_.one_in(4) ? slots : 0, slots});
    add(random_.one_in(2) ? Verb::reserve : Verb::rehash, {slots});
  }

  void set_scene() {
    // A table that is presized starts empty.
    const bool room_first = allowed_.verbs.has(Verb::presize) || random_.one_in(2);
    if (scene_ == Scenario::roomy && room_first) make_room();
    if (scene_ <= Scenario::crowded && random_.one_in(3)) {
      if (random_.one_in(2)) add_any(Verb::max_load);
      if (random_.one_in(2)) add(Verb::reserve, {entries_});
    }
    // Keys from 1 upwards go into an array part, where there is one, if they come first.
    if (scene_ == Scenario::large && allowed_.lua_values) add(Verb::fill, {1, entries_, 1});
    const bool from_one =
        scene_ != Scenario::large && random_.one_in(scene_ == Scenario::small ? 2 : 4);
    first_key_ = from_one ? 1 : -entries_ - random_.pick({0, -1, 1000});
    add(Verb::fill, {first_key_, last_key(), 1});
    if (scene_ == Scenario::small && allowed_.verbs.has(Verb::equal) && random_.one_in(4)) {
      // The other table gets the same entries by another history.
      add(Verb::fill, {last_key(), first_key_, 1});
      script_.operations.back().table = 1;
    }
    if (scene_ == Scenario::roomy && !room_first) make_room();
    if (scene_ == Scenario::large || scene_ == Scenario::worn) return;
    switch (scene_ == Scenario::tidal ? 0 : random_.below(6)) {
      case 0: return add(Verb::drain, {first_key_, last_key(), 1});
      case 1: return add_any(Verb::drain);
      case 2: return add_any(Verb::churn);
      default: return;
    }
  }

  // A table that clears itself by counting generations is the usual one to wrap.
  void wear() {
    constexpr int repeats = 260;
    if (random_.one_in(2)) {
      script_.settings.compare_rarely = true;
      const std::int64_t most = script_.settings.hash.kind > HashKind::identity ? 600 : 4000;
      return add(Verb::churn, {first_key_, last_key(), random_.between(repeats, most)});
    }
    const std::vector<Verb> verbs = shuffled_verbs();
    const Verb verb =
        random_.one_in(3) && allowed_.verbs.has(Verb::clear) ? Verb::clear : verbs.front();
    const auto start = std::ssize(script_.operations);
    if (random_.one_in(2)) add_any(Verb::set);
    add_any(verb);
    const std::vector<Operation> turn(script_.operations.begin() + start, script_.operations.end());
    for (int count = 0; count < repeats; ++count)
      script_.operations.insert(script_.operations.end(), turn.begin(), turn.end());
  }

  std::vector<Verb> shuffled_verbs() {
    std::vector<Verb> verbs;
    for (const VerbInfo& verb : all_verbs()) {
      const bool on_a_table = verb.family >= Family::query && verb.family <= Family::combine;
      if (!on_a_table && verb.verb != Verb::erase_range) continue;
      verbs.push_back(verb.verb);
      std::swap(verbs.back(), verbs[random_.below(verbs.size())]);
    }
    if (scene_ == Scenario::large) {
      for (const Verb verb : closing_verbs) {
        std::erase(verbs, verb);
        verbs.push_back(verb);
      }
      // A low load would make every later pass slow.
      std::erase(verbs, Verb::max_load);
    }
    std::erase_if(verbs, [this](Verb verb) { return !allowed_.verbs.has(verb); });
    return verbs;
  }

  // The failure may strike anywhere in a call that passes over the table a few times.
  void maybe_fail() {
    if (scene_ > Scenario::crowded || !allowed_.verbs.has(Verb::fail_hash) || !random_.one_in(3))
      return;
    constexpr std::array faults{Verb::fail_hash, Verb::fail_hash, Verb::fail_copy,
                                Verb::fail_equal};
    add(random_.pick(faults), {random_.between(1, 2 * entries_)});
  }

  void visit(Verb verb) {
    if (scene_ == Scenario::large && verb == Verb::fill) return add(verb, {1, entries_, 1});
    maybe_fail();
    add_any(verb);
    if (info(verb).family == Family::combine && (scene_ == Scenario::large || !random_.one_in(4))) {
      script_.operations.back().table = 1 - table_;
      if (taking_verbs.has(verb) ||
          (verb != Verb::equal && verb != Verb::transfer && random_.one_in(2)))
        table_ = 1 - table_;
    }
    for (std::size_t left = random_.below(4); left > 0; --left) {
      const Verb picked = generator_.pick_verb();
      if (info(picked).family <= Family::query && picked != Verb::erase_range) add_any(picked);
    }
  }

  // A large table is seldom compared whole, and the next resize may mend what the last one broke.
  void sample() {
    add(Verb::size, {});
    if (!allowed_.verbs.has(Verb::get)) return;
    for (int index = 0; index < 6; ++index) {
      const std::int64_t key = index == 0 ? last_key() : random_.between(first_key_, last_key());
      script_.operations.push_back(
          {.verb = Verb::get, .table = table_, .key = Datum::integer(key)});
    }
    if (!allowed_.lua_values || !allowed_.verbs.has(Verb::set)) return;
    // A fill stores only numbers, so each part also gets something for a collector to keep.
    for (const std::int64_t key : {last_key(), entries_}) {
      const std::string text = "v" + std::to_string(script_.operations.size());
      script_.operations.push_back({.verb = Verb::set,
                                    .table = table_,
                                    .key = Datum::integer(key),
                                    .value = Datum::string(text)});
    }
  }

  Random& random_;
  const GeneratorOptions& allowed_;
  Scenario scene_;
  std::int64_t entries_;
  OperationGenerator generator_;
  Script script_;
  std::int64_t first_key_ = 1;
  std::uint8_t table_ = 0;  // the one that is in the scene
};

}  // namespace

Script generate_scenario(Random& random, const GeneratorOptions& allowed, Scenario scene,
                         std::int64_t most_work) {
  return Stage(random, allowed, scene).play(most_work);
}

}  // namespace tablefuzz::search
