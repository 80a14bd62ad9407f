// What a script fixes for its whole run.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tablefuzz {

enum class HashKind : std::uint8_t {
  good,        // the table's own hash, or a strong one where it takes ours
  identity,    // a key is its own hash
  constant,    // always `amount`
  few,         // 0 to `amount` - 1
  low_bits,    // the low `amount` bits are shared
  high_bits,   // the high `amount` bits are shared
  last_slots,  // the `amount` largest values, which mask or shift to the last slots
};

struct HashBehaviour {
  HashKind kind = HashKind::good;
  std::uint32_t amount = 0;
  friend bool operator==(const HashBehaviour&, const HashBehaviour&) = default;
};

struct HashKindInfo {
  std::string_view name;
  std::uint32_t least_amount;
  std::uint32_t most_amount;  // 0 where the kind takes no amount
};

// Indexed by HashKind.
inline constexpr std::array<HashKindInfo, 7> hash_kinds{{{"good", 0, 0},
                                                         {"identity", 0, 0},
                                                         {"constant", 0, 0xffffffff},
                                                         {"few", 1, 65536},
                                                         {"low-bits", 1, 63},
                                                         {"high-bits", 1, 63},
                                                         {"last-slots", 1, 65536}}};

// A bijection of 64 bits in which each input bit reaches every output bit.
constexpr std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// The hash of the key whose fingerprint is `key`. Hashers that differ in `salt` disagree.
constexpr std::uint64_t hash_of(HashBehaviour hash, std::uint64_t key, std::uint64_t salt = 0) {
  const std::uint64_t mixed = mix(key + (salt + 1) * 0x9e3779b97f4a7c15);
  switch (hash.kind) {
    case HashKind::good: break;
    case HashKind::identity: return key + salt;
    case HashKind::constant: return hash.amount + salt;
    case HashKind::few: return mixed % hash.amount;
    case HashKind::low_bits: return mixed << hash.amount;
    case HashKind::high_bits: return mixed >> hash.amount;
    case HashKind::last_slots: return ~(mixed % hash.amount);
  }
  return mixed;
}

// The key and value types that a map template is run on.
enum class Elements : std::uint8_t {
  plain,
  owning,
  move_only,
  strings,        // std::string
  large,          // values that are large, and aligned to 128 bytes
  throwing_move,  // as owning, but a move is not noexcept
  copy_only,      // as owning, but a move copies
};
inline constexpr std::array<std::string_view, 7> elements_names{
    "plain", "owning", "move-only", "strings", "large", "throwing-move", "copy-only"};

// The kind whose types these elements have. Copy-only elements differ from it only at run time.
constexpr Elements compiled_as(Elements kind) {
  return kind == Elements::copy_only ? Elements::throwing_move : kind;
}

inline constexpr std::uint32_t max_modulus = 1'000'000;

// The class of keys that an equality with this modulus (0 for none) puts `key` in.
constexpr std::int64_t key_class(std::int64_t key, std::uint32_t modulus) {
  return modulus == 0 ? key : static_cast<std::int64_t>(static_cast<std::uint64_t>(key) % modulus);
}

// Settings::fresh_memory fills only this much of a block, so that a large one stays untouched.
inline constexpr std::size_t most_filled_bytes = std::size_t{1} << 20;

// A subject that cannot follow a setting runs with its default.
struct Settings {
  HashBehaviour hash;
  Elements elements = Elements::plain;
  // Integer keys are equal when their key_class is. This gives the equality a state to lose.
  std::uint32_t modulus = 0;
  // The two tables' allocators compare unequal.
  bool unequal_allocators = false;
  // Compare the whole table with the model only now and then. That is faster, and the extra lookups
  // do not disturb a table that caches something between calls.
  bool compare_rarely = false;
  // The byte that newly allocated memory holds, other than calloc's. Without one, memory holds what
  // the allocator leaves in it.
  std::optional<std::uint8_t> fresh_memory = {};

  friend bool operator==(const Settings&, const Settings&) = default;
};

}  // namespace tablefuzz
