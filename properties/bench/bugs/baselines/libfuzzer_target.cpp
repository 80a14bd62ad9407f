// The first baseline: a libFuzzer target that decodes its bytes into steps.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>

#include "differential.h"
#include "meter.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace baseline;
  Meter& counts = meter();
  counts.begin_run();
  FuzzedDataProvider input(data, size);
  const auto hashing = input.ConsumeEnum<Hashing>();
  const auto test = make_differential(hashing, input.ConsumeBool() && !counts.integers_only);
  while (input.remaining_bytes() > 0) {
    Step step;
    step.action = input.ConsumeIntegral<std::uint8_t>();
    const auto flags = input.ConsumeIntegral<std::uint8_t>();
    step.on_second = (flags & 0x80) != 0;
    step.key_type = flags & 0x07;
    // Most keys are small, so that they recur.
    step.key = (flags & 0x60) == 0x60 ? input.ConsumeIntegral<std::int16_t>()
                                      : input.ConsumeIntegralInRange<std::int16_t>(0, 31);
    step.amount = input.ConsumeIntegral<std::uint8_t>();
    counts.count_operation();
    if (!test->apply(step)) std::abort();
  }
  if (!test->contents_agree()) std::abort();
  return 0;
}
