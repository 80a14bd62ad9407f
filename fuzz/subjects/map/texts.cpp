// The strings that stand for numbers. A reproducer holds a copy of the first two functions.
#include <algorithm>
#include <cstdlib>

#include "tablefuzz/subjects/map/mapped_memory.h"
#include "tablefuzz/subjects/map/values.h"

namespace tablefuzz::detail {

// Short strings hold up to 15 bytes in libstdc++, and 22 in libc++. The padding is longer than the
// part of a key that a lazy table looks at.
std::string text_of(std::int64_t number, char nul) {
  const char* padding = "the-same-long-run-of-bytes-in-many-different-keys";
  std::string digits = number == 0 ? "" : std::to_string(number);
  const int kind = static_cast<int>(number & 15);
  if (kind % 8 == 3) digits.insert(0, 1, nul);
  if (kind % 8 == 5) digits.insert(0, padding);
  if (kind % 8 == 6) digits.append(padding);
  if (kind % 8 == 7) digits.append("\xc3\xa9");
  const std::size_t size = kind == 4 ? 15 : kind == 8 ? 16 : kind == 10 ? 22 : kind == 12 ? 23 : 0;
  if (digits.size() < size) digits.resize(size, '.');
  return digits;
}

static std::int64_t number_in(std::string_view text) {
  std::uint64_t number = 0;
  bool negative = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] < '0' || text[at] > '9') continue;
    if (number == 0) negative = at > 0 && text[at - 1] == '-';
    number = number * 10 + (text[at] - '0');
  }
  return static_cast<std::int64_t>(negative ? 0 - number : number);
}

std::int64_t number_of_text(std::string_view text, char nul) {
  const std::int64_t number = number_in(text);
  return text_of(number, nul) == text ? number : damaged;
}

std::string_view kept_text(std::int64_t number, char nul) {
  struct Kept {
    char letters[63];
    std::uint8_t size;
  };
  constexpr std::size_t count = 1 << 16;
  static Kept* const all = mapped_array<Kept>(2 * count);
  Kept& kept = all[(nul == '\0' ? 0 : count) + static_cast<std::uint16_t>(number)];
  if (kept.size == 0) {
    const std::string text = text_of(static_cast<std::int16_t>(number), nul);
    std::copy(text.begin(), text.end(), kept.letters);
    kept.size = static_cast<std::uint8_t>(text.size());
  }
  return {kept.letters, kept.size};
}

}  // namespace tablefuzz::detail
