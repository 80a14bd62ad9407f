// An object file of its own: adapter_subject.cpp learns from the linker whether a table uses it.
#include <algorithm>
#include <cstring>

#include "tablefuzz/hooks.h"
#include "tablefuzz/subject/environment.h"

using tablefuzz::Environment;

void* tablefuzz_malloc(std::size_t bytes) { return Environment::current().try_allocate(bytes); }

void* tablefuzz_calloc(std::size_t count, std::size_t size) {
  if (size != 0 && count > SIZE_MAX / size) return nullptr;
  void* block = tablefuzz_malloc(count * size);
  return block == nullptr ? nullptr : std::memset(block, 0, count * size);
}

void* tablefuzz_realloc(void* block, std::size_t bytes) {
  void* moved = tablefuzz_malloc(bytes);
  if (moved == nullptr || block == nullptr) return moved;
  std::memcpy(moved, block, std::min(bytes, Environment::current().size_of(block)));
  tablefuzz_free(block);
  return moved;
}

void tablefuzz_free(void* block) {
  if (block == nullptr) return;
  Environment& environment = Environment::current();
  environment.deallocate(block, environment.size_of(block));
}
