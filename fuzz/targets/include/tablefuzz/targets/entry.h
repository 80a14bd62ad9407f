// The functions that libFuzzer, AFL++ and OSS-Fuzz call are defined with these.
#pragma once

#include "tablefuzz/check/run.h"
#include "tablefuzz/search/generator_options.h"

namespace tablefuzz {

// Runs a script, and may first edit it. Its byte form comes too, if that is at hand.
using RunScript = std::function<void(Script& script, std::string_view bytes)>;

GeneratorOptions generator_options_for(const Plan& plan);

// Where the table states of a run go, for libFuzzer to read beside its own counters.
StateCounters& state_counters();

// Sends the fuzzer's scripts, each with its bytes, to `run` in place of checking them here.
void take_over_entry(const GeneratorOptions& allowed, RunScript run);
// Whether the fuzzer has finished reading its corpus.
bool entry_has_mutated();

}  // namespace tablefuzz
