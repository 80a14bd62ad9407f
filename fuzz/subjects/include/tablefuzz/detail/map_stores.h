// The third layer of a map's adapter: every way to store an entry.
#pragma once

#include "tablefuzz/detail/map_erases.h"

namespace tablefuzz::detail {

// The contract has the verbs of the first flavour. Another flavour that lacks one reaches the same
// end through the members that it has.
template <class A>
class MapStores : public MapErases<A> {
 public:
  using Map = typename A::Map;
  using Key = typename A::Key;
  using Value = typename A::Value;
  using Item = typename A::Item;
  using Iterator = typename A::Iterator;
  using MapErases<A>::MapErases;

  Answer store(const Call& call) final {
    switch (call.verb) {
      case Verb::set: return set(call);
      case Verb::index: return index(call);
      case Verb::insert_list: return insert_list(call);
      case Verb::insert_or_assign:
        if constexpr (A::inserts_or_assigns) return place_parts<InsertOrAssign>(call);
        return set(call);
      case Verb::try_emplace:
        if constexpr (A::try_emplaces) return place_parts<TryEmplace>(call);
        break;
      case Verb::emplace:
        if constexpr (A::emplaces) return place_parts<Emplace>(call);
        break;
      default: break;
    }
    return insert(call);
  }

 protected:
  using MapErases<A>::map_;

  // A hint may be anything. An odd value picks the key's own entry, or end(); an even one, begin().
  Iterator hint(const Call& call) {
    if constexpr (A::finds_iterators) {
      const Datum chooser = A::is_set || call.value.is_nil() ? call.key : call.value;
      if ((chooser.as_integer() & 1) != 0) return this->locate(Key(call.key.as_integer()));
    }
    return map_->begin();
  }

 private:
  static Item item(std::int64_t key, [[maybe_unused]] std::int64_t value) {
    if constexpr (A::is_set) {
      return Key(key);
    } else {
      return Item{Key(key), Value(value)};
    }
  }

  Answer set(const Call& call) {
    if constexpr (A::is_set) {
      return insert(call);
    } else if constexpr (A::indexes) {
      // Moving the value in cannot fail, so the call stays all or nothing.
      subscript(call) = Value(call.value.as_integer());
      return {};
    } else if constexpr (A::inserts_or_assigns) {
      return place_parts<InsertOrAssign>(call);
    } else {
      return insert_then_assign(call);
    }
  }

  Answer insert_then_assign(const Call& call) {
    const Answer before = this->peek(call.key.as_integer());
    const Answer answer = insert(call);
    if (before.matches == 0) return answer;
    overwrite(before.key.is_nil() ? call.key : before.key, call.value);
    return {answer.matches};
  }

  void overwrite(Datum stored_key, Datum value) {
    const Aside aside;
    const Key key(stored_key.as_integer());
    auto at = member::find::on(*map_, key);
    constexpr bool in_table = A::finds_iterators || std::is_pointer_v<decltype(at)>;
    if constexpr (in_table && std::is_same_v<ValuePart<decltype(at)>, Value&>) {
      if (is_entry(at, *map_)) value_part(at) = Value(value.as_integer());
    } else {
      this->erase_key(key);
      insert({Verb::insert, 0, stored_key, value});
    }
  }

  Value& subscript(const Call& call) {
    Key key(call.key.as_integer());
    if constexpr (can<member::index_moved, Map, Key>) {
      if (styled(call, style::moved)) return member::index_moved::on(*map_, std::move(key));
    }
    Value& value = member::index::on(*map_, key);
    if (number_of(key) != call.key.as_integer()) complain_of_lvalue();
    return value;
  }

  Answer index(const Call& call) {
    if constexpr (A::indexes) {
      return this->referenced(subscript(call));
    } else {
      return insert({Verb::insert, call.style, call.key, Datum::integer(0)});
    }
  }

  Answer insert(const Call& call) {
    if constexpr (A::inserts) {
      Item argument = item(call.key.as_integer(), call.value.as_integer());
      return place<Insert>(call, argument);
    } else if constexpr (A::inserts_two) {
      return insert_two(call);
    } else if constexpr (A::emplaces) {
      return place_parts<Emplace>(call);
    } else if constexpr (A::try_emplaces) {
      return place_parts<TryEmplace>(call);
    } else {
      const Answer before = this->peek(call.key.as_integer());
      return before.matches == 0 ? set(call) : before;
    }
  }

  // No standard says whether insert(key, value) overwrites, nor what it returns if it does. So it
  // may do either, so long as it always does the same. An overwritten value is put back.
  Answer insert_two(const Call& call) {
    const Answer before = this->peek(call.key.as_integer());
    const Answer answer =
        placed<member::insert_two>(Key(call.key.as_integer()), Value(call.value.as_integer()));
    if (before.matches == 0) return answer;
    const Answer after = this->peek(call.key.as_integer());
    const bool overwrote = after.value == call.value;
    const bool differs = !(before.value == call.value);
    if (differs) this->expect_same_habit(overwrote);
    if (!overwrote) return answer;
    const Aside aside;
    if (differs) {
      const Datum key = before.key.is_nil() ? call.key : before.key;
      member::insert_two::on(*map_, Key(key.as_integer()), Value(before.value.as_integer()));
    }
    return {};
  }

