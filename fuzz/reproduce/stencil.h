// Fills in the pieces of C++ that reproducers are made of. In a stencil:
//
//   $word       stands for that word's text. Where that is *p, "$word." is "p->" and "$word["
//   "(*p)[".
//   @a !b       at the end of a line keeps the line only if the flag a is set and b is not.
//   `call`      is a call in which an injected failure may strike, if the flag `fallible` is set.
//
// A word's text is never looked into again, so it may be the user's.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace tablefuzz::reproducer {

// Naming a word or a flag that is not here throws std::logic_error.
struct Vocabulary {
  std::map<std::string, std::string, std::less<>> words;
  std::map<std::string, bool, std::less<>> flags;

  bool has(std::string_view flag) const;
  // Leaves out the line break that a stencil opens with.
  std::string fill(std::string_view stencil) const;
};

std::string replaced(std::string text, std::string_view from, std::string_view to);
// Each line that is not empty, two columns further in.
std::string indented(std::string_view lines);

}  // namespace tablefuzz::reproducer
