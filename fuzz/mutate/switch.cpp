#include "tablefuzz/mutate/switch.h"

namespace tablefuzz::mutate {
namespace {

constinit std::size_t slip_that_is_on = SIZE_MAX;
constinit std::span<std::uint8_t> slip_marks;

}  // namespace

void mark_slips_in(std::span<std::uint8_t> marks) { slip_marks = marks; }

void switch_on(std::optional<std::size_t> slip) { slip_that_is_on = slip.value_or(SIZE_MAX); }

}  // namespace tablefuzz::mutate

bool tablefuzz_slip(unsigned number, int effect) noexcept {
  using namespace tablefuzz::mutate;
  if (number < slip_marks.size()) slip_marks[number] |= 1 << effect;
  return number == slip_that_is_on && effect == 1;
}