  Answer insert_list(const Call& call) {
    const std::int64_t key = call.key.as_integer();
    if constexpr (A::inserts_lists) {
      const std::int64_t value = call.value.as_integer();
      std::initializer_list<Item> items{item(key, value), item(key ^ 1, value)};
      member::insert_list::on(*map_, items);
    } else {
      insert(call);
      insert({call.verb, 0, Datum::integer(key ^ 1), call.value});
    }
    return {};
  }

  template <class Family>
  Answer place_parts(const Call& call) {
    Key key(call.key.as_integer());
    if constexpr (A::is_set) {
      return place<Family>(call, key);
    } else {
      Value value(call.value.as_integer());
      return place<Family>(call, key, value);
    }
  }

  // Calls the overload that the style asks for, and checks what it did to its arguments. Lvalues
  // are not const, so that a member that moves from what it was only lent can do so.
  template <class Family, class... Arguments>
  Answer place(const Call& call, Arguments&... arguments) {
    constexpr bool copies = A::template has_copying<typename Family::Copied, Arguments&...>;
    constexpr bool moves = can<typename Family::Moved, Map, Arguments...>;
    if constexpr (moves) {
      if (!copies || styled(call, style::moved)) return place_moved<Family>(call, arguments...);
    }
    if constexpr (copies) {
      const Answer answer = [&] {
        if constexpr (A::template has_hinted<typename Family::Hinted, Arguments&...>) {
          if (styled(call, style::hinted)) {
            return placed<typename Family::Hinted>(hint(call), arguments...);
          }
        }
        return placed<typename Family::Copied>(arguments...);
      }();
      if (!intact(call, arguments...)) complain_of_lvalue();
      return answer;
    }
    return {};
  }

  template <class Family, class... Arguments>
  Answer place_moved(const Call& call, Arguments&... arguments) {
    const bool must_keep =
        std::is_same_v<Family, TryEmplace> && this->peek(call.key.as_integer()).matches != 0;
    const Answer answer = [&] {
      if constexpr (A::template has_hinted<typename Family::HintedMoved, Arguments...>) {
        if (styled(call, style::hinted)) {
          return placed<typename Family::HintedMoved>(hint(call), std::move(arguments)...);
        }
      }
      return placed<typename Family::Moved>(std::move(arguments)...);
    }();
    if (must_keep && !intact(call, arguments...)) {
      complain("argument", "moved from", "try_emplace to leave its arguments when the key exists",
               "an argument that was moved from");
    }
    return answer;
  }

  template <class Member, class... Arguments>
  Answer placed(Arguments&&... arguments) {
    if constexpr (std::is_void_v<ResultOf<Member, Map, Arguments...>>) {
      Member::on(*map_, std::forward<Arguments>(arguments)...);
      return {};
    } else {
      return reported(Member::on(*map_, std::forward<Arguments>(arguments)...));
    }
  }

  // What an insertion said, as a pair, a bool or an iterator. Other results say nothing.
  template <class Result>
  Answer reported([[maybe_unused]] Result&& result) {
    using Plain = std::remove_cvref_t<Result>;
    if constexpr (std::is_same_v<Plain, bool>) {
      return {result ? 0 : 1};
    } else if constexpr (iterates<Plain, Map>) {
      return pointed_at(result);
    } else if constexpr (requires { requires std::is_same_v<decltype(result.second), bool>; }) {
      Answer answer = pointed_at(result.first);
      answer.matches = result.second ? 0 : 1;
      return answer;
    } else {
      return {};
    }
  }

  template <class Pointer>
  Answer pointed_at([[maybe_unused]] Pointer& at) {
    if constexpr (iterates<Pointer, Map> || std::is_pointer_v<Pointer>) {
      if (is_entry(at, *map_)) return this->read(at);
      complain("iterator", "no entry", "an insertion to return the key's entry", "the end");
    }
    return {};
  }

  static bool intact(const Call& call, const Item& argument) {
    const Item* pointer = &argument;
    const Entry now = MapErases<A>::entry(pointer);
    return now.key.as_integer() == call.key.as_integer() &&
           (A::is_set || now.value.as_integer() == call.value.as_integer());
  }
  static bool intact(const Call& call, const Key& key, const Value& value) {
    return number_of(key) == call.key.as_integer() && number_of(value) == call.value.as_integer();
  }
  static void complain_of_lvalue() {
    complain("argument", "lvalue changed", "an lvalue argument to be left as it was",
             "an argument that was changed or moved from");
  }
};

}  // namespace tablefuzz::detail
