#include "tablefuzz/check/projection.h"

#include <algorithm>

namespace tablefuzz {
namespace {

Datum narrowed(std::uint64_t number, int bits) {
  const int spare_bits = 64 - bits;
  return Datum::integer(static_cast<std::int64_t>(number << spare_bits) >> spare_bits);
}

}  // namespace

Datum project_key(Datum key, const Contract& contract) {
  if (key.is_nil()) return key;
  if (!contract.lua_rules()) return narrowed(fingerprint(key), contract.integer_bits);
  if (key.kind() == Kind::integer && contract.domain == Domain::lua51) {
    return Datum::real(static_cast<double>(key.as_integer()));
  }
  if (key.kind() == Kind::object && !contract.objects) return Datum::pointer(key.as_identity());
  return key;
}

Datum project_value(Datum value, const Contract& contract) {
  if (contract.domain == Domain::integer_set && !value.is_nil()) return Datum::integer(0);
  const Datum projected = project_key(value, contract);
  if (projected.kind() != Kind::integer) return projected;
  return narrowed(static_cast<std::uint64_t>(projected.as_integer()), contract.value_bits);
}

std::vector<std::int64_t> special_keys(const Contract& contract) {
  const std::int64_t most = INT64_MAX >> (64 - contract.integer_bits);
  return {0, -1, -2, most, most - 1, -most - 1, -most};
}

bool is_special_key(Datum key, const Contract& contract) {
  if (contract.lua_rules()) return false;
  const std::vector<std::int64_t> keys = special_keys(contract);
  return std::count(keys.begin(), keys.end(), key.as_integer()) != 0;
}

Settings project_settings(Settings settings, const Contract& contract) {
  if (!contract.follows_hash) settings.hash = {};
  if (!contract.follows_modulus) settings.modulus = 0;
  if (!contract.follows_allocators) settings.unequal_allocators = false;
  if (std::count(contract.elements.begin(), contract.elements.end(), settings.elements) == 0) {
    settings.elements = contract.elements.front();
  }
  return settings;
}

}  // namespace tablefuzz
