// Turns a script's integers into an adapter's keys or values, and back.
#pragma once

#include "tablefuzz/subjects/adapter/calls.h"

TABLEFUZZ_DETAIL_BEGIN_CXX14
namespace tablefuzz::detail {

#if __cplusplus >= 201703L
template <class T>
constexpr bool reads_as_text = std::is_convertible_v<T, std::string_view>;

inline Letters letters_of(std::string_view text) { return {text.data(), text.size()}; }
#else
template <class T>
constexpr bool reads_as_text =
    std::is_convertible<T, const char*>::value || std::is_same<T, std::string>::value;

inline Letters letters_of(const char* text) { return {text, __builtin_strlen(text)}; }
inline Letters letters_of(const std::string& text) { return {text.data(), text.size()}; }
#endif

// One lives for a call.
template <class T, template <class> class Codec>
class Converted {
 public:
  static constexpr bool is_text =
      reads_as_text<T> &&
      (std::is_pointer<T>::value || std::is_constructible<T, std::string>::value);
  static constexpr bool is_c_string = is_text && std::is_pointer<T>::value;
  // It refers to letters that lie elsewhere.
  static constexpr bool is_view = is_text && !std::is_same<T, std::string>::value;
  using Made = std::conditional_t<is_text, std::string, T>;
  static_assert(makeable<Made>,
                "tablefuzz: a key or a value is of a type that cannot be made from a number; "
                "define T tablefuzz_make(std::int64_t number, T*)");

  explicit Converted(std::int64_t number) : held_(make(number)) {}

  T get() {
    if constexpr (is_c_string) {
      return &held_[0];
    } else if constexpr (std::is_same<T, Made>::value) {
      return std::move(held_);
    } else {
      return T(held_);
    }
  }

  // The object may be of any type that converts to T, or for text of any kind of text.
  template <class Object>
  static std::int64_t number(const Object& object) {
    if constexpr (is_text) {
      return adapter_number(letters_of(object));
    } else {
      return Codec<T>::number(object);
    }
  }

  static Sameness compare(const Made& left, const Made& right) {
    return Codec<Made>::compare(left, right);
  }

  static AdapterType type() {
    return {&Codec<Made>::type, signature_with<T>(), is_text, is_c_string, Codec<Made>::class_of};
  }

  static Made make(std::int64_t number) {
    if constexpr (is_text) {
      return adapter_text(number);
    } else {
      return Codec<T>::make(number);
    }
  }

 private:
  Made held_;
};

// The keys or values in the model of a user's operation (see own_hooks.h), where any text is a
// std::string. An operation may look up a string that no number stands for.
template <class Conversion>
struct ModelNumbers {
  using Made = typename Conversion::Made;

  static Made make(std::int64_t number) { return Conversion::make(number); }
  static std::int64_t number(const Made& object) {
    if constexpr (Conversion::is_text) {
      return number_of_adapter_text(letters_of(object));
    } else {
      return Conversion::number(object);
    }
  }
  static Sameness compare(const Made& left, const Made& right) {
    return Conversion::compare(left, right);
  }
  static decltype(auto) given(const Made& object) {
    if constexpr (Conversion::is_c_string) {
      return object.c_str();
    } else {
      return (object);
    }
  }
};

template <class T>
using KeyCodec = Keys<T>;
template <class T>
using ValueCodec = Values<T>;

// Before C++20, a pair or a container declares < whether or not its parts have one.
template <class T, class... Parts>
constexpr bool has_order(List<Parts...> /*parts*/) {
  if constexpr (outer_form<T>() == Form::tuple || outer_form<T>() == Form::holder) {
    return (compiles<IsLess, T> && ... && has_order<Parts>(decltype(parts_of<Parts>()){}));
  } else {
    return compiles<IsLess, T>;
  }
}

}  // namespace tablefuzz::detail
TABLEFUZZ_DETAIL_END_CXX14
