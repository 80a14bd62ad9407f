// Fuzzes the parser. Any text must parse or throw ScriptError, and a script must come back
// unchanged from both its text form and its byte form.
#include <cstdlib>

#include "tablefuzz/script/bytes.h"
#include "tablefuzz/script/text.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tablefuzz;
  Script script;
  try {
    script = parse_text({reinterpret_cast<const char*>(data), size});
  } catch (const ScriptError&) {
    return 0;
  }
  if (parse_text(to_text(script)) != script || decode(encode(script)) != script) std::abort();
  return 0;
}
