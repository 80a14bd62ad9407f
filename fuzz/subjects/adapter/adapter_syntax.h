// How an adapter's keys, values and hooks are written in a C++ reproducer.
#pragma once

#include "tablefuzz/subjects/adapter/adapter_table.h"

namespace tablefuzz::detail {

struct UsedHooks {
  bool hash;
  bool memory;
};

CppSyntax adapter_syntax(const AdapterTraits& traits, UsedHooks hooks, const CppNeeds& needs);

// The string that stands for a number under `elements plain`, and that function's source.
std::string plain_text(std::int64_t number);
extern const std::string_view plain_text_source;

}  // namespace tablefuzz::detail
