// A tablefuzz driver around a `struct Adapter`, for any compiler, library or flags. Edit the
// adapter below, or name a file that has one with -DADAPTER='"adapter.cpp"'. Its keys may be
// integers or strings, and its values integers.
//
//   g++ -std=c++20 -O2 -g driver.cpp -o driver && tablefuzz fuzz --driver ./driver
#ifdef ADAPTER
#include ADAPTER
#else
#include <cstdint>
#include <unordered_map>

// Optional: the script's hash, so that keys collide.
extern "C" std::uint64_t tablefuzz_hash(const void* key, std::size_t bytes);

struct Adapter {
  struct Hash {
    std::size_t operator()(long key) const { return tablefuzz_hash(&key, sizeof key); }
  };
  std::unordered_map<long, long, Hash> map;

  void set(long key, long value) { map[key] = value; }
  long* get(long key) {
    const auto found = map.find(key);
    return found != map.end() ? &found->second : nullptr;
  }
  bool insert(long key, long value) { return map.emplace(key, value).second; }
  bool erase(long key) { return map.erase(key) != 0; }
  std::size_t size() const { return map.size(); }
  void for_each(auto visit) {
    for (const auto& [key, value] : map) visit(key, value);
  }
  void clear() { map.clear(); }
  void reserve(std::size_t count) { map.reserve(count); }
  void copy_from(const Adapter& other) { map = other.map; }
};
#endif

// Nothing below needs editing.
#undef NDEBUG
#include <algorithm>
#include <cassert>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

template <class Pointer>
constexpr bool declares_hash = requires(Pointer key) {
  tablefuzz_hash(key, 0);
};
constexpr bool takes_hash = declares_hash<const void*>;

inline std::string_view hash_kind = "good";
inline std::uint64_t hash_amount = 0;

inline void force_hash(std::string_view kind, std::uint64_t amount) {
  static std::string kept;
  hash_kind = kept = kind;
  hash_amount = amount;
}

// The hooks of tablefuzz/hooks.h.
extern "C" std::uint64_t tablefuzz_hash(const void* key, std::size_t bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, key, std::min(bytes, sizeof bits));
  for (std::size_t at = sizeof bits; at < bytes; ++at)
    bits = (bits ^ static_cast<const unsigned char*>(key)[at]) * 0x100000001b3;
  std::uint64_t mixed = (bits + 1) * 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 32) * 0xbf58476d1ce4e5b9;
  mixed ^= mixed >> 32;
  return hash_kind == "good"        ? mixed
         : hash_kind == "identity"  ? bits
         : hash_kind == "constant"  ? hash_amount
         : hash_kind == "few"       ? mixed % hash_amount
         : hash_kind == "low-bits"  ? mixed << hash_amount
         : hash_kind == "high-bits" ? mixed >> hash_amount
                                    : ~(mixed % hash_amount);
}
extern "C" void* tablefuzz_malloc(std::size_t bytes) { return std::malloc(bytes); }
extern "C" void* tablefuzz_calloc(std::size_t n, std::size_t size) { return std::calloc(n, size); }
extern "C" void* tablefuzz_realloc(void* old, std::size_t size) { return std::realloc(old, size); }
extern "C" void tablefuzz_free(void* block) { std::free(block); }

template <class Result, class K, class V>
std::pair<std::decay_t<K>, std::decay_t<V>> parameters_of(Result (Adapter::*)(K, V));
using Key = decltype(parameters_of(&Adapter::set).first);
using Value = decltype(parameters_of(&Adapter::set).second);
static_assert(std::is_integral_v<Value>, "this driver needs a table whose values are integers");

// A key or a value as the protocol has it: a signed integer or a string.
template <class Item>
auto plain(const Item& item) {
  if constexpr (std::is_integral_v<Item>) {
    return std::int64_t{static_cast<std::make_signed_t<Item>>(item)};
  } else {
    return std::string(item);
  }
}
using PlainKey = decltype(plain(Key()));

std::optional<std::int64_t> get_from(auto& table, const Key& key) {
  if constexpr (Value value{}; requires { table.get(key, value); }) {
    if (table.get(key, value)) return plain(value);
  } else if (const auto found = table.get(key)) {
    return plain<Value>(*found);
  }
  return std::nullopt;
}

