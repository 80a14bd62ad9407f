// Makes a key or a value of any type from a script's number, finds the number again, and spells
// the object in C++.
//
// Scalars and strings hold their number. For any other type, and for keys under an equality of the
// user's, a Numbering remembers which numbers gave equal objects.
//
// An adapter includes this file, so it keeps to the language of cxx14.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "tablefuzz/subject/cxx14.h"

TABLEFUZZ_DETAIL_BEGIN_CXX14

// What the user's `T tablefuzz_make(std::int64_t number, T*)` is called with. Since it is global,
// the function may stand in the global namespace as well as in that of T.
template <class T>
struct TablefuzzNull {
  operator T*() const { return nullptr; }
};

namespace tablefuzz::detail {

struct CppNeeds;
struct CppSyntax;

template <class T>
struct Tag {
  using type = T;
};

template <class... Types>
struct List {};

// In __PRETTY_FUNCTION__, GCC leaves the function's own namespace out of the names of types. So
// these functions have a namespace in which no type is declared.
inline namespace naming {

template <class T>
constexpr const char* signature_with() {
  return __PRETTY_FUNCTION__;
}

// An enumerator is printed by its name, and any other value as a number.
template <class T, T value>
constexpr bool is_enumerator() {
  char first = 0;  // of the last word
  for (const char* at = __PRETTY_FUNCTION__; *at != 0; ++at) {
    if (*at == ' ' || *at == ':' || *at == ')') first = at[1];
  }
  return first < '0' || first > '9';
}

}  // namespace naming

// The name of T, from signature_with<T>().
std::string type_name(const char* signature);

// How a type is made from a number.
enum class Form : std::uint8_t {
  unknown,
  integer,
  boolean,
  enumeration,
  real,
  pointer,  // to nothing: it must not be dereferenced
  string,
  string_view,
  c_string,
  // The rest need a Numbering.
  tuple,
  aggregate,
  holder,  // a container or an optional, with one element
  owner,   // a smart pointer
  user,    // made by tablefuzz_make
};

// A description of a key or value type, for the code that is not a template.
struct ValueType {
  Form form;
  const char* signature;  // for type_name
  int bits;               // a number is cut down to this many
  bool is_signed;
  bool has_arrays;                // among its fields
  bool has_equality;              // operator== is declared for it
  const ValueType* const* parts;  // ends with null
};

// The number that is reported for an object which was not made from any number.
inline constexpr std::int64_t damaged = -7'777'777'777'777'777'776;

// As std::string_view, which C++14 lacks.
struct Letters {
  const char* data;
  std::size_t size;
};

template <class T>
constexpr bool is_string_view = false;
#if __cplusplus >= 201703L
template <>
inline constexpr bool is_string_view<std::string_view> = true;
#endif

// A different string for each number: empty, on both sides of the limits of short strings, with a
// long shared start or end, not ASCII, or with a NUL (in whose place stands `nul`).
std::string text_of(std::int64_t number, char nul = '\0');
std::int64_t number_of_letters(Letters text, char nul = '\0');
// The same string for the low 16 bits of the number. It ends with a NUL, and is never freed.
Letters kept_text(std::int64_t number, char nul);

std::uint64_t add_to_digest(std::uint64_t digest, std::int64_t number);
std::uint64_t digest_of_bytes(Letters bytes);

// The object for this number, as a C++ expression of exactly that type.
std::string cpp_literal(const ValueType& type, std::int64_t number);
// As cpp_literal, but for a message.
std::string show_value(const ValueType& type, std::int64_t number);
// As cpp_literal, where `number` is the source of an integer expression.
std::string cpp_expression(const ValueType& type, const std::string& number);
// Sets the syntax's ways to spell keys and values, and adds what they need to its includes and
// declarations. `key_statements` may change the number `n` before `make(n)` gives a loop's key.
void spell_values(CppSyntax& syntax, const ValueType& key, const ValueType& value,
                  const CppNeeds& needs, const std::string& key_statements = "");

// Sorts the numbers of up to 16 bits into classes that give equal objects. It keeps its tables off
// the heap, since the leak and memory checks count the heap as the subject's.
class Numbering {
 public:
  struct Operations {
    int bits;
    void* (*make)(std::int64_t number);
    void (*destroy)(void* object);
    // Any of these may be null. Without the last two, objects are equal if their digests are.
    std::uint64_t (*digest)(const void* object);
    bool (*same)(const void* left, const void* right);
    bool (*less)(const void* left, const void* right);
  };

