/* The script's hash and memory, for a table in C or C++ that lets its user supply them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Good or colliding, as the script says. A key of 1, 2, 4 or 8 bytes is hashed as an integer. */
uint64_t tablefuzz_hash(const void* key, size_t bytes);

/* Counted, capped, and null when the script fails the allocation. */
void* tablefuzz_malloc(size_t bytes);
void* tablefuzz_calloc(size_t count, size_t size);
void* tablefuzz_realloc(void* block, size_t bytes);
void tablefuzz_free(void* block);

#ifdef __cplusplus
}
#endif
