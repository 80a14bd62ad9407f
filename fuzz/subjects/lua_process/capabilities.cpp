#include "tablefuzz/subjects/lua_process/capabilities.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "tablefuzz/reproduce/lua/speller.h"

namespace tablefuzz::lua {
namespace {

// The verbs and styles that are left out if a feature is missing.
struct Need {
  std::string_view feature;
  VerbSet verbs;
  Style styles = 0;
};

constexpr Need needs[] = {
    {"negative-zero", {}},
    {"subnormal-floats", {}},
    {"bytes-beyond-ASCII", {}},
    {"rawlen", {Verb::raw_length}},
    {"metatables",
     {Verb::meta_index, Verb::meta_newindex, Verb::meta_len, Verb::meta_remove, Verb::weak,
      Verb::alias_newindex}},
    {"__len", {Verb::meta_len}},
    {"coroutines", {}, style::suspended},
    {"collectgarbage", {Verb::collect, Verb::garbage}},
    // Where collectgarbage raises an error, `garbage` still runs, so that a weak table fails.
    {"full-collection", {Verb::collect}},
    {"ephemerons", {}},
    {"table.insert", {Verb::list_append, Verb::list_insert}},
    {"table.remove", {Verb::list_remove}},
    {"table.move", {Verb::list_move, Verb::list_copy}},
    {"table.sort", {Verb::list_sort}},
    {"table.concat", {Verb::list_concat}},
    {"table.pack", {Verb::list_pack}},
    {"unpack", {Verb::list_unpack}},
    {"table.clear", {Verb::clear, Verb::alias_clear}},
    {"table.new", {Verb::create}},
};

}  // namespace

Plan plan_for(const std::string& command, const Features& features, Choices choices) {
  Contract contract;
  contract.name = command;
  contract.summary = features.version + ", through generated programs";
  contract.verbs = spelled_verbs();
  contract.verbs.remove(Verb::cost_memory);
  contract.styles = style::constant | style::moved | style::repeated | style::suspended;
  contract.domain = features.has("integers") ? Domain::lua54 : Domain::lua51;
  contract.objects = true;
  contract.ephemerons = features.has("ephemerons");
  contract.notes = {
      fmt::format("{}, with {}", features.version,
                  features.has("integers") ? "integers and floats" : "one kind of number")};

  std::vector<std::string_view> missing;
  for (const Need& need : needs) {
    if (features.has(need.feature)) continue;
    missing.push_back(need.feature);
    contract.verbs.remove(need.verbs);
    contract.styles &= ~need.styles;
  }
  if (!missing.empty()) {
    contract.notes.push_back(
        fmt::format("left out, since this Lua lacks them: {}", fmt::join(missing, ", ")));
  }
  contract.notes.emplace_back(
      "not tested through an interpreter: failing allocation, forced hashes and the cost in work");
  if (!features.has("memory-count")) {
    choices.skip.emplace_back("cost-memory");
    contract.notes.emplace_back(
        "memory is not checked: that needs a full collection, and a collectgarbage(\"count\") that "
        "follows the heap or else io.open for /proc/self/statm");
  }

  choices.exceptions = Exceptions::none;
  Plan plan = make_plan(std::move(contract), choices);
  plan.contract.verbs.remove({Verb::cost_churn, Verb::cost_reinsert});
  // The heap of this process says nothing of the interpreter's.
  plan.skipped_rules.push_back(Rule::leak);
  return plan;
}

void fit_literals(Script& script, const Features& features) {
  const bool narrow_floats = features.has("32-bit-floats");
  const bool is_narrow = narrow_floats || features.has("32-bit-integers");
  const bool negative_zero = features.has("negative-zero");
  const bool subnormals = features.has("subnormal-floats");
  const bool any_byte = features.has("bytes-beyond-ASCII");
  const std::int64_t most = narrow_floats && !features.has("integers") ? 1 << 24 : INT32_MAX;
  const auto fits = [&](std::int64_t number) {
    return !is_narrow || (number >= -most - 1 && number <= most);
  };
  const auto fit = [&](Literal& literal) {
    Datum datum = literal.view();
    if (datum.kind() == Kind::integer && !fits(datum.as_integer()))
      datum = Datum::real(static_cast<double>(datum.as_integer()));
    if (datum.kind() == Kind::real) {
      const double number = narrow_floats ? static_cast<float>(datum.as_real()) : datum.as_real();
      const int kind = std::fpclassify(number);
      const bool is_lost =
          (kind == FP_ZERO && !negative_zero) || (kind == FP_SUBNORMAL && !subnormals);
      literal = Datum::real(is_lost ? 0 : number);
    } else if (datum.kind() == Kind::string && !any_byte) {
      std::string text(datum.as_string());
      std::replace_if(
          text.begin(), text.end(), [](unsigned char byte) { return byte == 0 || byte > 127; },
          '?');
      literal = Datum::string(text);
    }
  };
  for (Operation& operation : script.operations) {
    fit(operation.key);
    fit(operation.value);
    if (info(operation.verb).family != Family::bulk) continue;
    // A loop's counter steps past its end, and the distance between its keys is computed too. If
    // either could overflow, the loop becomes `size`, which no Lua plan runs.
    const auto [first, last, third] = operation.numbers;
    if (!fits(std::abs(first) + std::abs(last) + third + 1)) operation = {.verb = Verb::size};
  }
}

}  // namespace tablefuzz::lua
