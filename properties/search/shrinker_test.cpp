// Each pass alone, for its exact result, and then all of them together.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "tablefuzz/script/text.h"
#include "tablefuzz/search/shrink/passes.h"

namespace tablefuzz::search {
namespace {

using Fails = std::function<bool(const Script&)>;

const GeneratorOptions generator_options{
    .verbs = {Verb::get, Verb::set, Verb::erase, Verb::fill, Verb::drain, Verb::churn},
    .hashes = true,
    .elements = {Elements::plain, Elements::owning}};

ShrinkOptions options_for(const Fails& fails) {
  return {.fails_at = [fails](const Script& script) {
    return fails(script) ? std::optional(script.operations.size()) : std::nullopt;
  }};
}

std::string body_of(const Script& script) {
  return to_text(script).substr(std::string_view("tablefuzz 1\n").size());
}

std::string after_pass(void (*pass)(Gate&), const std::string& text, const Fails& fails) {
  const Script script = parse_text(text);
  EXPECT_TRUE(fails(script));
  const ShrinkOptions options = options_for(fails);
  Gate gate(script, generator_options, options);
  pass(gate);
  return body_of(gate.best());
}

Fails has_lines(const std::vector<std::string>& lines) {
  return [lines](const Script& script) {
    const std::string text = to_text(script);
    return std::all_of(lines.begin(), lines.end(), [&text](const std::string& line) {
      return text.find('\n' + line + '\n') != std::string::npos;
    });
  };
}

// The keys that `set` and `fill` give.
std::set<std::uint64_t> keys_set_by(const Script& script) {
  std::set<std::uint64_t> keys;
  for (const Operation& operation : script.operations) {
    if (operation.verb == Verb::set) keys.insert(fingerprint(operation.key.view()));
    if (operation.verb != Verb::fill) continue;
    const KeyRange range = key_range(operation);
    for (std::int64_t index = 0; index < range.count; ++index) keys.insert(range[index]);
  }
  return keys;
}

Fails sets_keys(std::size_t least) {
  return [least](const Script& script) { return keys_set_by(script).size() >= least; };
}

bool always_fails(const Script& /*script*/) { return true; }

TEST(Settings, FreshMemoryIsDroppedOrElseMadePlainer) {
  const std::string script = "fresh-memory 77\nget 1";
  const auto is_odd = [](const Script& each) {
    return each.settings.fresh_memory.value_or(0) % 2 == 1;
  };
  EXPECT_EQ(after_pass(simplify_settings, script, always_fails), "get 1\n");
  EXPECT_EQ(after_pass(simplify_settings, script, is_odd), "fresh-memory 1\nget 1\n");
}

TEST(Gate, ItTakesOnlyASimplerScriptThatStillFails) {
  const ShrinkOptions options = options_for(has_lines({"get 2"}));
  Gate gate(parse_text("get 1\nget 2"), generator_options, options);
  EXPECT_FALSE(gate.offer(parse_text("get 1")));
  EXPECT_FALSE(gate.offer(parse_text("get 1\nget 2\nget 3")));
  EXPECT_FALSE(gate.offer(parse_text("get 900\nget 2")));
  EXPECT_TRUE(gate.offer(parse_text("get 2")));
  EXPECT_EQ(body_of(gate.best()), "get 2\n");
}

TEST(Pass, ShortenAllBulkCutsEveryRangeAtOnce) {
  const std::string large = "fill 1 1000\nchurn 1 1000 5000\ndrain 2000 1\n";
  EXPECT_EQ(after_pass(shorten_all_bulk, large, sets_keys(10)),
            "fill 1 16\nchurn 1 16 64\ndrain 2000 1985\n");
  EXPECT_EQ(after_pass(shorten_all_bulk, large, sets_keys(100)), large);
}

TEST(Pass, RemoveSpansLeavesWhatMatters) {
  EXPECT_EQ(after_pass(remove_spans, "get 1\nget 2\nget 3\nget 4\nget 5\nget 6\nget 7",
                       has_lines({"get 2", "get 6"})),
            "get 2\nget 6\n");
}

TEST(Pass, RemoveSpansTakesALongRunInFewRemovals) {
  std::string text;
  for (int key = 1; key <= 1000; ++key) text += "get " + std::to_string(key) + '\n';
  // Only single operations can go at first, and any number once two have.
  int removals = 0;
  const Fails fails = [&removals](const Script& script) {
    const std::size_t size = script.operations.size();
    const bool still_fails = size > 0 && (removals > 2 || size + removals == 1000);
    removals += still_fails ? 1 : 0;
    return still_fails;
  };
  EXPECT_EQ(parse_text(after_pass(remove_spans, text, fails)).operations.size(), 1U);
  EXPECT_LT(removals, 20);
}

TEST(Pass, RemovePairsTakesTwoThatCannotGoSingly) {
  const Fails fails = [](const Script& script) {
    return has_lines({"walk"})(script) && script.operations.size() % 2 == 1;
  };
  EXPECT_EQ(after_pass(remove_spans, "swap\nwalk\nswap", fails), "swap\nwalk\nswap\n");
  EXPECT_EQ(after_pass(remove_pairs, "swap\nwalk\nswap", fails), "walk\n");
}

TEST(Pass, SimplifySettingsKeepsOnlyTheLeastOfWhatIsNeeded) {
  const std::string text =
      "hash few 900\nelements owning\nmodulus 8\nallocators unequal\ncompare rarely\nwalk";
  EXPECT_EQ(after_pass(simplify_settings, text, always_fails), "walk\n");
  EXPECT_EQ(after_pass(simplify_settings, text,
                       [](const Script& script) { return script.settings.hash.amount >= 37; }),
            "hash few 37\nwalk\n");
}

TEST(Pass, ShrinkNumbersFindsTheLeastCountFromOne) {
  EXPECT_EQ(after_pass(shrink_numbers, "fill 900 -900 3", sets_keys(65)), "fill 1 65\n");
  EXPECT_EQ(after_pass(shrink_numbers, "churn 50 90 700\nreserve 4000",
                       [](const Script& script) {
                         return script.operations[0].numbers[2] >= 12 &&
                                script.operations[1].numbers[0] >= 129;
                       }),
            "churn 1 1 12\nreserve 129\n");
}

TEST(Pass, SimplifyVerbsPrefersGetSetAndEraseOnOneTable) {
  EXPECT_EQ(
      after_pass(simplify_verbs,
                 "b: emplace 4 5 moved hinted\nb: contains 4 transparent\nextract 4\nset 6 nil",
                 always_fails),
      "set 4 5\nget 4\nerase 4\nerase 6\n");
}

TEST(Pass, SimplifyVerbsSpellsOutFillsOfOneKeyTogether) {
  EXPECT_EQ(
      after_pass(simplify_verbs, "fill 70 70\nfill 70 70",
                 [](const Script& script) { return script.operations[0] == script.operations[1]; }),
      "set 70 70\nset 70 70\n");
}

TEST(Pass, RenameKeysKeepsWhichKeysAreTheSame) {
  EXPECT_EQ(after_pass(rename_keys, "set \"x\" 9\nset -70 9\nerase \"x\"\nget 0.25", always_fails),
            "set 1 9\nset 2 9\nerase 1\nget 3\n");
  EXPECT_EQ(after_pass(rename_keys, "get 1007",
                       [](const Script& script) {
                         return fingerprint(script.operations[0].key.view()) % 8 == 7;
                       }),
            "get 7\n");
}

TEST(Pass, RenameKeysKeepsTheOrderThatAFailureNeeds) {
  const Fails in_order = [](const Script& script) {
    const auto key = [&script](int index) {
      return script.operations[index].key.view().as_integer();
    };
    return key(1) < key(2) && key(2) < key(0);
  };
  EXPECT_EQ(after_pass(rename_keys, "set -70 1\nset -900 1\nget -80", in_order),
            "set 3 1\nset 1 1\nget 2\n");
}

TEST(Pass, RenameKeysRenamesASourceWithItsKey) {
  EXPECT_EQ(after_pass(rename_keys, "set 700 1\nemplace-from 90 700", always_fails),
            "set 1 1\nemplace-from 2 1\n");
}

TEST(Pass, ReplaceForcedHashTakesMoreKeysOrKeysFartherApart) {
  const auto forced = [](const Script& script) {
    return script.settings.hash.kind == HashKind::constant;
  };
  EXPECT_EQ(
      after_pass(replace_forced_hash, "hash constant 0\nfill 1 3",
                 [&](const Script& script) { return forced(script) || sets_keys(9)(script); }),
      "fill 1 9\n");
  EXPECT_EQ(after_pass(replace_forced_hash, "hash constant 0\nfill 1 3\nerase 1",
                       [&](const Script& script) {
                         return forced(script) || has_lines({"erase 16"})(script);
                       }),
            "hash identity\nfill 16 48 16\nerase 16\n");
}

TEST(Pass, LowerThreadsLeavesOnlyTheCallsThatMustOverlap) {
  Script script = parse_text("set 1 1\nset 2 1\nget 1");
  for (int index = 0; index < 3; ++index) script.operations[index].thread = 2 + index;
  const ShrinkOptions options = options_for([](const Script& candidate) {
    const int writer = candidate.operations[1].thread;
    return writer != 0 && candidate.operations[2].thread > writer;
  });
  Gate gate(script, generator_options, options);
  lower_threads(gate);
  for (int index = 0; index < 3; ++index) EXPECT_EQ(gate.best().operations[index].thread, index);
}

TEST(Pass, SimplifyValuesKeepsADifferenceThatMatters) {
  const std::string text = "set 5 \"long\"\nset 5 0.25";
  EXPECT_EQ(after_pass(simplify_values, text, always_fails), "set 5 1\nset 5 1\n");
  EXPECT_EQ(after_pass(simplify_values, text,
                       [](const Script& script) {
                         return script.operations[0].value != script.operations[1].value;
                       }),
            "set 5 1\nset 5 2\n");
}

TEST(Pass, GatherIntoBulkMakesARangeOfThreeOrMore) {
  EXPECT_EQ(after_pass(gather_into_bulk, "set 9 1\nset 40 1\nset 7 1\nset 3 1\nwalk", sets_keys(4)),
            "fill 1 4\nwalk\n");
  EXPECT_EQ(after_pass(gather_into_bulk, "set 1 1\nset 2 1", sets_keys(2)), "set 1 1\nset 2 1\n");
}

TEST(Shrink, ThePassesWorkTogether) {
  const Script script =
      parse_text("hash few 9\nb: set 80 \"v\"\nget 5\nfill 300 500 2\nchurn 1 9 9\nset 0.5 true");
  EXPECT_EQ(body_of(shrink(script, generator_options, options_for(sets_keys(20)))), "fill 1 20\n");
}

TEST(Shrink, ThousandsOfScatteredKeysAreGatheredInFewTries) {
  std::string text;
  for (int index = 1; index <= 3000; ++index) {
    const std::string key = std::to_string(index * 7919 % 1'000'003);
    text += "set " + key + " 1\n" + (index % 3 == 0 ? "get " + key + '\n' : "");
  }
  int tries = 0;
  const Fails fails = [&tries](const Script& script) {
    ++tries;
    return sets_keys(3000)(script) && script.operations.back().verb == Verb::walk;
  };
  EXPECT_EQ(body_of(shrink(parse_text(text + "walk"), generator_options, options_for(fails))),
            "fill 1 3000\nwalk\n");
  EXPECT_LT(tries, 500);
}

TEST(Shrink, ALongScriptIsCutWithRareComparisonsAndEndsWithout) {
  std::string text;
  for (int key = 1; key <= 1000; ++key) text += "get " + std::to_string(key) + '\n';
  const Fails fails = [](const Script& script) {
    const std::size_t size = script.operations.size();
    EXPECT_TRUE(script.settings.compare_rarely || size == 1000 || size <= 2) << size;
    return has_lines({"get 300", "get 1000"})(script);
  };
  EXPECT_EQ(body_of(shrink(parse_text(text), generator_options, options_for(fails))),
            "get 300\nget 1000\n");
}

TEST(Shrink, WhenStoppedItGivesTheBestSoFar) {
  int candidates = 0;
  ShrinkOptions options =
      options_for([&candidates](const Script& /*script*/) { return ++candidates != 0; });
  options.may_go_on = [&candidates] { return candidates < 2; };
  const Script shrunk =
      shrink(parse_text("get 1\nget 2\nget 3\nget 4"), generator_options, options);
  EXPECT_EQ(body_of(shrunk), "get 1\nget 2\n");
}

TEST(Shrinker, AClosedGateMakesNoCandidate) {
  ShrinkOptions options = options_for([](const Script& /*script*/) { return true; });
  bool open = true;
  options.may_go_on = [&open] { return open; };
  Gate gate(parse_text("set 1 5"), generator_options, options);
  int edits = 0;
  const auto count = [&edits](Operation& /*operation*/) { ++edits; };
  gate.offer_edit(0, count);
  open = false;
  gate.offer_edit(0, count);
  EXPECT_EQ(edits, 1);
}

}  // namespace
}  // namespace tablefuzz::search
