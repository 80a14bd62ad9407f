#include "engine_syntax.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tablefuzz {
namespace {

using detail::CppNeeds;
using detail::CppSyntax;

std::string value_literal(Datum datum) {
  switch (datum.kind()) {
    case Kind::nil: break;
    case Kind::boolean: return fmt::format("Value::boolean({})", datum.as_boolean());
    case Kind::integer: return fmt::format("Value::integer({})", datum.as_integer());
    case Kind::real: {
      const double number = datum.as_real();
      if (std::isnan(number)) return "Value::number(__builtin_nan(\"\"))";
      if (std::isinf(number))
        return fmt::format("Value::number({}__builtin_inf())", number < 0 ? "-" : "");
      const bool is_plain = std::abs(number) < 1e9 && number == std::trunc(number) &&
                            !(number == 0 && std::signbit(number));
      return is_plain ? fmt::format("Value::number({:.0f})", number)
                      : fmt::format("Value::number({})", to_text(datum));
    }
    case Kind::string: {
      const std::string literal = detail::string_literal(datum.as_string());
      const bool has_nul = datum.as_string().find('\0') != std::string_view::npos;
      return has_nul ? fmt::format("pool.intern({{{}, {}}})", literal, datum.as_string().size())
                     : fmt::format("pool.intern({})", literal);
    }
    case Kind::pointer:
    case Kind::object: return fmt::format("Value::pointer((void*){})", datum.as_identity());
  }
  return "Value()";
}

// Statements that set `bits` to the key's fingerprint. A whole number is its own.
std::string fingerprint_source(const CppNeeds& needs) {
  std::string text =
      "    std::uint64_t bits = key.is_number() && std::abs(key.as_number()) < 0x1p63 ? "
      "long(key.as_number()) : 0;\n";
  for (const Datum key : needs.keys) {
    const auto bits = static_cast<std::int64_t>(fingerprint(key));
    if (key.is_nan() || (key.kind() == Kind::real && key.as_real() == static_cast<double>(bits)))
      continue;
    const std::string is_key =
        key.kind() == Kind::string
            ? fmt::format("key.is_string() && key.as_string() == std::string_view({}, {})",
                          detail::string_literal(key.as_string()), key.as_string().size())
            : "key == " + value_literal(key);
    const std::string line = fmt::format("    if ({}) bits = {:#x};\n", is_key, fingerprint(key));
    if (text.find(line) == std::string::npos) text += line;
  }
  return text;
}

std::string hash_declaration(const EngineNames& names, const CppNeeds& needs) {
  const HashBehaviour hash = needs.settings.hash;
  const std::string counted = needs.counts_work ? "    ++work;\n" : "";
  constexpr const char* head = "  std::uint64_t operator()(Value key) const noexcept {\n";
  if (hash.kind == HashKind::good) {
    std::string text = fmt::format("struct Hash : {} {{\n", names.own_hash);
    if (names.is_seeded) text += fmt::format("  Hash() : {}(1) {{}}\n", names.own_hash);
    if (needs.counts_work)
      text +=
          fmt::format("{}{}    return {}::operator()(key);\n  }}\n", head, counted, names.own_hash);
    return text + "};\n";
  }
  if (hash.kind == HashKind::constant) {
    return fmt::format(
        "struct Hash {{\n  std::uint64_t operator()(Value) const noexcept {{ return {}; }}\n}};\n",
        hash.amount);
  }
  return fmt::format("struct Hash {{\n{}{}{}  }}\n}};\n", head, fingerprint_source(needs),
                     detail::hash_source(hash, "", "    "));
}

std::string allocator_declaration(const CppNeeds& needs) {
  return fmt::format(R"(template <class T>
struct Allocator {{
  using value_type = T;
  int arena;
  explicit Allocator(int number = 0) : arena(number) {{}}
  template <class U> Allocator(const Allocator<U>& other) : arena(other.arena) {{}}
  T* allocate(std::size_t count) {{ return {}std::allocator<T>().allocate(count); }}
  void deallocate(T* block, std::size_t count) {{ std::allocator<T>().deallocate(block, count); }}
  bool operator==(const Allocator&) const = default;
}};
)",
                     needs.injected.empty() ? "" : "fails(\"alloc\") ? throw std::bad_alloc() : ");
}

}  // namespace

std::vector<CppSyntax> engine_syntaxes(const EngineNames& names, const CppNeeds& needs) {
  const auto uses = [&needs](std::string_view part) {
    return needs.source.find(part) != std::string_view::npos;
  };
  const bool has_allocator =
      names.takes_allocator && (!needs.injected.empty() || needs.settings.unequal_allocators);
  const auto syntax_with = [&](bool script_hash) {
    CppSyntax syntax{.declarations = "using luatable::Value;\n",
                     .key = value_literal,
                     .value = value_literal,
                     .key_of = "Value::integer({})",
                     .value_of = "Value::integer({})",
                     .flags = names.flags};
    syntax.includes.push_back(names.header);
    if (uses("pool") || needs.has_strings) {
      syntax.includes.emplace_back("<luatable/string_pool.h>");
      syntax.declarations += "luatable::StringPool pool;\n";
    }
    if (needs.has_strings && needs.rule == Rule::crash)
      syntax.read_of = "if ({}.is_string()) pool.intern({}.as_string());\n";
    if (uses("last_key")) syntax.declarations += "Value last_key[2];\n";
    if (script_hash && needs.settings.hash.kind != HashKind::good)
      syntax.includes.emplace_back("<cmath>");
    if (script_hash) syntax.declarations += hash_declaration(names, needs);
    if (has_allocator) syntax.declarations += allocator_declaration(needs);
    const std::string allocator = has_allocator           ? ", Allocator<std::byte>"
                                  : names.takes_allocator ? ", std::allocator<std::byte>"
                                                          : "";
    syntax.declarations += fmt::format("using Table = {}<{}{}>;\n", names.table,
                                       script_hash ? "Hash" : names.own_hash, allocator);
    syntax.words = {
        {"arena",
         has_allocator && needs.settings.unequal_allocators ? "(Allocator<std::byte>(1))" : ""},
        {"is_border",
         "(length == 0 || !$table.get(Value::integer(length)).is_nil()) && "
         "$table.get(Value::integer(length + 1)).is_nil()"},
        {"is_other_entry",
         "!entry || (entry->key != $key && $table.get(entry->key) == entry->value)"}};
    return syntax;
  };
  if (needs.counts_work || names.is_seeded) return {syntax_with(true)};
  if (needs.settings.hash.kind == HashKind::good) return {syntax_with(false)};
  return {syntax_with(false), syntax_with(true)};
}

}  // namespace tablefuzz
