// What a planted copy of a table's source calls. It is compiled ahead of that source, as C or as
// any C++ from C++11, so it includes nothing. switch.h describes tablefuzz_slip.
//
// A slip never repeats an operand, and keeps the type of its expression. In a constant expression
// every switch is off.
#pragma once

#ifdef __cplusplus

extern "C" bool tablefuzz_slip(unsigned number, int effect) noexcept;
#define TABLEFUZZ_SLIP_IF(number, effect) \
  (!__builtin_is_constant_evaluated() && ::tablefuzz_slip(number, effect))

// It has the member Yes for scalars. __is_scalar cannot say that, since libstdc++ takes the name.
template <class T, bool = __is_class(T) || __is_union(T)>
struct TablefuzzScalar {};
template <class T>
struct TablefuzzScalar<T, false> {
  using Yes = int;
};

// The first overload takes numbers and pointers. The second passes on whatever else a template is
// instantiated with, and notes that the slip does not fit. Callers give 0 for the first parameter,
// which prefers the first overload.
#define TABLEFUZZ_SLIP_OPERATOR(name, right, wrong, differs)                                  \
  template <class A, class B, typename TablefuzzScalar<A>::Yes = 0,                           \
            typename TablefuzzScalar<B>::Yes = 0>                                             \
  constexpr auto name(int, unsigned number, A a,                                              \
                      B b) noexcept->decltype(void(a wrong b), void(differs), a right b) {    \
    return TABLEFUZZ_SLIP_IF(number, differs) ? (decltype(a right b))(a wrong b) : a right b; \
  }                                                                                           \
  template <class A, class B>                                                                 \
  constexpr auto name(long, unsigned number, A&& a, B&& b)                                    \
      ->decltype(static_cast<A&&>(a) right static_cast<B&&>(b)) {                             \
    return void(TABLEFUZZ_SLIP_IF(number, 2)), static_cast<A&&>(a) right static_cast<B&&>(b); \
  }

TABLEFUZZ_SLIP_OPERATOR(tablefuzz_slip_less, <, <=, a == b)
TABLEFUZZ_SLIP_OPERATOR(tablefuzz_slip_at_most, <=, <, a == b)
TABLEFUZZ_SLIP_OPERATOR(tablefuzz_slip_greater, >, >=, a == b)
TABLEFUZZ_SLIP_OPERATOR(tablefuzz_slip_at_least, >=, >, a == b)
TABLEFUZZ_SLIP_OPERATOR(tablefuzz_slip_plus, +, -, b != 0)
TABLEFUZZ_SLIP_OPERATOR(tablefuzz_slip_minus, -, +, b != 0)
TABLEFUZZ_SLIP_OPERATOR(tablefuzz_slip_times, *, /, b != 1)
TABLEFUZZ_SLIP_OPERATOR(tablefuzz_slip_over, /, *, a != 0 && b != 1)
TABLEFUZZ_SLIP_OPERATOR(tablefuzz_slip_modulo, %, /, a != 0)
TABLEFUZZ_SLIP_OPERATOR(tablefuzz_slip_left, <<, >>, a != 0 && b != 0)
TABLEFUZZ_SLIP_OPERATOR(tablefuzz_slip_right, >>, <<, a != 0 && b != 0)
TABLEFUZZ_SLIP_OPERATOR(tablefuzz_slip_and, &, |, a != b)
TABLEFUZZ_SLIP_OPERATOR(tablefuzz_slip_or, |, &, a != b)
TABLEFUZZ_SLIP_OPERATOR(tablefuzz_slip_xor, ^, |, (a & b) != 0)

#define TABLEFUZZ_SLIP_BINARY(name, right, wrong, number, a, b) ::name(0, number, a, b)

#else

_Bool tablefuzz_slip(unsigned number, int effect);
#define TABLEFUZZ_SLIP_IF(number, effect) tablefuzz_slip(number, effect)

// The `? :` promotes a bit-field, and turns an array into a pointer. A comparison is made both
// ways, to see whether the slip matters. Arithmetic is not, since the wrong operator might
// overflow.
#define TABLEFUZZ_SLIP_BINARY(name, right, wrong, number, a, b)                                    \
  __extension__({                                                                                  \
    __auto_type tablefuzz_a = 1 ? a : 0;                                                           \
    __auto_type tablefuzz_b = 1 ? b : 0;                                                           \
    const int tablefuzz_is_boundary = sizeof #right != sizeof #wrong;                              \
    tablefuzz_slip(number, !tablefuzz_is_boundary ||                                               \
                               (tablefuzz_a right tablefuzz_b) != (tablefuzz_a wrong tablefuzz_b)) \
        ? tablefuzz_a wrong tablefuzz_b                                                            \
        : tablefuzz_a right tablefuzz_b;                                                           \
  })

#endif

#define TABLEFUZZ_SLIP(number) TABLEFUZZ_SLIP_IF(number, 1)
