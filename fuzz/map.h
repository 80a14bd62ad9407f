// Makes a subject of any template or class shaped like a standard map or set.
//
//   std::unique_ptr<tablefuzz::Subject> tablefuzz::make_subject() {
//     return TABLEFUZZ_MAP(tsl::robin_map);  // or TABLEFUZZ_MAP(my::map<std::string, Point>)
//   }
//
// docs/maps.md says what is detected and what is checked, and subjects/map/instantiate.h how.
#pragma once

#include "tablefuzz/subjects/map/instantiate.h"

// A CMake target that links tablefuzz::testing defines this, since its build can leave out a kind
// that a map does not compile with.
#ifdef TABLEFUZZ_ALL_ELEMENTS
#define TABLEFUZZ_DETAIL_ELEMENTS                                                              \
  ::tablefuzz::Elements::plain, ::tablefuzz::Elements::owning, ::tablefuzz::Elements::strings, \
      ::tablefuzz::Elements::large, ::tablefuzz::Elements::throwing_move,                      \
      ::tablefuzz::Elements::copy_only
#else
#define TABLEFUZZ_DETAIL_ELEMENTS ::tablefuzz::Elements::plain, ::tablefuzz::Elements::owning
#endif

// Each is an expression of type std::unique_ptr<tablefuzz::Subject>. These two run a template on
// those kinds of elements, and a class on its own types.
#define TABLEFUZZ_MAP(...)                                             \
  (::tablefuzz::detail::map_subject<false, TABLEFUZZ_DETAIL_ELEMENTS>( \
      #__VA_ARGS__, TABLEFUZZ_DETAIL_NAME_LAMBDA(__VA_ARGS__)))
#define TABLEFUZZ_SET(...)                                            \
  (::tablefuzz::detail::map_subject<true, TABLEFUZZ_DETAIL_ELEMENTS>( \
      #__VA_ARGS__, TABLEFUZZ_DETAIL_NAME_LAMBDA(__VA_ARGS__)))

// These run a template on the kinds of tablefuzz::Elements that follow the name.
#define TABLEFUZZ_MAP_OF(name, ...) \
  (::tablefuzz::detail::map_subject<false, __VA_ARGS__>(#name, TABLEFUZZ_DETAIL_NAME_LAMBDA(name)))
#define TABLEFUZZ_SET_OF(name, ...) \
  (::tablefuzz::detail::map_subject<true, __VA_ARGS__>(#name, TABLEFUZZ_DETAIL_NAME_LAMBDA(name)))
