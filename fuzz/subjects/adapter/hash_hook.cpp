// An object file of its own: adapter_subject.cpp learns from the linker whether a table uses it.
#include <cstring>

#include "tablefuzz/hooks.h"
#include "tablefuzz/script/datum.h"
#include "tablefuzz/subject/environment.h"

namespace {

template <class Integer>
std::uint64_t integer_at(const void* key) {
  Integer number = 0;
  std::memcpy(&number, key, sizeof number);
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(number));
}

std::uint64_t bits_of(const void* key, std::size_t bytes) {
  switch (bytes) {
    case 1: return integer_at<std::uint8_t>(key);
    case 2: return integer_at<std::int16_t>(key);
    case 4: return integer_at<std::int32_t>(key);
    case 8: return integer_at<std::int64_t>(key);
    default: return fingerprint(tablefuzz::Datum::string({static_cast<const char*>(key), bytes}));
  }
}

}  // namespace

std::uint64_t tablefuzz_hash(const void* key, std::size_t bytes) {
  tablefuzz::Environment& environment = tablefuzz::Environment::current();
  environment.count(tablefuzz::Fault::hash);
  return hash_of(environment.settings().hash, bits_of(key, bytes));
}
