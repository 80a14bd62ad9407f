// Where slips can go in a syntax tree, and the text that plants each.
#pragma once

#include <map>

#include "tablefuzz/mutate/syntax.h"

namespace tablefuzz::mutate {

// A slip is planted by putting text around an expression or before a statement, and in place of the
// expression's operator. In that text, @ stands for the slip's number. No line is added or lost.
struct Place {
  std::string change;     // as in Slip
  std::size_t at = 0;     // the offset that the slip is reported at
  std::size_t begin = 0;  // the offsets of what it surrounds; a statement has no end
  std::size_t end = SIZE_MAX;
  std::string before;
  std::string after;
  std::size_t replaced = 0;  // how many bytes at `at` give way to `between`
  std::string between;
};

struct FilePlaces {
  std::string spelling;  // as in SourceText
  std::string text;
  std::vector<Place> places;  // in the order of `at`
};
using Places = std::map<std::filesystem::path, FilePlaces>;

// Adds the places that are not there yet. They are in code that runs: not in constants, types,
// assertions, exceptions' messages or the hooks that are written for tablefuzz.
void add_places(const SyntaxTree& tree, Places& places);

}  // namespace tablefuzz::mutate
