// Reads a failed assertion out of what a process printed before it stopped.
#pragma once

#include <string>
#include <vector>

namespace tablefuzz {

struct Assertion {
  std::string text;  // what the subject printed last, on one line; it may be empty
  // Whether the text is that of a failed check, and so is more than a log's last line.
  bool is_stated = false;
  // What tells it from other assertions: " at FILE:LINE" in the table's source. Where that line may
  // be shared by several, or is unknown, the words of the text follow.
  std::string where;
};

// `output` is the lines before the report, and `stack` the report's named frames, if any.
Assertion read_assertion(const std::vector<std::string>& output,
                         const std::vector<std::string>& stack);

}  // namespace tablefuzz
