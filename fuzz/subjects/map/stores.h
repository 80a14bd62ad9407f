// The third layer of a map's adapter: every way to store an entry.
#pragma once

#include "tablefuzz/subjects/map/erases.h"

namespace tablefuzz::detail {

// The contract lists the verbs that the map has with its first kind of elements. If it lacks one of
// them with another kind, the entry is stored through the members that it does have.
template <class A>
class MapStores : public MapErases<A> {
 public:
  using Map = typename A::Map;
  using Key = typename A::Key;
  using Value = typename A::Value;
  using Item = typename A::Item;
  using Iterator = typename A::Iterator;
  using MapErases<A>::MapErases;

  using FoundParts = typename A::template PartsOf<typename A::Found>;

  // A map that can only insert cannot give a present key another value.
  static constexpr bool sets = A::is_set || A::repeats_keys || A::indexes ||
                               A::inserts_or_assigns || FoundParts::assigns || A::erases;

  static constexpr VerbSupport store_verbs[] = {
      {Verb::set, sets},
      {Verb::insert, A::inserts},
      {Verb::insert_two, A::inserts_two},
      {Verb::emplace, A::emplaces},
      {Verb::try_emplace, A::try_emplaces},
      {Verb::insert_or_assign, A::inserts_or_assigns},
      {Verb::index, (A::indexes && A::zero_is_default)},
      {Verb::insert_list, A::inserts_lists},
      {Verb::emplace_from, A::emplaces_from},
      {Verb::assign_from, A::assigns_from},
  };

  Answer store(const Call& call) final {
    source::begin();
    stored_key_ = call.key;
    if (call.verb == Verb::set) return set(call);
    if (call.verb == Verb::insert) return insert(call);
    if (call.verb == Verb::index) return index(call);
    if (call.verb == Verb::insert_list) return insert_list(call);
    if (call.verb == Verb::insert_two) return insert_two(call);
    if (call.verb == Verb::emplace) return emplace(call);
    if (call.verb == Verb::try_emplace) return try_emplace(call);
    if (call.verb == Verb::insert_or_assign) return insert_or_assign(call);
    if constexpr (A::emplaces_from) {
      if (call.verb == Verb::emplace_from) return insert_from_table<typename A::EmplaceFrom>(call);
    }
    if constexpr (A::assigns_from) {
      if (call.verb == Verb::assign_from) return insert_from_table<member::insert_or_assign>(call);
    }
    // emplace-from or assign-from, which this instantiation lacks. The call holds the source's
    // value.
    return call.verb == Verb::assign_from ? insert_or_assign(call) : try_emplace(call);
  }

 protected:
  using MapErases<A>::map_;

  // A number from the call whose low bits make the choices that have no style word: which hint,
  // and whether an entry is const.
  static std::int64_t choice_in(const Call& call) {
    return (A::is_set || call.value.is_nil() ? call.key : call.value).as_integer();
  }

  // Any iterator is a valid hint. The low two bits of the choice pick it: 0 begin(), 1 find(key),
  // and in a sorted map 2 end() and 3 lower_bound(key). In other maps only the low bit counts.
  Iterator hint(const Call& call) {
    const std::int64_t choice = choice_in(call);
    if constexpr (A::sorted && A::has_bounds) {
      const UncountedCalls uncounted;
      const Key key = this->key_of(call.key);
      if ((choice & 3) == 3) return member::locate_bound::on(*map_, key);
      if ((choice & 3) == 2) return member::locate_end::on(*map_);
    }
    if constexpr (A::finds_iterators) {
      if ((choice & 1) != 0) return this->locate(this->key_of(call.key));
    }
    return member::locate_begin::on(*map_);
  }

  // Calls `use` with the list of insert-list, list-new and list-assign.
  template <class Use>
  void with_items(const Call& call, Use use) {
    this->declare_items(call);
    const auto [first, twin, repeated] = ListItems(call);
    if (repeated) {
      typename A::Items items{item(first.key, first.value), item(twin.key, twin.value),
                              item(repeated->key, repeated->value)};
      use(items);
    } else {
      typename A::Items items{item(first.key, first.value), item(twin.key, twin.value)};
      use(items);
    }
  }

