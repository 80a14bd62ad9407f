#include "tablefuzz/subjects/map/syntaxes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "tablefuzz/subjects/map/reproducer_types.h"

namespace tablefuzz::detail {
namespace {

// The types that one reproducer gives the map.
struct ReproducerTypes {
  bool exact = false;
  std::string key;    // empty for a class
  std::string value;  // for a set, the same as `key`
  // Which of TestHash, TestEqual, TestLess and TestAllocator it declares. The rest are the
  // template's own.
  SuppliedTypes declared;
  // The functors hold each table's salt, and operator[] gets an lvalue where it did in the run.
  bool salted = false;
};

// The placeholders in recorded source, each without its $.
std::vector<std::string> words_in(std::string_view source) {
  std::vector<std::string> words;
  for (std::size_t at = source.find('$'); at != source.npos; at = source.find('$', at)) {
    const std::size_t start = ++at;
    while (at < source.size() && is_name_letter(source[at])) ++at;
    const std::string word(source.substr(start, at - start));
    if (std::find(words.begin(), words.end(), word) == words.end()) words.push_back(word);
  }
  return words;
}

// The name that a reproducer gives to a type of functors.h; null for any other type.
const char* alias_of(std::string_view type) {
  if (type.starts_with("PlainHash<") || type.starts_with("OwningHash<")) return "TestHash";
  if (type.starts_with("PlainEqual<") || type.starts_with("OwningEqual<")) return "TestEqual";
  if (type.starts_with("OwningLess<")) return "TestLess";
  return type.starts_with("ArenaAllocator<") ? "TestAllocator" : nullptr;
}

// Writes the CppSyntax for one choice of types.
class SyntaxWriter {
 public:
  SyntaxWriter(const std::string& name, const MapInstantiation& map, const CppNeeds& needs,
               ReproducerTypes types)
      : name_(name), map_(map), needs_(needs), types_(std::move(types)) {}

  CppSyntax write() {
    if (map_.class_types != nullptr) {
      spell_class_values(*map_.class_types);
    } else {
      spell_elements();
      declare_types();
    }
    for (const std::string& word : words_in(needs_.source)) {
      if (const std::optional<std::string> meaning = meaning_of(word))
        syntax_.words.emplace_back(word, *meaning);
    }
    if (types_.salted && mentions(needs_.source, "lvalue_begin"))
      syntax_.declarations += "template <class T>\nT& lvalue(T&& object) { return object; }\n";
    // The user's own map may be called Map.
    syntax_.declarations += name_ == "Map" || name_.starts_with("Map<")
                                ? "using TestMap = " + map_type() + ";\n#define Map TestMap\n"
                                : "using Map = " + map_type() + ";\n";
    add_own_syntax(syntax_, map_.hooks, own_spelling(), needs_);
    if (mentions(needs_.source, "as_const") || mentions(needs_.source, "move"))
      syntax_.includes.emplace_back("<utility>");
    if (mentions(needs_.source, "ranges")) syntax_.includes.emplace_back("<concepts>");
    return std::move(syntax_);
  }

 private:
  OwnSpelling own_spelling() const {
    const ClassTypes* own = map_.class_types;
    if (own == nullptr) return {"Map", types_.key, types_.value};
    OwnSpelling spelling{"Map", type_name(own->key->signature), type_name(own->value->signature)};
    if (own->has_usual_keys) return spelling;
    spelling.same_keys = map_.sorted ? "!Map::key_compare()(a, b) && !Map::key_compare()(b, a)"
                         : map_.hooks.has_key_equal ? "Map::key_equal()(a, b)"
                         : own->key->has_equality   ? "a == b"
                                                    : "!(a < b) && !(b < a)";
    return spelling;
  }

  void spell_class_values(const ClassTypes& own) {
    const HashBehaviour hash = needs_.settings.hash;
    spell_values(syntax_, *own.key, *own.value, needs_, own.chooser.cpp_statements(hash));
    syntax_.key = [&own, hash](Datum key) {
      return cpp_literal(*own.key, own.chooser.choose(key.as_integer(), hash));
    };
  }

