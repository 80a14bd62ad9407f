// Tells whether one of the user's operations takes its table or its model by value. It would then
// change a copy, and test nothing. Adapters use this file too, so it is C++14.
//
// Overload resolution takes a volatile object to match a parameter of its class by value, but no
// reference that lacks `volatile`. So the operation is offered one, beside a worse overload that
// takes anything there. Its template arguments are given, so that `auto&` cannot deduce `volatile`
// and compile its body for that.
#pragma once

#include <type_traits>

#include "tablefuzz/subjects/map/values.h"

TABLEFUZZ_DETAIL_BEGIN_CXX14
namespace tablefuzz::detail::own {

struct AnyArgument {
  template <class T>
  AnyArgument(volatile T& object);  // NOLINT(google-explicit-constructor)
};
struct NoMatch {};

template <class Argument>
using FallbackParameter =
    std::conditional_t<std::is_volatile<std::remove_reference_t<Argument>>::value, AnyArgument,
                       Argument>;

template <class Operation, class... Arguments>
struct Offered {
  struct Overloads : Operation {
    using Operation::operator();
    template <class...>
    NoMatch operator()(FallbackParameter<Arguments>...) const;
  };
  template <class... Given>
  static auto call(int /*preferred*/, List<Given...> /*given*/)
      -> decltype(std::declval<Overloads&>().template operator()<Given...>(
          std::declval<Arguments>()...));
  template <class Given>
  static void call(long /*otherwise*/, Given /*given*/);

  // Whether the operation matches the arguments, if its template arguments begin with these.
  template <class... Given>
  static constexpr bool matches() {
    return !std::is_same<decltype(call(0, List<Given...>())), NoMatch>::value;
  }
};

// The table's parameter may be `auto` or have its type, so the model's template argument is the
// second or the first.
template <class Operation, class Table, class Model, class Key, class Value>
constexpr bool takes_a_copy() {
  using Class = std::remove_cv_t<Operation>;
  if constexpr (std::is_class<Class>::value && !std::is_final<Class>::value) {
    using OfTable = Offered<Class, volatile Table&, Model&, Key, Value>;
    using OfModel = Offered<Class, Table&, volatile Model&, Key, Value>;
    // NOLINTNEXTLINE(misc-redundant-expression): the template arguments differ.
    return OfTable::template matches<Table>() || OfTable::template matches<Model&>() ||
           OfModel::template matches<Table&, Model>() || OfModel::template matches<Model>();
  } else {
    return false;
  }
}

}  // namespace tablefuzz::detail::own
TABLEFUZZ_DETAIL_END_CXX14
