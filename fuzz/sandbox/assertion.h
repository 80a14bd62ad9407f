// Reads a failed assertion out of what a process printed before it stopped.
#pragma once

#include <string>
#include <vector>

namespace tablefuzz {

struct Assertion {
  std::string text;  // what the subject printed last, on one line; it may be empty
  // Whether the text reports a failed check. If not, it is merely the last line of a log.
  bool is_stated = false;
  // What tells this assertion from others: " at FILE:LINE" in the table's source. If several may
  // share that line, or it is unknown, the words of the text follow.
  std::string where;
};

// `output` is the lines before the report, and `stack` the report's named frames, if any.
Assertion read_assertion(const std::vector<std::string>& output,
                         const std::vector<std::string>& stack);

}  // namespace tablefuzz
