#include "tablefuzz/detail/functors.h"

#include <new>

namespace tablefuzz::detail {
namespace {

std::uint32_t modulus_in(const Settings& settings, Classes classes) {
  if (settings.modulus == 0 || classes == Classes::exact) return 0;
  return settings.modulus + (classes == Classes::script ? 0 : 1);
}

std::size_t hash_in(const Settings& settings, Tuning tuning, std::int64_t key) {
  const std::int64_t which = key_class(key, modulus_in(settings, tuning.classes));
  return hash_of(settings.hash, static_cast<std::uint64_t>(which), tuning.salt);
}

bool equal_in(const Settings& settings, Tuning tuning, std::int64_t left, std::int64_t right) {
  const std::uint32_t modulus = modulus_in(settings, tuning.classes);
  return key_class(left, modulus) == key_class(right, modulus);
}

}  // namespace

void may_fail(Fault fault) {
  if (Environment::current().fails(fault)) throw InjectedFailure();
}

void count_move() noexcept { Environment::current().count(Fault::copy); }

std::size_t own_hash(std::int64_t key) { return hash_owning({0, Classes::exact}, key); }

std::uint32_t modulus_of(Classes classes) noexcept {
  return modulus_in(Environment::current().settings(), classes);
}

std::size_t hash_plain(Tuning tuning, std::int64_t key) noexcept {
  Environment& environment = Environment::current();
  environment.count(Fault::hash);
  return hash_in(environment.settings(), tuning, key);
}

std::size_t hash_owning(Tuning tuning, std::int64_t key) {
  may_fail(Fault::hash);
  return hash_in(Environment::current().settings(), tuning, key);
}

bool equal_plain(Tuning tuning, std::int64_t left, std::int64_t right) noexcept {
  Environment& environment = Environment::current();
  environment.count(Fault::equality);
  return equal_in(environment.settings(), tuning, left, right);
}

bool equal_owning(Tuning tuning, std::int64_t left, std::int64_t right) {
  may_fail(Fault::equality);
  return equal_in(Environment::current().settings(), tuning, left, right);
}

void* allocate_array(std::size_t count, std::size_t size, std::size_t alignment, int arena) {
  // A size that overflows is past the cap like any other.
  const std::size_t bytes = count > PTRDIFF_MAX / size ? PTRDIFF_MAX : count * size;
  return Environment::current().allocate(bytes, alignment, arena);
}

void deallocate_array(void* block, std::size_t count, std::size_t size, int arena) noexcept {
  Environment::current().deallocate(block, count * size, arena);
}

}  // namespace tablefuzz::detail
