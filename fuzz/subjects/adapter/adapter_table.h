// The Table for a user's `struct Adapter` (see tablefuzz/adapter.h).
//
// AdapterTable detects which members the struct has, and takes the key and value types from the
// parameters of its `set`. For each verb it converts the script's integers to those types, records
// the call's source, makes the call, and converts the result to an Answer. adapter_subject.cpp
// writes the contract, and adapter_syntax.cpp the declarations for a reproducer.
#pragma once

#include "tablefuzz/subject/subject.h"
#include "tablefuzz/subjects/map/values.h"

namespace tablefuzz::detail {

// A different string for each number. The plain ones are empty, short, long with a shared start or
// end, and not ASCII; saved scripts rely on them. Under `elements strings` they are those of
// text_of.
std::string adapter_text(std::int64_t number);
// The inverse of adapter_text. It fails the run for a string that adapter_text never gives.
std::int64_t adapter_number(std::string_view text);

// A key's or a value's type, for the code that is not a template.
struct AdapterType {
  const ValueType* type;  // that of std::string for any kind of text
  bool is_text;
  bool is_c_string;
};

struct AdapterTraits {
  VerbSet verbs;
  VerbSet concurrent_verbs;
  int ways_to_set;
  bool is_set;
  AdapterType key;
  AdapterType value;
  Table* (*make_table)();
};

std::unique_ptr<Subject> make_adapter_subject(const char* name, const AdapterTraits& traits);
// Records a call that takes a callback for each entry. `before` is the source up to that argument.
// If `chooses`, the callback returns whether to erase the entry.
void record_traversal(const char* before, bool is_set, bool chooses);
// Tells the leak checker that the object is dropped on purpose.
void abandon_adapter(const void* adapter);

// Turns a script's integers into an adapter's keys or values, and back. One lives for a call.
template <class T, template <class> class Codec>
class Converted {
 public:
  static constexpr bool is_text = std::is_convertible_v<T, std::string_view> &&
                                  (std::is_pointer_v<T> || std::is_constructible_v<T, std::string>);
  using Made = std::conditional_t<is_text, std::string, T>;
  static_assert(makeable<Made>,
                "tablefuzz: a parameter of set is of a type that cannot be made from a number; "
                "define T tablefuzz_make(std::int64_t number, T*)");
  static constexpr AdapterType type{&Codec<Made>::type, is_text, is_text&& std::is_pointer_v<T>};

  explicit Converted(Datum datum) : held_(make(datum.as_integer())) {}

  T get() {
    if constexpr (type.is_c_string) {
      return held_.data();
    } else if constexpr (std::is_same_v<T, Made>) {
      return std::move(held_);
    } else {
      return T(held_);
    }
  }

  static Datum datum(const std::conditional_t<is_text, std::string_view, T>& object) {
    if constexpr (is_text) {
      return Datum::integer(adapter_number(object));
    } else {
      return Datum::integer(Codec<T>::number(object));
    }
  }
  static std::int64_t class_of(std::int64_t number) {
    return is_text ? number : Codec<Made>::class_of(number);
  }
  static std::string show(Datum datum) {
    return is_text ? to_text(Datum::string(adapter_text(datum.as_integer())))
                   : show_value(*type.type, datum.as_integer());
  }

 private:
  static Made make(std::int64_t number) {
    if constexpr (is_text) {
      return adapter_text(number);
    } else {
      return Codec<T>::make(number);
    }
  }

  Made held_;
};

template <class T>
using KeyCodec = Keys<T>;
template <class T>
using ValueCodec = Values<T>;

template <class K, class V, bool set>
struct Signature {
  using Key = std::remove_cvref_t<K>;
  using Value = std::remove_cvref_t<V>;
  static constexpr bool is_set = set;
};
template <class Result, class Adapter, class Key, class Value>
Signature<Key, Value, false> signature(Result (Adapter::*set)(Key, Value));
template <class Result, class Adapter, class Key>
Signature<Key, Key, true> signature(Result (Adapter::*set)(Key));

template <class Adapter>
class AdapterTable final : public Table {
  using Types = decltype(signature(&Adapter::set));
  using Key = typename Types::Key;
  using Value = typename Types::Value;
  using ConvertedKey = Converted<Key, KeyCodec>;
  using ConvertedValue = Converted<Value, ValueCodec>;
  static constexpr bool is_set = Types::is_set;

