// The table behind tablefuzz/adapter.h.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <type_traits>

#include "tablefuzz/detail/flavour.h"

namespace tablefuzz::detail {

// A different string for each number: empty, short, long with a shared start or end, and not ASCII.
std::string spell(std::int64_t number);
// Complains about a string that `spell` does not give.
std::int64_t unspell(std::string_view text);

std::unique_ptr<Subject> make_adapter_subject(const char* name, VerbSet verbs, bool is_set,
                                              int key_bits, int value_bits, Table* (*make_table)(),
                                              const AdapterDialect& dialect);

// Turns a script's integers into an adapter's keys or values, one to one, and back.
template <class T>
class Native {
 public:
  static constexpr bool is_text = std::is_convertible_v<T, std::string_view>;
  static_assert(is_text || (std::is_integral_v<T> && !std::is_same_v<T, bool>),
                "tablefuzz: the parameters of set must be integers or strings");
  static constexpr int bits = is_text ? 64 : std::min<int>(64, 8 * sizeof(T));

  explicit Native(Datum datum) {
    if constexpr (is_text) {
      held_ = spell(datum.as_integer());
    } else {
      held_ = static_cast<T>(datum.as_integer());
    }
  }

  T get() {
    if constexpr (std::is_pointer_v<T>) {
      return held_.data();
    } else {
      return held_;
    }
  }

  static Datum datum(const std::conditional_t<is_text, std::string_view, T>& native) {
    if constexpr (is_text) {
      return Datum::integer(unspell(native));
    } else {
      return Datum::integer(static_cast<std::int64_t>(static_cast<std::make_signed_t<T>>(native)));
    }
  }

 private:
  std::conditional_t<is_text, std::string, T> held_;
};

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

  struct Stopped {};
  static constexpr std::int64_t most_overrun = 1 << 20;

  // What for_each and erase_if are handed. It answers whether to erase the entry.
  struct Shown {
    Visitor* visitor;
    std::int64_t* overrun;  // calls since the visitor said to stop

    template <class K, class... V>
    bool operator()(const K& key, const V&... value) const {
      if (*overrun != 0) {
        // Nothing else gets out of a traversal that never ends.
        if (++*overrun > most_overrun) throw Stopped();
        return false;
      }
      Datum shown = Datum::integer(0);
      ((shown = Native<Value>::datum(value)), ...);
      const Visitor::Action action = visitor->visit(Native<Key>::datum(key), shown);
      if (action == Visitor::Action::stop) *overrun = 1;
      return action == Visitor::Action::erase;
    }
  };

  static constexpr bool erases = requires(Adapter & table, Key key) { table.erase(key); };
  static constexpr bool erases_if = requires(Adapter & table, Shown f) { table.erase_if(f); };
  static constexpr bool sizes = requires(Adapter & table) { table.size(); };
  static constexpr bool clears = requires(Adapter & table) { table.clear(); };
  static constexpr bool reserves = requires(Adapter & table) { table.reserve(std::size_t{}); };
  static constexpr bool copies = requires(Adapter & table) { table.copy_from(table); };
  static constexpr bool audits = requires(Adapter & table) { table.audit(); };
  static constexpr bool erase_counts = requires(Adapter & table, Key key) {
    requires std::is_integral_v<decltype(table.erase(key))>;
  };
  static constexpr bool gets_out =
      !Types::is_set && requires(Adapter & table, Key key, Value value) {
    table.get(key, value);
  };
  static constexpr bool gets_text = Native<Value>::is_text && requires(Adapter & table, Key key) {
    requires std::is_convertible_v<decltype(table.get(key)), const char*>;
  };

  static constexpr Trait traits[] = {{"key_is_text", Native<Key>::is_text},
                                     {"key_is_pointer", std::is_pointer_v<Key>},
                                     {"value_is_text", Native<Value>::is_text},
                                     {"value_is_pointer", std::is_pointer_v<Value>},
                                     {"audits", audits},
                                     {"erase_counts", erase_counts},
                                     {"gets_out", gets_out},
                                     {"gets_text", gets_text}};
  static constexpr AdapterDialect dialect{type_text<Key>(), type_text<Value>(), traits};

 public:
  static std::unique_ptr<Subject> subject(const char* name) {
    VerbSet verbs{Verb::get, Verb::set, Verb::walk};
    if (erases) verbs.add(Verb::erase);
    if (erases_if) verbs.add(Verb::walk_erase);
    if (sizes) verbs.add(Verb::size);
    if (clears) verbs.add(Verb::clear);
    if (reserves) verbs.add(Verb::reserve);
    if (copies) verbs.add(Verb::copy);
    return make_adapter_subject(
        name, verbs, Types::is_set, Native<Key>::bits, Native<Value>::bits,
        []() -> Table* { return new AdapterTable; }, dialect);
  }

  Answer lookup(const Call& call) override {
    Native<Key> key(call.key);
    if constexpr (Types::is_set) {
      return table_->get(key.get()) ? Answer{1, {}, Datum::integer(0)} : Answer{0};
    } else if constexpr (gets_out) {
      Value value{};
      return table_->get(key.get(), value) ? holding(value) : Answer{0};
    } else {
      const auto found = table_->get(key.get());
      if (!found) return {0};
      if constexpr (gets_text) {
        return holding(found);
      } else {
        return holding(*found);
      }
    }
  }

  Answer store(const Call& call) override {
    if constexpr (Types::is_set) {
      table_->set(Native<Key>(call.key).get());
    } else {
      table_->set(Native<Key>(call.key).get(), Native<Value>(call.value).get());
    }
    return {};
  }

  Answer remove([[maybe_unused]] const Call& call) override {
    if constexpr (erases) {
      Native<Key> key(call.key);
      if constexpr (erase_counts) {
        return {static_cast<std::int64_t>(table_->erase(key.get()))};
      } else {
        table_->erase(key.get());
      }
    }
    return {};
  }

  void walk([[maybe_unused]] const Call& call, Visitor& visitor) override {
    std::int64_t overrun = 0;
    try {
      if constexpr (erases_if) {
        if (call.verb == Verb::walk_erase) {
          table_->erase_if(Shown{&visitor, &overrun});
          return;
        }
      }
      table_->for_each(Shown{&visitor, &overrun});
    } catch (const Stopped&) {
      return;
    }
  }

  std::int64_t size() override {
    if constexpr (sizes) return static_cast<std::int64_t>(table_->size());
    return Table::size();
  }

  void adjust([[maybe_unused]] const Call& call) override {
    if constexpr (clears) {
      if (call.verb == Verb::clear) table_->clear();
    }
    if constexpr (reserves) {
      if (call.verb == Verb::reserve) table_->reserve(static_cast<std::size_t>(call.numbers[0]));
    }
  }

  bool combine(const Call& /*call*/, [[maybe_unused]] Table& other) override {
    if constexpr (copies) table_->copy_from(*static_cast<AdapterTable&>(other).table_);
    return copies;
  }

  std::optional<Shape> shape() override {
    if constexpr (requires { table_->capacity(); }) {
      return Shape{static_cast<std::size_t>(table_->capacity())};
    }
    return std::nullopt;
  }

  std::optional<std::string> audit() override {
    if constexpr (audits) {
      if (const char* broken = table_->audit()) return broken;
    }
    return std::nullopt;
  }

  void abandon() override { forget_object(table_.release()); }

 private:
  template <class Found>
  static Answer holding(const Found& value) {
    return {.matches = 1, .value = Native<Value>::datum(value)};
  }

  std::unique_ptr<Adapter> table_ = std::make_unique<Adapter>();
};

}  // namespace tablefuzz::detail
