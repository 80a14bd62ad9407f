// The types that a reproducer hands to a map template, with no more in them than the script needs.
#include <fmt/format.h>

#include "map_writer.h"

namespace tablefuzz::reproducer {
namespace {

using detail::Use;

constexpr std::string_view elements = R"(
// Stands for a type that owns something, as std::string does.
std::multiset<const void*> alive;                                        @lifetimes
struct Element {
  Element() : Element(copied(0)) {}
  explicit Element(Int number) noexcept : held(number) {}                @!lifetimes
  explicit Element(Int number) noexcept : held(number) { alive.insert(this); }  @lifetimes
  Element(const Element& other) : Element(copied(other.number())) {}
  Element(Element&& other) noexcept : Element(other.take()) {}
  Element& operator=(const Element& other) { return *this = Element(other); }
  Element& operator=(Element&& other) noexcept {
    MUST(alive.contains(this));                                          @lifetimes
    held = other.take();
    other.held = moved_from;
    return *this;
  }
  ~Element() {}                                                          @!lifetimes
  ~Element() { MUST(alive.extract(this)); }                              @lifetimes
  bool operator==(const Element& other) const { return (*this <=> other) == 0; }
  std::strong_ordering operator<=>(const Element& other) const {
    count_down(comparisons_left);                                        @fail_equal
    ++work;                                                              @costs
    return number() <=> other.number();
  }
  Int number() const { return held; }                                    @!lifetimes
  Int number() const { MUST(alive.contains(this)); return held; }        @lifetimes

 private:
  static constexpr Int moved_from = -7777777777777777777;
  static Int copied(Int number) {
    count_down(copies_left);                                             @fail_copy
    ++work;                                                              @costs
    return number;
  }
  Int take() {
    MUST(alive.contains(this));                                          @lifetimes
    ++work;                                                              @costs
    return std::exchange(held, moved_from);
  }
  Int held;
};
struct MoveOnly : Element {                                              @move_only
  MoveOnly() = default;                                                  @move_only
  explicit MoveOnly(Int number) noexcept : Element(number) {}            @move_only
  MoveOnly(MoveOnly&&) = default;                                        @move_only
  MoveOnly& operator=(MoveOnly&&) = default;                             @move_only
};                                                                       @move_only
// A key of another type, for transparent lookup.                        @views
struct View {                                                            @views
  Int held;                                                              @views
  Int number() const { return held; }                                    @views
};                                                                       @views
)";

constexpr std::string_view standard_hash = R"(
}  // namespace reproducer

template <>
struct std::hash<reproducer::Element> {
  std::size_t operator()(const reproducer::Element& key) const { return reproducer::hash_of(key.number()); }     @!stateful
  std::size_t operator()(const reproducer::Element& key) const { return reproducer::hash_of(key.number(), 0); }  @stateful
};
template <>                                                                   @move_only
struct std::hash<reproducer::MoveOnly> : std::hash<reproducer::Element> {};   @move_only

namespace reproducer {
)";

constexpr std::string_view functors = R"(
// A functor's state is 0 in table a and 1 in table b.          @stateful !foreign
// A functor's state is 0 in table a, 1 in table b, and otherwise 2.  @foreign
int default_state = 2;                                          @foreign
// Keys of one class are equal.                                 @modulus
Int class_of(Int key) { return std::uint64_t(key) % $modulus; }  @modulus !stateful
Int class_of(Int key, int state) { return $class; }             @modulus stateful
struct Hash {
  using is_transparent = void;                                  @views
  int state = $default_state;                                   @stateful
  std::size_t operator()($operand key) const$noexcept { return hash_of($key_class$state); }
};
struct Equal {                                                  @equality
  using is_transparent = void;                                  @equality views
  int state = $default_state;                                   @equality stateful
  bool operator()($operand left, $operand right) const$noexcept {  @equality
    count_down(comparisons_left);                               @equality fail_equal
    ++work;                                                     @equality costs
    return $left_class == $right_class;                         @equality
  }                                                             @equality
};                                                              @equality
)";

