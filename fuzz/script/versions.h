// What each version of the script forms holds. In bytes, codes are taken modulo these counts, so
// they belong to the version and not to the enums: a later verb must not change what a saved byte
// means.
#pragma once

#include "tablefuzz/script/script.h"

namespace tablefuzz::detail {

struct Version {
  int number;
  unsigned verbs;
  unsigned elements;
  Style styles;
  int threads;
  bool has_fresh_memory;
};

inline constexpr Version version_1{1, 53, 3, 0x3f, 0, false};
inline constexpr Version version_2{2, 90, 7, 0x3ff, 8, false};
inline constexpr Version version_3{3, 91, 7, 0x3ff, 8, true};
// Each holds all that those before it do.
inline constexpr std::array versions{version_1, version_2, version_3};
inline constexpr unsigned datum_kinds = 7;
inline constexpr unsigned hash_kind_count = 7;

static_assert(verb_count == version_3.verbs && elements_names.size() == version_3.elements &&
                  1 << style::names.size() == version_3.styles + 1 &&
                  limits::threads == version_3.threads && hash_kinds.size() == hash_kind_count,
              "an addition needs a new version, read beside these");

}  // namespace tablefuzz::detail
