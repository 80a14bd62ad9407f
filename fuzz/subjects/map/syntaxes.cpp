#include "tablefuzz/subjects/map/syntaxes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "tablefuzz/subjects/map/functors.h"
#include "tablefuzz/subjects/map/helpers.h"

namespace tablefuzz::detail {
namespace {

// How much of the run a declaration keeps.
enum class Fidelity : std::uint8_t {
  defaults,      // the template's own functors, and `int`
  strings,       // the same with std::string, which shows a move
  own_elements,  // the same with the real elements, whose std::hash follows the script
  same_hash,     // short functors with the hash of table a, and integers of the real size
  salted,        // also each table's salt, and lvalues where there were lvalues
  real,          // the real elements and functors, and the real allocator if it plays a part
  exact,         // also the allocator, and the salt that default-constructed functors get
};

// The $words of recorded source.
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

// What a reproducer calls one of our functors or allocators; null for any other type.
const char* role_of(std::string_view type) {
  if (type.starts_with("PlainHash<") || type.starts_with("OwningHash<")) return "TestHash";
  if (type.starts_with("PlainEqual<") || type.starts_with("OwningEqual<")) return "TestEqual";
  return type.starts_with("ArenaAllocator<") ? "TestAllocator" : nullptr;
}

class Declaration {
 public:
  Declaration(const std::string& name, const MapInstantiation& map, const CppNeeds& needs,
              Fidelity fidelity)
      : name_(name), map_(map), needs_(needs), fidelity_(fidelity) {
    const bool uses_equal = needs.settings.modulus != 0 || needs.counts_work ||
                            needs.injected.has(Verb::fail_equal) ||
                            (fidelity == Fidelity::salted && needs.rule == "settings");
    if (fidelity >= Fidelity::real) {
      ours_ = map.taken;
      ours_.allocator &= fidelity == Fidelity::exact || needs.settings.unequal_allocators ||
                         needs.injected.has(Verb::fail_alloc) || needs.rule == "allocator" ||
                         needs.rule == "leak" || needs.rule == "settings";
    } else if (fidelity >= Fidelity::same_hash) {
      ours_ = {map.taken.hash && !needs.default_hash, map.taken.equal && uses_equal,
               map.taken.allocator && needs.injected.has(Verb::fail_alloc)};
    }
  }

  CppSyntax write(bool refuses_null = false) {
    spell_elements();
    const std::string alias =
        fmt::format(fmt::runtime(name_ == "Map" || name_.starts_with("Map<")
                                     ? "using TestMap = {};\n#define Map TestMap\n"
                                     : "using Map = {};\n"),
                    map_type());
    // A class's name may hold any word.
    std::string users = map_.fixed != nullptr ? "" : alias;
    for (const std::string& word : words_in(needs_.source)) {
      if (const std::optional<std::string> meaning = meaning_of(word)) {
        syntax_.words.emplace_back(word, *meaning);
        users += *meaning + '\n';
      }
    }
    std::vector<Helper> helpers;
    if (map_.fixed == nullptr) {
      helpers = real_elements()
                    ? real_helpers(map_, needs_, {!ours_.hash, has_foreign_salt(), refuses_null})
                    : short_helpers(needs_, fidelity_ == Fidelity::salted);
    }
    for (const char* const* type = map_.arguments; real() && type != nullptr && *type != nullptr;
         ++type) {
      if (const char* role = role_of(type_name(*type))) {
        helpers.push_back({role, fmt::format("using {} = {};\n", role, type_name(*type))});
      }
    }
    helpers.push_back({"lvalue", "template <class T>\nT& lvalue(T&& object) { return object; }\n"});
    const std::string text = needed_helpers(helpers, users, syntax_.includes);
    syntax_.declarations += text + alias;
    if (needs_.rule == "leak" && map_.fixed == nullptr) {
      if (mentions(text, "born")) syntax_.final_check += "assert(born == 0);\n";
      if (mentions(text, "blocks")) syntax_.final_check += "assert(blocks.empty());\n";
    }
    if (mentions(needs_.source, "as_const") || mentions(needs_.source, "move")) {
      include_once(syntax_.includes, "<utility>");
    }
    return std::move(syntax_);
  }

 private:
  bool real() const { return fidelity_ >= Fidelity::real; }
  bool real_elements() const { return real() || fidelity_ == Fidelity::own_elements; }
  // Default-constructed functors differ from those of both tables.
  bool has_foreign_salt() const {
    return fidelity_ == Fidelity::exact && map_.constructor.hash && map_.constructor.equal;
  }

  // The real type of the key or the value is the template's argument with this index.
  std::string element_type(int index) const {
    std::string type = type_name(map_.arguments[index]);
    if (real_elements() || type == "std::string") return type;
    if (fidelity_ == Fidelity::strings && type != "long") return "std::string";
    return fidelity_ == Fidelity::defaults && !needs_.wide_numbers ? "int" : "long";
  }

