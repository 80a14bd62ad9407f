// Linked into a subject's program, with the linker's --wrap, this switches off one part of the
// search. The shipped programs have no such switch.
#include <cstdlib>

#include "ablations.h"
#include "tablefuzz/sandbox/linked_backend.h"
#include "tablefuzz/script/bytes.h"
#include "tablefuzz/search/generate/long_scripts.h"

using tablefuzz::LongScripts;
using tablefuzz::Script;

extern "C" {
std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most_bytes);
int __real_LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
std::size_t __real_LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                           std::size_t most_bytes, unsigned seed);
std::size_t __real_LLVMFuzzerCustomCrossOver(const std::uint8_t* first, std::size_t first_size,
                                             const std::uint8_t* second, std::size_t second_size,
                                             std::uint8_t* out, std::size_t most_bytes,
                                             unsigned seed);
}
Script* real_next_long_script(LongScripts* scripts) asm("__real_" NEXT_LONG_SCRIPT);
Script* wrapped_next_long_script(LongScripts* scripts) asm("__wrap_" NEXT_LONG_SCRIPT);

namespace {

bool is_off(std::string_view part) {
  static const char* const chosen = std::getenv(bench::ablation_variable);
  return chosen != nullptr && chosen == part;
}

// libFuzzer's own mutations, kept off the magic number and the version, which it could only break.
std::size_t mutate_bytes(std::uint8_t* data, std::size_t size, std::size_t most_bytes) {
  constexpr std::size_t header = 5;
  if (size <= header) size = tablefuzz::encode({}).copy(reinterpret_cast<char*>(data), most_bytes);
  return header + LLVMFuzzerMutate(data + header, size - header, most_bytes - header);
}

}  // namespace

// They are generated as operations too, so they would stand in for a mutator that is off.
Script* wrapped_next_long_script(LongScripts* scripts) {
  return is_off("long-scripts") || is_off("mutator") ? nullptr : real_next_long_script(scripts);
}

extern "C" int __wrap_LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const int result = __real_LLVMFuzzerTestOneInput(data, size);
  if (is_off("counters")) tablefuzz::state_counters().fill(0);
  return result;
}

extern "C" std::size_t __wrap_LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                                      std::size_t most_bytes, unsigned seed) {
  if (is_off("mutator")) return mutate_bytes(data, size, most_bytes);
  return __real_LLVMFuzzerCustomMutator(data, size, most_bytes, seed);
}

extern "C" std::size_t __wrap_LLVMFuzzerCustomCrossOver(const std::uint8_t* first,
                                                        std::size_t first_size,
                                                        const std::uint8_t* second,
                                                        std::size_t second_size, std::uint8_t* out,
                                                        std::size_t most_bytes, unsigned seed) {
  // Size 0 sends libFuzzer to another mutation. Its own crossover is among those.
  if (is_off("mutator")) return 0;
  return __real_LLVMFuzzerCustomCrossOver(first, first_size, second, second_size, out, most_bytes,
                                          seed);
}