  constexpr explicit Numbering(Operations operations) : operations_(operations) {}

  std::int64_t class_of(std::int64_t number);
  // `damaged`, unless class_of has been asked about a number that gives an equal object.
  std::int64_t number_of(const void* object);

 private:
  struct Tables;
  struct Place;
  Place find(const void* object);
  Place find_in_order(const void* object);
  std::int64_t with_sign(int number) const;

  // Each new object is compared with the first few directly. So keys are known to be equal even if
  // the table's hash tells them apart, which is a bug to find.
  static constexpr int samples = 24;
  Operations operations_;
  Tables* tables_ = nullptr;
  void* samples_[samples] = {};
};

// Whether an aggregate can be made from so many {}.
template <class T, int count, class = void>
struct Fits : std::false_type {};
#define TABLEFUZZ_FITS(count, ...) \
  template <class T>               \
  struct Fits<T, count, decltype(void(T{__VA_ARGS__}))> : std::true_type {}
#define TABLEFUZZ_FITS_FOUR(count, ...)             \
  TABLEFUZZ_FITS(count, __VA_ARGS__);               \
  TABLEFUZZ_FITS((count) + 1, __VA_ARGS__, {});     \
  TABLEFUZZ_FITS((count) + 2, __VA_ARGS__, {}, {}); \
  TABLEFUZZ_FITS((count) + 3, __VA_ARGS__, {}, {}, {})
TABLEFUZZ_FITS_FOUR(1, {});
TABLEFUZZ_FITS_FOUR(5, {}, {}, {}, {}, {});
TABLEFUZZ_FITS_FOUR(9, {}, {}, {}, {}, {}, {}, {}, {}, {});
TABLEFUZZ_FITS_FOUR(13, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {});
#undef TABLEFUZZ_FITS_FOUR
#undef TABLEFUZZ_FITS

template <class T, int... index>
constexpr int count_fits(std::integer_sequence<int, index...> /*indices*/) {
  return (0 + ... + int{Fits<T, index + 1>::value});
}

// How many fields an aggregate has, as far as each can be set from {}; 0 if it has too many.
template <class T>
constexpr int field_count() {
  return count_fits<T>(std::make_integer_sequence<int, 16>()) % 16;
}

template <class T>
struct ConvertsToBase {
  template <class Base, class = std::enable_if_t<std::is_base_of<Base, T>::value &&
                                                 !std::is_same<Base, T>::value>>
  operator Base() const;
};
template <class T>
using MadeFromBase = decltype(T{ConvertsToBase<T>()});

template <class T>
using TupleSize = decltype(std::tuple_size<T>::value);
template <class T>
constexpr bool tuple_like = compiles<TupleSize, T>;

template <class T, class Use, std::size_t... index>
auto with_elements(const T& tuple, Use use, std::index_sequence<index...> /*indices*/) {
  using std::get;
  return use(get<index>(tuple)...);
}

// Calls `use` with the elements of a tuple or the fields of an aggregate.
template <class T, class Use>
auto with_fields(const T& object, Use use) {
#define TABLEFUZZ_FIELDS(count, ...)           \
  if constexpr (field_count<T>() == (count)) { \
    const auto& [__VA_ARGS__] = object;        \
    return use(__VA_ARGS__);                   \
  }
  if constexpr (tuple_like<T>) {
    return with_elements(object, use, std::make_index_sequence<std::tuple_size<T>::value>());
  } else {
    TABLEFUZZ_FIELDS(1, a)
    TABLEFUZZ_FIELDS(2, a, b)
    TABLEFUZZ_FIELDS(3, a, b, c)
    TABLEFUZZ_FIELDS(4, a, b, c, d)
    TABLEFUZZ_FIELDS(5, a, b, c, d, e)
    TABLEFUZZ_FIELDS(6, a, b, c, d, e, f)
    TABLEFUZZ_FIELDS(7, a, b, c, d, e, f, g)
    TABLEFUZZ_FIELDS(8, a, b, c, d, e, f, g, h)
    TABLEFUZZ_FIELDS(9, a, b, c, d, e, f, g, h, i)
    TABLEFUZZ_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
    TABLEFUZZ_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
    TABLEFUZZ_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
    TABLEFUZZ_FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
    TABLEFUZZ_FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
    TABLEFUZZ_FIELDS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  }
#undef TABLEFUZZ_FIELDS
}

// Of a field that is an array, only the first element is set.
struct ListFields {
  template <class... Fields>
  List<std::remove_all_extents_t<Fields>...> operator()(const Fields&... /*fields*/) const {
    return {};
  }
};

struct FindArrays {
  template <class... Fields>
  auto operator()(const Fields&... /*fields*/) const {
    return std::integral_constant<bool, (std::is_array<Fields>::value || ...)>();
  }
};

template <class T>
using TakesOwnership = decltype(T(lvalue<typename T::element_type*>()),
                                lvalue<T>().reset(lvalue<typename T::element_type*>()));

template <class T>
using MadeFromElement = std::enable_if_t<std::is_copy_constructible<typename T::value_type>::value,
                                         decltype(T{lvalue<const typename T::value_type>()})>;
template <class T>
using HasValue = decltype(lvalue<T>().has_value());
template <class T>
using Clears = decltype(lvalue<T>().clear());
template <class T>
using Begins = decltype(lvalue<const T>().begin());
template <class T>
using MadeFromZero = decltype(T{0});
template <class T>
using MadeByUser =
    std::enable_if_t<std::is_same<decltype(tablefuzz_make(0, TablefuzzNull<T>())), T>::value>;
template <class T>
using Equals = decltype(lvalue<const T>() == lvalue<const T>());
template <class T>
using IsLess = decltype(lvalue<const T>() < lvalue<const T>());

// The form that T would have if all its parts can be made.
template <class T>
constexpr Form outer_form() {
  using Pointee = std::remove_cv_t<std::remove_pointer_t<T>>;
  if constexpr (compiles<MadeByUser, T>) {
    return Form::user;
  } else if constexpr (std::is_integral<T>::value) {
    return std::is_same<T, bool>::value ? Form::boolean : Form::integer;
  } else if constexpr (std::is_enum<T>::value || std::is_floating_point<T>::value) {
    return std::is_enum<T>::value ? Form::enumeration : Form::real;
  } else if constexpr (std::is_pointer<T>::value) {
    return std::is_same<Pointee, char>::value ? Form::c_string : Form::pointer;
  } else if constexpr (std::is_same<T, std::string>::value || is_string_view<T>) {
    return std::is_same<T, std::string>::value ? Form::string : Form::string_view;
  } else if constexpr (tuple_like<T>) {
    return Form::tuple;
  } else if constexpr (__is_aggregate(T)) {
    const bool is_plain = !std::is_union<T>::value && !compiles<MadeFromBase, T>;
    return is_plain && field_count<T>() != 0 ? Form::aggregate : Form::unknown;
  } else if constexpr (compiles<TakesOwnership, T>) {
    return Form::owner;
  } else if constexpr (compiles<MadeFromElement, T> &&
                       (compiles<HasValue, T> || compiles<Clears, T>)) {
    return Form::holder;
  } else {
    return Form::unknown;
  }
}

template <class T>
auto parts_of() {
  constexpr Form form = outer_form<T>();
  if constexpr (form == Form::tuple || form == Form::aggregate) {
    return decltype(with_fields(std::declval<T>(), ListFields())){};
  } else if constexpr (form == Form::owner) {
    return List<std::remove_cv_t<typename T::element_type>>{};
  } else if constexpr (form == Form::holder) {
    return List<typename T::value_type>{};
  } else {
    return List<>{};
  }
}

template <class T>
constexpr bool has_arrays() {
  if constexpr (outer_form<T>() == Form::aggregate) {
    return decltype(with_fields(std::declval<T>(), FindArrays()))::value;
  }
  return false;
}

// The depth ends the search in a type that holds itself.
template <class T, int depth, class... Parts>
constexpr bool can_make(List<Parts...> /*parts*/) {
  if constexpr (outer_form<T>() == Form::unknown || depth == 0) {
    return false;
  } else {
    return (can_make<Parts, depth - 1>(decltype(parts_of<Parts>()){}) && ...);
  }
}
template <class T>
constexpr bool makeable = can_make<T, 6>(decltype(parts_of<T>()){});

// An enumeration without a fixed type holds only as many bits as its enumerators need.
template <class T, unsigned... value>
constexpr int enumeration_bits(std::integer_sequence<unsigned, value...> /*values*/) {
  using Underlying = std::underlying_type_t<T>;
  const unsigned used =
      ((is_enumerator<T, __builtin_bit_cast(T, Underlying{value})>() * value) | ...);
  return 32 - __builtin_clz(used | 1);
}

// What tells keys apart. Each is a default-constructible function object, or void.
template <class SameKey = void, class HashKey = void, class LessKey = void>
struct KeyRules {
  using Same = SameKey;
  using Hash = HashKey;
  using Less = LessKey;
};

struct EqualOperator {
  template <class T>
  bool operator()(const T& left, const T& right) const {
    return left == right;
  }
};
struct LessOperator {
  template <class T>
  bool operator()(const T& left, const T& right) const {
    return left < right;
  }
};

// Whether a sorted table's comparator puts `left` first. The comparator may answer yes or no, or
// with a sign as strcmp does. A positive answer is a yes only if the reverse question gets zero.
template <class Compare, class Left, class Right>
bool comes_first(Compare compare, const Left& left, const Right& right) {
  const auto answer = compare(left, right);
  if constexpr (std::is_signed<decltype(answer)>::value ||
                !std::is_constructible<bool, decltype(answer)>::value) {
    // NOLINTNEXTLINE(modernize-use-nullptr): std::strong_ordering compares only with a literal 0.
    return answer < 0 || (answer > 0 && compare(right, left) == 0);
  } else {
    return static_cast<bool>(answer);
  }
}
template <class Compare>
struct ComesFirst {
  template <class T>
  bool operator()(const T& left, const T& right) const {
    return comes_first(Compare(), left, right);
  }
};

// The KeyRules that follow from a type's own ==, < and std::hash.
template <class T>
auto own_rules() {
  if constexpr (outer_form<T>() < Form::tuple) {
    return KeyRules<>{};
  } else {
    constexpr bool same = compiles<Equals, T>;
    constexpr bool less = compiles<IsLess, T>;
    constexpr bool hash = std::is_default_constructible<std::hash<T>>::value;
    constexpr bool indexed = (same && hash) || (same && outer_form<T>() != Form::user);
    return KeyRules<std::conditional_t<same, EqualOperator, void>,
                    std::conditional_t<same && hash, std::hash<T>, void>,
                    std::conditional_t<less && !indexed, LessOperator, void>>{};
  }
}

// Values that we made part by part are compared part by part.
template <class T>
auto value_rules() {
  if constexpr (outer_form<T>() == Form::user) {
    return own_rules<T>();
  } else {
    return KeyRules<>{};
  }
}

// Whether a table takes two objects for the same key, even if no number gives them.
enum class Sameness : std::uint8_t { same, different, unknown };
constexpr Sameness same_if(bool is_same) { return is_same ? Sameness::same : Sameness::different; }

// T must be makeable. For keys, see Keys below.
template <class T, class Rules = decltype(value_rules<T>()), class Parts = decltype(parts_of<T>())>
class Values;

template <class T, class Rules, class... Parts>
class Values<T, Rules, List<Parts...>> {
  using Same = typename Rules::Same;
  using Hash = typename Rules::Hash;
  using Less = typename Rules::Less;
  static constexpr Form form = outer_form<T>();
  static constexpr bool has_rules = !std::is_void<Same>::value || !std::is_void<Less>::value;
  static constexpr bool numbered = form >= Form::tuple || has_rules;
  static constexpr bool by_bytes =
      form == Form::user && !has_rules && __has_unique_object_representations(T);
  static constexpr bool has_digest = !std::is_void<Hash>::value || form != Form::user || by_bytes;

