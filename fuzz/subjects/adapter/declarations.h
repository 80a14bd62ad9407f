// Reads what an Adapter declares: the types that it stores, the names that it has, its constants.
#pragma once

#include "tablefuzz/subjects/adapter/calls.h"

TABLEFUZZ_DETAIL_BEGIN_CXX14
namespace tablefuzz::detail {

template <class K, class V, bool set>
struct Signature {
  using Key = std::decay_t<K>;
  using Value = std::decay_t<V>;
  static constexpr bool is_set = set;
  static constexpr bool takes_reference = std::is_lvalue_reference<V>::value;
};
template <class Result, class Adapter, class Key, class Value>
Signature<Key, Value, false> signature(Result (Adapter::*store)(Key, Value));
template <class Result, class Adapter, class Key>
Signature<Key, Key, true> signature(Result (Adapter::*store)(Key));

template <class Adapter>
using SetSignature = decltype(signature(&Adapter::set));
template <class Adapter>
using InsertSignature = decltype(signature(&Adapter::insert));

// That of `set`, or else of `insert`.
template <class Adapter>
auto store_signature() {
  if constexpr (compiles<SetSignature, Adapter>) {
    return SetSignature<Adapter>();
  } else {
    return InsertSignature<Adapter>();
  }
}

// A name is ambiguous in this class just if the adapter has it too, even as a template, as several
// overloads or in private.
template <class Adapter, class Name>
struct Beside : Adapter, Name {};

enum class NameKind : std::uint8_t { action, noun, limit };

template <class Name, class Adapter>
constexpr bool declares() {
  if constexpr (compiles<Name::template Address, Adapter>) {
    using Address = typename Name::template Address<Adapter>;
    return Name::kind == NameKind::limit || std::is_member_function_pointer<Address>::value ||
           std::is_function<std::remove_pointer_t<Address>>::value;
  } else if constexpr (Name::kind != NameKind::action || std::is_final<Adapter>::value ||
                       compiles<Name::template Type, Adapter>) {
    return false;
  } else {
    return !compiles<Name::template Address, Beside<Adapter, typename Name::Holder>>;
  }
}

// Whether the adapter has a member of this name that may have been meant as a constant. An object
// of a class, such as a lock's atomic counter, was not.
template <class Constant, class Adapter>
constexpr bool has_member_like() {
  if constexpr (compiles<Constant::template Declared, Adapter>) {
    return !std::is_class<typename Constant::template Declared<Adapter>>::value;
  } else if constexpr (std::is_final<Adapter>::value) {
    return compiles<Constant::template Address, Adapter>;
  } else {
    return !compiles<Constant::template Address, Beside<Adapter, typename Constant::Holder>>;
  }
}

// GCC gives an error if it is asked for the value of a member that is not static, so that is ruled
// out first.
template <class Constant, class Adapter>
constexpr bool is_constant() {
  if constexpr (compiles<Constant::template Address, Adapter>) {
    if constexpr (std::is_member_pointer<typename Constant::template Address<Adapter>>::value) {
      return false;
    } else {
      return compiles<Constant::template Value, Adapter>;
    }
  } else {
    return compiles<Constant::template Value, Adapter>;
  }
}

template <class Constant, class Adapter>
AdapterConstant read_constant() {
  if constexpr (is_constant<Constant, Adapter>()) {
    return {Constant::text(), true, Constant::template Value<Adapter>::value, false};
  } else {
    return {Constant::text(), false, 0, has_member_like<Constant, Adapter>()};
  }
}

// Defines constant_NAME, with which read_constant reads Adapter::NAME.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define TABLEFUZZ_DETAIL_CONSTANT(name)                                                           \
  struct constant_##name {                                                                        \
    struct Holder {                                                                               \
      int name;                                                                                   \
    };                                                                                            \
    template <class Adapter>                                                                      \
    using Declared = decltype(Adapter::name);                                                     \
    static const char* text() { return #name; }                                                   \
    template <class Adapter>                                                                      \
    using Address = decltype(&Adapter::name);                                                     \
    template <class Adapter>                                                                      \
    using Value = std::integral_constant<std::int64_t, static_cast<std::int64_t>(Adapter::name)>; \
  };

namespace adapter_names {

#define TABLEFUZZ_MEMBER(name, usage, name_kind)          \
  struct member_##name {                                  \
    static constexpr NameKind kind = NameKind::name_kind; \
    struct Holder {                                       \
      int name;                                           \
    };                                                    \
    template <class Adapter>                              \
    using Address = decltype(&Adapter::name);             \
    template <class Adapter>                              \
    using Type = typename Adapter::name;                  \
  };                                                      \
  TABLEFUZZ_DETAIL_CONSTANT(concurrent_##name)
#include "tablefuzz/subjects/adapter/members.inc"
#undef TABLEFUZZ_MEMBER
// NOLINTEND(bugprone-macro-parentheses)

TABLEFUZZ_DETAIL_CONSTANT(concurrent_operations)
TABLEFUZZ_DETAIL_CONSTANT(read_only_operations)
TABLEFUZZ_DETAIL_CONSTANT(writers)

}  // namespace adapter_names

template <class Adapter>
void read_declarations(AdapterCalls& calls) {
  using namespace adapter_names;
#define TABLEFUZZ_MEMBER(name, usage, kind)              \
  calls.names[static_cast<int>(AdapterMember::name)] = { \
      declares<member_##name, Adapter>(), read_constant<constant_concurrent_##name, Adapter>()};
#include "tablefuzz/subjects/adapter/members.inc"
#undef TABLEFUZZ_MEMBER
  calls.writers = read_constant<constant_writers, Adapter>();
}

}  // namespace tablefuzz::detail
TABLEFUZZ_DETAIL_END_CXX14
