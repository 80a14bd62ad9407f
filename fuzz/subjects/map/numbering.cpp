// From an object back to its number, and from a number to one whose key collides.
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "mapped_memory.h"
#include "tablefuzz/detail/map/instantiation.h"

namespace tablefuzz::detail {

// Each holds numbers plus one, so that 0 is none.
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

// The number that gives an equal object, or else -1 and where a new one belongs.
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

namespace {

// A key collides if (hash >> shift & mask) == bits. More than 8 bits would take too long to find.
struct Target {
  int shift = 0;
  std::uint64_t mask = 0;
  std::uint64_t bits = 0;
};

Target target_of(HashBehaviour wanted) {
  const int shared = static_cast<int>(std::min(wanted.amount, 8U));
  // The bits that are left free give about `amount` hashes.
  const std::uint64_t all_but_few = 256 - std::min(std::bit_floor(wanted.amount | 1), 128U);
  switch (wanted.kind) {
    case HashKind::good:
    case HashKind::identity: break;
    case HashKind::constant: return {0, 255, wanted.amount & 255};
    case HashKind::few: return {0, all_but_few, 0};
    case HashKind::low_bits: return {0, (1U << shared) - 1, 0};
    case HashKind::high_bits: return {64 - shared, (1U << shared) - 1, 0};
    case HashKind::last_slots: return {0, all_but_few, all_but_few};
  }
  return {};
}

// A number's search starts at a block of its own, away from the extremes that tables reserve.
constexpr int block_size = 256;
constexpr int most_tries = 16 * block_size;
std::uint64_t block_count(int bits) { return (std::uint64_t{1} << (std::min(bits, 40) - 9)) - 20; }

}  // namespace

std::int64_t KeyChooser::choose(std::int64_t number) const {
  const HashBehaviour wanted = Environment::current().settings().hash;
  if (hash == nullptr || wanted.kind == HashKind::good) return number;
  struct Remembered {
    const KeyChooser* chooser;
    HashBehaviour wanted;
    std::int64_t number;
    std::int64_t chosen;
  };
  constexpr std::size_t count = 1 << 16;
  thread_local auto* const cache = mapped_array<Remembered>(count);
  Remembered& last =
      cache[(mix(wanted.amount * 8 + static_cast<int>(wanted.kind)) + number) % count];
  if (last.chooser != this || last.wanted != wanted || last.number != number) {
    last = {this, wanted, number, choose(number, wanted)};
  }
  return last.chosen;
}

std::int64_t KeyChooser::choose(std::int64_t number, HashBehaviour wanted) const {
  const Target target = target_of(wanted);
  const auto collides = [&](std::int64_t candidate) {
    return (hash(candidate) >> target.shift & target.mask) == target.bits;
  };
  if (hash == nullptr || target.mask == 0 || collides(number)) return number;
  const auto start = static_cast<std::int64_t>(number % block_count(bits) + 1) * block_size;
  for (std::int64_t candidate = start; candidate < start + most_tries; ++candidate) {
    if (collides(candidate)) return candidate;
  }
  return number;
}

std::string KeyChooser::cpp_statements(HashBehaviour wanted) const {
  const Target target = target_of(wanted);
  if (hash == nullptr || target.mask == 0) return "";
  return fmt::format(
      "  auto collides = [&](long n) {{ return (std::size_t({}()(make(n))) >> {} & {}) == {}; }};\n"
      "  for (long start = (n % {}UL + 1) * {}, next = start; next < start + {} && !collides(n); "
      "++next)\n"
      "    if (collides(next)) n = next;\n",
      type_name(hasher), target.shift, target.mask, target.bits, block_count(bits), block_size,
      most_tries);
}

}  // namespace tablefuzz::detail
