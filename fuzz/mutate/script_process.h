// A child that runs scripts until one fails. It makes them itself, so that none waits on a pipe.
#pragma once

#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/sandbox/shared_memory.h"

namespace tablefuzz::mutate {

class ScriptProcess {
 public:
  // What a child leaves for its parent, and for the next child if that is to go on from there.
  struct State {
    Progress progress;
    std::uint64_t turn = 0;
    bool changed_a_value = false;
    std::size_t script_size = 0;
    std::array<char, 1 << 18> script;  // the latest, in byte form
  };

  // What the child may do.
  class Runner {
   public:
    // Ends the process if the script fails.
    Result run(const Script& script) const;
    void send(const std::string& message) const;

    State& state;
    Subject& subject;
    const Plan& plan;
    int socket;
  };

  struct News {
    enum class Kind : std::uint8_t { none, message, finished, ended };
    Kind kind = Kind::none;
    std::string message;
    // If it ended early. It has no failure if the table gave up legally, or it was killed.
    std::optional<Failure> failure;
  };

  ScriptProcess(Subject& subject, const Plan& plan) : subject_(subject), plan_(plan) {}

  void start(const std::function<void(const Runner&)>& body);
  // Waits for at most `moment`. Throws Interrupted.
  News poll(std::chrono::milliseconds moment = Supervisor::interval);

  State& state() const { return *state_; }
  Script latest_script() const;

 private:
  Subject& subject_;
  const Plan& plan_;
  Shared<State> state_;
  std::optional<Supervisor> supervisor_;
};

}  // namespace tablefuzz::mutate
