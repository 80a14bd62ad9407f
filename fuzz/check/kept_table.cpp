#include "tablefuzz/check/kept_table.h"

#include "tablefuzz/check/player.h"

namespace tablefuzz {
namespace {

// In the order of construction, so that the table is destroyed before its environment.
struct KeptRun {
  Plan plan;
  RunOptions options;
  Progress progress;
  std::optional<check::RunContext> context;
  std::unique_ptr<Table> table;
};

std::weak_ptr<KeptRun>& run_with_environment() {
  static std::weak_ptr<KeptRun> kept;
  return kept;
}

bool needs_environment(const Contract& contract) {
  // A class follows the script's hash too, but by being given keys that collide under its own.
  return contract.verbs.has(Verb::fail_alloc) || (contract.follows_hash && !contract.weak_own_hash);
}

}  // namespace

void expect_no_environment_kept() {
  if (run_with_environment().expired()) return;
  throw std::logic_error(
      "a table that calls tablefuzz_malloc or tablefuzz_hash must be destroyed before the next "
      "script runs");
}

KeptTable run_and_keep(const Script& script, Subject& subject, const Plan& plan,
                       std::string_view signature) {
  expect_no_environment_kept();
  const auto run = std::make_shared<KeptRun>();
  run->plan = plan;
  KeptTable kept;
  {
    check::HeapMeter heap(nullptr, script.settings.fresh_memory);
    run->context.emplace(script, subject, run->plan, run->options, run->progress, heap);
    kept.result = check::play(script, *run->context, &run->table);
  }
  if (run->table == nullptr) return kept;
  void* object = run->table->object(signature);
  if (object == nullptr) {
    throw std::invalid_argument("the table of " + plan.contract.name +
                                " is not of the Tester's type, which must be the class that "
                                "TABLEFUZZ_MAP or TABLEFUZZ_SET names, or the Adapter");
  }
  if (needs_environment(subject.contract())) {
    Environment::Meters& meters = run->context->environment.meters();
    meters.byte_cap = SIZE_MAX;
    meters.lift_cap = nullptr;
    run_with_environment() = run;
  } else {
    run->context.reset();
  }
  kept.object = {run, object};
  return kept;
}

}  // namespace tablefuzz
