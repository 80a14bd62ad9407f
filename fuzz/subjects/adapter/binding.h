// Finds which members a user's `struct Adapter` has, and wraps each in a function of AdapterCalls.
// This is the only code of ours that is instantiated for an adapter.
#pragma once

#include <new>

#include "tablefuzz/subjects/adapter/converted.h"
#include "tablefuzz/subjects/adapter/declarations.h"
#include "tablefuzz/subjects/map/counts.h"

TABLEFUZZ_DETAIL_BEGIN_CXX14
namespace tablefuzz::detail {

// Each calls a member that stores, with any arguments.
namespace adapter_stores {
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define TABLEFUZZ_STORE(name)                                            \
  struct name {                                                          \
    template <class Adapter, class... Arguments>                         \
    static auto on(Adapter& table, Arguments&&... arguments)             \
        -> decltype(table.name(std::forward<Arguments>(arguments)...)) { \
      return table.name(std::forward<Arguments>(arguments)...);          \
    }                                                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)
TABLEFUZZ_STORE(set);
TABLEFUZZ_STORE(set_2);
TABLEFUZZ_STORE(set_3);
TABLEFUZZ_STORE(set_4);
TABLEFUZZ_STORE(insert);
TABLEFUZZ_STORE(update);
#undef TABLEFUZZ_STORE
}  // namespace adapter_stores

template <class Adapter>
class AdapterBinding {
  using Types = decltype(store_signature<Adapter>());

 public:
  using Key = typename Types::Key;
  using Value = typename Types::Value;
  using ConvertedKey = Converted<Key, KeyCodec>;
  using ConvertedValue = Converted<Value, ValueCodec>;
  static constexpr bool is_set = Types::is_set;

  template <class Finder, class... Roles>
  static std::unique_ptr<Subject> subject(const char* name) {
    AdapterCalls calls{};
    bind_types(calls);
    bind_entries(calls);
    bind_traversals(calls);
    bind_whole_table(calls);
    calls.hooks = own_hooks < Adapter, ModelNumbers<ConvertedKey>, ModelNumbers<ConvertedValue>,
    is_set ? OwnModel::set : OwnModel::map, Finder > ();
    read_declarations<Adapter>(calls);
    return make_adapter_subject(
        name, calls,
        {read_constant<adapter_names::constant_concurrent_operations, Adapter>(),
         read_constant<adapter_names::constant_read_only_operations, Adapter>(),
         read_constant<Roles, Adapter>()...});
  }

 private:
  // What for_each, erase_if and scan are handed. It answers whether to erase the entry.
  struct Callback {
    AdapterVisit* visit;

    template <class K, class... V>
    bool operator()(const K& key, const V&... value) const {
      if (visit->overrun != 0) return visit->pass_over(), false;
      std::int64_t number = 0;
      ((number = ConvertedValue::number(value)), ...);
      return visit->show(ConvertedKey::number(key), number);
    }
  };

  // The result of each call. A is always Adapter: it is a parameter so that a call may be absent.
  template <class Member, class... Arguments>
  using Stores = decltype(Member::on(lvalue<Adapter>(), std::declval<Arguments>()...));
  template <class A>
  using Gets = decltype(lvalue<A>().get(std::declval<Key>()));
  template <class A>
  using GetsOut = decltype(lvalue<A>().get(std::declval<Key>(), lvalue<Value>()));
  template <class A>
  using GetsPointer = decltype(*lvalue<const std::decay_t<Gets<A>>>());
  template <class A>
  using GetsText = std::enable_if_t<std::is_convertible<Gets<A>, const char*>::value>;
  template <class A>
  using Erases = decltype(lvalue<A>().erase(std::declval<Key>()));
  template <class A>
  using Walks = decltype(lvalue<A>().for_each(lvalue<Callback>()));
  template <class A>
  using ErasesIf = decltype(lvalue<A>().erase_if(lvalue<Callback>()));
  template <class A>
  using Scans = decltype(lvalue<A>().scan(std::uint64_t{}, lvalue<Callback>()));
  template <class A>
  using Sizes = decltype(static_cast<std::size_t>(lvalue<A>().size()));
  template <class A>
  using HasMaxSize = decltype(static_cast<std::size_t>(lvalue<A>().max_size()));
  template <class A>
  using HasCapacity = decltype(static_cast<std::size_t>(lvalue<A>().capacity()));
  template <class A>
  using Reserves = decltype(lvalue<A>().reserve(std::size_t{}));
  template <class A, class Count>
  using ReservesCount = decltype(lvalue<A>().reserve(Count()));
  template <class Count>
  using ReservesAny = std::integral_constant<bool, compiles<ReservesCount, Adapter, Count>>;
  template <class A>
  using Maintains = decltype(lvalue<A>().maintain(std::size_t{}));
  template <class A>
  using Copies = decltype(lvalue<A>().copy_from(lvalue<A>()));
  template <class A>
  using Saves = decltype(lvalue<A>().save());
  template <class A>
  using Loads = decltype(lvalue<A>().load(lvalue<std::decay_t<Saves<A>>>()));
  template <class A>
  using Audits = decltype(static_cast<const char*>(lvalue<A>().audit()));

