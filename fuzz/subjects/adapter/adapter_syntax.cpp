#include "tablefuzz/subjects/adapter/adapter_syntax.h"

#include <fmt/format.h>

#include "tablefuzz/subjects/map/own_subject.h"

namespace tablefuzz::detail {
namespace {

// Sets `bits` as tablefuzz_hash does: to an integer's value, or to the fingerprint of other bytes.
constexpr const char* integer_bits = R"(  std::uint64_t bits = 0;
  std::memcpy(&bits, key, bytes);
  if (bytes > 1) bits = long(bits << (64 - 8 * bytes)) >> (64 - 8 * bytes);
)";
constexpr const char* any_bits = R"(  std::uint64_t bits = 0;
  if (bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8) {
    std::memcpy(&bits, key, bytes);
    if (bytes > 1) bits = long(bits << (64 - 8 * bytes)) >> (64 - 8 * bytes);
  } else {
    auto mix = [](std::uint64_t bits) {
      bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
      bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
      return bits ^ bits >> 31;
    };
    bits = bytes;
    for (std::size_t at = 0; at < bytes; ++at) bits = (bits ^ ((const unsigned char*)key)[at]) * 0x100000001b3;
    bits = mix(mix(bits) + 5);
  }
)";

std::string hash_hook(const AdapterCalls& calls, const CppNeeds& needs) {
  const HashBehaviour hash = needs.settings.hash;
  const char* bits = calls.key.type->form == Form::integer ? integer_bits : any_bits;
  return fmt::format(
      "extern \"C\" std::uint64_t tablefuzz_hash(const void* key, std::size_t bytes) "
      "{{\n{}{}{}}}\n",
      needs.counts_work ? "  ++work;\n" : "", hash.kind == HashKind::constant ? "" : bits,
      hash_source(hash, "", "  "));
}

std::string memory_hooks(const CppNeeds& needs) {
  return fmt::format(
      R"(extern "C" void* tablefuzz_malloc(std::size_t bytes) {{ return {0}std::malloc(bytes); }}
extern "C" void* tablefuzz_calloc(std::size_t count, std::size_t size) {{ return {0}std::calloc(count, size); }}
extern "C" void* tablefuzz_realloc(void* block, std::size_t bytes) {{ return {0}std::realloc(block, bytes); }}
extern "C" void tablefuzz_free(void* block) {{ std::free(block); }}
)",
      needs.injected.empty() ? "" : "fails(\"alloc\") ? nullptr : ");
}

// What is passed to get(key, value_out).
std::string blank_value(const AdapterType& value) {
  if (value.is_c_string) return "(const char*)nullptr";
  const std::string name = type_name(value.declared);
  // "unsigned long{}" and "void*{}" are not expressions.
  return fmt::format(
      fmt::runtime(name.find_first_of(" *") == name.npos ? "{}{{}}" : "std::decay_t<{}>{{}}"),
      name);
}

OwnSpelling own_spelling(const AdapterCalls& calls) {
  const auto name_of = [](const AdapterType& part) {
    return part.is_text ? "std::string" : type_name(part.type->signature);
  };
  const ValueType& key = *calls.key.type;
  const char* same_keys = key.form < Form::tuple ? ""
                          : key.has_equality     ? "a == b"
                          : calls.key_precedes != nullptr
                              ? "!(a < b) && !(b < a)"
                              : "__builtin_memcmp(&a, &b, sizeof a) == 0";
  return {"Adapter", name_of(calls.key),    name_of(calls.value),
          same_keys, calls.key.is_c_string, calls.value.is_c_string};
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): it is the body of a function, and also that as text.
// The padding is longer than any short-string buffer, and than the prefix or suffix at which a
// careless hash or comparison might stop.
#define TABLEFUZZ_PLAIN_TEXT                                                 \
  const std::string digits = number == 0 ? "" : std::to_string(number);      \
  const char* padding = "the-same-long-run-of-bytes-in-many-different-keys"; \
  const long form = number & 7;                                              \
  return form == 5   ? padding + digits                                      \
         : form == 6 ? digits + padding                                      \
         : form == 7 ? digits + "\xc3\xa9"                                   \
                     : digits;
// NOLINTEND(bugprone-macro-parentheses)

std::string plain_text(std::int64_t number) { TABLEFUZZ_PLAIN_TEXT }
const std::string_view plain_text_source =
    "std::string text(long number) {\n  " TABLEFUZZ_SOURCE_OF(TABLEFUZZ_PLAIN_TEXT) "\n}\n";

CppSyntax adapter_syntax(const AdapterCalls& calls, UsedHooks hooks, const CppNeeds& needs) {
  const bool plain = needs.settings.elements == Elements::plain;
  const auto spelled_type = [plain](const AdapterType& part) -> const ValueType& {
    return part.is_text && plain ? Values<int>::type : *part.type;
  };
  CppSyntax syntax;
  spell_values(syntax, spelled_type(calls.key), spelled_type(calls.value), needs);
  const auto spell_text = [&](const AdapterType& part, std::function<std::string(Datum)>& literal,
                              std::string& from_number) {
    if (!part.is_text || !plain) return;
    literal = [](Datum number) { return string_literal(plain_text(number.as_integer())); };
    from_number = !part.is_c_string ? "text({})"
                  : calls.is_cxx14  ? "&text({})[0]"
                                    : "text({}).data()";
  };
  spell_text(calls.key, syntax.key, syntax.key_of);
  spell_text(calls.value, syntax.value, syntax.value_of);
  if (calls.key.is_text || calls.value.is_text) {
    syntax.includes.emplace_back("<string>");
    if (plain && needs.loops) syntax.declarations += plain_text_source;
  }
  syntax.words = {{"blank_value", blank_value(calls.value)},
                  {"as_text", calls.is_cxx14 ? "std::string" : "std::string_view"},
                  {"met_key", calls.key.is_c_string ? "$as_text(key)" : "key"},
                  {"met_value", calls.value.is_c_string ? "$as_text(value)" : "value"}};
  if (needs.source.find("$blank_value") != std::string_view::npos &&
      syntax.words.front().second.starts_with("std::decay_t"))
    syntax.includes.emplace_back("<type_traits>");
  add_own_syntax(syntax, calls.hooks, own_spelling(calls), needs);
  if (hooks.hash) {
    syntax.includes.insert(syntax.includes.end(), {"<cstdint>", "<cstring>"});
    syntax.hooks += hash_hook(calls, needs);
  }
  if (hooks.memory) {
    syntax.includes.emplace_back("<cstdlib>");
    syntax.hooks += memory_hooks(needs);
  }
  return syntax;
}

}  // namespace tablefuzz::detail