  Answer insert_list(const Call& call) {
    if constexpr (A::inserts_lists) {
      with_items(call, [this](auto& items) { member::insert_list::on(*map_, items); });
    } else {
      const auto [first, twin, repeated] = ListItems(call);
      insert({call.verb, 0, first.key, first.value});
      source::let("key", "$twin_key");
      source::let("value", "$value");
      insert({call.verb, 0, twin.key, twin.value});
      if (repeated) {
        source::let("key", "$key");
        source::let("value", "$second_value");
        insert({call.verb, 0, repeated->key, repeated->value});
      }
    }
    return {};
  }

 private:
  static constexpr bool moves_safely = std::is_nothrow_move_constructible_v<Value> || A::is_class;

  static Value value_of(Datum value) { return A::ValueNumbers::make(value.as_integer()); }
  static Item item(Datum key, [[maybe_unused]] Datum value) {
    if constexpr (A::is_set) {
      return MapErases<A>::key_of(key);
    } else {
      [[maybe_unused]] const std::conditional_t<moves_safely, Unknown, UncountedCalls> uncounted{};
      return Item{MapErases<A>::key_of(key), value_of(value)};
    }
  }

  Answer set(const Call& call) {
    if constexpr (A::is_set) {
      return insert(call);
    } else if constexpr (A::indexes) {
      assign(call);
      return {};
    } else if constexpr (A::inserts_or_assigns) {
      return insert_key_and_value<InsertOrAssign>(call);
    } else {
      return insert_then_assign(call);
    }
  }

  // map[key] = value. The assignment is never made to fail: that would leave a default-constructed
  // value in a correct table.
  void assign(const Call& call) {
    Value value = value_of(call.value);
    if constexpr (moves_safely) {
      Key key = this->key_of(call.key);
      if constexpr (can<member::assign_moved, Map, Key, Value>) {
        if (styled(call, style::moved)) {
          member::assign_moved::on(*map_, key, value);
          return;
        }
      }
      const std::int64_t before = A::KeyNumbers::number(key);
      source::let("key", "$lvalue_begin$key$lvalue_end");
      member::assign::on(*map_, key, value);
      promise::lvalue_is_unchanged(
          A::KeyNumbers::number(key) == before,
          "[&] { auto k = $key; map.erase(k); map[k]; return k == $key; }()");
    } else {
      Value& held = subscript(call);
      const UncountedCalls uncounted;
      source::line(Line::call, "got = value;");
      held = std::move(value);
    }
  }

  Answer insert_then_assign(const Call& call) {
    const Answer before = this->find_uncounted(call.key);
    if (before.matches == 0) return insert(call);
    const std::size_t entries = this->entry_count();
    const Answer answer = insert(call);
    // A multimap has kept both.
    if (A::repeats_keys || this->entry_count() > entries) return answer;
    source::let("key", "$key");
    source::let("value", "$value");
    overwrite(before.key.is_nil() ? call.key : before.key, call.value);
    return {.matches = answer.matches, .reinserted = !FoundParts::assigns};
  }

  void overwrite(Datum stored_key, Datum value) {
    const UncountedCalls uncounted;
    const Key key = this->key_of(stored_key);
    if constexpr (FoundParts::assigns) {
      auto at = member::locate::on(*map_, key);
      if (!is_entry(at, *map_)) return;
      source::let_part("got", FoundParts::expressions, FoundParts::expressions.value);
      source::line(Line::call, "got = value;");
      FoundParts::Value::of(at) = value_of(value);
    } else {
      this->erase_key(key);
      insert({Verb::insert, 0, stored_key, value});
    }
  }

  Value& subscript(const Call& call) {
    if constexpr (A::template has_heterogeneous<member::index_heterogeneous>) {
      if (styled(call, style::heterogeneous)) {
        const KeySource other = this->heterogeneous_key(call);
        return member::index_heterogeneous::on(*map_, other);
      }
    }
    Key key = this->key_of(call.key);
    if constexpr (can<member::index_moved, Map, Key>) {
      if (styled(call, style::moved)) return member::index_moved::on(*map_, key);
    }
    const std::int64_t before = A::KeyNumbers::number(key);
    source::declare("key", "key");
    Value& value = member::index::on(*map_, key);
    promise::lvalue_is_unchanged(A::KeyNumbers::number(key) == before, "key == $key");
    return value;
  }

  Answer index(const Call& call) {
    if constexpr (A::indexes) {
      return this->answer_from_reference(subscript(call));
    } else {
      source::let("value", "$zero");
      return insert({Verb::insert, call.style, call.key, Datum::integer(0)});
    }
  }

