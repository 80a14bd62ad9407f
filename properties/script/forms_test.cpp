// Both forms hold any script, and a saved input keeps its meaning.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <fstream>
#include <iterator>

#include "tablefuzz/script/bytes.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz {
namespace {

using namespace std::string_literals;

constexpr const char* version_1 = "\x89TFZ\x01";
constexpr const char* version_2 = "\x89TFZ\x02";
constexpr const char* version_3 = "\x89TFZ\x03";

// Of any size, from a few bits to all 64.
std::uint64_t any_bits() { return *rc::gen::arbitrary<std::uint64_t>(); }
std::uint64_t any_below(std::uint64_t bound) { return mix(any_bits()) % bound; }

Literal any_literal() {
  constexpr std::array specials{0.0,      -0.0,      0x1p63,      -0x1p63,
                                HUGE_VAL, -HUGE_VAL, double{NAN}, -double{NAN}};
  switch (any_below(8)) {
    case 0: return Datum::boolean(any_below(2) == 0);
    case 1: return Datum::integer(static_cast<std::int64_t>(any_bits()));
    case 2:
      return Datum::real(
          std::ldexp(static_cast<double>(any_bits()), static_cast<int>(any_below(2200)) - 1150));
    case 3: return Datum::real(specials[any_below(specials.size())]);
    case 4: return Datum::string(*rc::gen::arbitrary<std::string>());
    case 5: return Datum::pointer(any_bits());
    case 6: return Datum::object(any_bits());
    default: return {};
  }
}

Script any_script() {
  Script script;
  const std::size_t kind = any_below(hash_kinds.size());
  const auto [name, least, most] = hash_kinds[kind];
  script.settings = {.hash = {static_cast<HashKind>(kind),
                              static_cast<std::uint32_t>(least + any_below(most - least + 1ULL))},
                     .elements = static_cast<Elements>(any_below(elements_names.size())),
                     .modulus = static_cast<std::uint32_t>(any_below(max_modulus + 1)),
                     .unequal_allocators = any_below(2) == 0,
                     .compare_rarely = any_below(2) == 0};
  if (any_below(2) == 0) script.settings.fresh_memory = any_below(256);
  for (std::uint64_t count = any_below(24); count > 0; --count) {
    Operation operation{
        static_cast<Verb>(any_below(verb_count)), static_cast<std::uint8_t>(any_below(2)),
        static_cast<Style>(any_below(1 << style::names.size())), any_literal(), any_literal()};
    if (any_below(4) == 0) operation.thread = any_below(limits::threads + 1);
    for (std::int64_t& number : operation.numbers) number = static_cast<std::int64_t>(any_bits());
    operation.name = (*rc::gen::arbitrary<std::string>()).substr(0, limits::name_bytes);
    normalise(operation);
    script.operations.push_back(operation);
    if (!within_limits(script)) script.operations.pop_back();
  }
  return script;
}

std::string golden(const std::string& name) {
  std::ifstream file(TABLEFUZZ_SOURCE_DIR "/properties/script/golden/" + name, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

RC_GTEST_PROP(Forms, AnyScriptComesBackFromBoth, ()) {
  const Script script = any_script();
  RC_LOG() << to_text(script);
  RC_ASSERT(static_cast<bool>(decode(encode(script)) == script));
  RC_ASSERT(static_cast<bool>(parse_text(to_text(script)) == script));
  // Equality takes every NaN for one, but a table that boxes its values in NaNs does not.
  RC_ASSERT(static_cast<bool>(encode(parse_text(to_text(script))) == encode(script)));
}

RC_GTEST_PROP(Forms, AnyBytesAfterTheHeaderAreAScriptThatTextCanHold, ()) {
  std::string bytes = std::array{version_1, version_2, version_3}[any_below(3)];
  for (std::uint64_t count = any_below(200); count > 0; --count) {
    bytes += static_cast<char>(any_below(256));
  }
  const Script script = decode(bytes);
  RC_LOG() << to_text(script);
  RC_PRE(within_limits(script));
  RC_ASSERT(static_cast<bool>(encode(parse_text(to_text(script))) == encode(script)));
}

TEST(Forms, EncodingInLessRoomKeepsWholeOperationsFromTheStart) {
  const Script script = parse_text("set 1 \"abc\"\nget 1\nwalk");
  const std::string whole = encode(script);
  EXPECT_EQ(encode(script, whole.size()), whole);
  EXPECT_EQ(to_text(decode(encode(script, whole.size() - 1))),
            "tablefuzz 1\nset 1 \"abc\"\nget 1\n");
  EXPECT_EQ(encode(script, 3), "");
}

TEST(Forms, ANaNsPayloadIsDroppedSinceTextCannotHoldIt) {
  const Datum with_payload = Datum::real(std::bit_cast<double>(0xfffa000000001234));
  const Script script{{}, {{.verb = Verb::get, .key = with_payload}}};
  EXPECT_EQ(encode(decode(encode(script))), encode(parse_text("get -0/0")));
}

TEST(Forms, AWrongHeaderIsRefused) {
  EXPECT_THROW(read_script("\x89TFZ"), ScriptError);
  EXPECT_THROW(read_script("\x89TFZ\x04"), ScriptError);
  EXPECT_THROW(read_script("\x89TFY\x01"), ScriptError);
}

TEST(Forms, BytesPastTheLimitsAreRefused) {
  Script script = parse_text("fill 1 4194304");
  script.operations.resize(4, script.operations[0]);
  EXPECT_TRUE(read_script(encode(script)) == script);
  script.operations.emplace_back();
  EXPECT_THROW(read_script(encode(script)), ScriptError);
}

// Users keep inputs of this version. If one of these tests fails, add a version: do not edit them.
TEST(Version1, TheGoldenFilesHoldOneScriptWithEveryVerb) {
  const Script script = read_script(golden("every-verb.bin"));
  EXPECT_EQ(to_text(script), golden("every-verb.ops"));
  EXPECT_EQ(encode(read_script(golden("every-verb.ops"))), golden("every-verb.bin"));
  VerbSet verbs;
  for (const Operation& operation : script.operations) verbs.add(operation.verb);
  for (const VerbInfo& verb : all_verbs().first(53)) EXPECT_TRUE(verbs.has(verb.verb)) << verb.name;
}

TEST(Version1, EverySettingHasItsBytes) {
  const std::pair<const char*, std::string> settings[] = {{"", "\0\0\0\0\0"s},
                                                          {"hash identity\n", "\1\0\0\0\0"s},
                                                          {"hash constant 6\n", "\2\6\0\0\0"s},
                                                          {"hash few 300\n", "\3\xac\2\0\0\0"s},
                                                          {"hash low-bits 8\n", "\4\x08\0\0\0"s},
                                                          {"hash high-bits 7\n", "\5\7\0\0\0"s},
                                                          {"hash last-slots 2\n", "\6\2\0\0\0"s},
                                                          {"elements owning\n", "\0\0\1\0\0"s},
                                                          {"elements move-only\n", "\0\0\2\0\0"s},
                                                          {"modulus 4\n", "\0\0\0\4\0"s},
                                                          {"allocators unequal\n", "\0\0\0\0\1"s},
                                                          {"compare rarely\n", "\0\0\0\0\2"s}};
  for (const auto& [text, bytes] : settings) {
    EXPECT_EQ(to_text(decode(version_1 + bytes)), "tablefuzz 1\n"s + text);
    EXPECT_EQ(encode(parse_text(text)), version_1 + bytes);
  }
}

TEST(Version1, CodesWrapNumbersAreClampedAndMissingBytesAreZeros) {
  const std::string settings = "\x0a\0\4\0\0"s;  // hash kind 7 + 3, elements 3 + 1
  const std::string get = "\xb5\x09\3\xff"s;     // table b, verb 53 + 0, kind 7 + 2, all styles
  const std::string max_load = "\x1f\0"s;        // 0 percent
  const std::string set = "\5\4\x09"s + "cut short";  // and no value
  EXPECT_EQ(to_text(decode(version_1 + settings + get + max_load + set)),
            "tablefuzz 1\nhash few 1\nelements owning\n"
            "b: get -2 const transparent\nmax-load 10\nset \"cut short\" nil\n");
}

// A script that depends on a collision needs the same hashes as well as the same operations.
TEST(Version1, KeysKeepTheirHashes) {
  EXPECT_EQ(fingerprint(Datum::real(7)), 7U);
  EXPECT_EQ(fingerprint(Datum::real(0.5)), 0xf83d3e4de2a9307fU);
  EXPECT_EQ(fingerprint(Datum::string("key")), 0xc8572ff8b8f2dee3U);
  EXPECT_EQ(fingerprint(Datum::boolean(true)), 0xef30b01c2974aeebU);
  constexpr std::uint64_t good = 0x63cbe1e459320dd7;
  EXPECT_EQ(hash_of({HashKind::good, 0}, 7), good);
  EXPECT_EQ(hash_of({HashKind::identity, 0}, 7), 7U);
  EXPECT_EQ(hash_of({HashKind::constant, 6}, 7), 6U);
  EXPECT_EQ(hash_of({HashKind::few, 5}, 7), good % 5);
  EXPECT_EQ(hash_of({HashKind::low_bits, 8}, 7), good << 8);
  EXPECT_EQ(hash_of({HashKind::high_bits, 8}, 7), good >> 8);
  EXPECT_EQ(hash_of({HashKind::last_slots, 5}, 7), UINT64_MAX - good % 5);
}

TEST(Version2, TheGoldenFilesHoldOneScriptWithEveryLaterVerb) {
  const Script script = read_script(golden("version-2.bin"));
  EXPECT_EQ(to_text(script), golden("version-2.ops"));
  EXPECT_EQ(encode(read_script(golden("version-2.ops"))), golden("version-2.bin"));
  VerbSet verbs;
  for (const Operation& operation : script.operations) verbs.add(operation.verb);
  for (const VerbInfo& verb : all_verbs().subspan(53, 37))
    EXPECT_TRUE(verbs.has(verb.verb)) << verb.name;
}

TEST(Version2, IsWrittenOnlyWhereAScriptNeedsIt) {
  for (const char* text :
       {"lower-bound 1\n", "walk postfix\n", "elements large\n", "t1: get 1\n"}) {
    EXPECT_TRUE(encode(parse_text(text)).starts_with(version_2)) << text;
    EXPECT_EQ(to_text(parse_text(text)), "tablefuzz 2\n"s + text);
  }
  EXPECT_EQ(to_text(parse_text("tablefuzz 2\nwalk const\n")), "tablefuzz 1\nwalk const\n");
}

TEST(Version2, AnOperationHasAByteForItsTableAndThreadAndAVarintStyle) {
  const std::string elements_large = "\0\0\4\0\0"s;
  const std::string walk = "\x13\x82\x80\1"s;  // verb 19, table b and thread 2, style 128
  const Script script = decode(version_2 + elements_large + walk);
  EXPECT_EQ(to_text(script), "tablefuzz 2\nelements large\nt2: b: walk backward\n");
  EXPECT_EQ(encode(script), version_2 + elements_large + walk);
}

TEST(Version2, CodesStillWrapAtItsOwnCountOfVerbs) {
  EXPECT_EQ(to_text(decode(version_2 + "\0\0\0\0\0\x5a\0\2\2\0"s)), "tablefuzz 1\nget 1\n");
}

TEST(Version3, TheGoldenFilesHoldOneScriptWithAllThatItAdds) {
  const Script script = read_script(golden("version-3.bin"));
  EXPECT_EQ(to_text(script), golden("version-3.ops"));
  EXPECT_EQ(encode(read_script(golden("version-3.ops"))), golden("version-3.bin"));
  VerbSet verbs;
  for (const Operation& operation : script.operations) verbs.add(operation.verb);
  for (const VerbInfo& verb : all_verbs().subspan(90))
    EXPECT_TRUE(verbs.has(verb.verb)) << verb.name;
}

TEST(Version3, IsWrittenOnlyWhereAScriptNeedsIt) {
  for (const char* text : {"fresh-memory 0\n", "list-assign 1 2\n", "call trim 1 2\n"}) {
    EXPECT_TRUE(encode(parse_text(text)).starts_with(version_3)) << text;
    EXPECT_EQ(to_text(decode(encode(parse_text(text)))), "tablefuzz 3\n"s + text);
  }
  EXPECT_EQ(to_text(parse_text("tablefuzz 3\nlist-new 1 2\n")), "tablefuzz 2\nlist-new 1 2\n");
}

}  // namespace
}  // namespace tablefuzz