constexpr std::string_view aliases = R"(
using Key = $key_type;                  @owning
using Value = $value_type;              @owning !set
$map_alias
using Iterator = decltype(std::declval<Map&>().begin());  @iterators_named
struct ByClass {                                          @modulus
  int state = 0;                                          @modulus stateful
  bool operator()(Int left, Int right) const { return class_of(left$state) < class_of(right$state); }  @modulus
};                                                        @modulus
using Model = std::map<Int, Int$order>;  @!set
using Model = std::set<Int$order>;       @set
)";

bool is_allocator(const std::string& name) { return name.starts_with("Allocator<"); }

}  // namespace

void MapWriter::choose_support() {
  const Evidence& evidence = evidence_;
  const Contract& contract = evidence.plan.contract;
  const detail::Form& form = dialect_.form;
  auto& flags = vocabulary_.flags;
  const bool owning = flavour_.elements != Elements::plain;
  flags["owning"] = owning;
  flags["move_only"] = flavour_.elements == Elements::move_only;
  flags["propagates"] = !owning;
  flags["views"] = owning && evidence.uses_style(style::transparent);
  flags["modulus"] = evidence.settings.modulus != 0;
  flags["stateful"] = evidence.stateful && form.hash;
  flags["foreign"] = has("stateful") && form.equal;
  flags["follows"] = has("foreign") && has("modulus") && has("shows_equal");
  flags["boxed"] =
      evidence.uses({Verb::presize, Verb::copy_new, Verb::move_new, Verb::range_new}) ||
      (evidence.uses({Verb::move}) && (!has("has_clear") || has("modulus")));
  flags["iterators_named"] = evidence.uses({Verb::step, Verb::erase_at, Verb::erase_range}) ||
                             evidence.uses_style(style::hinted);

  flags["results"] = evidence.wants("result");
  flags["arguments"] = owning && evidence.wants("argument");
  flags["followers"] = evidence.wants("iterator");
  flags["lifetimes"] = owning && !has("costs") && (evidence.wants("lifetime") || has("leaks"));
  flags["references"] = contract.stable_references && evidence.wants("reference");
  flags["reserves"] = contract.stable_reserve && evidence.wants("reserve") && has("has_buckets");
  flags["settings"] = evidence.wants("settings");
  flags["watches_hash"] = has("settings") && has("stateful") && has("shows_hash");
  flags["watches_equal"] = has("settings") && has("stateful") && has("shows_equal");

  // A map picks its way to copy, move and swap by the kind of allocator.
  const bool allocator_matters =
      has("arenas") || has("fail_alloc") || has("ledger") ||
      (form.allocator && has("needs_allocator")) ||
      evidence.uses({Verb::copy, Verb::copy_new, Verb::move, Verb::move_new, Verb::swap,
                     Verb::self_assign, Verb::self_swap, Verb::range_new});
  flags["own_allocator"] =
      flavour_.allocator != Use::not_taken && (allocator_matters || !has("has_defaults"));
  const bool equality_matters = has("own_allocator") || has("stateful") || has("modulus") ||
                                has("views") || has("costs") || !has("has_defaults") ||
                                !has("default_constructs") || has("boxed");
  flags["equality"] = flavour_.equal != Use::not_taken && equality_matters;
}

void MapWriter::choose_words() {
  auto& words = vocabulary_.words;
  const bool owning = has("owning");
  words["map"] = has("boxed") ? "*map" : "map";
  words["view"] = words["map"];
  words["other"] = has("boxed") ? "*other.map" : "other.map";
  words["number"] = owning ? ".number()" : "";
  words["entry_key"] = has("set") ? "entry" : "entry.first";
  words["parameters"] = has("set") ? "Int key" : "Int key, Int value";
  words["numbers"] = has("set") ? "key" : "key, value";
  // What a map is handed: variables that a method declares, and temporaries.
  words["key"] = owning ? "key_element" : "key";
  words["value"] = owning ? "value_element" : "value";
  words["new_key"] = owning ? "Key(key)" : "key";
  words["new_value"] = owning ? "Value(value)" : "value";
  words["key_of"] = owning ? "Key" : "Int";
  words["value_of"] = owning ? "Value" : "Int";
  words["item"] = has("names_item") ? "Map::value_type" : type_name(dialect_.item);
}

