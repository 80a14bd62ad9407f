// What generated programs print.
#pragma once

#include <forward_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tablefuzz/subjects/lua_process/capabilities.h"

namespace tablefuzz::lua {

// One pass through a script.
struct Round {
  std::int64_t number = 1;
  std::string words;                 // each followed by a space; "." ends the answers to a Question
  std::optional<std::string> error;  // that cut it short
};

// The first round of a script, and any later ones whose answers differed from the round before.
using Rounds = std::vector<Round>;

struct Transcript {
  // Takes the whole lines from the front of `output`. Returns whether any was the program's.
  bool read(std::string& output);

  Features features;
  bool started = false;  // a batch has been compiled
  std::vector<Rounds> ended;
  Rounds current{1};  // of the script after those
  std::string log;    // the end of all else that was printed

 private:
  void take(std::string_view word);
};

// The answers of a round, in groups. The last is the one that was being given when the round ended.
class Answers {
 public:
  Answers(const Round& round, std::span<const Datum> objects, Domain domain);

  std::size_t whole_groups() const { return starts_.size() - 1; }
  std::span<const Datum> group(std::size_t index) const;

 private:
  Datum decode(std::string_view word, std::span<const Datum> objects, Domain domain);

  std::vector<Datum> answers_;
  std::vector<std::size_t> starts_{0};
  std::forward_list<std::string> strings_;
};

}  // namespace tablefuzz::lua
