#include "spelling.h"

#include <fmt/format.h>

#include <algorithm>

namespace tablefuzz::lua_programs {
namespace {

bool sets_nan(const Operation& operation) {
  return operation.verb == Verb::set && operation.key.view().is_nan();
}

}  // namespace

std::vector<Steps> steps_by_table(const Script& script, VerbSet verbs, bool hot_nan) {
  std::vector<Steps> tables(2);
  for (std::size_t index = 0; index < script.operations.size(); ++index) {
    const Operation& operation = script.operations[index];
    if (!verbs.has(operation.verb)) continue;
    tables[operation.table].push_back({index, &operation, hot_nan && sets_nan(operation)});
  }
  std::erase_if(tables, [](const Steps& steps) { return steps.empty(); });
  return tables;
}

std::int64_t work_of(const Steps& steps) {
  std::int64_t work = 0;
  for (const Step& step : steps) work += step_count(*step.operation);
  return work;
}

std::int64_t round_work(const Steps& steps) {
  constexpr std::int64_t table_work = 3;
  std::int64_t work = table_work + work_of(steps);
  for (const Step& step : steps) {
    if (step.operation->verb == Verb::collect) work += collection_work;
    if (step.hot_nan) work += compiled_store_work / 8;
  }
  return work;
}

bool is_variant(const Operation& operation) {
  return (operation.style & (style::constant | style::moved)) != 0;
}

bool is_refused(const Operation& operation) {
  return sets_nan(operation) || (operation.verb == Verb::set && operation.key.view().is_nil());
}

std::string presized_table(const Operation& presize) {
  // Each slot takes a field of the source.
  constexpr std::int64_t most_slots = 128;
  std::vector<std::string> fields(std::min(presize.numbers[0], most_slots), "nil");
  for (std::int64_t slot = 1; slot <= std::min(presize.numbers[1], most_slots); ++slot) {
    fields.push_back(fmt::format("room{} = nil", slot));
  }
  return fmt::format("{{{}}}", fmt::join(fields, ", "));
}

std::string Speller::operator()(Datum datum) {
  // Lua 5.1 takes the constants 0 and -0 of one function for the same constant.
  if (datum == Datum::real(-0.0)) return "-1/(1/0)";
  // Where integers have 32 bits, the literal would be a float.
  if (datum == Datum::integer(INT32_MIN)) return "-2147483647 - 1";
  // From 5.2 on, equal strings past this size are distinct objects, unless they are one constant.
  constexpr std::size_t most_short_bytes = 40;
  if (datum.kind() == Kind::string && datum.as_string().size() > most_short_bytes) {
    return to_text(Datum::string(datum.as_string().substr(0, 1))) + " .. " +
           to_text(Datum::string(datum.as_string().substr(1)));
  }
  if (datum.kind() != Kind::object && datum.kind() != Kind::pointer) return to_text(datum);
  const auto [place, is_new] = places_.try_emplace(to_text(datum), objects_.size() + 1);
  if (is_new) objects_.push_back(place->first);
  return fmt::format("objects[{}]", place->second);
}

std::string hot_loop(std::int64_t rounds) {
  return fmt::format("for _ = 1, {} do  -- often enough for a JIT to compile it", rounds);
}

std::string object_list(const Speller& speller) {
  if (speller.objects().empty()) return "";
  return fmt::format("local objects = {{}}\nfor index = 1, {} do objects[index] = {{}} end\n\n",
                     speller.objects().size());
}

}  // namespace tablefuzz::lua_programs
