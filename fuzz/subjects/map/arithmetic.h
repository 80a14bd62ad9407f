// Holds a random-access iterator's arithmetic to what ++ does.
#pragma once

#include <iterator>

#include "tablefuzz/subjects/map/members.h"
#include "tablefuzz/subjects/map/promises.h"

namespace tablefuzz::detail {

// An iterator that only has a + may take a step at a time, which would make a run quadratic.
template <class Iterator>
concept declares_random_access =
    std::is_base_of_v<std::random_access_iterator_tag, typename Iterator::iterator_category> ||
    std::is_base_of_v<std::random_access_iterator_tag, typename Iterator::iterator_concept>;

// Each of the Laws is a row of overloads.inc. One that uses an operator which the iterator lacks is
// passed over.
template <class Map, class Iterator, class... Laws>
struct ArithmeticLaws {
  // Records a statement that tries every law on every two positions, and declares `agrees`.
  static void record() {
    const char* const laws[] = {(applies<Laws> ? Laws::expression.text : nullptr)...};
    source::all_distances(laws);
  }

  // `to` is `steps` increments after `it`.
  static bool hold(Map& map, const Iterator& it, const Iterator& to, std::ptrdiff_t steps) {
    return (holds<Laws>(map, it, to, steps) && ...);
  }

 private:
  template <class Law>
  static constexpr bool applies = can<Law, Map, Iterator, Iterator, std::ptrdiff_t>;

  template <class Law>
  static bool holds([[maybe_unused]] Map& map, [[maybe_unused]] Iterator it,
                    [[maybe_unused]] Iterator to, [[maybe_unused]] std::ptrdiff_t steps) {
    if constexpr (applies<Law>) {
      return promise::arithmetic_agrees_with_steps(Law::on(map, it, to, steps),
                                                   Law::expression.text);
    }
    return true;
  }
};

template <class Map, class Iterator>
using Arithmetic = ArithmeticLaws<Map, Iterator, member::plus, member::plus_swapped, member::minus,
                                  member::in_place, member::distance, member::less,
                                  member::other_orders, member::subscript>;

}  // namespace tablefuzz::detail
