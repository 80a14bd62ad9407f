// Converts between a script's Datum and the engine's luatable::Value.
#pragma once

#include <cstdint>
#include <optional>

#include "luatable/string_pool.h"
#include "tablefuzz/subject/subject.h"

extern "C" {
[[gnu::weak]] void __tsan_ignore_thread_begin();
[[gnu::weak]] void __tsan_ignore_thread_end();
}

namespace tablefuzz {

// The pool belongs to the adapter, so ThreadSanitizer must not report its use as a race in the
// table.
inline luatable::Value intern(std::string_view text, luatable::StringPool& pool) {
  if (__tsan_ignore_thread_begin != nullptr) __tsan_ignore_thread_begin();
  const luatable::Value value = pool.intern(text);
  if (__tsan_ignore_thread_end != nullptr) __tsan_ignore_thread_end();
  return value;
}

inline luatable::Value to_value(Datum datum, luatable::StringPool& pool) {
  using luatable::Value;
  switch (datum.kind()) {
    case Kind::nil: break;
    case Kind::boolean: return Value::boolean(datum.as_boolean());
    case Kind::integer: return Value::integer(datum.as_integer());
    case Kind::real: return Value::number(datum.as_real());
    case Kind::string: return intern(datum.as_string(), pool);
    case Kind::pointer:
    case Kind::object:
      return Value::pointer(reinterpret_cast<void*>(std::uintptr_t{datum.as_identity()}));
  }
  return {};
}

inline Datum to_datum(luatable::Value value) {
  using luatable::Type;
  switch (value.type()) {
    case Type::nil: break;
    case Type::boolean: return Datum::boolean(value.as_boolean());
    case Type::number: return Datum::real(value.as_number());
    case Type::string: return Datum::string(value.as_string());
    case Type::pointer:
      return Datum::pointer(
          static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(value.as_pointer())));
  }
  return {};
}

// These record the source of the call that follows, and how the parts of its answer are read.
inline void record_call(const char* source) { detail::record(detail::Line::call, source); }
inline void record_count(const char* source, const char* count) {
  record_call(source);
  detail::record(detail::Line::matches, count);
}
inline void record_value(const char* source) {
  record_count(source, "!value.is_nil()");
  detail::record(detail::Line::value, "value");
}
inline void record_entry(const char* source) {
  record_count(source, "bool(entry)");
  detail::record(detail::Line::key, "entry->key");
  detail::record(detail::Line::value, "entry->value");
}

inline Entry to_entry(const std::optional<luatable::Entry>& entry) {
  return entry ? Entry{to_datum(entry->key), to_datum(entry->value)} : Entry{};
}

}  // namespace tablefuzz