  // Through `insert` if the map has it, or else through whatever it has.
  Answer insert(const Call& call) {
    if constexpr (requires {
                    requires A::is_set;
                    requires A::template has_heterogeneous<member::insert_heterogeneous>;
                  }) {
      if (styled(call, style::heterogeneous)) {
        const KeySource other = this->heterogeneous_key(call);
        return insert_by<member::insert_heterogeneous>(other);
      }
    }
    if constexpr (A::inserts) {
      Item argument = item(call.key, call.value);
      this->declare_item();
      // Beside a template that takes anything, insert(const value_type&) gets only a const entry.
      if constexpr (A::template has_copying<member::insert_const, Item>) {
        if (call.verb == Verb::insert && (choice_in(call) & 4) != 0 && !styled(call, style::moved))
          return hinted_or_not<member::insert_hinted_const, member::insert_const>(call, argument);
      }
      return insert_by_style<Insert>(call, argument);
    } else if constexpr (A::inserts_two) {
      return insert_two(call);
    } else if constexpr (A::emplaces) {
      return emplace(call);
    } else if constexpr (A::try_emplaces) {
      return try_emplace(call);
    } else {
      const Answer before = this->find_uncounted(call.key);
      return before.matches == 0 ? set(call) : before;
    }
  }

  // No standard says what insert(key, value) returns for a key that is present. So a table that
  // stores the value may say anything, but one that drops it must not say that it inserted.
  Answer insert_two(const Call& call) {
    if constexpr (A::inserts_two) {
      const Answer before = this->find_uncounted(call.key);
      Key key = this->key_of(call.key);
      Value value = value_of(call.value);
      const Datum offered = numbers_in(key, value).value;
      const Answer answer = insert_by<member::insert_two>(key, value);
      if (before.matches == 0) return answer;
      if (answer.matches == 0 && !before.value.is_nil() && before.value != offered) {
        using Result = std::remove_cvref_t<ResultOf<member::insert_two, Map, Key, Value>>;
        promise::claimed_insertion_stores(
            this->find_uncounted(call.key).value != before.value,
            std::is_same_v<Result, bool> ? "!result" : "!result.second");
      }
      return {};
    } else {
      this->throw_unsupported(call);
    }
  }

  Answer emplace(const Call& call) {
    if constexpr (A::emplaces) {
      return insert_key_and_value<std::conditional_t<A::is_set, EmplaceKey, Emplace>>(call);
    } else {
      return insert(call);
    }
  }
  Answer try_emplace(const Call& call) {
    if constexpr (A::try_emplaces) {
      return heterogeneous_or_not<member::try_emplace_heterogeneous, TryEmplace>(call);
    } else {
      return insert(call);
    }
  }
  Answer insert_or_assign(const Call& call) {
    if constexpr (A::inserts_or_assigns) {
      return heterogeneous_or_not<member::insert_or_assign_heterogeneous, InsertOrAssign>(call);
    } else {
      return set(call);
    }
  }

  template <class Heterogeneous, class Family>
  Answer heterogeneous_or_not(const Call& call) {
    if constexpr (A::template has_heterogeneous<Heterogeneous, Value>) {
      if (styled(call, style::heterogeneous)) {
        const KeySource other = this->heterogeneous_key(call);
        Value value = value_of(call.value);
        return insert_by<Heterogeneous>(other, value);
      }
    }
    return insert_key_and_value<Family>(call);
  }

  // The value is a reference into the table itself.
  template <class Member>
  Answer insert_from_table(const Call& call) {
    const Key wanted = this->key_of(Datum::integer(call.numbers[0]));
    source::let("key", "$source_key");
    auto at = member::locate::on(*map_, wanted);
    if (!is_entry(at, *map_)) return {};
    source::let("key", "$key");
    source::let_part("value", FoundParts::expressions, FoundParts::expressions.value);
    const Key key = this->key_of(call.key);
    const Value& value = FoundParts::Value::of(at);
    return insert_by<Member>(key, value);
  }

  template <class Family>
  Answer insert_key_and_value(const Call& call) {
    Key key = this->key_of(call.key);
    source::declare("key", "key");
    if constexpr (A::is_set) {
      return insert_by_style<Family>(call, key);
    } else {
      Value value = value_of(call.value);
      source::declare("value", "value");
      return insert_by_style<Family>(call, key, value);
    }
  }

