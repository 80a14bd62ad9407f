// The user's Lua command, and the protocol that is spoken with it. runtime.lua is the other end of
// that protocol, and lists its words.
#pragma once

#include "tablefuzz/subjects/lua_process/capabilities.h"
#include "tablefuzz/subjects/process/batch_runner.h"
#include "tablefuzz/subjects/process/playback.h"

namespace tablefuzz::lua {

class Interpreter final : public process::Protocol {
 public:
  // Runs probe.lua to learn the features. Throws std::runtime_error if the command cannot run it.
  explicit Interpreter(const std::string& shell_command);

  process::Launch launch_for(std::string_view scripts) const override;
  process::Launch launch_server() const override;
  std::string request_for(std::string_view scripts) const override;

  std::string command;
  Features features;
};

// `objects` are those of the Program that printed the round.
process::Answers decode(const process::Round& round, std::span<const Datum> objects, Domain domain);

// Whether a program of plain Lua runs to its end.
bool runs_to_its_end(const std::string& command, const std::string& program);

}  // namespace tablefuzz::lua
