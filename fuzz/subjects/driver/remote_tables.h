// Runs a script through the checker, on tables that turn each call into a request.
#pragma once

#include "tablefuzz/check/run.h"
#include "tablefuzz/subjects/driver/protocol.h"

namespace tablefuzz::driver {

// Where the replies come from.
class Responder {
 public:
  enum class Outcome : std::uint8_t { answered, unknown, died };

  // The checker would take an exception for the table's, so this must not throw.
  virtual Outcome ask(const Request& request, Reply& reply) = 0;
  // How the driver died, once `ask` has said that it did.
  virtual Failure death() const = 0;

 protected:
  ~Responder() = default;
};

// It ends by dropping the tables. A reply that is unknown stops the run, with Stop::no_answer.
Result play(const Script& script, const Plan& plan, const Protocol& protocol, Responder& responder,
            RunOptions options);

// What tells one error of a table from another, whatever its keys: "TYPE at FILE:LINE" if the text
// names a place, and otherwise its words.
std::string name_of_error(std::string_view text);

}  // namespace tablefuzz::driver
