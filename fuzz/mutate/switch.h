// The switches of the planted slips, and the record of which slips a script reaches.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

// Planted code calls this each time that it comes to a slip, and makes the slip if it returns true.
// `effect` is 0 if the slip would give the original's value this time, 1 if it may give another,
// and 2 if it does not fit the types of its operands.
extern "C" bool tablefuzz_slip(unsigned number, int effect) noexcept;

namespace tablefuzz::mutate {

// A slip's mark has a bit for each effect that has been seen.
inline constexpr std::uint8_t gave_same_value = 1 << 0;
inline constexpr std::uint8_t gave_other_value = 1 << 1;
inline constexpr std::uint8_t did_not_fit = 1 << 2;

// From now on, each slip is marked in its byte of `marks`.
void mark_slips_in(std::span<std::uint8_t> marks);
// At most one slip is on, in this process and in those that it forks from now on.
void switch_on(std::optional<std::size_t> slip);

}  // namespace tablefuzz::mutate
