// entry.cpp defines the functions that libFuzzer, AFL++ and OSS-Fuzz call. A campaign controls them
// with these two.
#pragma once

#include "tablefuzz/sandbox/backend.h"

namespace tablefuzz {

// From now on the fuzzer's scripts go to `run`, and not to a BareTarget.
void take_over_entry(const GeneratorOptions& allowed, RunScript run);
// Whether the fuzzer has finished reading its corpus.
bool entry_has_mutated();

}  // namespace tablefuzz
