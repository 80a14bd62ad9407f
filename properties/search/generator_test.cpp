// What the generator, the mutator and the enumerator reach.
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <set>

#include "tablefuzz/script/bytes.h"
#include "tablefuzz/script/text.h"
#include "tablefuzz/search/generate/enumerator.h"
#include "tablefuzz/search/generate/known_failure_filter.h"
#include "tablefuzz/search/generate/mutator.h"
#include "tablefuzz/search/generate/slow_scripts.h"
#include "tablefuzz/search/work.h"

namespace tablefuzz {
namespace {

using Sights = std::set<std::string>;

GeneratorOptions lua_options() {
  return {.verbs = {Verb::get, Verb::set, Verb::erase, Verb::next, Verb::step, Verb::fill,
                    Verb::drain, Verb::churn, Verb::fail_alloc},
          .lua_values = true,
          .hashes = true};
}

void note_key(Datum key, Sights& sights) {
  const auto see = [&sights](const char* name, bool seen) {
    if (seen) sights.insert(name);
  };
  if (key.kind() == Kind::real) {
    const double number = key.as_real();
    see("NaN", std::isnan(number));
    see("infinity", std::isinf(number));
    see("-0", number == 0 && std::signbit(number));
    see("fraction", std::isfinite(number) && number != std::trunc(number));
  }
  see("0", key == Datum::integer(0));
  see("2^31", fingerprint(key) == 1ULL << 31);
  see("2^53", fingerprint(key) == 1ULL << 53);
  see("nil", key.is_nil());
  see("boolean", key.kind() == Kind::boolean);
  see("pointer", key.kind() == Kind::pointer);
  see("zero byte", key.kind() == Kind::string && key.as_string().find('\0') != std::string::npos);
}

bool are_long_twins(Datum left, Datum right) {
  if (left.kind() != Kind::string || right.kind() != Kind::string) return false;
  const std::string_view first = left.as_string();
  const std::string_view second = right.as_string();
  return first.size() >= 32 && first.size() == second.size() && first != second;
}

void note_script(const Script& script, Sights& sights) {
  const auto see = [&sights](const char* name, bool seen) {
    if (seen) sights.insert(name);
  };
  sights.emplace(hash_kinds[static_cast<int>(script.settings.hash.kind)].name);
  see("fresh zeros", script.settings.fresh_memory == 0);
  Operation last;
  for (const Operation& operation : script.operations) {
    const VerbInfo& verb = info(operation.verb);
    const Datum key = operation.key.view();
    sights.emplace(verb.name);
    if (verb.takes_key) note_key(key, sights);
    // Scattered keys, which chance would not repeat.
    if (key.kind() == Kind::integer && key.as_integer() > 1000 && key.as_integer() % 2 == 1) {
      see("live key", last.verb == Verb::set && last.key == operation.key);
      see("deleted key", last.verb == Verb::erase && last.key == operation.key);
      see("neighbour", last.key.view() == Datum::integer(key.as_integer() - 1));
    }
    see("colliding strings", are_long_twins(key, last.key.view()));
    if (operation.verb == Verb::fill) {
      const KeyRange keys = key_range(operation);
      see("fill past 2^17", keys.count > 1 << 17);
      // These begin in a hash part and end in an array part.
      see("dense fill downwards", keys.stride == -1 && keys.count > 8 && operation.numbers[1] == 1);
    }
    last = operation;
  }
}

TEST(Generator, ItReachesEveryKindOfKeyHashAndBulk) {
  Mutator mutator(lua_options());
  Sights sights;
  for (std::uint64_t seed = 0; seed < 20'000; ++seed) {
    const Script script = mutator.generate(seed);
    if (seed < 2'000 || script.operations.size() <= 12) note_script(script, sights);
  }
  // So few of those are large that what they hold is chance.
  for (std::uint64_t seed = 0; seed < 100; ++seed) note_script(mutator.generate(seed, 2), sights);
  for (const char* wanted : {"fresh zeros",
                             "live key",
                             "deleted key",
                             "neighbour",
                             "0",
                             "-0",
                             "NaN",
                             "infinity",
                             "fraction",
                             "2^31",
                             "2^53",
                             "nil",
                             "boolean",
                             "pointer",
                             "zero byte",
                             "colliding strings",
                             "fill past 2^17",
                             "dense fill downwards",
                             "drain",
                             "churn",
                             "fail-alloc"}) {
    EXPECT_TRUE(sights.contains(wanted)) << wanted;
  }
  for (const HashKindInfo& hash : hash_kinds) {
    EXPECT_TRUE(sights.contains(std::string(hash.name))) << hash.name;
  }
}

// The verbs that some script applies while a fill of at least `least` keys is still in a table.
VerbSet verbs_after_fill(std::int64_t least, bool colliding) {
  Mutator mutator({.verbs = {Verb::set, Verb::fill, Verb::walk, Verb::rehash, Verb::copy,
                             Verb::merge, Verb::clear},
                   .hashes = true});
  VerbSet verbs;
  for (std::uint64_t seed = 0; seed < 20'000; ++seed) {
    const Script script = mutator.generate(seed);
    if (colliding && script.settings.hash.kind <= HashKind::identity) continue;
    bool full = false;
    for (const Operation& operation : script.operations) {
      if (full) verbs.add(operation.verb);
      if (operation.verb == Verb::clear) full = false;
      if (operation.verb == Verb::fill && step_count(operation) >= least) full = true;
    }
  }
  return verbs;
}

TEST(Generator, EveryVerbSoonMeetsALargeTableAndACrowdedOne) {
  for (const VerbSet verbs : {verbs_after_fill(1 << 16, false), verbs_after_fill(257, true)}) {
    for (const Verb verb : {Verb::walk, Verb::rehash, Verb::copy, Verb::merge, Verb::clear})
      EXPECT_TRUE(verbs.has(verb)) << info(verb).name;
  }
}

TEST(Generator, ItClearsATableMoreOftenThanAByteCanCount) {
  Mutator mutator({.verbs = {Verb::set, Verb::fill, Verb::clear}});
  std::ptrdiff_t most = 0;
  for (std::uint64_t seed = 0; seed < 2'000; ++seed) {
    const std::vector<Operation> operations = mutator.generate(seed).operations;
    most = std::max(most, std::count_if(operations.begin(), operations.end(),
                                        [](const auto& each) { return each.verb == Verb::clear; }));
  }
  EXPECT_GT(most, 256);
}

GeneratorOptions with_every_verb() {
  GeneratorOptions options{.styles = UINT16_MAX, .most_bulk = 64};
  for (const VerbInfo& verb : all_verbs()) {
    if (verb.family != Family::cost) options.verbs.add(verb.verb);
  }
  return options;
}

TEST(Generator, EveryVerbIsEnumeratedAndGeneratedWithEachOfItsStyleWords) {
  Mutator mutator(with_every_verb());
  std::map<Verb, Style> generated;
  for (std::uint64_t seed = 0; seed < 3'000; ++seed) {
    for (const Operation& operation : mutator.generate(seed).operations)
      generated[operation.verb] |= operation.style;
  }
  Enumerator enumerator(with_every_verb(), 2 * verb_count);
  // The comparison after each step makes these calls.
  VerbSet enumerated{Verb::get, Verb::size, Verb::walk};
  while (const std::optional<Script> script = enumerator.next())
    enumerated.add(script->operations[0].verb);

  for (const VerbInfo& verb : all_verbs()) {
    const bool wanted = verb.family != Family::cost && verb.family != Family::schedule;
    EXPECT_EQ(enumerated.has(verb.verb), wanted && verb.family != Family::lua) << verb.name;
    ASSERT_EQ(generated.contains(verb.verb), wanted) << verb.name;
    if (wanted) {
      EXPECT_EQ(generated[verb.verb], verb.styles) << verb.name;
    }
  }
}

TEST(Generator, ItSetsInEachWayThatTheSubjectHasAndMostlyFromKeysThatWereSet) {
  Mutator mutator({.verbs = {Verb::set, Verb::set_by, Verb::emplace_from}, .ways_to_set = 3});
  std::set<std::int64_t> ways;
  std::array<int, 2> sources_by_presence{};
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    std::set<std::int64_t> keys;
    for (const Operation& operation : mutator.generate(seed).operations) {
      if (operation.verb == Verb::set_by) ways.insert(operation.numbers[0]);
      if (operation.verb == Verb::emplace_from)
        ++sources_by_presence[keys.count(operation.numbers[0])];
      keys.insert(operation.key.view().as_integer());
    }
  }
  EXPECT_EQ(ways, (std::set<std::int64_t>{2, 3}));
  EXPECT_GT(sources_by_presence[1], 2 * sources_by_presence[0]);
}

TEST(Mutator, NoScriptKeepsTheMediumOnesFromTheirShare) {
  Mutator mutator({.verbs = {Verb::set, Verb::fill, Verb::churn, Verb::drain}, .hashes = true});
  int longest_wait = 0;
  for (int seed = 0, waited = 0; seed < 20'000; ++seed) {
    const std::int64_t work = estimate_work(mutator.generate(seed));
    waited = work > work_bounds[0] && work <= work_bounds[1] ? 0 : waited + 1;
    longest_wait = std::max(longest_wait, waited);
  }
  EXPECT_LT(longest_wait, 1000);
}

TEST(SlowScripts, OneHomeSlotGetsMoreKeysThan15BitsCountAndLaterMoreThan16) {
  std::vector<std::int64_t> lengths;
  for (const auto& [due, keys, script] : slow_scripts({.verbs = {Verb::fill}, .hashes = true})) {
    ASSERT_EQ(script.operations.size(), 1U) << to_text(script);
    if (script.settings.hash.kind == HashKind::constant)
      lengths.push_back(step_count(script.operations[0]) >> 15);
  }
  EXPECT_EQ(lengths, (std::vector<std::int64_t>{1, 2}));
  EXPECT_TRUE(slow_scripts({.verbs = {Verb::fill}}).empty());
}

TEST(SlowScripts, OneIsGivenUpOnlyWhenTheNextPowerOfTwoIsOutOfReach) {
  SlowScript slow{.keys = 33'000};
  EXPECT_TRUE(slow.is_worth_going_on(17'000, 3, 4)) << "under another hash its pace is linear";
  slow.script.settings.hash.kind = HashKind::constant;
  EXPECT_TRUE(slow.is_worth_going_on(17'000, 3, 9));
  EXPECT_FALSE(slow.is_worth_going_on(17'000, 3, 4));
  // A limit may show a few keys after its power of two.
  EXPECT_TRUE(slow.is_worth_going_on(16'400, 3, 1));
  EXPECT_TRUE(slow.is_worth_going_on(40'000, 12, 1)) << "the table is full, and is being compared";
  EXPECT_TRUE(slow.is_worth_going_on(17'000, 3, HUGE_VAL));
}

TEST(KnownFailureFilter, ItTakesOutEachThingThatAFailureNeedsInTurn) {
  KnownFailureFilter filter;
  filter.add(parse_text("hash few 2\nwalk postfix\nerase 1"), true, false);
  std::set<std::string> results;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Script script = parse_text("hash few 2\nwalk postfix\nextract 5");
    filter.choose(seed);
    filter.apply(script);
    results.insert(to_text(script.operations[0]) + " of " +
                   std::to_string(script.operations.size()) +
                   (script.settings.hash.kind == HashKind::good ? ", good hash" : ""));
  }
  EXPECT_EQ(results, (std::set<std::string>{"walk postfix of 2, good hash", "walk of 2",
                                            "extract 5 of 1", "walk postfix of 1"}));
}

TEST(Mutator, WhatItMakesStaysWithinItsOptionsAndSurvivesBeingSaved) {
  const GeneratorOptions options{.verbs = {Verb::set, Verb::erase, Verb::walk_erase, Verb::fill},
                                 .styles = style::moved};
  Mutator mutator(options);
  Script script = mutator.generate(0);
  std::set<std::string> distinct;
  for (std::uint64_t seed = 1; seed <= 500; ++seed) {
    if (seed % 4 == 0) script = mutator.cross_over(script, mutator.generate(seed), seed);
    mutator.mutate(script, seed);
    ASSERT_TRUE(within_limits(script) && decode(encode(script)) == script) << to_text(script);
    ASSERT_TRUE(script.settings.hash == HashBehaviour{} && script.settings.modulus == 0);
    for (const Operation& operation : script.operations) {
      const Kind key = operation.key.view().kind();
      ASSERT_TRUE(options.verbs.has(operation.verb) && (operation.style & ~options.styles) == 0 &&
                  (key == Kind::integer || key == Kind::nil))
          << to_text(operation);
    }
    distinct.insert(encode(script));
  }
  EXPECT_GT(distinct.size(), 400U);
}

TEST(Mutator, TheSameSeedsGiveTheSameScripts) {
  std::array mutators{Mutator(lua_options()), Mutator(lua_options())};
  std::array<Script, 2> scripts;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    for (const int index : {0, 1}) mutators[index].mutate(scripts[index], seed);
    ASSERT_TRUE(scripts[0] == scripts[1]) << seed;
  }
}

TEST(Enumerator, ItGivesEverySequenceOfSetsAndErasesShortestFirst) {
  Enumerator enumerator({.verbs = {Verb::set, Verb::erase}}, 512);
  // Each of four keys is set or erased: 8 * 8 * 8 sequences of three.
  ASSERT_EQ(enumerator.narrow_length(), 3U);
  std::map<std::size_t, std::set<std::string>> by_length;
  std::uint64_t count = 0;
  while (const std::optional<Script> script = enumerator.next()) {
    const std::size_t length = script->operations.size();
    ASSERT_TRUE(by_length.empty() || length >= by_length.rbegin()->first);
    by_length[length].insert(to_text(*script));
    ++count;
  }
  EXPECT_EQ(count, enumerator.script_count());
  EXPECT_EQ(by_length[1].size(), 8U);
  EXPECT_EQ(by_length[2].size(), 64U);
  EXPECT_EQ(by_length[3].size(), 512U);
}

TEST(Enumerator, SkippingResumesWhereGivingWouldHaveGot) {
  Enumerator giving(lua_options(), 200);
  for (std::uint64_t given = 0; given <= giving.script_count(); ++given) {
    Enumerator skipping(lua_options(), 200);
    skipping.skip(given);
    ASSERT_TRUE(skipping.next() == giving.next()) << given;
  }
  EXPECT_FALSE(giving.next());
}

}  // namespace
}  // namespace tablefuzz
