#include "program.h"

#include <fmt/core.h>

#include <algorithm>

#include "calls.h"
#include "runtime.h"
#include "statements.h"

namespace tablefuzz::lua_programs {
namespace {

// Well within every Lua's limits on the constants and jumps of one function.
constexpr std::size_t part_lines = 500;

// The model's bucket count. A prime, so that no stride of keys crowds a few buckets.
std::int64_t prime_from(std::int64_t number) {
  for (std::int64_t divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return prime_from(number + 1);
  }
  return number;
}

std::string in_parts(const std::vector<std::string>& lines) {
  std::string text;
  for (std::size_t first = 0; first < lines.size(); first += part_lines) {
    text += "part(function()\n";
    for (std::size_t line = first; line < std::min(first + part_lines, lines.size()); ++line) {
      text += lines[line] + '\n';
    }
    text += "end)\n";
  }
  return text;
}

std::int64_t checked_rounds(const Steps& steps, Heat heat) {
  if (heat == Heat::once) return 1;
  if (heat == Heat::sustained) return rounds_within(sustained_checked_work, round_work(steps));
  return std::min(rounds_within(hot_checked_work, work_of(steps)), hot_rounds);
}

std::string checked_run(const Steps& steps, bool compare_rarely, Heat heat) {
  Speller spell;
  std::vector<std::string> lines;
  for (const Step& step : steps) {
    const std::size_t known = spell.objects().size();
    const std::string call = as_call(step, spell);
    for (std::size_t place = known; place < spell.objects().size(); ++place) {
      lines.push_back(fmt::format("object({}, \"{}\")", place + 1, spell.objects()[place]));
    }
    lines.push_back(fmt::format("at({}) {}", step.index, call));
  }
  return fmt::format("begin_table()\n{}run({}, {}, {})\n", in_parts(lines),
                     prime_from(work_of(steps) + 1), compare_rarely, checked_rounds(steps, heat));
}

// The loop is short and is called again and again, so that the watchdog hears from it in between.
std::string statement_run(const Statements& statements, Heat heat) {
  const std::int64_t repeats = heat == Heat::sustained ? rounds_within(sustained_statement_work,
                                                                       hot_rounds * statements.work)
                                                       : 1;
  return fmt::format("run_statements({}, function()\n{}end)\n", repeats,
                     statements.in_loop(hot_rounds));
}

}  // namespace

Program::Program(const Plan& plan, bool stress_jit)
    : plan_(plan), stress_jit_(stress_jit), source_(compiled_store_function) {
  source_ += runtime;
  // A fault in the compiled checks belongs to no script, and no reproducer would show it.
  if (!stress_jit) source_ += "if jit and jit.off then jit.off(true, true) end\n";
  source_ +=
      fmt::format("compares_lookups, compares_walk, compares_length = {}, {}, {}\n",
                  plan.checks(Rule::get), plan.checks(Rule::walk), plan.checks(Rule::length));
}

std::uint64_t Program::add(const Script& script, const Manner& manner) {
  std::vector<Steps> tables = steps_by_table(script, plan_.contract.verbs, stress_jit_);
  if (!plan_.checks(Rule::error)) {
    // Nothing else is checked of these, and one that is taken would spoil the rest of the run.
    for (Steps& steps : tables)
      std::erase_if(steps, [](const Step& step) { return is_refused(*step.operation); });
  }
  source_ += fmt::format("begin_script({}, {})\n", manner.traced,
                         manner.stop_tick ? std::to_string(*manner.stop_tick) : "nil");
  std::uint64_t operations = 0;
  for (const Steps& steps : tables) {
    source_ += checked_run(steps, script.settings.compare_rarely, manner.heat);
    operations += work_of(steps);
  }
  if (manner.heat != Heat::once) {
    for (const Steps& steps : tables) {
      source_ += statement_run(as_statements(steps, plan_.skipped_rules), manner.heat);
    }
  }
  source_ += "end_script()\n";
  return operations;
}

}  // namespace tablefuzz::lua_programs