// Each argument up to the last that the reproducer brings its own type for.
std::string MapWriter::map_alias() const {
  std::vector<std::string> arguments;
  std::size_t needed = has("set") ? 1 : 2;
  for (const char* text : dialect_.arguments) {
    std::string name = type_name(text);
    const bool wanted = name == "Hash" || (name == "Equal" && has("equality")) ||
                        (is_allocator(name) && has("own_allocator"));
    if (name == "Equal" && !wanted) name = vocabulary_.fill("std::equal_to<$key_of>");
    if (is_allocator(name) && !wanted) name = "std::a" + name.substr(1);
    arguments.push_back(name);
    if (wanted || !has("has_defaults")) needed = std::max(needed, arguments.size());
  }
  arguments.resize(needed);
  arguments[0] = vocabulary_.fill("$key_of");
  if (!has("set")) arguments[1] = vocabulary_.fill("$value_of");

  // Our own names would hide one of the user's at global scope.
  const std::string& given = evidence_.plan.contract.name;
  const bool exposed = given.find("::") == std::string::npos || std::isupper(given.front()) != 0;
  const std::string name = exposed ? "::" + given : given;
  // Maps differ on whether the allocator's key is const. Asking lets the name be swapped.
  std::string first;
  if (is_allocator(arguments.back()) && has("has_defaults") && has("names_allocator") &&
      !has("set")) {
    first = fmt::format("using Stored = {}<{}>::allocator_type::value_type;\n", name,
                        fmt::join(arguments.begin(), arguments.end() - 1, ", "));
    arguments.back() = "Allocator<Stored>";
  }
  return fmt::format("{}using Map = {}<{}>;", first, name, fmt::join(arguments, ", "));
}

std::string MapWriter::first_buckets() const {
  return has("default_constructs") && has("has_buckets") ? "Map().bucket_count()" : "16";
}

std::string MapWriter::construction(const std::string& buckets, int state,
                                    const std::string& arena) const {
  const detail::Form& form = dialect_.form;
  const std::string braces = has("stateful") ? fmt::format("{{{}}}", state) : "{}";
  std::vector<std::string> arguments;
  if (form.buckets) arguments.push_back(buckets);
  if (form.hash) arguments.push_back("Hash" + braces);
  if (form.equal) arguments.push_back("Equal" + braces);
  if (form.allocator && has("own_allocator")) arguments.push_back("Allocator<char>(" + arena + ')');
  return fmt::format("{}", fmt::join(arguments, ", "));
}

std::string MapWriter::types() {
  Vocabulary local = vocabulary_;
  auto& words = local.words;
  const bool owning = has("owning");
  const std::uint32_t modulus = evidence_.settings.modulus;
  words["modulus"] = std::to_string(modulus);
  words["class"] =
      fmt::format("{}std::uint64_t(key) % {}", has("foreign") ? "state == 2 ? key : " : "",
                  has("follows") ? fmt::format("({} + state)", modulus) : words["modulus"]);
  words["default_state"] = has("foreign") ? "default_state" : "0";
  words["state"] = has("stateful") ? ", state" : "";
  words["operand"] = has("views") ? "const auto&" : owning ? "const Element&" : "Int";
  words["noexcept"] = owning ? "" : " noexcept";
  for (const std::string name : {"key", "left", "right"}) {
    const std::string number = name + words["number"];
    words[name + "_class"] =
        has("modulus") ? fmt::format("class_of({}{})", number, words["state"]) : number;
  }
  words["value_type"] = has("move_only") ? "MoveOnly" : "Element";
  words["key_type"] = has("set") ? words["value_type"] : "Element";
  words["order"] = has("modulus") ? ", ByClass" : "";
  words["map_alias"] = map_alias();

  const bool takes_hash = flavour_.hash != Use::not_taken;
  std::vector<std::string> parts;
  if (owning || takes_hash || has("equality")) parts.push_back(hash_function(*this));
  if (owning) parts.insert(parts.end(), {local.fill(elements), local.fill(standard_hash)});
  if (takes_hash || has("equality")) parts.push_back(local.fill(functors));
  if (has("own_allocator")) parts.push_back(allocator_template(*this));
  parts.push_back(local.fill(aliases));
  return fmt::format("{}", fmt::join(parts, "\n"));
}

}  // namespace tablefuzz::reproducer
