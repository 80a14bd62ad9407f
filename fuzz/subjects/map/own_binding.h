// Binds the user's hooks to a map's instantiation.
#pragma once

#include "tablefuzz/subjects/map/own_subject.h"

namespace tablefuzz::detail {

// One type for the lambda that holds a map's name (binding.h), and for those of a Finder
// (own_lookup.h). All are written where the user names the map.
template <class... Lambdas>
struct JoinedLambdas : Lambdas... {
  using Lambdas::operator()...;
};
template <class... Lambdas>
JoinedLambdas<Lambdas...> joined_lambdas(Lambdas... /*lambdas*/) {
  return {};
}

// A is the map's Abilities. A hook is written for numbers, or for a class's own types, and so is
// not given our other kinds of elements.
template <class A, class Finder, class Kindred = typename A::Map>
constexpr OwnHooks hooks_of() {
  if constexpr (A::elements == Elements::plain) {
    constexpr OwnModel model = A::is_set ? (A::repeats_keys ? OwnModel::multiset : OwnModel::set)
                                         : (A::repeats_keys ? OwnModel::multimap : OwnModel::map);
    OwnHooks hooks = own_hooks<typename A::Map, typename A::KeyNumbers, typename A::ValueNumbers,
                               model, Finder, Kindred>();
    hooks.has_key_equal = requires(const typename A::Key& key) {
      (typename A::Map::key_equal()(key, key));
    };
    return hooks;
  } else {
    OwnHooks hooks;
    hooks.needs_plain =
        own::is_named<Finder, own::Audit>() || own::is_named<Finder, own::Operations>();
    return hooks;
  }
}

}  // namespace tablefuzz::detail
