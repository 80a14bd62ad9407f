// How a template's calls are spelled in C++, for reproducers that make them with nothing of ours.
#pragma once

#include <span>

namespace tablefuzz::detail {

// The arguments of one of a map's constructors, in the order that it takes them.
struct Form {
  bool buckets = false;
  bool hash = false;
  bool equal = false;
  bool allocator = false;
  bool exists = true;
};

// Expressions on a variable `it` that may point at an entry. Each is null where there is none.
struct Reading {
  bool compares_with_end = false;
  bool is_pointer = false;
  const char* key = nullptr;
  const char* value = nullptr;
  const char* assignable = nullptr;  // the value, as something to assign to
};

// One overload of an inserting member, and expressions on its `result`.
struct Insertion {
  bool exists = false;
  const char* flag = nullptr;
  const char* position = nullptr;
  Reading reading;  // of the position
};

struct Inserter {
  Insertion copied;
  Insertion moved;
  Insertion hinted;
  Insertion hinted_moved;
};

// A fact about the interface, under the name that the reproducers' stencils know it by.
struct Trait {
  const char* name;
  bool holds;
};

struct Dialect {
  // Each as type_text gives it.
  std::span<const char* const> arguments;
  const char* item = nullptr;

  Form form;
  Reading iterator;
  Reading found;
  Reading item_reading;
  Inserter insert;
  Inserter emplace;
  Inserter try_emplace;
  Inserter insert_or_assign;
  Insertion insert_two;
  std::span<const Trait> traits;
};

// That of a struct behind tablefuzz/adapter.h.
struct AdapterDialect {
  const char* key;
  const char* value;
  std::span<const Trait> traits;
};

// GCC leaves a function's own namespace out of the names that it gives, so this one holds no type.
inline namespace naming {

// Text that ends with "T = ", the name of the type, and "]".
template <class T>
constexpr const char* type_text() {
  return __PRETTY_FUNCTION__;
}

}  // namespace naming

}  // namespace tablefuzz::detail
