#include "tablefuzz/lua_programs/backend.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "batches.h"
#include "program.h"
#include "spelling.h"
#include "tablefuzz/sandbox/process.h"
#include "watch.h"

namespace tablefuzz::lua_programs {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr milliseconds brief_silence = 300ms;
constexpr milliseconds full_silence = 4s;
// For a runtime that compiles itself on its first start.
constexpr milliseconds longest_start = 20s;
constexpr std::size_t least_memory = std::size_t{2} << 30;
constexpr std::size_t memory_per_operation = 512;

// A search gives up on a script that takes longer. Slowness is no failure.
constexpr milliseconds longest_search_run = 2s;
// Batches grow until starting the interpreter is a small part of each.
constexpr milliseconds least_batch_time = 250ms;
constexpr std::size_t most_batch_scripts = 1024;

std::string trimmed(std::string text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.erase(text.find_last_not_of(blanks) + 1);
  return text.erase(0, text.find_first_not_of(blanks));
}

// A hot run costs as much as dozens of single ones, and a sustained run as hundreds.
Heat heat_in_search(std::uint64_t script_number) {
  if (script_number % 512 == 0) return Heat::sustained;
  return script_number % 8 == 0 ? Heat::hot : Heat::once;
}

std::string first_lines(const std::string& log) {
  constexpr std::size_t most_bytes = 600;
  const std::size_t end = log.find('\n', most_bytes);
  return end == std::string::npos ? log : log.substr(0, end) + "\n...";
}

Contract contract_for(const std::string& command, const Transcript::Dialect& dialect) {
  Contract contract;
  contract.name = command;
  contract.summary = dialect.version + ", through generated programs";
  contract.verbs = plain_verbs;
  // make_plan puts these back, unless what they are built from is skipped.
  contract.verbs.remove(
      {Verb::fill, Verb::drain, Verb::churn, Verb::set_cursor, Verb::erase_cursor});
  contract.styles = style::constant | style::moved;
  contract.domain = dialect.has_integers ? Domain::lua54 : Domain::lua51;
  contract.objects = true;
  contract.notes = {
      fmt::format("{}, {}", dialect.version,
                  dialect.has_integers ? "with integers and floats" : "with one kind of number"),
      "not tested through an interpreter: failing allocation, forced hashes and --cost"};
  return contract;
}

class LuaBackend final : public Backend {
 public:
  LuaBackend(const std::string& command, Choices choices, bool stress_jit)
      : command_(trimmed(command)), stress_jit_(stress_jit) {
    if (command_.empty()) throw std::runtime_error("--lua needs a command");
    Program trivial(plan_, stress_jit_);
    trivial.add({}, {});
    const Clock::time_point began = Clock::now();
    const Outcome outcome = run_watched(
        command_, trivial.source(), 1,
        {longest_start, full_silence, least_memory, [](milliseconds) { return !interrupted(); }});
    if (outcome.death || outcome.given_up) {
      throw std::runtime_error(
          trimmed(fmt::format("`{} FILE` cannot run a trivial Lua program: {}\n{}", command_,
                              outcome.death ? outcome.death->got : "interrupted",
                              first_lines(outcome.transcript.log))));
    }
    start_time_ = std::chrono::ceil<milliseconds>(Clock::now() - began);
    choices.cost = false;
    choices.exceptions = Exceptions::none;
    plan_ = make_plan(contract_for(command_, *outcome.transcript.dialect), choices);
    if (!stress_jit_)
      plan_.contract.notes.emplace_back(
          "--stress-jit would let a JIT compile the checks too, and give it NaN keys");
  }

  const Plan& plan() const override { return plan_; }

  // Always hot, since a script does not say whether it needs to be.
  Result judge(const Script& script, Patience patience) override {
    const Heat heat = patience == Patience::full ? Heat::sustained : brief_heat_;
    Result result = judge_at(heat, script, patience);
    if (result.failure && heat != brief_heat_) {
      const std::optional<Failure> cooler = judge_at(brief_heat_, script, Patience::brief).failure;
      if (!cooler || cooler->identity() != result.failure->identity()) brief_heat_ = heat;
    }
    return result;
  }

  void record(const Script&, const std::optional<Failure>&, Trace&) override {}

  void search(Worker& worker) override {
    Batches batches(worker);
    std::size_t batch_scripts = 8;
    while (worker.going()) {
      const Clock::time_point began = Clock::now();
      batches.settle(search_batch(batches.next(batch_scripts), worker));
      const bool quick = Clock::now() - began < std::max(least_batch_time, 10 * start_time_);
      batch_scripts = std::clamp<std::size_t>(quick ? 2 * batch_scripts : batch_scripts * 3 / 4, 8,
                                              most_batch_scripts);
    }
  }

 private:
  static bool died(const Failure& failure) {
    return failure.rule() == Rule::crash || failure.rule() == Rule::hang ||
           failure.rule() == Rule::memory;
  }

  Result judge_at(Heat heat, const Script& script, Patience patience) const {
    Result result = run_alone(script, {.heat = heat, .traced = true}, patience);
    if (result.failure && !died(*result.failure)) {
      result.failure = pinpointed(script, std::move(*result.failure), patience);
    }
    return result;
  }

