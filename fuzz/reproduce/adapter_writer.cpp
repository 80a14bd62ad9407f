#include "adapter_writer.h"

#include <fmt/format.h>

#include <algorithm>

namespace tablefuzz::reproducer {
namespace {

constexpr std::string_view adapter_types = R"(
using Map = ::Adapter;
using Key = $key_type;
using Value = $value_type;  @!set

// A different string for each number, and back.                                        @spells
const std::string padding = "the-same-long-run-of-bytes-in-many-different-keys";        @spells
std::string spelled(Int number) {                                                       @spells
  const std::string digits = number == 0 ? "" : std::to_string(number);                 @spells
  const auto kind = std::uint64_t(number) % 8;                                          @spells
  return kind == 5 ? padding + digits : digits + (kind == 6 ? padding : kind == 7 ? "\303\251" : "");  @spells
}                                                                                       @spells
Int unspelled(const std::string& text) {                                                @spells
  const Int number = std::atoll(text.c_str() + (text.starts_with(padding) ? padding.size() : 0));  @spells
  return MUST(spelled(number) == text), number;                                         @spells
}                                                                                       @spells
Int key_number(const auto& key) { return unspelled(std::string(key)); }                 @key_is_text
Int key_number(Key key) { return std::make_signed_t<Key>(key); }                        @!key_is_text
Int value_number(const auto& value) { return unspelled(std::string(value)); }           @!set value_is_text
Int value_number(Value value) { return std::make_signed_t<Value>(value); }              @!set !value_is_text
)";

constexpr std::string_view hash_hook = R"(
extern "C" std::uint64_t tablefuzz_hash(const void* key, std::size_t bytes) {
  const auto as = [key](auto number) { return std::memcpy(&number, key, sizeof number), number; };
  if (bytes == 1) return hash_of(as(std::uint8_t()));
  if (bytes == 2) return hash_of(as(std::int16_t()));
  if (bytes == 4) return hash_of(as(std::int32_t()));
  if (bytes == 8) return hash_of(as(std::int64_t()));
  const auto mix = [](std::uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  };
  std::uint64_t bits = bytes;
  for (std::size_t at = 0; at < bytes; ++at) bits = (bits ^ ((const std::uint8_t*)key)[at]) * 0x100000001b3;
  return hash_of(mix(mix(bits) + 5));
}
)";

constexpr std::string_view memory_hooks = R"(
std::map<void*, std::size_t> sizes;
extern "C" void* tablefuzz_malloc(std::size_t bytes) {
  if (Armed::now && --allocations_left == 0) return nullptr;  @fail_alloc
  void* block = operator new(bytes);
  return sizes[block] = bytes, block;
}
extern "C" void tablefuzz_free(void* block) {
  MUST(block == nullptr || sizes.erase(block) == 1);
  operator delete(block);
}
extern "C" void* tablefuzz_calloc(std::size_t count, std::size_t size) {
  void* block = tablefuzz_malloc(count * size);
  return block == nullptr ? nullptr : std::memset(block, 0, count * size);
}
extern "C" void* tablefuzz_realloc(void* block, std::size_t bytes) {
  void* moved = tablefuzz_malloc(bytes);
  if (moved == nullptr || block == nullptr) return moved;
  std::memcpy(moved, block, bytes < sizes.at(block) ? bytes : sizes.at(block));
  return tablefuzz_free(block), moved;
}
)";

constexpr std::string_view adapter_walking = R"(
void $name() {                                             @walk
// Erases the entry that it meets `first`, and each `every`-th after that.  @!walk
void $name(Int first, Int every) {                         @!walk
  const std::size_t size = model.size();
  std::set<Int> met;
  map.$member([&]($shown) {
    const auto entry = model.find(key_number(key));
    MUST(entry != model.end() && entry->second == $shown_value);
    MUST(met.insert(entry->first).second);
    if (std::ssize(met) != first) return false;            @!walk
    first += every;                                        @!walk
    model.erase(entry);                                    @!walk
    return true;                                           @!walk
    return false;                                          @walk
  });
  MUST(met.size() == size);
}
)";

constexpr VerbStencil adapter_methods[] = {
    {Verb::get, R"(
void $name(Int key) {
  Value value{};                                           @gets_out
  const auto found = `map.get($key)`;                      @!gets_out
  const auto found = `map.get($key, value)`;               @gets_out
  MUST(bool(found) == model.contains(key));
  if (found) MUST(value_number($found) == model[key]);     @!set
}
)"},
    {Verb::set, R"(
void $name(Int key) { `map.set($key)`, model[key] = 0; }   @set
void $name(Int key, Int value) {                           @!set
  `map.set($key, $value)`;                                 @!set
  model[key] = value;                                      @!set
}                                                          @!set
)"},
    {Verb::erase, R"(
void $name(Int key) {
  const auto erased = `map.erase($key)`;                   @erase_counts
  MUST(std::size_t(erased) == model.erase(key));           @erase_counts
  `map.erase($key)`;                                       @!erase_counts
  model.erase(key);                                        @!erase_counts
}
)"},
    {Verb::size, "void $name() { MUST(Int(map.size()) == std::ssize(model)); }\n"},
    {Verb::walk, adapter_walking},
    {Verb::walk_erase, adapter_walking},
    {Verb::clear, "void $name() { map.clear(), model.clear(); }\n"},
    {Verb::reserve, "void $name(std::size_t count) { `map.reserve(count)`; }\n"},
    {Verb::copy,
     "void $name(Table& other) { `map.copy_from(other.map)`, model = other.model; }\n"}};

