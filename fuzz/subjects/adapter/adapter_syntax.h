// How an adapter's keys, values and hooks are written in a C++ reproducer.
#pragma once

#include "tablefuzz/subject/source.h"
#include "tablefuzz/subjects/adapter/calls.h"

namespace tablefuzz::detail {

struct UsedHooks {
  bool hash;
  bool memory;
};

CppSyntax adapter_syntax(const AdapterCalls& calls, UsedHooks hooks, const CppNeeds& needs);

// The string that stands for a number under `elements plain`, and that function's source.
std::string plain_text(std::int64_t number);
extern const std::string_view plain_text_source;

}  // namespace tablefuzz::detail