  static constexpr int own_bits() {
    // Before C++17, only a scoped enumeration can be seen to have a fixed type.
    if constexpr (form == Form::enumeration && std::is_convertible<T, int>::value &&
                  !compiles<MadeFromZero, T>) {
      return enumeration_bits<T>(std::make_integer_sequence<unsigned, 128>());
    } else if constexpr (form == Form::integer || form == Form::enumeration) {
      return sizeof(T) < 8 ? 8 * sizeof(T) : 64;
    } else if constexpr (form == Form::real) {
      return sizeof(T) < 8 ? 24 : 53;
    } else {
      return form == Form::boolean   ? 1
             : form == Form::pointer ? 40
             : form == Form::string  ? 64
                                     : 16;
    }
  }
  // Objects that have only == are found by trying each.
  static constexpr int numbered_bits = has_digest || !std::is_void<Less>::value ? 16 : 8;
  static inline constexpr const ValueType* parts[] = {&Values<Parts>::type..., nullptr};

 public:
  // Only a number's low `bits` matter, and `number` gives one that fits that many, with a sign.
  static constexpr int bits = numbered && numbered_bits < own_bits() ? numbered_bits : own_bits();
  // If not, all objects count as the same one.
  static constexpr bool comparable = has_digest || has_rules;
  // A container says that it can be copied even if its elements cannot.
  static constexpr bool copyable =
      (std::is_copy_constructible<T>::value && ... && Values<Parts>::copyable);
  // An aggregate's own == may leave a field out, and that of a smart pointer compares addresses.
  static constexpr bool has_plain_equality =
      ((form <= Form::tuple || form == Form::holder) && ... && Values<Parts>::has_plain_equality);
  static constexpr bool zero_is_default = !numbered && form != Form::c_string;
  static inline constexpr ValueType type{form,
                                         signature_with<T>(),
                                         bits,
                                         std::is_signed<T>::value,
                                         has_arrays<T>(),
                                         compiles<Equals, T>,
                                         parts};