constexpr std::string_view adapter_comparing = R"(
void $name() {
  MUST(Int(map.size()) == std::ssize(model));        @size
  walk();                                            @walks
  for (const auto& entry : model) get(entry.first);  @gets
  MUST(map.audit() == nullptr);                      @audits
}
)";

constexpr std::string_view adapter_adopting = R"(
// After a failure it may hold anything, so long as size, traversal and lookup agree on it.
void $name() {
  const auto before = std::exchange(model, {});
  map.for_each([&]($shown) { return MUST(model.emplace(key_number(key), $shown_value).second), false; });
  compare();
  for (const auto& entry : before) get(entry.first);
}
)";

constexpr std::string_view adapter_bare_calls = R"(
void put(Map& map, Int key) { map.set($key); }                       @set
void put(Map& map, Int key, Int value = 1) { map.set($key, $value); }  @!set
void drop(Map& map, Int key) { map.erase($key); }                    @drops
std::vector<Int> keys_of(Map& map) {                                 @lists_keys
  std::vector<Int> keys;                                             @lists_keys
  map.for_each([&](const auto& key, const auto&...) { return keys.push_back(key_number(key)), false; });  @lists_keys
  return keys;                                                       @lists_keys
}                                                                    @lists_keys
Map fresh() { return Map(); }
)";

class AdapterWriter final : public Writer {
 public:
  AdapterWriter(const Evidence& evidence, const detail::AdapterDialect& dialect,
                std::vector<std::string> headers)
      : Writer(evidence), headers_(std::move(headers)) {
    auto& flags = vocabulary_.flags;
    for (const auto& [name, holds] : dialect.traits) flags[name] = holds;
    flags["spells"] = flags["key_is_text"] || flags["value_is_text"];
    flags["audits"] &= evidence.plan.checks(Rule::audit);
    auto& words = vocabulary_.words;
    for (const std::string name : {"key", "value"}) {
      const char* type = name == "key" ? "Key" : "Value";
      words[name] = !flags[name + "_is_text"]     ? fmt::format("{}({})", type, name)
                    : flags[name + "_is_pointer"] ? fmt::format("spelled({}).data()", name)
                                                  : fmt::format("{}(spelled({}))", type, name);
    }
    words["key_type"] = type_name(dialect.key);
    words["value_type"] = type_name(dialect.value);
    words["found"] = flags["gets_out"] ? "value" : flags["gets_text"] ? "found" : "*found";
    words["shown"] = flags["set"] ? "const auto& key" : "const auto& key, const auto& value";
    words["shown_value"] = flags["set"] ? "0" : "value_number(value)";
  }

  std::string creation(int table) override {
    return fmt::format("Table {}{{Map()}};\n", table_name(table));
  }
  std::string statement(const Invocation& call) override {
    return calling(method(call.verb, call.fallible), call);
  }

  std::string recovery(int table, bool unchanged) override {
    if (unchanged) return "";
    comparison();
    method(Verb::get, false);
    return fmt::format("{}.{}();\n", table_name(table), define("take_stock", adapter_adopting));
  }

  std::string comparison() override {
    if (vocabulary_.has("gets")) method(Verb::get, false);
    if (vocabulary_.has("walks")) method(Verb::walk, false);
    return define("compare", adapter_comparing);
  }

  std::string includes() override { return include_lines(headers_); }
  std::string compiler_flags() override {
    return hashes() || allocates() ? " -I PREFIX/include" : "";
  }

  std::string types() override {
    std::string text;
    if (hashes()) text += hash_function(*this) + vocabulary_.fill(hash_hook) + '\n';
    if (allocates()) text += vocabulary_.fill(memory_hooks) + '\n';
    return text + vocabulary_.fill(adapter_types);
  }
  std::string fields() override { return "Map map;\nstd::map<Int, Int> model = {};\n"; }
  std::string bare_calls() override { return vocabulary_.fill(adapter_bare_calls); }

 private:
  bool hashes() const { return evidence_.plan.contract.follows_hash; }
  bool allocates() const {
    return evidence_.plan.contract.verbs.has(Verb::fail_alloc) ||
           evidence_.plan.uninjected.has(Verb::fail_alloc);
  }

  std::string method(Verb verb, bool fallible) {
    Vocabulary local = vocabulary_for(0, fallible);
    name_verb(local, verb);
    local.words["member"] = verb == Verb::walk ? "for_each" : "erase_if";
    return define(method_name(verb, 0, fallible), stencil_for(verb, adapter_methods), local);
  }

  std::vector<std::string> headers_;
};

}  // namespace

std::unique_ptr<Writer> adapter_writer(const Evidence& evidence,
                                       const detail::AdapterDialect& dialect,
                                       std::vector<std::string> headers) {
  return std::make_unique<AdapterWriter>(evidence, dialect, std::move(headers));
}

}  // namespace tablefuzz::reproducer