  // Calls the overload that the style asks for, and checks what it did to its arguments. Lvalues
  // are not const, so that a member which wrongly moves from one is caught.
  template <class Family, class... Arguments>
  Answer insert_by_style(const Call& call, Arguments&... arguments) {
    constexpr bool copies = A::template has_copying<typename Family::Copied, Arguments...>;
    constexpr bool moves = can<typename Family::Moved, Map, Arguments...>;
    constexpr const char* intact = sizeof...(Arguments) == 2 ? "key == $key && value == $value"
                                   : !std::is_same_v<Family, Insert> ? "key == $key"
                                                                     : "item == fresh_item";
    const Entry before = numbers_in(arguments...);
    if constexpr (moves) {
      if (!copies || styled(call, style::moved)) {
        const bool must_keep =
            std::is_same_v<Family, TryEmplace> && this->find_uncounted(call.key).matches != 0;
        const Answer answer =
            hinted_or_not<typename Family::HintedMoved, typename Family::Moved>(call, arguments...);
        if (must_keep)
          promise::try_emplace_keeps_arguments(same(before, numbers_in(arguments...)), intact);
        return answer;
      }
    }
    if constexpr (copies) {
      const Answer answer =
          hinted_or_not<typename Family::Hinted, typename Family::Copied>(call, arguments...);
      promise::lvalue_is_unchanged(same(before, numbers_in(arguments...)), intact);
      return answer;
    }
    return {};
  }

  template <class Hinted, class Unhinted, class... Arguments>
  Answer hinted_or_not([[maybe_unused]] const Call& call, Arguments&... arguments) {
    if constexpr (A::template has_hinted<Hinted, Arguments...>) {
      if (styled(call, style::hinted)) {
        Iterator position = hint(call);
        return insert_by<Hinted>(position, arguments...);
      }
    }
    return insert_by<Unhinted>(arguments...);
  }

  template <class Member, class... Arguments>
  Answer insert_by(Arguments&... arguments) {
    if constexpr (std::is_void_v<ResultOf<Member, Map, Arguments...>>) {
      Member::on(*map_, arguments...);
      return {};
    } else {
      return answer_from_insertion(Member::on(*map_, arguments...));
    }
  }

  // What an insertion said, as a pair, a bool or an iterator. Other results say nothing.
  template <class Result>
  Answer answer_from_insertion([[maybe_unused]] Result&& result) {
    using Plain = std::remove_cvref_t<Result>;
    if constexpr (std::is_same_v<Plain, bool>) {
      source::line(Line::matches, "!result");
      return {.matches = result ? 0 : 1, .may_be_refusal = !result};
    } else if constexpr (iterates<Plain, Map>) {
      source::line(Line::matches, "!(result != map.end())");
      return answer_from_position(result, "result", false);
    } else if constexpr (requires { requires std::is_same_v<decltype(result.second), bool>; }) {
      source::line(Line::matches, "!result.second");
      Answer answer = answer_from_position(result.first, "result.first", result.second);
      answer.matches = result.second ? 0 : 1;
      return answer;
    } else {
      return {};
    }
  }

  template <class Pointer>
  Answer answer_from_position([[maybe_unused]] Pointer& at, [[maybe_unused]] const char* name,
                              [[maybe_unused]] bool inserted) {
    if constexpr (iterates<Pointer, Map> || std::is_pointer_v<Pointer>) {
      const source::EntryExpressions& expressions = A::template PartsOf<Pointer>::expressions;
      source::entry(expressions, name, false);
      if (is_entry(at, *map_)) return this->read(at);
      // A full table may return end() to refuse a new key, but not for a key that it holds.
      if (!inserted && this->find_uncounted(stored_key_).matches == 0) {
        return {.matches = 1, .may_be_refusal = true};
      }
      promise::insertion_returns_entry(false, expressions.present);
    }
    return {};
  }

  static Entry numbers_in(const Item& argument) {
    const Item* pointer = __builtin_addressof(argument);
    return MapErases<A>::entry(pointer);
  }
  static Entry numbers_in(const Key& key, const Value& value) {
    return {Datum::integer(A::KeyNumbers::number(key)),
            Datum::integer(A::ValueNumbers::number(value))};
  }
  static bool same(const Entry& left, const Entry& right) {
    return left.key.as_integer() == right.key.as_integer() &&
           left.value.as_integer() == right.value.as_integer();
  }

  Datum stored_key_;  // that of the store in progress
};

}  // namespace tablefuzz::detail