  void spell_elements() {
    const auto values_of = [](const std::string& type) -> const ValueType& {
      if (type == "std::string") return Values<std::string>::type;
      return type == "int" ? Values<int>::type : Values<long>::type;
    };
    spell_values(syntax_, values_of(types_.key), values_of(types_.value), needs_);
    // A type of elements.h is constructed from a number.
    const auto wrap = [](const std::string& type, auto& literal, std::string& expression) {
      if (type == "int" || type == "long" || type == "std::string") return;
      literal = [type](Datum number) {
        return fmt::format("{}({})", type, show_value(Values<long>::type, number.as_integer()));
      };
      expression = type + "({})";
    };
    wrap(types_.key, syntax_.key, syntax_.key_of);
    wrap(types_.value, syntax_.value, syntax_.value_of);
  }

  void declare_types() {
    if (types_.exact) {
      add_harness_types(syntax_, map_, needs_);
      for (const char* const* argument = map_.arguments; *argument != nullptr; ++argument) {
        const std::string type = type_name(*argument);
        if (const char* alias = alias_of(type))
          syntax_.declarations += fmt::format("using {} = {};\n", alias, type);
      }
      return;
    }
    if (types_.declared.hash) syntax_.declarations += plain_hash_source(needs_, types_.salted);
    if (types_.declared.equal) syntax_.declarations += plain_equal_source(needs_, types_.salted);
    if (types_.declared.compare) syntax_.declarations += plain_less_source();
    if (types_.declared.allocator) {
      syntax_.declarations += plain_allocator_source();
      syntax_.includes.emplace_back("<memory>");
    }
  }

  // The name in this reproducer of a type that the harness used.
  std::string translated(const char* signature) const {
    std::string type = type_name(signature);
    if (types_.exact) return alias_of(type) != nullptr ? alias_of(type) : type;
    const SuppliedTypes& declared = types_.declared;
    const std::string key = map_.key_type();
    for (const char* kind : {"Plain", "Owning"}) {
      type = replaced(type, fmt::format("{}Hash<{}>", kind, key),
                      declared.hash ? "TestHash" : fmt::format("std::hash<{}>", key));
      type = replaced(type, fmt::format("{}Equal<{}>", kind, key),
                      declared.equal ? "TestEqual" : fmt::format("std::equal_to<{}>", key));
    }
    type = replaced(type, fmt::format("OwningLess<{}>", key),
                    declared.compare ? "TestLess" : fmt::format("std::less<{}>", key));
    if (type.starts_with("ArenaAllocator")) {
      type = replaced(type.substr(0, type.rfind(',')) + '>', "ArenaAllocator",
                      declared.allocator ? "TestAllocator" : "std::allocator");
    }
    return replaced(replaced(type, map_.value_type(), types_.value), key, types_.key);
  }

  // The template's arguments are written up to the last that is not a default.
  std::string map_type() const {
    if (map_.class_types != nullptr) return name_;
    std::string needed;
    std::string all;
    for (int index = 0; map_.arguments[index] != nullptr; ++index) {
      const std::string type = translated(map_.arguments[index]);
      all += (index == 0 ? "" : ", ") + type;
      const bool is_element = index < (map_.is_set ? 1 : 2);
      if (is_element || type.starts_with("Test")) needed = all;
    }
    return fmt::format("{}<{}>", name_, map_.has_defaults ? needed : all);
  }

  // These three give an argument for a constructor.
  std::string hash(int salt) const { return functor("TestHash", types_.declared.hash, salt); }
  std::string equal(int salt) const { return functor("TestEqual", types_.declared.equal, salt); }
  std::string allocator(int arena) const {
    if (!map_.supplied.allocator) return "{}";
    if (types_.exact) return fmt::format("TestAllocator({})", arena);
    const char* const* argument = map_.arguments;
    while (!type_name(*argument).starts_with("ArenaAllocator")) ++argument;
    return translated(*argument) + "()";
  }
  std::string functor(const char* name, bool is_declared, int salt) const {
    if (!is_declared) return "{}";
    return fmt::format("{}{{{}}}", name, types_.salted ? std::to_string(salt) : "");
  }

