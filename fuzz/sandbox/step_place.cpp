#include "tablefuzz/sandbox/step_place.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>

#include "tablefuzz/sandbox/symbolizer.h"
#include "tablefuzz/sandbox/text.h"

namespace tablefuzz {
namespace {

// "AO_tryLock64" gives "ao try lock".
std::string words_of_name(std::string_view name) {
  std::string words;
  unsigned char last = ' ';
  for (const unsigned char letter : name) {
    if (std::isupper(letter) && std::islower(last)) words += ' ';
    words += std::isalpha(letter) ? static_cast<char>(std::tolower(letter)) : ' ';
    last = letter;
  }
  return words;
}

// Only its name says that a function is a wrapper. A wrong guess loses nothing, since both places
// are shown.
bool is_wrapper(const std::string& frame) {
  static const std::set<std::string> telling{
      "acquire", "atomic", "backoff", "barrier", "cas",   "cmpxchg", "exchange", "faa",
      "fence",   "fetch",  "futex",   "guard",   "load",  "lock",    "once",     "pause",
      "rdlock",  "relax",  "relaxed", "release", "sleep", "spin",    "spinlock", "store",
      "swap",    "tas",    "trylock", "unlock",  "wait",  "wrlock",  "xchg",     "yield"};
  std::string function = between(frame, " in ", " ");
  if (has(function, "operator"))
    return !has(function, "operator()") && !has(function, "operator[]");
  function.erase(0, function.rfind(':') + 1);
  std::istringstream words(words_of_name(function));
  for (std::string word; words >> word;) {
    if (telling.contains(word)) return true;
  }
  return false;
}

}  // namespace

std::string step_place_of(const std::vector<std::string>& frames) {
  std::string innermost = place_of(frames);
  const auto caller = std::find_if(frames.begin(), frames.end(), [](const std::string& frame) {
    return author_of(frame) == Author::user && has(short_place(frame), ":") && !is_wrapper(frame);
  });
  if (caller == frames.end() || short_place(*caller) == innermost) return innermost;
  return short_place(*caller) + " (in " + innermost + ")";
}

}  // namespace tablefuzz