  static T make(std::int64_t number) {
    if constexpr (numbered) numbering.class_of(number);
    return build(number);
  }

  static std::int64_t number(const T& object) {
    if constexpr (numbered) {
      return numbering.number_of(__builtin_addressof(object));
    } else {
      return read(object);
    }
  }

  // The same for all numbers that give equal objects.
  static std::int64_t class_of(std::int64_t number) {
    if constexpr (numbered) {
      return numbering.class_of(number);
    } else {
      return form == Form::string ? number : read(build(number));
    }
  }

  static Sameness compare([[maybe_unused]] const T& left, [[maybe_unused]] const T& right) {
    if constexpr (!std::is_void<Same>::value) {
      return same_if(Same()(left, right));
    } else if constexpr (!std::is_void<Less>::value) {
      return same_if(!Less()(left, right) && !Less()(right, left));
    } else if constexpr (form < Form::c_string) {
      return same_if(left == right);
    } else {
      return Sameness::unknown;
    }
  }

 private:
  static constexpr std::uint64_t mask = ~std::uint64_t{0} >> (64 - bits);
  static constexpr std::int64_t with_sign(std::uint64_t number) {
    return static_cast<std::int64_t>(number << (64 - bits)) >> (64 - bits);
  }

  // cpp_literal and cpp_expression spell the same objects.
  static T build(std::int64_t given) {
    [[maybe_unused]] const std::int64_t number = with_sign(given);
    [[maybe_unused]] const auto natural = static_cast<std::int64_t>(given & mask);
    if constexpr (form == Form::integer) {
      return static_cast<T>(number);
    } else if constexpr (form == Form::boolean || form == Form::enumeration) {
      return static_cast<T>(natural);
    } else if constexpr (form == Form::real) {
      return number == 3 ? -T() : static_cast<T>(number) / 2;
    } else if constexpr (form == Form::pointer) {
      return reinterpret_cast<T>(natural * 64);
    } else if constexpr (form == Form::string) {
      return text_of(number);
    } else if constexpr (form == Form::string_view) {
      const Letters text = kept_text(number, '\0');
      return T(text.data, text.size);
    } else if constexpr (form == Form::c_string) {
      return const_cast<T>(kept_text(number, '_').data);
    } else if constexpr (form == Form::user) {
      return tablefuzz_make(natural, TablefuzzNull<T>());
    } else if constexpr (form == Form::owner) {
      return T(new Parts(Values<Parts>::make(natural))...);
    } else {
      return build_fields(natural, std::index_sequence_for<Parts...>());
    }
  }