bool erase_from(auto& table, const Key& key) {
  if constexpr (std::is_void_v<decltype(table.erase(key))>) {
    const bool was_there = get_from(table, key).has_value();
    table.erase(key);
    return was_there;
  } else {
    return table.erase(key) != 0;
  }
}

std::size_t erase_all(auto& table, const std::set<PlainKey>& keys) {
  std::size_t chosen = 0;
  const auto choose = [&](const Key& key, Value) { return keys.contains(plain(key)) && ++chosen; };
  if constexpr (std::is_same_v<decltype(table.erase_if(choose)), std::size_t>) {
    return table.erase_if(choose);
  } else {
    table.erase_if(choose);
    return chosen;
  }
}

auto entries_of(auto& table) {
  std::vector<std::pair<PlainKey, std::int64_t>> met;
  table.for_each([&](const Key& key, Value value) { met.emplace_back(plain(key), plain(value)); });
  return met;
}

auto values_met(auto& table, const PlainKey& sought) {
  std::vector<std::int64_t> values;
  for (const auto& [key, value] : entries_of(table)) {
    if (key == sought) values.push_back(value);
  }
  return values;
}

template <class Table>
void reload(std::unique_ptr<Table>& table) {
  auto bytes = table->save();
  auto loaded = std::make_unique<Table>();
  loaded->load(bytes);
  table = std::move(loaded);
}

// The protocol. A test that `tablefuzz show` prints is all that is above, and:
constexpr const char* test = R"(
int main() {
  >> calls
}
>> new auto $table = std::make_unique<Adapter>();
>> method $table->$name($arguments)
>> get get_from(*$table, $key)
>> erase erase_from(*$table, $key)
>> erase_if erase_all(*$table, {$keys})
>> walk entries_of(*$table)
>> scan $table->scan($count, [](const auto&...) {})
>> copy $table->copy_from(*$other)
>> reload reload($table)
>> do $call;
>> expect assert($call == $expected);
>> attempt try { $call; } catch (...) {}
>> loop for (std::int64_t i = 0; i < $count; ++i) {
>> end_loop }
>> absent std::nullopt
>> intact nullptr
>> times values_met(*$table, $key).size()
>> value_of values_met(*$table, $key).at(0)
>> key_at entries_of(*$table).at($count).first
)";

#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <functional>
#include <map>

asm(".pushsection .rodata\nown_source: .incbin \"" __FILE__ "\"\n.byte 0\n.popsection");
extern "C" [[gnu::visibility("hidden")]] const char own_source[];

