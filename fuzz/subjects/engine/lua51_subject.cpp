// The subject `engine`.
#include "engine_subject.h"
#include "lua51_adapter.h"
#include "luatable/lua51_table.h"

namespace tablefuzz {

std::unique_ptr<Subject> make_subject() {
  return std::make_unique<
      EngineSubject<luatable::BasicLua51Table, luatable::Lua51Hash, Lua51Adapter>>(
      "engine", "Lua51Table: an array part and chained nodes, in Lua 5.1's exact order",
      EngineNames{"<luatable/lua51_table.h>", "luatable::BasicLua51Table"});
}

}  // namespace tablefuzz
