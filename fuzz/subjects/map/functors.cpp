#include "tablefuzz/subjects/map/functors.h"

#include "tablefuzz/subject/environment.h"
#include "tablefuzz/subjects/map/base.h"

namespace tablefuzz::detail {
namespace {

void may_fail(Fault fault) {
  if (Environment::current().fails(fault)) throw InjectedFailure();
}

std::int64_t class_in(const Settings& settings, int salt, std::int64_t key) {
  if (settings.modulus == 0) return key;
  return key_class(key, functor_state.map->modulus_for(salt, settings.modulus));
}

std::size_t hash_in(const Settings& settings, int salt, std::int64_t key) {
  return hash_of(settings.hash, static_cast<std::uint64_t>(class_in(settings, salt, key)), salt);
}

bool equal_in(const Settings& settings, int salt, std::int64_t left, std::int64_t right) {
  return class_in(settings, salt, left) == class_in(settings, salt, right);
}

}  // namespace

void before_copy() { may_fail(Fault::copy); }
void before_comparison() { may_fail(Fault::equality); }
void before_move() noexcept { Environment::current().count(Fault::copy); }
bool move_is_copy() noexcept {
  return Environment::current().settings().elements == Elements::copy_only;
}

std::size_t own_hash(std::int64_t key) {
  may_fail(Fault::hash);
  return hash_of(Environment::current().settings().hash, static_cast<std::uint64_t>(key));
}

int default_salt() noexcept { return functor_state.default_salt; }

std::size_t hash_plain(int salt, std::int64_t key) noexcept {
  Environment& environment = Environment::current();
  environment.count(Fault::hash);
  if (environment.uses_default_hash && functor_state.map->default_hash != nullptr) {
    return functor_state.map->default_hash(class_in(environment.settings(), salt, key));
  }
  return hash_in(environment.settings(), salt, key);
}

std::size_t hash_owning(int salt, std::int64_t key) {
  may_fail(Fault::hash);
  return hash_in(Environment::current().settings(), salt, key);
}

bool equal_plain(int salt, std::int64_t left, std::int64_t right) noexcept {
  Environment& environment = Environment::current();
  environment.count(Fault::equality);
  return equal_in(environment.settings(), salt, left, right);
}

bool equal_owning(int salt, std::int64_t left, std::int64_t right) {
  may_fail(Fault::equality);
  return equal_in(Environment::current().settings(), salt, left, right);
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
