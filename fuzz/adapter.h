// Makes a subject of a table of any shape, from a struct that wraps it:
//
//   struct Adapter {
//     void set(int key, int value);
//     std::optional<int> get(int key);
//     bool erase(int key);
//     template <class F> void for_each(F visit);  // visit(key, value) for each entry
//   };
//
// docs/adapters.md lists the optional members, and the types that keys and values may have.
#pragma once

#include "tablefuzz/hooks.h"
#include "tablefuzz/subjects/adapter/adapter_table.h"

namespace tablefuzz {

template <class Adapter>
std::unique_ptr<Subject> adapter_subject(const char* name) {
  constexpr bool sets = requires { detail::signature(&Adapter::set); };
  static_assert(
      sets, "tablefuzz: it needs one member set(key, value), neither a template nor overloaded");
  if constexpr (sets) return detail::AdapterTable<Adapter>::subject(name);
  return nullptr;
}

}  // namespace tablefuzz