  // The constructor's arguments that follow the bucket count, each after ", ".
  std::string functors(int hash_salt, int equal_salt, int arena) const {
    const Constructor& takes = map_.constructor;
    if (!types_.exact && takes.buckets && map_.takes_hash_alone) {
      if (!types_.salted || !types_.declared.hash) return "";
      if (!types_.declared.equal) return ", " + hash(hash_salt);
    }
    return (takes.hash ? ", " + hash(hash_salt) : "") +
           (takes.compare ? ", " + functor("TestLess", types_.declared.compare, hash_salt) : "") +
           (takes.equal ? ", " + equal(equal_salt) : "") +
           (takes.allocator ? ", " + allocator(arena) : "");
  }

  // What follows "Map a" in a declaration.
  std::string initializer(int hash_salt, int equal_salt, int arena, int buckets) const {
    if (!types_.salted && map_.default_constructible) return "";
    const std::string rest = functors(hash_salt, equal_salt, arena);
    if (map_.constructor.buckets) return fmt::format("({}{})", buckets, rest);
    return rest.empty() ? "" : fmt::format(" = Map({})", rest.substr(2));
  }

  // The text for a placeholder that the map's adapter records. The numbers in the first five are
  // salts, an arena and a bucket count, as MapBase writes them.
  std::optional<std::string> meaning_of(const std::string& word) const {
    int n[4] = {};
    const auto is = [&](const char* pattern) {
      return std::sscanf(word.c_str(), pattern, &n[0], &n[1], &n[2], &n[3]) > 0;
    };
    if (is("arguments_%d_%d_%d_%d")) return initializer(n[0], n[1], n[2], n[3]);
    if (is("functors_%d_%d_%d")) return functors(n[0], n[1], n[2]);
    if (is("hash_%d")) return hash(n[0]);
    if (is("equal_%d")) return equal(n[0]);
    if (is("allocator_%d")) return allocator(n[0]);

    // A table that is constructed without functors must still get the salt of table a.
    const bool sets_salt = types_.exact && map_.default_salt() != 0;
    if (word == "first_salt_begin") return sets_salt ? " = (FirstSalt(), Map" : "";
    if (word == "first_salt_end") return sets_salt ? ")" : "";
    if (word == "by_default") {
      if (sets_salt) return " = (FirstSalt(), Map())";
      const bool has_state =
          (types_.declared.hash && map_.constructor.hash) || types_.declared.compare;
      return !types_.exact && types_.salted && has_state ? initializer(0, 0, 0, 0) : "";
    }
    if (word == "lvalue_begin") return types_.salted ? "lvalue(" : "";
    if (word == "lvalue_end") return types_.salted ? ")" : "";
    if (word == "view_begin") return types_.exact ? "KeyView{number_of(" : "";
    if (word == "source_begin") return types_.exact ? "KeySource{{number_of(" : "";
    if (word == "source_end") return types_.exact ? ")}}" : "";
    if (word == "view_end") return types_.exact ? ")}" : "";
    if (word == "zero") return syntax_.value(Datum::integer(0));
    if (word == "empty_key") return syntax_.key(Datum::integer(empty_key));
    if (word == "deleted_key") return syntax_.key(Datum::integer(deleted_key));
    if (word == "item") {
      if (map_.item == nullptr) return "Map::value_type";
      return map_.class_types != nullptr ? type_name(map_.item) : translated(map_.item);
    }
    return std::nullopt;
  }