  static constexpr AdapterGet get_form = is_set                       ? AdapterGet::none
                                         : compiles<GetsOut, Adapter> ? AdapterGet::out_parameter
                                         : ConvertedValue::is_text && compiles<GetsText, Adapter>
                                             ? AdapterGet::c_string
                                             : AdapterGet::pointer;
  static constexpr bool gets = get_form == AdapterGet::pointer ? compiles<GetsPointer, Adapter>
                                                               : !is_set || compiles<Gets, Adapter>;
  static_assert(gets,
                "tablefuzz: it needs a public member get(key) that returns a pointer or an "
                "optional (in a set, a bool), or bool get(key, Value& out)");

  static Adapter& table(void* adapter) { return *static_cast<Adapter*>(adapter); }

  static void bind_types(AdapterCalls& calls) {
    calls.is_set = is_set;
#ifdef __cpp_exceptions
    calls.has_exceptions = true;
#endif
    calls.is_cxx14 = __cplusplus < 201703L;
    calls.key = ConvertedKey::type();
    calls.value = ConvertedValue::type();
    if constexpr (!ConvertedKey::is_text && has_order<Key>(decltype(parts_of<Key>()){})) {
      calls.key_precedes = [](std::int64_t left, std::int64_t right) -> bool {
        return ConvertedKey(left).get() < ConvertedKey(right).get();
      };
    }
    calls.signature = signature_with<Adapter>();
    calls.bytes = sizeof(Adapter);
    calls.alignment = alignof(Adapter);
    calls.construct = [](void* place) { ::new (place) Adapter(); };
    calls.destroy = [](void* adapter) { table(adapter).~Adapter(); };
  }

  // Looks the key up, and if it is there passes its value to `use`, just as `get` gave it.
  template <class Use>
  static bool with_value(void* adapter, std::int64_t number, const Use& use) {
    ConvertedKey key(number);
    if constexpr (get_form == AdapterGet::out_parameter) {
      Value value{};
      if (!table(adapter).get(key.get(), value)) return false;
      use(value);
    } else {
      const auto found = table(adapter).get(key.get());
      if (!found) return false;
      if constexpr (get_form == AdapterGet::c_string) use(found);
      if constexpr (get_form == AdapterGet::pointer) use(*found);
    }
    return true;
  }

  static bool get(void* adapter, std::int64_t key, std::int64_t& value) {
    return with_value(adapter, key,
                      [&value](const auto& found) { value = ConvertedValue::number(found); });
  }

  template <class Member, class... Arguments>
  static std::int64_t store(void* adapter, Arguments&&... arguments) {
    using Result = std::decay_t<Stores<Member, Arguments...>>;
    if constexpr (std::is_integral<Result>::value || std::is_enum<Result>::value) {
      return static_cast<std::int64_t>(
          Member::on(table(adapter), std::forward<Arguments>(arguments)...));
    } else if constexpr (std::is_pointer<Result>::value) {
      return Member::on(table(adapter), std::forward<Arguments>(arguments)...) != nullptr ? 1 : 0;
    } else {
      Member::on(table(adapter), std::forward<Arguments>(arguments)...);
      return 0;
    }
  }

  template <class Result>
  static constexpr AdapterStore::Result kind_of_result() {
    if (std::is_integral<Result>::value) return AdapterStore::Result::integer;
    const bool is_status = std::is_enum<Result>::value || std::is_pointer<Result>::value;
    return is_status ? AdapterStore::Result::status : AdapterStore::Result::none;
  }

  template <class Member>
  static AdapterStore bound_store() {
    if constexpr (is_set && compiles<Stores, Member, Key>) {
      return {kind_of_result<std::decay_t<Stores<Member, Key>>>(),
              [](void* adapter, std::int64_t key, std::int64_t /*value*/) {
                return store<Member>(adapter, ConvertedKey(key).get());
              },
              nullptr};
    } else if constexpr (!is_set && compiles<Stores, Member, Key, Value>) {
      return {kind_of_result<std::decay_t<Stores<Member, Key, Value>>>(),
              [](void* adapter, std::int64_t key, std::int64_t value) {
                return store<Member>(adapter, ConvertedKey(key).get(), ConvertedValue(value).get());
              },
              nullptr};
    } else {
      return {};
    }
  }

  // Whether the member can be given what `get` found, so that its argument refers into the table.
  template <class Member>
  static constexpr bool takes_own_value() {
    if constexpr (get_form == AdapterGet::pointer) {
      const bool refers = Types::takes_reference && std::is_pointer<Gets<Adapter>>::value;
      return (refers || ConvertedValue::is_view) &&
             compiles<Stores, Member, Key, GetsPointer<Adapter>>;
    } else if constexpr (get_form == AdapterGet::c_string) {
      return ConvertedValue::is_view && compiles<Stores, Member, Key, const Gets<Adapter>&>;
    } else {
      return !is_set && ConvertedValue::is_view && compiles<Stores, Member, Key, Value&>;
    }
  }

