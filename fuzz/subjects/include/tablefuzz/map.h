// Makes a subject of any class template shaped like std::unordered_map or std::unordered_set.
//
//   std::unique_ptr<tablefuzz::Subject> tablefuzz::make_subject() {
//     return TABLEFUZZ_MAP(tsl::robin_map);
//   }
//
// docs/maps.md says what is detected and what is checked.
#pragma once

#include "tablefuzz/detail/map_flavour.h"

// Each is an expression of type std::unique_ptr<tablefuzz::Subject>. These two run the template on
// plain integers and on owning elements.
#define TABLEFUZZ_MAP(name) \
  TABLEFUZZ_MAP_OF(name, ::tablefuzz::Elements::plain, ::tablefuzz::Elements::owning)
#define TABLEFUZZ_SET(name) \
  TABLEFUZZ_SET_OF(name, ::tablefuzz::Elements::plain, ::tablefuzz::Elements::owning)

// These run it on the kinds of tablefuzz::Elements that follow the name.
#define TABLEFUZZ_MAP_OF(name, ...) \
  (::tablefuzz::detail::map_subject<false, __VA_ARGS__>(#name, TABLEFUZZ_DETAIL_NAMER(name)))
#define TABLEFUZZ_SET_OF(name, ...) \
  (::tablefuzz::detail::map_subject<true, __VA_ARGS__>(#name, TABLEFUZZ_DETAIL_NAMER(name)))