  Watch watch_for(const Program& program, std::uint64_t operations, Patience patience) const {
    const milliseconds silence =
        patience == Patience::full ? full_silence + 10 * start_time_ : brief_silence + start_time_;
    // Even a slow compiler reads this much in a millisecond.
    constexpr std::size_t source_bytes_per_ms = 100;
    // One call may rehash, or collect, everything.
    constexpr std::uint64_t operations_per_ms = 500;
    return {silence + 4 * start_time_ + milliseconds(program.source().size() / source_bytes_per_ms),
            silence + milliseconds(operations / operations_per_ms),
            least_memory + operations * memory_per_operation,
            [](milliseconds) { return !interrupted(); }};
  }

  // The result of the program's `index`-th script, which must have begun.
  Result result_of(const Outcome& outcome, std::size_t index, std::uint64_t operations) const {
    const Transcript::Run& run = outcome.transcript.runs[index];
    Failure failure = run.failure;
    if (outcome.death && !run.ended) {
      failure.violations = {*outcome.death};
      failure.log = outcome.transcript.log;
    }
    Result result{.operations = run.ended ? operations : 0,
                  .cut_short = !run.ended || !failure.violations.empty()};
    std::erase_if(failure.violations,
                  [&](const Violation& violation) { return !plan_.checks(violation.rule); });
    if (!failure.violations.empty() && (run.ended || outcome.death)) {
      result.failure = std::move(failure);
      result.cut_short = false;
    }
    return result;
  }

  Result run_alone(const Script& script, const Manner& manner, Patience patience) const {
    Program program(plan_, stress_jit_);
    const std::uint64_t operations = program.add(script, manner);
    Outcome outcome =
        run_watched(command_, program.source(), 1, watch_for(program, operations, patience));
    std::vector<Transcript::Run>& runs = outcome.transcript.runs;
    runs.resize(1);
    if (outcome.death && runs[0].ended && runs[0].failure.violations.empty()) {
      runs[0] = {{.position = {.step = script.operations.size()}}};
    }
    Result result = result_of(outcome, 0, operations);
    for (const Operation& operation : script.operations) {
      if (!plan_.contract.verbs.has(operation.verb)) result.skipped.add(operation.verb);
    }
    return result;
  }

  Failure pinpointed(const Script& script, Failure failure, Patience patience) const {
    return pinpoint(std::move(failure), [&](std::uint64_t tick) {
      return run_alone(script, {.stop_tick = tick}, patience).failure;
    });
  }

  // Returns how many of the scripts it has counted.
  std::size_t search_batch(const std::vector<Script>& scripts, Worker& worker) {
    Program program(plan_, stress_jit_);
    std::vector<std::uint64_t> operations;
    operations.reserve(scripts.size());
    for (const Script& script : scripts) {
      operations.push_back(program.add(script, {.heat = heat_in_search(++searched_)}));
    }
    Watch watch = watch_for(program, *std::max_element(operations.begin(), operations.end()),
                            Patience::brief);
    const milliseconds longest = longest_search_run + watch.silence;
    watch.carry_on = [&](milliseconds spent) { return worker.going() && spent < longest; };
    const Outcome outcome = run_watched(command_, program.source(), scripts.size(), watch);

    const std::vector<Transcript::Run>& runs = outcome.transcript.runs;
    // A death outside any script, as while the state is closed, could be the work of any of them.
    const bool unexplained = outcome.death && (runs.empty() || runs.back().ended);
    std::vector<std::size_t> order(unexplained ? scripts.size()
                                               : std::min(runs.size(), scripts.size()));
    std::iota(order.begin(), order.end(), 0);
    // The smallest failing script goes first: it is the likeliest to fail again on its own.
    const auto rank = [&](std::size_t index) {
      return unexplained || result_of(outcome, index, 0).failure ? operations[index] : UINT64_MAX;
    };
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t left, std::size_t right) { return rank(left) < rank(right); });
    std::size_t counted = 0;
    for (; counted < order.size() && worker.going(); ++counted) {
      const std::size_t index = order[counted];
      const Script& script = scripts[index];
      worker.ran(script, unexplained
                             ? judge(script, Patience::brief)
                             : placed(script, result_of(outcome, index, operations[index])));
    }
    return counted;
  }

  // Gives a batch's failure the identity that `judge` would, so that known ones fold.
  Result placed(const Script& script, Result result) {
    if (!result.failure) return result;
    if (!died(*result.failure)) {
      result.failure = pinpointed(script, std::move(*result.failure), Patience::brief);
      return result;
    }
    Result alone = judge(script, Patience::brief);
    return alone.failure ? alone : result;
  }

  std::string command_;
  bool stress_jit_;
  Plan plan_;
  milliseconds start_time_{};
  // Minimising makes hundreds of brief runs, so they are sustained only once a failure needs it.
  Heat brief_heat_ = Heat::hot;
  std::uint64_t searched_ = 0;
};

}  // namespace
}  // namespace tablefuzz::lua_programs

namespace tablefuzz {

std::unique_ptr<Backend> make_lua_backend(const std::string& command, const Choices& choices,
                                          bool stress_jit) {
  return std::make_unique<lua_programs::LuaBackend>(command, choices, stress_jit);
}

}  // namespace tablefuzz