  // Thrown through a traversal that goes on for `most_overrun` entries after it was told to stop.
  struct Stopped {};
  static constexpr std::int64_t most_overrun = 1 << 20;

  // What for_each, erase_if and scan are handed. It answers whether to erase the entry.
  struct EntryCallback {
    Visitor* visitor;
    std::int64_t* overrun;  // calls since the visitor said to stop

    template <class K, class... V>
    bool operator()(const K& key, const V&... value) const {
      if (*overrun != 0) {
        // Nothing else gets out of a traversal that never ends.
        if (++*overrun > most_overrun) throw Stopped();
        return false;
      }
      Datum entry_value = Datum::integer(0);
      ((entry_value = ConvertedValue::datum(value)), ...);
      const Visitor::Action action = visitor->visit(ConvertedKey::datum(key), entry_value);
      if (action == Visitor::Action::stop) *overrun = 1;
      return action == Visitor::Action::erase;
    }
  };

// A member that takes a key and a value, or in a set just a key: whether the adapter has it, and
// the call. NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define TABLEFUZZ_STORING(member)                                                            \
  static constexpr bool has_##member = is_set ? requires(Adapter & table, Key key) {         \
    table.member(std::move(key));                                                            \
  }                                                                                          \
             : requires(Adapter & table, Key key, Value value) {                             \
    table.member(std::move(key), std::move(value));                                          \
  };                                                                                         \
  auto call_##member([[maybe_unused]] const Call& call) {                                    \
    if constexpr (has_##member && is_set) {                                                  \
      record(Line::call, "auto result = $table." #member "($key);");                         \
      return table_->member(ConvertedKey(call.key).get());                                   \
    } else if constexpr (has_##member) {                                                     \
      record(Line::call, "auto result = $table." #member "($key, $value);");                 \
      return table_->member(ConvertedKey(call.key).get(), ConvertedValue(call.value).get()); \
    }                                                                                        \
  }
  // NOLINTEND(bugprone-macro-parentheses)
  TABLEFUZZ_STORING(set)
  TABLEFUZZ_STORING(set_2)
  TABLEFUZZ_STORING(set_3)
  TABLEFUZZ_STORING(set_4)
  TABLEFUZZ_STORING(insert)
  TABLEFUZZ_STORING(update)
#undef TABLEFUZZ_STORING

  static constexpr bool erases = requires(Adapter & table, Key key) {
    table.erase(std::move(key));
  };
  static constexpr bool erases_if = requires(Adapter & table, EntryCallback f) {
    table.erase_if(f);
  };
  static constexpr bool counts_erased = requires(Adapter & table, EntryCallback f) {
    { table.erase_if(f) } -> std::same_as<std::size_t>;
  };
  static constexpr bool scans = requires(Adapter & table, EntryCallback f) {
    table.scan(std::uint64_t{}, f);
  };
  static constexpr bool sizes = requires(Adapter & table) { table.size(); };
  static constexpr bool clears = requires(Adapter & table) { table.clear(); };
  static constexpr bool reserves = requires(Adapter & table) { table.reserve(std::size_t{}); };
  static constexpr bool maintains = requires(Adapter & table) { table.maintain(std::size_t{}); };
  static constexpr bool saves = requires(Adapter & table) { table.save(); };
  static constexpr bool copies = requires(Adapter & table) { table.copy_from(table); };
  static constexpr bool audits = requires(Adapter & table) { table.audit(); };
  static constexpr bool gets_out = !is_set && requires(Adapter & table, Key key, Value value) {
    table.get(std::move(key), value);
  };
  static constexpr bool gets_text = ConvertedValue::is_text && requires(Adapter & table, Key key) {
    requires std::is_convertible_v<decltype(table.get(std::move(key))), const char*>;
  };
  static constexpr int ways_to_set = !has_set_2 ? 1 : !has_set_3 ? 2 : !has_set_4 ? 3 : 4;

  static constexpr VerbSet served_verbs() {
    constexpr std::pair<Verb, bool> rows[] = {
        {Verb::get, true},
        {Verb::set, true},
        {Verb::set_by, ways_to_set > 1},
        {Verb::insert, has_insert},
        {Verb::update, has_update && !is_set && std::is_integral_v<Value>},
        {Verb::erase, erases},
        {Verb::size, sizes},
        {Verb::walk, true},
        {Verb::walk_erase, erases_if},
        {Verb::erase_if, counts_erased},
        {Verb::scan, scans},
        {Verb::clear, clears},
        {Verb::reserve, reserves},
        {Verb::maintain, maintains},
        {Verb::reload, saves},
        {Verb::copy, copies}};
    VerbSet verbs;
    for (const auto& [verb, served] : rows) {
      if (served) verbs.add(verb);
    }
    return verbs;
  }

 public:
  static std::unique_ptr<Subject> subject(const char* name) {
    VerbSet concurrent{Verb::get, Verb::set, Verb::insert, Verb::update, Verb::erase};
    if constexpr (requires { requires Adapter::concurrent_reserve; }) concurrent.add(Verb::reserve);
    if constexpr (requires { requires Adapter::concurrent_clear; }) concurrent.add(Verb::clear);
    return make_adapter_subject(
        name, {served_verbs(), concurrent, ways_to_set, is_set, ConvertedKey::type,
               ConvertedValue::type, []() -> Table* { return new AdapterTable; }});
  }

  Answer lookup(const Call& call) override {
    ConvertedKey key(call.key);
    record(Line::matches, "bool(found)");
    if constexpr (is_set) {
      record(Line::call, "auto found = $table.get($key);");
      return table_->get(key.get()) ? Answer{1, {}, Datum::integer(0)} : Answer{0};
    } else if constexpr (gets_out) {
      record(Line::call, "auto value = $blank_value;\nauto found = $table.get($key, value);");
      record(Line::value, ConvertedValue::type.is_c_string ? "std::string_view(value)" : "value");
      Value value{};
      return table_->get(key.get(), value) ? answer_from_value(value) : Answer{0};
    } else {
      record(Line::call, "auto found = $table.get($key);");
      record(Line::value, gets_text                          ? "std::string_view(found)"
                          : ConvertedValue::type.is_c_string ? "std::string_view(*found)"
                                                             : "*found");
      const auto found = table_->get(key.get());
      if (!found) return {0};
      if constexpr (gets_text) {
        return answer_from_value(found);
      } else {
        return answer_from_value(*found);
      }
    }
  }

  Answer store(const Call& call) override {
    if (call.verb == Verb::insert) return was_present([&] { return call_insert(call); }, true);
    if (call.verb == Verb::update) return was_present([&] { return call_update(call); }, false);
    const std::int64_t way = call.verb == Verb::set_by ? call.numbers[0] : 1;
    if (way == 2) return stored([&] { return call_set_2(call); });
    if (way == 3) return stored([&] { return call_set_3(call); });
    if (way == 4) return stored([&] { return call_set_4(call); });
    return stored([&] { return call_set(call); });
  }

  Answer remove([[maybe_unused]] const Call& call) override {
    if constexpr (erases) {
      ConvertedKey key(call.key);
      record(Line::call, "auto erased = $table.erase($key);");
      if constexpr (std::is_integral_v<decltype(table_->erase(key.get()))>) {
        record(Line::matches, "erased");
        return {static_cast<std::int64_t>(table_->erase(key.get()))};
      } else {
        table_->erase(key.get());
      }
    }
    return {};
  }

  void walk([[maybe_unused]] const Call& call, Visitor& visitor) override {
    with_callback(visitor, [&](EntryCallback callback) {
      if constexpr (counts_erased) {
        if (call.verb == Verb::erase_if) {
          record_traversal("auto erased = $table.erase_if(", is_set, true);
          record(Line::matches, "erased");
          return visitor.count_erased(static_cast<std::int64_t>(table_->erase_if(callback)));
        }
      }
      if constexpr (erases_if) {
        if (call.verb == Verb::walk_erase) {
          record_traversal("$table.erase_if(", is_set, true);
          table_->erase_if(callback);
          return;
        }
      }
      record_traversal("$table.for_each(", is_set, false);
      table_->for_each(callback);
    });
  }

  std::uint64_t scan(std::uint64_t cursor, [[maybe_unused]] Visitor& visitor) override {
    if constexpr (scans) {
      if (cursor == 0) record(Line::call, "auto $cursor = 0UL;");
      record_traversal("$cursor = $table.scan($cursor, ", is_set, false);
      record(Line::matches, "$cursor != 0");
      with_callback(visitor, [&](EntryCallback callback) {
        cursor = static_cast<std::uint64_t>(table_->scan(cursor, callback));
      });
    }
    return cursor;
  }

  std::int64_t size() override {
    record(Line::call, "auto size = $table.size();");
    record(Line::matches, "size");
    if constexpr (sizes) return static_cast<std::int64_t>(table_->size());
    return Table::size();
  }

  std::size_t max_size() override {
    if constexpr (requires { table_->max_size(); })
      return static_cast<std::size_t>(table_->max_size());
    return Table::max_size();
  }

  void adjust([[maybe_unused]] const Call& call) override {
    [[maybe_unused]] const auto count = static_cast<std::size_t>(call.numbers[0]);
    if constexpr (clears) {
      if (call.verb == Verb::clear) record(Line::call, "$table.clear();"), table_->clear();
    }
    if constexpr (reserves) {
      if (call.verb == Verb::reserve)
        record(Line::call, "$table.reserve($count);"), table_->reserve(count);
    }
    if constexpr (maintains) {
      if (call.verb == Verb::maintain)
        record(Line::call, "$table.maintain($count);"), table_->maintain(count);
    }
    if constexpr (saves) {
      if (call.verb == Verb::reload) reload();
    }
  }

  bool combine(const Call& /*call*/, [[maybe_unused]] Table& other) override {
    record(Line::call, "$table.copy_from($other);");
    if constexpr (copies) table_->copy_from(*static_cast<AdapterTable&>(other).table_);
    return copies;
  }

  std::optional<Shape> shape() override {
    if constexpr (requires { table_->capacity(); }) {
      record(Line::matches, "$table.capacity()");
      return Shape{static_cast<std::size_t>(table_->capacity())};
    }
    return std::nullopt;
  }

  std::optional<std::string> audit() override {
    if constexpr (audits) {
      record(Line::call, "auto broken = $table.audit();");
      record(Line::matches, "bool(broken)");
      if (const char* broken = table_->audit()) return broken;
    }
    return std::nullopt;
  }

  std::int64_t key_class(std::int64_t key) override { return ConvertedKey::class_of(key); }
  std::int64_t value_class(std::int64_t value) override {
    return is_set ? 0 : ConvertedValue::class_of(value);
  }
  std::optional<std::string> show_key(Datum key) override { return ConvertedKey::show(key); }
  std::optional<std::string> show_value(Datum value) override {
    return ConvertedValue::show(value);
  }

  bool precedes(Datum left, Datum right) override {
    if constexpr (ConvertedKey::is_text) {
      return adapter_text(left.as_integer()) < adapter_text(right.as_integer());
    } else if constexpr (requires(const Key& one, const Key& other) { one < other; }) {
      return ConvertedKey(left).get() < ConvertedKey(right).get();
    } else {
      return Table::precedes(left, right);
    }
  }

  void abandon() override { abandon_adapter(table_.release()); }

 private:
  template <class Found>
  static Answer answer_from_value(const Found& value) {
    return {.matches = 1, .value = ConvertedValue::datum(value)};
  }

  template <class Traverse>
  static void with_callback(Visitor& visitor, const Traverse& traverse) {
    std::int64_t overrun = 0;
    try {
      traverse(EntryCallback{&visitor, &overrun});
    } catch (const Stopped&) {
      return;
    }
  }

  // For a call whose result says whether the key was present, or if `inverted` whether it was not.
  template <class Make>
  static Answer was_present(const Make& make, bool inverted) {
    if constexpr (std::is_integral_v<decltype(make())>) {
      record(Line::matches, inverted ? "!result" : "bool(result)");
      const bool present = static_cast<bool>(make()) != inverted;
      return {.matches = present ? 1 : 0, .may_be_refusal = present && inverted};
    } else {
      make();
      return {};
    }
  }

  // What `set` returns has no agreed meaning, but the checker may see a refusal in it.
  template <class Make>
  static Answer stored(const Make& make) {
    using Result = decltype(make());
    if constexpr (std::is_integral_v<Result> || std::is_enum_v<Result>) {
      return {.status = static_cast<std::int64_t>(make())};
    } else if constexpr (std::is_pointer_v<Result>) {
      return {.status = make() != nullptr ? 1 : 0};
    } else {
      make();
      return {};
    }
  }

  void reload() {
    record(Line::call, "auto bytes = $table.save();\nAdapter $new;\n$new.load(bytes);");
    auto bytes = table_->save();
    static_assert(
        requires { table_->load(bytes); },
        "tablefuzz: it has save(), but no load that takes what that returns");
    auto loaded = std::make_unique<Adapter>();
    loaded->load(bytes);
    table_ = std::move(loaded);
  }

  std::unique_ptr<Adapter> table_ = std::make_unique<Adapter>();
};

}  // namespace tablefuzz::detail
