// Between the harness's data and the engine's values.
#pragma once

#include <cstdint>
#include <optional>

#include "luatable/string_pool.h"
#include "tablefuzz/subject/subject.h"

namespace tablefuzz {

inline luatable::Value to_value(Datum datum, luatable::StringPool& pool) {
  using luatable::Value;
  switch (datum.kind()) {
    case Kind::nil: break;
    case Kind::boolean: return Value::boolean(datum.as_boolean());
    case Kind::integer: return Value::integer(datum.as_integer());
    case Kind::real: return Value::number(datum.as_real());
    case Kind::string: return pool.intern(datum.as_string());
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

inline Entry to_entry(const std::optional<luatable::Entry>& entry) {
  return entry ? Entry{to_datum(entry->key), to_datum(entry->value)} : Entry{};
}

}  // namespace tablefuzz