  void spell_elements() {
    if (const FixedTypes* fixed = map_.fixed) {
      const HashBehaviour hash = needs_.settings.hash;
      spell_values(syntax_, *fixed->key, *fixed->value, needs_,
                   fixed->chooser.cpp_statements(hash));
      syntax_.key = [fixed, hash](Datum key) {
        return cpp_literal(*fixed->key, fixed->chooser.choose(key.as_integer(), hash));
      };
      return;
    }
    const std::string key = element_type(0);
    const std::string value = element_type(map_.is_set ? 0 : 1);
    const auto values_of = [](const std::string& type) -> const ValueType& {
      if (type == "std::string") return Values<std::string>::type;
      return type == "int" ? Values<int>::type : Values<long>::type;
    };
    spell_values(syntax_, values_of(key), values_of(value), needs_);
    const auto wrap = [](const std::string& type, auto& literal, std::string& expression) {
      if (type == "int" || type == "long" || type == "std::string") return;
      literal = [type](Datum number) {
        return fmt::format("{}({})", type, show_value(Values<long>::type, number.as_integer()));
      };
      expression = type + "({})";
    };
    wrap(key, syntax_.key, syntax_.key_of);
    wrap(value, syntax_.value, syntax_.value_of);
  }

  // One of the real instantiation's types, as this declaration has it.
  std::string adapted(const char* signature) const {
    std::string type = type_name(signature);
    if (real() && ours_.allocator && type.starts_with("ArenaAllocator")) return role_of(type);
    const std::string key = type_name(map_.arguments[0]);
    for (const char* kind : {"Plain", "Owning"}) {
      type = replaced(type, fmt::format("{}Hash<{}>", kind, key),
                      ours_.hash ? "TestHash" : fmt::format("std::hash<{}>", key));
      type = replaced(type, fmt::format("{}Equal<{}>", kind, key),
                      ours_.equal ? "TestEqual" : fmt::format("std::equal_to<{}>", key));
    }
    if (type.starts_with("ArenaAllocator")) {
      type = type.substr(0, type.rfind(',')) + '>';
      type = replaced(type, "ArenaAllocator", ours_.allocator ? "TestAllocator" : "std::allocator");
    }
    for (const int index : {map_.is_set ? 0 : 1, 0}) {
      type = replaced(type, type_name(map_.arguments[index]), element_type(index));
    }
    return type;
  }

  std::string map_type() const {
    if (map_.fixed != nullptr) return name_;
    std::string kept;
    std::string all;
    for (int index = 0; map_.arguments[index] != nullptr; ++index) {
      const std::string type = adapted(map_.arguments[index]);
      all += (index == 0 ? "" : ", ") + type;
      const bool is_element = index < (map_.is_set ? 1 : 2);
      if (is_element || type.starts_with("Test")) kept = all;
    }
    return fmt::format("{}<{}>", name_, map_.has_defaults ? kept : all);
  }

  std::string functor(const char* name, bool is_ours, int salt) const {
    if (!is_ours) return "{}";
    return fmt::format("{}{{{}}}", name, fidelity_ >= Fidelity::salted ? std::to_string(salt) : "");
  }
  std::string hash(int salt) const { return functor("TestHash", ours_.hash, salt); }
  std::string equal(int salt) const { return functor("TestEqual", ours_.equal, salt); }
  std::string allocator(int arena) const {
    if (real() && ours_.allocator) return fmt::format("TestAllocator({})", arena);
    for (const char* const* type = map_.arguments; *type != nullptr; ++type) {
      if (type_name(*type).starts_with("ArenaAllocator")) return adapted(*type) + "()";
    }
    return "{}";
  }

  // What follows the bucket count in the constructor that takes the most, each after ", ".
  std::string functors(int hash_salt, int equal_salt, int arena) const {
    const Constructor& takes = map_.constructor;
    if (!real() && takes.buckets && map_.takes_hash_alone) {
      if (fidelity_ != Fidelity::salted || !ours_.hash) return "";
      if (!ours_.equal) return ", " + hash(hash_salt);
    }
    return (takes.hash ? ", " + hash(hash_salt) : "") +
           (takes.equal ? ", " + equal(equal_salt) : "") +
           (takes.allocator ? ", " + allocator(arena) : "");
  }

  std::string arguments(int hash_salt, int equal_salt, int arena, int buckets) const {
    if (fidelity_ < Fidelity::salted && map_.default_constructible) return "";
    const std::string rest = functors(hash_salt, equal_salt, arena);
    if (map_.constructor.buckets) return fmt::format("({}{})", buckets, rest);
    return rest.empty() ? "" : fmt::format(" = Map({})", rest.substr(2));
  }

