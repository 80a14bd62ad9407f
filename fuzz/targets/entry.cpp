#include "tablefuzz/targets/entry.h"

#include <cstdio>
#include <cstdlib>

#include "tablefuzz/sandbox/linked_backend.h"
#include "tablefuzz/script/bytes.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/script/text.h"
#include "tablefuzz/search/mutator.h"

namespace tablefuzz {
namespace {

// A fuzzer calls plain functions, so there is one of these for the process.
struct Target {
  Mutator mutator;
  RunScript run;
  bool has_mutated = false;
};
Target* current_target = nullptr;

// On its own, a target shows a failure as a fuzzer expects one: by aborting.
void run_bare(const Script& script, Subject& subject, const Plan& plan) {
  const Result result = run_and_pinpoint(script, subject, plan, {.counters = &state_counters()});
  if (!result.failure) return;
  std::fprintf(stderr, "tablefuzz: %s\n%s%s", result.failure->identity().c_str(),
               to_text(script).c_str(), describe(*result.failure, script).c_str());
  std::abort();
}

Target& target() {
  if (current_target == nullptr) {
    const std::shared_ptr<Subject> subject = make_subject();
    const Plan plan =
        LinkedBackend(*subject, make_plan(subject->contract(), default_choices())).plan();
    for (const std::string& habit : plan.habits.notes)
      std::fprintf(stderr, "tablefuzz: habit: %s\n", habit.c_str());
    take_over_entry(generator_options_for(plan),
                    [subject, plan](Script& script, std::string_view /*bytes*/) {
                      run_bare(script, *subject, plan);
                    });
  }
  return *current_target;
}

std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// What is no script is an empty one to a fuzzer, which may hand over any bytes.
Script script_in(std::string_view input) {
  try {
    return read_script(input);
  } catch (const ScriptError&) {
    return {};
  }
}

std::size_t hand_back(const Script& script, std::uint8_t* data, std::size_t most_bytes) {
  target().has_mutated = true;
  return encode(script, most_bytes).copy(reinterpret_cast<char*>(data), most_bytes);
}

}  // namespace

[[gnu::weak]] Choices default_choices() { return {}; }

void take_over_entry(const GeneratorOptions& allowed, RunScript run) {
  // Never destroyed: a fuzzer may exit from any thread or signal.
  current_target = new Target{Mutator(allowed), std::move(run)};
}

bool entry_has_mutated() { return target().has_mutated; }

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input = as_text(data, size);
  Script script = script_in(input);
  target().run(script,
               is_byte_form(input) && !script.operations.empty() ? input : std::string_view());
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most_bytes, unsigned seed) {
  Script script = script_in(as_text(data, size));
  target().mutator.mutate(script, seed);
  return hand_back(script, data, most_bytes);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* first, std::size_t first_size,
                                                 const std::uint8_t* second,
                                                 std::size_t second_size, std::uint8_t* out,
                                                 std::size_t most_bytes, unsigned seed) {
  // libFuzzer would spend half of its tries here, which is more than crossing is worth.
  constexpr unsigned tries_per_crossing = 4;
  Script script = script_in(as_text(first, first_size));
  if (mix(seed) % tries_per_crossing == 0) {
    script = target().mutator.cross_over(script, script_in(as_text(second, second_size)), seed);
  } else {
    target().mutator.mutate(script, seed);
  }
  return hand_back(script, out, most_bytes);
}

}  // namespace tablefuzz
