// Writes the objects that Values makes as C++ expressions, for reproducers and messages.
#include <fmt/format.h>

#include "tablefuzz/subjects/map/reproducer_types.h"
#include "tablefuzz/subjects/map/values.h"

namespace tablefuzz::detail {
namespace {

std::uint64_t mask_of(const ValueType& type) { return ~std::uint64_t{0} >> (64 - type.bits); }

// An expression that constructs the type from its parts. `part(index, count)` gives each of them.
template <class SpellPart>
std::string from_parts(const ValueType& type, const SpellPart& part) {
  const std::string name = type_name(type.signature);
  if (type.form == Form::owner) {
    return fmt::format("{}(new {}({}))", name, type_name(type.parts[0]->signature), part(0, 1));
  }
  std::size_t count = 0;
  while (type.parts[count] != nullptr) ++count;
  std::string parts;
  for (std::size_t index = 0; index < count; ++index) {
    const char* form = type.has_arrays ? "{{{}}}" : "{}";
    parts += (index == 0 ? "" : ", ") + fmt::format(fmt::runtime(form), part(index, count));
  }
  return fmt::format("{}{{{}}}", name, parts);
}

std::string integer_literal(const ValueType& type, std::int64_t number, bool typed) {
  const std::string name = type_name(type.signature);
  std::string digits = number == INT64_MIN && type.is_signed ? "-9223372036854775807L - 1"
                       : type.is_signed                      ? std::to_string(number)
                                        : std::to_string(number & mask_of(type));
  if (!typed || name == "int") return digits;
  if (name == "long") return number == INT64_MIN ? '(' + digits + ')' : digits + 'L';
  if (name == "unsigned long") return digits + "UL";
  if (name == "unsigned int") return digits + 'U';
  return fmt::format("static_cast<{}>({}{})", name, digits, type.is_signed ? "" : "U");
}

// A literal that is `typed` has exactly that type, and not just one that converts to it.
std::string literal_of(const ValueType& type, std::int64_t given, bool typed) {
  const int spare_bits = 64 - type.bits;
  const std::uint64_t natural = given & mask_of(type);
  const std::int64_t number = static_cast<std::int64_t>(natural << spare_bits) >> spare_bits;
  const std::string name = type_name(type.signature);
  switch (type.form) {
    case Form::unknown: break;
    case Form::integer: return integer_literal(type, number, typed);
    case Form::boolean: return natural != 0 ? "true" : "false";
    case Form::enumeration: return fmt::format("static_cast<{}>({}U)", name, natural);
    case Form::real:
      return fmt::format("{:.1f}{}", number == 3 ? -0.0 : static_cast<double>(number) / 2,
                         !typed || name == "double" ? ""
                         : name == "float"          ? "F"
                                                    : "L");
    case Form::pointer: return fmt::format("reinterpret_cast<{}>({:#x}UL)", name, natural * 64);
    case Form::string: return string_literal(text_of(number)) + (typed ? "s" : "");
    case Form::string_view: return string_literal(text_of(number)) + (typed ? "sv" : "");
    case Form::c_string:
      if (!typed || name.starts_with("const")) return string_literal(text_of(number, '_'));
      return fmt::format("const_cast<char*>({})", string_literal(text_of(number, '_')));
    case Form::user:
      return fmt::format("tablefuzz_make({}, static_cast<{}*>(nullptr))", natural, name);
    case Form::tuple:
    case Form::aggregate:
    case Form::holder:
    case Form::owner:
      return from_parts(type, [&](std::size_t index, std::size_t count) {
        const auto chosen = static_cast<std::int64_t>(natural / count);
        return literal_of(*type.parts[index], natural % count == index ? chosen : 1, typed);
      });
  }
  return "";
}

bool has_strings(const ValueType& type) {
  bool found = type.form == Form::string || type.form == Form::string_view;
  for (const ValueType* const* part = type.parts; *part != nullptr; ++part) {
    found = found || has_strings(**part);
  }
  return found;
}

// Adds an operator== for the type and for its parts, where theirs is missing or compares addresses.
// True if the type got one.
bool define_equality(const ValueType& type, std::string& definitions) {
  if (type.form == Form::aggregate && type.has_equality) return false;
  bool needed = type.form == Form::aggregate || type.form == Form::owner;
  std::string left;
  std::string right;
  std::string same;
  for (int index = 0; type.parts[index] != nullptr; ++index) {
    needed |= define_equality(*type.parts[index], definitions);
    left += fmt::format("{}x{}", index == 0 ? "" : ", ", index);
    right += fmt::format("{}y{}", index == 0 ? "" : ", ", index);
    // Of an array, only the first element is set.
    same += fmt::format(
        fmt::runtime(type.has_arrays ? "{0}first(x{1}) == first(y{1})" : "{0}x{1} == y{1}"),
        index == 0 ? "" : " && ", index);
  }
  const std::string name = type_name(type.signature);
  const std::string head = fmt::format("bool operator==(const {0}& x, const {0}& y)", name);
  if (!needed || definitions.find(head) != std::string::npos) return needed;
  if (type.form == Form::tuple || type.form == Form::aggregate) {
    definitions += fmt::format("{} {{\n  auto& [{}] = x;\n  auto& [{}] = y;\n  return {};\n}}\n",
                               head, left, right, same);
  } else if (type.form == Form::owner || name.starts_with("std::optional")) {
    definitions += head + " { return x && y && *x == *y; }\n";
  } else {
    definitions += head + " { return x.size() == y.size() && *x.begin() == *y.begin(); }\n";
  }
  return true;
}

}  // namespace

std::string type_name(const char* signature) {
  std::string name = signature;
  name = name.substr(name.find("T = ") + 4);
  name.pop_back();
  constexpr std::pair<const char*, const char*> plainer[] = {
      {"tablefuzz::detail::", ""},
      {"(anonymous namespace)::", ""},
      {"{anonymous}::", ""},
      {"__cxx11::", ""},
      {"__1::", ""},
      {" >", ">"},
      {"std::basic_string<char, std::char_traits<char>, std::allocator<char>>", "std::string"},
      {"std::basic_string<char>", "std::string"},
      {"std::basic_string_view<char>", "std::string_view"},
      {"std::integral_constant<bool, true>", "std::true_type"},
      {"std::integral_constant<bool, false>", "std::false_type"},
      {"long unsigned int", "unsigned long"},
      {"long int", "long"}};
  for (const auto& [from, to] : plainer) name = replaced(name, from, to);
  return name;
}

std::string cpp_literal(const ValueType& type, std::int64_t number) {
  return literal_of(type, number, true);
}

std::string show_value(const ValueType& type, std::int64_t number) {
  if (number == damaged && type.form != Form::integer) {
    return fmt::format("a {} that the table was never given", type_name(type.signature));
  }
  return literal_of(type, number, false);
}

std::string cpp_expression(const ValueType& type, const std::string& number) {
  const std::string name = type_name(type.signature);
  const std::string natural =
      type.bits == 64 ? number : fmt::format("({} & {:#x})", number, mask_of(type));
  const std::string with_sign = type.bits == 16 ? fmt::format("short({})", number) : number;
  switch (type.form) {
    case Form::unknown: break;
    case Form::integer:
      return name == "long" ? "long(" + with_sign + ")"
                            : fmt::format("static_cast<{}>({})", name, with_sign);
    case Form::boolean:
    case Form::enumeration: return fmt::format("static_cast<{}>({})", name, natural);
    case Form::real:
      return fmt::format("static_cast<{0}>({1} == 3 ? -0.0 : {1} / 2.0)", name, with_sign);
    case Form::pointer: return fmt::format("reinterpret_cast<{}>({} * 64)", name, natural);
    case Form::string: return fmt::format("text_of({}, 0)", with_sign);
    case Form::string_view: return fmt::format("{}(kept(text_of({}, 0)))", name, with_sign);
    case Form::c_string:
      return fmt::format("const_cast<{}>(kept(text_of({}, '_')).c_str())", name, with_sign);
    case Form::user:
      return fmt::format("tablefuzz_make({}, static_cast<{}*>(nullptr))", natural, name);
    case Form::tuple:
    case Form::aggregate:
    case Form::holder:
    case Form::owner:
      return from_parts(type, [&](std::size_t index, std::size_t count) {
        return cpp_expression(
            *type.parts[index],
            count == 1 ? natural
                       : fmt::format("({0} % {1} == {2} ? {0} / {1} : 1)", natural, count, index));
      });
  }
  return "";
}

void spell_values(CppSyntax& syntax, const ValueType& key, const ValueType& value,
                  const CppNeeds& needs, const std::string& key_statements) {
  syntax.key = [&key](Datum number) { return cpp_literal(key, number.as_integer()); };
  syntax.value = [&value](Datum number) { return cpp_literal(value, number.as_integer()); };
  std::string functions;
  const auto from_number = [&](const char* function, const ValueType& type,
                               const std::string& statements) {
    const bool in_place = type.form == Form::integer || type.form == Form::string;
    if (in_place && statements.empty()) {
      return type_name(type.signature) == "int" && !needs.wide_numbers ? "{}"
                                                                       : cpp_expression(type, "{}");
    }
    const std::string head = fmt::format("{} {}(long n)", type_name(type.signature), function);
    const std::string made = cpp_expression(type, "n");
    functions += statements.empty()
                     ? fmt::format("{} {{ return {}; }}\n", head, made)
                     : fmt::format(
                           "{} {{\n  auto make = [](long n) {{ return {}; }};\n{}  return "
                           "make(n);\n}}\n",
                           head, made, statements);
    return fmt::format("{}({{}})", function);
  };
  if (needs.loops) {
    syntax.key_of = from_number("key_of", key, key_statements);
    if (needs.source.find("$value") != std::string_view::npos) {
      syntax.value_of = from_number("value_of", value, "");
    }
  }
  if (needs.rule != Rule::crash && needs.rule != Rule::hang) {
    define_equality(key, functions);
    define_equality(value, functions);
  }
  const auto define_if_used = [&](const char* name, std::string_view source, const char* header) {
    if (!mentions(functions + syntax.key_of + ' ' + syntax.value_of, name)) return;
    functions.insert(0, source);
    if (header != nullptr) syntax.includes.emplace_back(header);
  };
  define_if_used(
      "kept",
      "const std::string& kept(std::string text) {\n  static std::set<std::string> all;\n"
      "  return *all.insert(text).first;\n}\n",
      "<set>");
  define_if_used("text_of", text_of_source, "<string>");
  define_if_used("first",
                 "template <class T>\nauto& first(const T& field) { return field; }\n"
                 "template <class T, unsigned long size>\n"
                 "auto& first(const T (&field)[size]) { return first(field[0]); }\n",
                 nullptr);
  if (has_strings(key) || has_strings(value)) {
    syntax.includes.emplace_back("<string>");
    functions.insert(0, "using namespace std::literals;\n");
  }
  syntax.declarations.insert(0, functions);
}

}  // namespace tablefuzz::detail