  // The number's remainder picks a field, which gets its quotient. The others get 1, so that many
  // objects differ in one field alone.
  template <std::size_t... index>
  static T build_fields(std::int64_t number, std::index_sequence<index...> /*indices*/) {
    constexpr std::int64_t count = sizeof...(Parts);
    const auto chosen = static_cast<std::size_t>(number % count);
    if constexpr (has_arrays<T>()) {
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wbraced-scalar-init"
#endif
      return T{{Values<Parts>::make(index == chosen ? number / count : 1)}...};
#ifdef __clang__
#pragma clang diagnostic pop
#endif
    } else {
      return T{Values<Parts>::make(index == chosen ? number / count : 1)...};
    }
  }

  static std::int64_t read(const T& object) {
    if constexpr (form == Form::real) {
      constexpr T limit = static_cast<T>(std::int64_t{1} << bits);
      if (!(object > -limit && object < limit)) return damaged;
      const auto number = static_cast<std::int64_t>(object * 2);
      return static_cast<T>(number) == object * 2 ? number : damaged;
    } else if constexpr (form == Form::pointer) {
      const auto address = reinterpret_cast<std::uintptr_t>(object);
      return address % 64 == 0 && address / 64 <= mask ? with_sign(address / 64) : damaged;
    } else if constexpr (form == Form::c_string) {
      return object != nullptr ? number_of_letters({object, __builtin_strlen(object)}, '_')
                               : damaged;
    } else if constexpr (form == Form::string || form == Form::string_view) {
      return number_of_letters({object.data(), object.size()});
    } else {
      return with_sign(static_cast<std::uint64_t>(object));
    }
  }

