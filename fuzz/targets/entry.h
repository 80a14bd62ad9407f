// The functions that libFuzzer, AFL++ and OSS-Fuzz call are defined with these.
#pragma once

#include "tablefuzz/sandbox/backend.h"

namespace tablefuzz {

// Sends the fuzzer's scripts, each with its bytes, to `run` in place of checking them here.
void take_over_entry(const GeneratorOptions& allowed, RunScript run);
// Whether the fuzzer has finished reading its corpus.
bool entry_has_mutated();

}  // namespace tablefuzz
