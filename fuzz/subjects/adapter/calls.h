// What passes between an adapter and the harness.
//
// binding.h is compiled with the user's `struct Adapter`, in the language of cxx14.h. It fills an
// AdapterCalls with a plain function for each member. The rest is compiled beforehand:
// adapter_table.cpp makes and records the calls, adapter_subject.cpp writes the contract, and
// adapter_syntax.cpp the declarations for a reproducer.
#pragma once

#include "tablefuzz/subject/subject_class.h"
#include "tablefuzz/subjects/map/own_hooks.h"
#include "tablefuzz/subjects/map/values.h"

namespace tablefuzz {
class Visitor;
}

TABLEFUZZ_DETAIL_BEGIN_CXX14
namespace tablefuzz::detail {

// A different string for each number. The plain ones are empty, short, long with a shared start or
// end, and not ASCII; saved scripts rely on them. Under `elements strings` they are those of
// text_of.
std::string adapter_text(std::int64_t number);
// The inverse of adapter_text, or `damaged` for a string that it never gives.
std::int64_t number_of_adapter_text(Letters text);
// The same, but such a string fails the run.
std::int64_t adapter_number(Letters text);

// A traversal in progress.
struct AdapterVisit {
  Visitor* visitor;
  std::int64_t overrun = 0;  // calls since the visitor said to stop

  // Shows an entry to the visitor, and returns whether to erase it.
  bool show(std::int64_t key, std::int64_t value);
  // Takes the place of `show` once `overrun` is not 0. It throws out of a traversal that never
  // ends.
  void pass_over();
};

class AdapterObject;
// Makes an Adapter in the object, and returns it.
void* construct_adapter(AdapterObject& object);

// The type of an adapter's keys or of its values.
struct AdapterType {
  const ValueType* type;  // that of std::string for any kind of text
  const char* declared;   // the adapter's own, for type_name
  bool is_text;
  bool is_c_string;
  std::int64_t (*class_of)(std::int64_t number);
};

// A member that takes a key and a value, or in a set just a key.
struct AdapterStore {
  enum class Result : std::uint8_t {
    none,     // or of a type that says nothing
    integer,  // or a bool
    status,   // an enumeration, or a pointer as 0 or 1
  };
  Result result;
  std::int64_t (*call)(void* adapter, std::int64_t key, std::int64_t value);
  // Passes the value that `get` gives for `source`. Null unless that refers into the table.
  std::int64_t (*call_from)(void* adapter, std::int64_t key, std::int64_t source);
};

// How `get` hands over the value that it found.
enum class AdapterGet : std::uint8_t { none, pointer, c_string, out_parameter };

enum class AdapterMember : std::uint8_t {
#define TABLEFUZZ_MEMBER(name, usage, kind) name,
#include "tablefuzz/subjects/adapter/members.inc"
#undef TABLEFUZZ_MEMBER
};

// A `static constexpr` member of the adapter, such as `writers`.
struct AdapterConstant {
  const char* name;
  bool is_declared;
  std::int64_t value;
  bool is_misdeclared;  // the adapter has the name, but in private or not as a constant
};

// What an adapter declares under one of the names in members.inc.
struct AdapterName {
  bool is_declared;            // whether or not it can be called
  AdapterConstant concurrent;  // concurrent_NAME
};

// Keys and values are a script's integers. A function is null if the adapter lacks its member.
struct AdapterCalls {
  bool is_set;
  bool has_exceptions;
  bool is_cxx14;
  AdapterType key;
  AdapterType value;
  bool (*key_precedes)(std::int64_t left, std::int64_t right);

  const char* signature;  // of the Adapter, from signature_with
  std::size_t bytes;
  std::size_t alignment;
  void (*construct)(void* place);
  void (*destroy)(void* adapter);

  AdapterGet get_form;
  bool (*get)(void* adapter, std::int64_t key, std::int64_t& value);
  AdapterStore set, set_2, set_3, set_4, insert, update;
  bool erase_counts;
  std::int64_t (*erase)(void* adapter, std::int64_t key);

  void (*for_each)(void* adapter, AdapterVisit& visit);
  bool erase_if_counts;
  std::int64_t (*erase_if)(void* adapter, AdapterVisit& visit);
  std::uint64_t (*scan)(void* adapter, std::uint64_t cursor, AdapterVisit& visit);

  std::size_t (*size)(void* adapter);
  std::size_t (*max_size)(void* adapter);
  std::size_t (*capacity)(void* adapter);
  void (*clear)(void* adapter);
  void (*reserve)(void* adapter, std::size_t count);
  std::uint64_t largest_count;  // that the parameter of its reserve holds
  void (*maintain)(void* adapter, std::size_t count);
  void (*copy_from)(void* adapter, void* other);
  // Saves the adapter, constructs another in `loaded`, and has that one load.
  void (*reload)(void* adapter, AdapterObject& loaded);
  const char* (*audit)(void* adapter);
  OwnHooks hooks;

  AdapterName names[static_cast<int>(AdapterMember::audit) + 1];  // by AdapterMember
  AdapterConstant writers;
};

// `roles` are further constants concurrent_NAME and read_only_NAME, as for the table's own
// operations.
std::unique_ptr<Subject> make_adapter_subject(const char* name, const AdapterCalls& calls,
                                              std::initializer_list<AdapterConstant> roles);

}  // namespace tablefuzz::detail
TABLEFUZZ_DETAIL_END_CXX14
