#include "tablefuzz/sandbox/backend.h"

namespace tablefuzz {

GeneratorOptions generator_options_for(const Plan& plan) {
  const Contract& contract = plan.contract;
  return {.verbs = contract.verbs,
          .styles = contract.styles,
          .lua_values = contract.lua_rules(),
          .objects = contract.objects,
          .hashes = contract.follows_hash,
          .modulus = contract.follows_modulus,
          .unequal_allocators = contract.follows_allocators,
          .elements = contract.elements,
          .repeated_keys = contract.repeated_keys,
          .ways_to_set = contract.ways_to_set};
}

}  // namespace tablefuzz