  const std::string& name_;
  const MapInstantiation& map_;
  const CppNeeds& needs_;
  ReproducerTypes types_;
  CppSyntax syntax_;
};

// Whether the failure is one that only the types of elements.h and functors.h can cause or detect.
bool needs_exact_form(const MapInstantiation& map, const CppNeeds& needs) {
  return needs.rule == Rule::allocator || needs.rule == Rule::leak ||
         mentions(needs.source, "watch_value") || needs.rule == Rule::lifetime ||
         needs.injected.has(Verb::fail_copy) ||
         (needs.counts_work && map.elements != Elements::plain) ||
         (needs.injected.has(Verb::fail_hash) && !map.supplied.hash) ||
         (needs.injected.has(Verb::fail_equal) && !map.supplied.equal);
}

// Whether the calls include an erase-range, whose entries depend on the table's hash.
bool depends_on_order(const MapInstantiation& map, const CppNeeds& needs) {
  return mentions(needs.source, "to") && !map.sorted;
}

// Whether the calls depend on the state of a table's functors.
bool needs_salts(const CppNeeds& needs) {
  const auto uses = [&needs](const char* text) {
    return needs.source.find(text) != needs.source.npos;
  };
  return needs.rule == Rule::settings || uses("$arguments_1") || uses("$functors_1") ||
         uses("$hash_1");
}

// The plain form with the template's own hasher, equality and allocator. Nothing if that cannot
// show the failure, or would change a correct table's answers.
std::optional<ReproducerTypes> plain_types(const MapInstantiation& map, const CppNeeds& needs) {
  if (needs.settings.modulus != 0 || !needs.injected.empty() || needs.counts_work ||
      (map.constructor.compare && needs_salts(needs)) || depends_on_order(map, needs) ||
      (map.elements == Elements::strings && map.integer_keys)) {
    return std::nullopt;
  }
  // A std::string shows that it was moved from, as Owning does. But a sorted map needs integers,
  // since strings are not in the order of their numbers.
  const bool owns = map.elements != Elements::plain && map.elements != Elements::large;
  const bool strings = map.elements == Elements::strings || (owns && !map.sorted);
  if (needs.rule == Rule::argument && map.elements != Elements::plain && !strings)
    return std::nullopt;
  const char* integer = needs.wide_numbers ? "long" : "int";
  return ReproducerTypes{.key = strings && !map.integer_keys ? "std::string" : integer,
                         .value = strings ? "std::string" : integer};
}

// The plain form with integers of the harness's size, and short functors that do as the script
// says. Nothing if that cannot show the failure, or would change a correct table's answers.
std::optional<ReproducerTypes> plain_types_with_hash(const MapInstantiation& map,
                                                     const CppNeeds& needs) {
  const bool has_modulus = needs.settings.modulus != 0;
  const bool salted = needs_salts(needs);
  if (map.elements == Elements::strings || (salted && has_modulus) ||
      (needs.rule == Rule::argument && map.elements != Elements::plain) ||
      (depends_on_order(map, needs) && !map.supplied.hash && !map.integer_keys)) {
    return std::nullopt;
  }
  const bool compares = has_modulus || needs.counts_work || needs.injected.has(Verb::fail_equal) ||
                        needs.rule == Rule::settings;
  const SuppliedTypes declared{map.supplied.hash && !needs.default_hash,
                               map.supplied.equal && compares,
                               map.supplied.allocator && needs.injected.has(Verb::fail_alloc),
                               map.constructor.compare && salted};
  return ReproducerTypes{.key = "long", .value = "long", .declared = declared, .salted = salted};
}

}  // namespace

std::vector<CppSyntax> map_syntaxes(const std::string& name, const MapInstantiation& map,
                                    const CppNeeds& needs) {
  std::vector<CppSyntax> syntaxes;
  const auto add = [&](const std::optional<ReproducerTypes>& types) {
    if (!types) return;
    CppSyntax syntax = SyntaxWriter(name, map, needs, *types).write();
    if (syntaxes.empty() || syntax.declarations != syntaxes.back().declarations ||
        syntax.words != syntaxes.back().words) {
      syntaxes.push_back(std::move(syntax));
    }
  };
  if (map.class_types != nullptr) {
    add(ReproducerTypes{});
    add(ReproducerTypes{.salted = true});
    return syntaxes;
  }
  if (!needs_exact_form(map, needs)) {
    add(plain_types(map, needs));
    add(plain_types_with_hash(map, needs));
  }
  add(ReproducerTypes{true, map.key_type(), map.value_type(), map.supplied, true});
  return syntaxes;
}

}  // namespace tablefuzz::detail
