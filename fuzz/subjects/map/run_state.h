// What the functors of the run depend on, besides its script. Any thread may call them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tablefuzz::detail {

struct FunctorState {
  int default_salt = 0;
  // The equality with salt 1 has a modulus of its own: the script's, plus one.
  bool moduli_differ = false;
  std::size_t (*default_hash)(std::int64_t key) = nullptr;
};
inline constinit FunctorState functor_state;

// The modulus of a functor with this salt, under a script with that one. 0 is none.
constexpr std::uint32_t modulus_for(int salt, std::uint32_t modulus, bool moduli_differ) {
  if (modulus == 0 || salt > 1) return 0;
  return modulus + (salt == 1 && moduli_differ ? 1 : 0);
}

}  // namespace tablefuzz::detail
