#include "tablefuzz/sandbox/search_loop.h"

#include "tablefuzz/sandbox/coverage.h"

namespace tablefuzz {

void SearchLoop::run(ScriptSource& source) {
  while (worker_.going() && source.has_next()) step(source.next(), {});
}

void SearchLoop::step(Script& script, std::string_view bytes) {
  if (long_scripts_) {
    long_scripts_->keep_up_with(script);
    while (Script* long_script = worker_.going() ? long_scripts_->next() : nullptr) {
      run_one(*long_script, {});
      // Otherwise libFuzzer would credit `script` with what the long script covered.
      clear_counters();
    }
  }
  if (worker_.going()) run_one(script, bytes);
}

void SearchLoop::run_one(Script& script, std::string_view bytes) {
  worker_.prepare(script, bytes);
  worker_.ran(script, run_script_(script));
}

}  // namespace tablefuzz
