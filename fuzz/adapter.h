// Makes a subject of a table of any shape, from a struct that wraps it:
//
//   struct Adapter {
//     void set(int key, int value);
//     std::optional<int> get(int key);
//     bool erase(int key);
//     template <class F> void for_each(F visit);  // visit(key, value) for each entry
//   };
//
// docs/adapters.md lists the members, and the types that keys and values may have. This header
// compiles as C++14 or later, with or without exceptions and RTTI.
#pragma once

#if __cplusplus < 201402L
#error "tablefuzz: an adapter needs -std=c++14 or later"
#endif

// An adapter may use these without including them.
#include <cstdint>
#include <optional>
#include <stdexcept>

#include "tablefuzz/hooks.h"
#include "tablefuzz/subjects/adapter/binding.h"

TABLEFUZZ_DETAIL_BEGIN_CXX14
namespace tablefuzz {

// Roles and Finder are for the source that tablefuzz generates: see TABLEFUZZ_DETAIL_CONSTANT and
// TABLEFUZZ_DETAIL_FINDER.
template <class Adapter, class... Roles, class Finder = detail::own::ByArguments>
std::unique_ptr<Subject> adapter_subject(const char* name, Finder /*finder*/ = {}) {
  constexpr bool stores = detail::compiles<detail::SetSignature, Adapter> ||
                          detail::compiles<detail::InsertSignature, Adapter>;
  static_assert(stores,
                "tablefuzz: it needs a public member set(key, value) or insert(key, value), "
                "neither a template nor overloaded");
  if constexpr (stores)
    return detail::AdapterBinding<Adapter>::template subject<Finder, Roles...>(name);
  return nullptr;
}

}  // namespace tablefuzz
TABLEFUZZ_DETAIL_END_CXX14
