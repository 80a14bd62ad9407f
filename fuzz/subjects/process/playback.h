// Judges recorded answers. It runs the script through the checker, on a table that replies to each
// call with what the process answered to the same call.
#pragma once

#include <forward_list>

#include "tablefuzz/check/run.h"
#include "tablefuzz/subjects/process/questions.h"

namespace tablefuzz::process {

// The decoded answers of one round, in a group for each Question.
class Answers {
 public:
  void add(Datum answer) { answers_.push_back(answer); }
  void add_string(std::string text) { add(Datum::string(strings_.emplace_front(std::move(text)))); }
  void end_group() { starts_.push_back(answers_.size()); }

  std::size_t whole_groups() const { return starts_.size() - 1; }
  // The group at whole_groups() is the one that was being printed when the round ended.
  std::span<const Datum> group(std::size_t index) const;

  std::optional<std::string> error;  // the message of an error that ended the round

 private:
  std::vector<Datum> answers_;
  std::vector<std::size_t> starts_{0};
  std::forward_list<std::string> strings_;
};

struct Playback {
  const Script& script;
  const Plan& plan;
  const Questions& questions;
  // Turns a key that the table handed back into the form in which the model holds it.
  Datum (*model_key)(Datum) = [](Datum key) { return key; };

  // `death` is how the process died, if it did so in this round. A wrong answer before the death is
  // reported in its place. Otherwise the death is blamed on the first call that has no answer.
  Result judge(const Answers& answers, const std::optional<Violation>& death, Trace* trace) const;
};

}  // namespace tablefuzz::process