  template <class Member>
  static std::int64_t store_from(void* adapter, std::int64_t key, std::int64_t source) {
    std::int64_t result = 0;
    with_value(adapter, source, [&](auto&& found) {
      result =
          store<Member>(adapter, ConvertedKey(key).get(), std::forward<decltype(found)>(found));
    });
    return result;
  }

  static void bind_entries(AdapterCalls& calls) {
    namespace stores = adapter_stores;
    calls.set = bound_store<stores::set>();
    calls.set_2 = bound_store<stores::set_2>();
    if (calls.set_2.call != nullptr) calls.set_3 = bound_store<stores::set_3>();
    if (calls.set_3.call != nullptr) calls.set_4 = bound_store<stores::set_4>();
    calls.insert = bound_store<stores::insert>();
    if constexpr (!is_set && std::is_integral<Value>::value)
      calls.update = bound_store<stores::update>();
    static_assert(is_set || compiles<Stores, stores::set, Key, Value> ||
                      compiles<Stores, stores::insert, Key, Value>,
                  "tablefuzz: set and insert must take their arguments by value or by const "
                  "reference");
    if constexpr (gets) {
      calls.get_form = get_form;
      calls.get = get;
      if constexpr (takes_own_value<stores::set>()) calls.set.call_from = store_from<stores::set>;
      if constexpr (takes_own_value<stores::insert>())
        calls.insert.call_from = store_from<stores::insert>;
    }
    if constexpr (compiles<Erases, Adapter>) {
      calls.erase_counts = std::is_integral<Erases<Adapter>>::value;
      calls.erase = erase<Adapter>;
    }
  }

  template <class A>
  static std::int64_t erase(void* adapter, std::int64_t key) {
    if constexpr (std::is_integral<Erases<A>>::value) {
      return static_cast<std::int64_t>(table(adapter).erase(ConvertedKey(key).get()));
    } else {
      table(adapter).erase(ConvertedKey(key).get());
      return 0;
    }
  }

  template <class A>
  static std::int64_t erase_if(void* adapter, AdapterVisit& visit) {
    Callback callback{&visit};
    if constexpr (std::is_same<ErasesIf<A>, std::size_t>::value) {
      return static_cast<std::int64_t>(table(adapter).erase_if(callback));
    } else {
      table(adapter).erase_if(callback);
      return 0;
    }
  }

  static void bind_traversals(AdapterCalls& calls) {
    if constexpr (compiles<Walks, Adapter>) {
      calls.for_each = [](void* adapter, AdapterVisit& visit) {
        Callback callback{&visit};
        table(adapter).for_each(callback);
      };
    }
    if constexpr (compiles<ErasesIf, Adapter>) {
      calls.erase_if_counts = std::is_same<ErasesIf<Adapter>, std::size_t>::value;
      calls.erase_if = erase_if<Adapter>;
    }
    if constexpr (compiles<Scans, Adapter>) {
      calls.scan = [](void* adapter, std::uint64_t cursor, AdapterVisit& visit) {
        Callback callback{&visit};
        return static_cast<std::uint64_t>(table(adapter).scan(cursor, callback));
      };
    }
  }

  static void bind_whole_table(AdapterCalls& calls) {
    using std::size_t;
    if constexpr (compiles<Sizes, Adapter>)
      calls.size = [](void* adapter) { return static_cast<size_t>(table(adapter).size()); };
    if constexpr (compiles<HasMaxSize, Adapter>)
      calls.max_size = [](void* adapter) { return static_cast<size_t>(table(adapter).max_size()); };
    if constexpr (compiles<HasCapacity, Adapter>)
      calls.capacity = [](void* adapter) { return static_cast<size_t>(table(adapter).capacity()); };
    if constexpr (compiles<Clears, Adapter>)
      calls.clear = [](void* adapter) { table(adapter).clear(); };
    if constexpr (compiles<Reserves, Adapter>)
      calls.reserve = [](void* adapter, size_t count) { table(adapter).reserve(count); };
    calls.largest_count = largest_count<ReservesAny>();
    if constexpr (compiles<Maintains, Adapter>)
      calls.maintain = [](void* adapter, size_t count) { table(adapter).maintain(count); };
    if constexpr (compiles<Copies, Adapter>)
      calls.copy_from = [](void* adapter, void* other) { table(adapter).copy_from(table(other)); };
    if constexpr (compiles<Audits, Adapter>)
      calls.audit = [](void* adapter) { return static_cast<const char*>(table(adapter).audit()); };
    static_assert(compiles<Loads, Adapter> || !compiles<Saves, Adapter>,
                  "tablefuzz: it has save(), but no load that takes what that returns");
    if constexpr (compiles<Loads, Adapter>) {
      calls.reload = [](void* adapter, AdapterObject& loaded) {
        auto bytes = table(adapter).save();
        table(construct_adapter(loaded)).load(bytes);
      };
    }
  }
};

}  // namespace tablefuzz::detail
TABLEFUZZ_DETAIL_END_CXX14