  template <class Part>
  static std::uint64_t add_part(std::uint64_t digest, const Part& part) {
    if constexpr (std::is_array<Part>::value) {
      return add_part(digest, part[0]);
    } else {
      return add_to_digest(digest, Values<Part>::number(part));
    }
  }

  static std::uint64_t digest(const void* address) {
    const T& object = *static_cast<const T*>(address);
    std::uint64_t sum = 0;
    if constexpr (!std::is_void<Hash>::value) {
      static Hash hash{};
      sum = static_cast<std::uint64_t>(hash(object));
    } else if constexpr (form < Form::tuple) {
      sum = static_cast<std::uint64_t>(read(object));
    } else if constexpr (form == Form::tuple || form == Form::aggregate) {
      with_fields(object, [&sum](const auto&... fields) { ((sum = add_part(sum, fields)), ...); });
    } else if constexpr (form == Form::holder && compiles<Begins, T>) {
      for (const auto& element : object) sum = add_part<Parts...>(sum, element);
    } else if constexpr (form != Form::user) {
      if (object) sum = add_part(sum, *object);
    } else if constexpr (by_bytes) {
      sum = digest_of_bytes({static_cast<const char*>(address), sizeof(T)});
    }
    return sum;
  }

  template <class Relation>
  static bool related(const void* left, const void* right) {
    return Relation()(*static_cast<const T*>(left), *static_cast<const T*>(right));
  }
  template <class Relation>
  static constexpr auto relation() -> bool (*)(const void*, const void*) {
    if constexpr (std::is_void<Relation>::value) {
      return nullptr;
    } else {
      return related<Relation>;
    }
  }
  static void* create(std::int64_t number) { return new T(build(number)); }
  static void destroy(void* object) { delete static_cast<T*>(object); }

  static inline Numbering numbering{
      {bits, create, destroy, digest, relation<Same>(), relation<Less>()}};
};

// Keys are told apart as their table would: by their own == or <, unless it has rules of its own.
template <class T, class Rules = decltype(own_rules<T>())>
using Keys = Values<T, Rules>;

}  // namespace tablefuzz::detail

TABLEFUZZ_DETAIL_END_CXX14
