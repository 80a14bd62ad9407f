#include "tablefuzz/cli/script_sizes.h"

#include <stdexcept>

#include "engine_subject.h"
#include "luatable/lua51_table.h"
#include "tablefuzz/check/run.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz::cli {

// The checker plays the script, so that every verb means here what it means to `replay`.
std::vector<SizeStep> script_sizes(const std::filesystem::path& file) {
  Script script = load_script(file);
  // Only Lua's own hash gives Lua's sizes.
  script.settings = {.compare_rarely = true};

  std::vector<SizeStep> steps;
  RunOptions options;
  options.after_step = [&](std::size_t index, Table& table) {
    const Shape shape = table.shape().value_or(Shape{});
    steps.push_back({to_text(script.operations[index]), {shape.array_slots, shape.hash_slots}});
  };
  EngineSubject<luatable::BasicLua51Table, luatable::Lua51Hash> engine("engine", "");
  const Plan plan = make_plan(engine.contract(), {.exceptions = Exceptions::none});
  const Result result = run(script, engine, plan, options);
  if (result.failure) throw std::runtime_error(describe(*result.failure, script));
  if (result.stopped_early())
    throw std::runtime_error(file.string() + ": the table grew too large");
  return steps;
}

}  // namespace tablefuzz::cli