namespace {

std::string_view unread;  // of the call's line
std::string answers;

std::string_view next_word() {
  const std::string_view word = unread.substr(0, unread.find(' '));
  unread.remove_prefix(std::min(word.size() + 1, unread.size()));
  return word;
}

template <class Item = std::int64_t>
Item next() {
  const std::string_view word = next_word();
  if constexpr (std::is_integral_v<Item>) {
    // This wraps a negative number round, and the cast wraps it back.
    return static_cast<Item>(std::strtoull(word.data(), nullptr, 10));
  } else {
    static std::string text;
    return (text = word.substr(1, word.size() - 2)).data();
  }
}

[[maybe_unused]] void say(const std::string& key) { answers += '"' + key + "\" "; }
void say(std::integral auto number) {
  char digits[24];
  answers.append(digits, std::to_chars(digits, digits + sizeof digits, +number).ptr - digits) +=
      ' ';
}

// Each call that the adapter can serve. One that says nothing is answered with `ok`.
template <class Table>
auto calls_of() {
  static std::unique_ptr<Table> tables[3];
  static std::unique_ptr<Table>* t = tables;
  static Key key;
  static Value value;
  static const auto entry = [] { key = next<Key>(), value = next<Value>(); };
  static const auto say_entry = [](const Key& met, Value its) { say(plain(met)), say(plain(its)); };
  std::map<std::string_view, std::function<void()>> calls;
  calls["new"] = [] { *t = std::make_unique<Table>(); };
  calls["use"] = [] { t = &tables[next()]; };
  calls["source"] = [] {
    const char* end = std::strstr(own_source, "\n// The protocol.");
    for (const char letter : std::string(own_source, end) + test)
      answers += letter == '\n' ? "\\n" : std::string(letter == '\\' ? 2 : 1, letter);
  };
  if (takes_hash)
    calls["hash"] = [] {
      const std::string_view kind = next_word();
      force_hash(kind, next());
    };
  calls["get"] = [] {
    const std::optional<std::int64_t> found = get_from(**t, next<Key>());
    found ? say(*found) : void(answers += "absent");
  };
#define SERVE(name, if_it_has, ...) \
  if constexpr (requires(Table & table) { table.if_it_has; }) calls[name] = [] { __VA_ARGS__; }
  SERVE("set", set(key, value), entry(), (*t)->set(key, value));
  SERVE("set_2", set_2(key, value), entry(), (*t)->set_2(key, value));
  SERVE("set_3", set_3(key, value), entry(), (*t)->set_3(key, value));
  SERVE("set_4", set_4(key, value), entry(), (*t)->set_4(key, value));
  SERVE("insert", insert(key, value), entry(), say((*t)->insert(key, value) != 0));
  SERVE("update", update(key, value), entry(), say((*t)->update(key, value) != 0));
  SERVE("erase", erase(key), say(erase_from(**t, next<Key>())));
  SERVE("size", size(), say((*t)->size()));
  SERVE("walk", for_each(say_entry), answers += ' ', (*t)->for_each(say_entry));
  SERVE("erase_if", erase_if([](const auto&...) { return true; }), std::set<PlainKey> keys;
        while (!unread.empty()) keys.insert(plain(next<Key>())); say(erase_all(**t, keys)));
  SERVE("scan", scan(0, say_entry), const std::size_t start = answers.size();
        const auto cursor = (*t)->scan(next<std::uint64_t>(), say_entry);
        answers.insert(start, std::to_string(cursor) + ' '));
  SERVE("clear", clear(), (*t)->clear());
  SERVE("reserve", reserve(0), (*t)->reserve(next<std::size_t>()));
  SERVE("maintain", maintain(0), (*t)->maintain(next<std::size_t>()));
  SERVE("reload", save(), reload(*t));
  SERVE("copy", copy_from(table), (*t)->copy_from(*tables[next()]));
  SERVE("audit", audit(), if (const char* name = (*t)->audit())(answers += "broken ") += name);

  answers = "tablefuzz-driver 1 value_bits=" + std::to_string(8 * sizeof(Value));
  answers +=
      std::is_integral_v<Key> ? " key_bits=" + std::to_string(8 * sizeof(Key)) : " string_keys";
  if constexpr (requires(Table & table) { table.max_size(); })
    answers += " max_size=" + std::to_string(std::make_unique<Table>()->max_size());
  for (const auto& [name, call] : calls) (answers += ' ') += name;
  answers += '\n';
  return calls;
}

void answer(const std::function<void()>& call) {
  const std::size_t start = answers.size();
#if __cpp_exceptions
  try {
    call();
  } catch (const std::exception& error) {
    answers.replace(start, std::string::npos, "error ").append(error.what());
    std::replace(&answers[start], answers.data() + answers.size(), '\n', ' ');
  } catch (...) {
    answers.replace(start, std::string::npos, "error of an unknown type");
  }
#else
  call();
#endif
  answers += answers.size() == start ? "ok\n" : "\n";
}

}  // namespace

int main() {
  const auto calls = calls_of<Adapter>();
  const auto flush = [] {
    std::fwrite(answers.data(), 1, answers.size(), stdout);
    std::fflush(stdout);
    answers.clear();
  };
  std::string input;
  // Answers are flushed only when no more calls are waiting, or when there are many.
  static char piece[1 << 16];
  for (ssize_t size = 0; flush(), (size = read(0, piece, sizeof piece)) > 0;) {
    input.append(piece, size);
    std::size_t start = 0;
    for (std::size_t end = 0; (end = input.find('\n', start)) != input.npos; start = end + 1) {
      unread = std::string_view(input).substr(start, end - start);
      answer(calls.at(next_word()));
      if (answers.size() > sizeof piece) flush();
    }
    input.erase(0, start);
  }
}
