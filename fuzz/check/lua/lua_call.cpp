#include "tablefuzz/check/lua/lua_call.h"

#include <fmt/format.h>

#include "tablefuzz/check/projection.h"

namespace tablefuzz::lua {

std::optional<std::vector<Datum>> LuaCall::invoke(Rule rule, bool may_fail) const {
  std::vector<Datum> results;
  const check::Ending ending = target.call(call, {.rule = rule, .may_refuse_key = may_fail}, [&] {
    results = target.table->invoke(call, *other.table);
  });
  if (ending != check::Ending::returned) return std::nullopt;
  for (Datum& result : results) result = target.context.keep(result);
  return results;
}

bool LuaCall::expect(Rule rule, std::string_view symptom, std::string_view what,
                     const std::vector<Datum>& expected) const {
  const std::optional<std::vector<Datum>> got = invoke(rule);
  if (!got) return false;
  if (!record_expected_if_model_only(Expectation::Kind::results, 0, expected) && *got != expected)
    wrong_results(rule, symptom, what, expected, *got);
  return !target.context.over();
}

void LuaCall::wrong_results(Rule rule, std::string_view symptom, std::string_view what,
                            const std::vector<Datum>& expected,
                            const std::vector<Datum>& got) const {
  const auto text = [this](const std::vector<Datum>& values) {
    constexpr std::size_t most_bytes = 200;
    std::string listed;
    for (const Datum value : values)
      listed += (listed.empty() ? "" : ", ") + target.value_text(value);
    if (listed.empty()) return std::string("nothing");
    return listed.size() > most_bytes ? listed.substr(0, most_bytes) + "..." : listed;
  };
  target.violation(rule, symptom, fmt::format("{} {}", what, text(expected)), text(got),
                   {.kind = Expectation::Kind::results, .results = expected});
}

bool LuaCall::record_expected_if_model_only(Expectation::Kind kind, std::int64_t count,
                                            const std::vector<Datum>& values) const {
  if (!is_model_only()) return false;
  legal_answers->push_back({target.context.position.step,
                            target.index,
                            call,
                            kind,
                            count,
                            {values.begin(), values.end()}});
  return true;
}

void LuaCall::record_alternative(const Call& question, Datum answer) const {
  if (!records_alternatives()) return;
  check::Recorder& recorder = *target.context.recorder;
  recorder.begin_call({.call = question,
                       .table = target.index,
                       .step = target.context.position.step,
                       .loop_calls = 0});
  recorder.chose(answer);
  recorder.end_call(false, {});
}

Datum LuaCall::number(std::int64_t value) const {
  return project_key(Datum::integer(value), target.context.contract);
}

Datum LuaCall::item(std::int64_t index) const { return value_in(target, number(index)); }

Datum value_in(CheckedTable& checked, Datum key) {
  const check::Record* record = is_forbidden(key) ? nullptr : checked.model.find(key);
  return record != nullptr ? record->value : Datum{};
}

void put(CheckedTable& checked, Datum key, Datum value) {
  if (!value.is_nil()) {
    checked.model.insert(key, value).first.value = value;
  } else if (check::Record* record = checked.model.find(key)) {
    checked.forget(*record);
  }
}

}  // namespace tablefuzz::lua
