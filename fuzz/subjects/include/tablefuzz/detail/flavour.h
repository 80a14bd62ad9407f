// One map template on one kind of elements, and the part of its adapter that is built beforehand.
#pragma once

#include <initializer_list>
#include <optional>

#include "tablefuzz/detail/dialect.h"
#include "tablefuzz/subject/subject.h"

extern "C" [[gnu::weak]] void __lsan_ignore_object(const void* object);

namespace tablefuzz::detail {

// What becomes of a hasher, an equality or an allocator.
enum class Use : std::uint8_t { not_taken, default_constructed, given };

struct Flavour {
  Elements elements = Elements::plain;
  bool is_set = false;
  VerbSet verbs;
  Style styles = 0;
  Use hash = Use::not_taken;
  Use equal = Use::not_taken;
  Use allocator = Use::not_taken;
  bool shows_allocator = false;
  bool inserts_two = false;       // insert(key, value), which may or may not overwrite
  bool erases_in_stride = false;  // erase(iterator) returns no iterator
  const char* omitted = "";
  Table* (*make_table)(int index) = nullptr;  // null for a flavour that did not compile
  const Dialect* dialect = nullptr;
};

// What the subjects of map.h and adapter.h tell a reproducer.
class TemplateSubject : public Subject {
 public:
  virtual const Flavour& flavour(Elements elements) const = 0;
  // Without it, all hashers and equalities are alike, and tables are default-constructed.
  virtual void give_functors_state(bool stateful) = 0;
};

class AdapterSubject : public Subject {
 public:
  virtual const AdapterDialect& dialect() const = 0;
};

inline void forget_object(const void* object) {
  if (__lsan_ignore_object != nullptr) __lsan_ignore_object(object);
}

}  // namespace tablefuzz::detail
