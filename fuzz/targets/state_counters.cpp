#include "tablefuzz/targets/entry.h"

namespace tablefuzz {
namespace {

// libFuzzer finds the section by its name, clears it before each run and reads it after.
[[gnu::section("__libfuzzer_extra_counters"), gnu::used]] alignas(64) StateCounters extra_counters;

}  // namespace

StateCounters& state_counters() { return extra_counters; }

}  // namespace tablefuzz
