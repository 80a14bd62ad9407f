// Converts between numbers and the strings or other objects that stand for them.
#include <algorithm>
#include <memory>

#include "tablefuzz/script/settings.h"
#include "tablefuzz/subjects/map/mapped_memory.h"
#include "tablefuzz/subjects/map/values.h"

namespace tablefuzz::detail {

// A file of its own, since reproducers hold a copy.
#include "tablefuzz/subjects/map/text_of.inc"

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
  const NumberText expected(number, nul);
  return std::string_view(expected.letters, expected.size) == text ? number : damaged;
}

std::int64_t number_of_letters(Letters text, char nul) {
  return number_of_text({text.data, text.size}, nul);
}

std::uint64_t add_to_digest(std::uint64_t digest, std::int64_t number) {
  return mix(digest + 1) + static_cast<std::uint64_t>(number);
}

std::uint64_t digest_of_bytes(Letters bytes) {
  return std::hash<std::string_view>()({bytes.data, bytes.size});
}

Letters kept_text(std::int64_t number, char nul) {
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

// Each array holds numbers plus one, so that 0 means an empty place.
struct Numbering::Tables {
  static constexpr std::size_t most = 1 << 16;
  struct Slot {
    std::uint64_t digest;
    int number;
  };

  int classes[most];
  Slot slots[2 * most];  // open-addressed by digest
  int sorted[most];      // in place of `slots`, where there is an order
  int sorted_count;
};

// The result of a search: the number that gives an equal object, or else -1 and the index at which
// a new number belongs.
struct Numbering::Place {
  int number;
  std::size_t index;
  std::uint64_t digest;
};

namespace {

using Made = std::unique_ptr<void, void (*)(void*)>;

Made make_object(const Numbering::Operations& operations, int number) {
  return {operations.make(number), operations.destroy};
}

}  // namespace

Numbering::Place Numbering::find_in_order(const void* object) {
  const int* first = tables_->sorted;
  const int* last = first + tables_->sorted_count;
  const int* at = std::partition_point(first, last, [&](int held) {
    return operations_.less(make_object(operations_, held - 1).get(), object);
  });
  const bool found =
      at != last && !operations_.less(object, make_object(operations_, *at - 1).get());
  return {found ? *at - 1 : -1, static_cast<std::size_t>(at - first), 0};
}

Numbering::Place Numbering::find(const void* object) {
  if (tables_ == nullptr) {
    tables_ = mapped_array<Tables>(1);
    for (int number = 0; number < samples; ++number) class_of(number);
  }
  if (operations_.less != nullptr) return find_in_order(object);
  const std::uint64_t digest = operations_.digest(object);
  for (std::size_t index = mix(digest);; ++index) {
    index %= std::size(tables_->slots);
    const auto [held_digest, held] = tables_->slots[index];
    if (held == 0) return {-1, index, digest};
    if (held_digest == digest &&
        (operations_.same == nullptr ||
         operations_.same(make_object(operations_, held - 1).get(), object))) {
      return {held - 1, index, digest};
    }
  }
}

std::int64_t Numbering::with_sign(int number) const {
  const int half = 1 << (operations_.bits - 1);
  return (number ^ half) - half;
}

std::int64_t Numbering::class_of(std::int64_t given) {
  const auto number = static_cast<int>(given & ((1 << operations_.bits) - 1));
  if (tables_ != nullptr && tables_->classes[number] != 0) {
    return with_sign(tables_->classes[number] - 1);
  }
  Made object = make_object(operations_, number);
  const Place place = find(object.get());
  int& own_class = tables_->classes[number];
  if (place.number >= 0) return with_sign((own_class = tables_->classes[place.number]) - 1);

  if (operations_.less != nullptr) {
    int* at = tables_->sorted + place.index;
    int* last = tables_->sorted + tables_->sorted_count++;
    std::copy_backward(at, last, last + 1);
    *at = number + 1;
  } else {
    tables_->slots[place.index] = {place.digest, number + 1};
  }
  own_class = number + 1;
  for (int sample = 0; sample < samples && own_class == number + 1; ++sample) {
    if (samples_[sample] != nullptr && operations_.same(samples_[sample], object.get())) {
      own_class = sample + 1;
    }
  }
  if (operations_.same != nullptr && own_class == number + 1 && number < samples) {
    samples_[number] = object.release();
  }
  return with_sign(own_class - 1);
}

std::int64_t Numbering::number_of(const void* object) {
  const Place place = find(object);
  return place.number < 0 ? damaged : with_sign(tables_->classes[place.number] - 1);
}

}  // namespace tablefuzz::detail
