// Sixteen bytes that describe fifteen slots, and two ways to search them all at once.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace luatable::detail {

// Any other value marks a live slot, and is a byte of its key's hash. It is not a character type,
// so that the compiler need not fear that writing one changes anything else.
enum class Tag : std::uint8_t { unused = 0, cleared = 1 };

constexpr bool is_live(Tag tag) noexcept { return tag > Tag::cleared; }

// A tag in each of four bytes, which is the quickest thing to spread over a whole register.
using TagPattern = std::uint32_t;

constexpr TagPattern pattern_of(Tag tag) noexcept {
  return static_cast<TagPattern>(tag) * 0x0101'0101U;
}

// What a group knows of a hash: seven copies of its tag, then its overflow bit. That is the shape
// of a group's last eight bytes, so that one comparison can test both.
class Fingerprint {
 public:
  constexpr Fingerprint() noexcept = default;
  constexpr Fingerprint(Tag tag, unsigned overflow_bit) noexcept
      : pattern_(pattern_of(tag)), tail_(pattern_ >> 8 | overflow_bit << 24) {}

  constexpr TagPattern pattern() const noexcept { return pattern_; }
  constexpr std::uint8_t overflow_bit() const noexcept {
    return static_cast<std::uint8_t>(tail_ >> 24);
  }

 private:
  TagPattern pattern_ = 0;
  std::uint32_t tail_ = 0;
};

static_assert(sizeof(Fingerprint) == 8);

// By the top byte of a hash. The two bytes that are not live tags borrow others.
inline constexpr auto fingerprints = [] {
  std::array<Fingerprint, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    const auto own = static_cast<Tag>(byte);
    table[byte] = {is_live(own) ? own : static_cast<Tag>(byte + 8), 1U << byte % 8};
  }
  return table;
}();

constexpr const Fingerprint& fingerprint_of(std::uint64_t hash) noexcept {
  return fingerprints[hash >> 56];
}

// Bit i stands for slot i of a group.
using Lanes = std::uint32_t;

// The lowest lane, of which there must be one.
inline std::size_t first_lane(Lanes lanes) noexcept {
  return static_cast<unsigned>(__builtin_ctz(lanes));
}

// Removes the lowest lane and returns it.
inline std::size_t take_lane(Lanes& lanes) noexcept {
  const std::size_t lane = first_lane(lanes);
  lanes &= lanes - 1;
  return lane;
}

struct Group {
  static constexpr std::size_t width = 15;
  static constexpr Lanes all_lanes = (Lanes{1} << width) - 1;
  static constexpr Lanes overflow_lane = Lanes{1} << width;  // Stands for the overflow byte.

  enum class Overflow : std::uint8_t {};

  std::array<Tag, width> tags{};
  // A key that finds the group full sets one of these bits, chosen by its hash, and goes on.
  Overflow overflow{};

  bool overflowed(std::uint64_t hash) const noexcept {
    return (static_cast<std::uint8_t>(overflow) & fingerprint_of(hash).overflow_bit()) != 0;
  }
  void set_overflowed(std::uint64_t hash) noexcept {
    overflow = static_cast<Overflow>(static_cast<std::uint8_t>(overflow) |
                                     fingerprint_of(hash).overflow_bit());
  }
};

static_assert(sizeof(Group) == 16);

// Eight tags at a time in an ordinary register.
class PortableMatcher {
 public:
  static Lanes equal(const Group& group, TagPattern pattern) noexcept {
    const std::uint64_t wide = std::uint64_t{pattern} << 32 | pattern;
    return combine(load(group, 0) ^ wide, load(group, second_half) ^ wide);
  }
  // The lanes with this hash's tag, and the overflow lane if its overflow bit is set.
  static Lanes match(const Group& group, std::uint64_t hash) noexcept {
    return equal(group, fingerprint_of(hash).pattern()) |
           (group.overflowed(hash) ? Group::overflow_lane : 0);
  }
  // Unused or cleared.
  static Lanes available(const Group& group) noexcept {
    return combine(load(group, 0) & ~low_bits, load(group, second_half) & ~low_bits);
  }
  static void set(Group& group, std::size_t lane, TagPattern pattern) noexcept {
    group.tags[lane] = static_cast<Tag>(pattern & 0xFF);
  }

 private:
  static constexpr std::size_t second_half = Group::width - 8;  // The halves share one tag.
  static constexpr std::uint64_t low_bits = 0x0101'0101'0101'0101;
  static constexpr std::uint64_t high_bits = low_bits << 7;

  static std::uint64_t load(const Group& group, std::size_t first) noexcept {
    std::uint64_t word = 0;
    for (std::size_t i = 0; i < 8; ++i)
      word |= static_cast<std::uint64_t>(group.tags[first + i]) << 8 * i;
    return word;
  }
  static Lanes zero_bytes(std::uint64_t word) noexcept {
    const std::uint64_t zeros = ~(((word & ~high_bits) + ~high_bits) | word) & high_bits;
    // The product gathers the top bit of each byte in the top byte.
    return static_cast<Lanes>(zeros * 0x0002'0408'1020'4081 >> 56);
  }
  static Lanes combine(std::uint64_t first, std::uint64_t second) noexcept {
    return zero_bytes(first) | zero_bytes(second) << second_half;
  }
};

#ifdef __SSE2__
class Sse2Matcher {
 public:
  static Lanes equal(const Group& group, TagPattern pattern) noexcept {
    return lanes(_mm_cmpeq_epi8(load(group), _mm_set1_epi32(static_cast<int>(pattern))));
  }
  static Lanes match(const Group& group, std::uint64_t hash) noexcept {
    // Fifteen copies of the tag, then the overflow bit.
    const __m128i wanted =
        _mm_shuffle_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(&fingerprint_of(hash))),
                          _MM_SHUFFLE(1, 0, 0, 0));
    // The other seven overflow bits do not count.
    const __m128i compared = _mm_or_si128(wanted, _mm_set_epi32(0x00FF'FFFF, -1, -1, -1));
    const __m128i matches = _mm_cmpeq_epi8(_mm_and_si128(load(group), compared), wanted);
    return static_cast<Lanes>(_mm_movemask_epi8(matches));
  }
  static Lanes available(const Group& group) noexcept {
    return lanes(_mm_cmpeq_epi8(_mm_subs_epu8(load(group), _mm_set1_epi8(1)), _mm_setzero_si128()));
  }
  // Writes the whole group: the next insertion's wide load would have to wait for a one-byte store.
  static void set(Group& group, std::size_t lane, TagPattern pattern) noexcept {
    static constexpr std::array<std::uint8_t, 32> window{0, 0, 0, 0, 0, 0, 0, 0,
                                                         0, 0, 0, 0, 0, 0, 0, 0xFF};
    const __m128i chosen = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&window[15 - lane]));
    const __m128i tag = _mm_and_si128(chosen, _mm_set1_epi32(static_cast<int>(pattern)));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(&group),
                     _mm_or_si128(tag, _mm_andnot_si128(chosen, load(group))));
  }

 private:
  static __m128i load(const Group& group) noexcept {
    return _mm_loadu_si128(reinterpret_cast<const __m128i*>(&group));
  }
  static Lanes lanes(__m128i matches) noexcept {
    return static_cast<Lanes>(_mm_movemask_epi8(matches)) & Group::all_lanes;
  }
};

using NativeMatcher = Sse2Matcher;
#else
using NativeMatcher = PortableMatcher;
#endif

}  // namespace luatable::detail