  std::optional<std::string> meaning_of(const std::string& word) const {
    int one = 0;
    int two = 0;
    int three = 0;
    int four = 0;
    const auto is = [&](const char* pattern) {
      return std::sscanf(word.c_str(), pattern, &one, &two, &three, &four) > 0;
    };
    if (is("arguments_%d_%d_%d_%d")) return arguments(one, two, three, four);
    if (is("functors_%d_%d_%d")) return functors(one, two, three);
    if (is("hash_%d")) return hash(one);
    if (is("equal_%d")) return equal(one);
    if (is("allocator_%d")) return allocator(one);

    if (word == "by_default") {
      if (has_foreign_salt()) return " = (OwnSalt(), Map())";
      return fidelity_ == Fidelity::salted && ours_.hash && map_.constructor.hash
                 ? arguments(0, 0, 0, 0)
                 : "";
    }
    if (word == "salted") return has_foreign_salt() ? " = (OwnSalt(), Map" : "";
    if (word == "salted_end") return has_foreign_salt() ? ")" : "";
    if (word == "lend") return fidelity_ >= Fidelity::salted ? "lvalue(" : "";
    if (word == "lent") return fidelity_ >= Fidelity::salted ? ")" : "";
    if (word == "as_view") return real() ? "KeyView{number_of(" : "";
    if (word == "end_view") return real() ? ")}" : "";
    if (word == "zero") return syntax_.value(Datum::integer(0));
    if (word == "empty_key") return syntax_.key(Datum::integer(empty_key));
    if (word == "deleted_key") return syntax_.key(Datum::integer(deleted_key));
    if (word == "item") {
      if (map_.item == nullptr) return "Map::value_type";
      return map_.fixed != nullptr ? type_name(map_.item) : adapted(map_.item);
    }
    return std::nullopt;
  }

  const std::string& name_;
  const MapInstantiation& map_;
  const CppNeeds& needs_;
  Fidelity fidelity_;
  Taken ours_;  // which of the template's parameters get a type that the reproducer declares
  CppSyntax syntax_;
};

// Whether a declaration can show the failure, and leaves a correct table's answers as they are.
bool serves(Fidelity fidelity, const MapInstantiation& map, const CppNeeds& needs) {
  const Settings& settings = needs.settings;
  const std::vector<std::string> words = words_in(needs.source);
  const bool two_salts = std::any_of(words.begin(), words.end(), [](const std::string& word) {
    return word.starts_with("arguments_1") || word.starts_with("functors_1") || word == "hash_1";
  });
  // erase-range erases whatever follows its key in the table's own order.
  const bool follows_order = mentions(needs.source, "to") && !map.sorted;
  const bool strings = settings.elements == Elements::strings;
  const bool counts_elements = needs.counts_work && settings.elements != Elements::plain;
  if (needs.rule == "allocator" || needs.rule == "leak" || counts_elements ||
      needs.injected.has(Verb::fail_copy) ||
      (needs.injected.has(Verb::fail_hash) && !map.taken.hash) ||
      (needs.injected.has(Verb::fail_equal) && !map.taken.equal)) {
    return false;
  }
  const bool has_elements = settings.elements != Elements::plain && !strings;
  const bool needs_no_functors =
      settings.modulus == 0 && needs.injected.empty() && !needs.counts_work && !follows_order;
  if (fidelity == Fidelity::own_elements) return needs_no_functors && has_elements;
  if (needs.rule == "lifetime") return false;
  if (fidelity == Fidelity::strings) {
    // Strings are not in the order of their numbers.
    return needs_no_functors && has_elements && settings.elements != Elements::large && !map.sorted;
  }
  if (needs.rule == "argument" && has_elements) return false;
  if (fidelity == Fidelity::defaults) return needs_no_functors && !(strings && map.integer_keys);
  const bool same_order = map.taken.hash ? !strings : map.integer_keys || strings;
  if (strings || (follows_order && !same_order)) return false;
  if (fidelity == Fidelity::same_hash)
    return !two_salts || (settings.modulus == 0 && !follows_order);
  return settings.modulus == 0;
}

}  // namespace

std::vector<CppSyntax> map_syntaxes(const std::string& name, const MapInstantiation& map,
                                    const CppNeeds& needs) {
  std::vector<CppSyntax> syntaxes;
  const auto add = [&](Fidelity fidelity, bool refuses_null = false) {
    CppSyntax syntax = Declaration(name, map, needs, fidelity).write(refuses_null);
    if (syntaxes.empty() || syntax.declarations != syntaxes.back().declarations ||
        syntax.words != syntaxes.back().words) {
      syntaxes.push_back(std::move(syntax));
    }
  };
  if (map.fixed != nullptr) {
    add(Fidelity::defaults);
    add(Fidelity::salted);
    return syntaxes;
  }
  for (const Fidelity fidelity : {Fidelity::defaults, Fidelity::strings, Fidelity::same_hash,
                                  Fidelity::salted, Fidelity::own_elements}) {
    if (serves(fidelity, map, needs)) add(fidelity);
  }
  add(Fidelity::real);
  if (needs.rule == "allocator") add(Fidelity::real, true);
  add(Fidelity::exact);
  return syntaxes;
}

}  // namespace tablefuzz::detail
