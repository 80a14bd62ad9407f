#include "calls.h"

#include <fmt/core.h>

#include <stdexcept>

namespace tablefuzz::lua_programs {

std::string as_call(const Step& step, Speller& spell) {
  const Operation& operation = *step.operation;
  const std::string key = spell(operation.key);
  const std::string value = spell(operation.value);
  const auto [first, second, third] = operation.numbers;
  const bool variant = is_variant(operation);
  const std::string_view raw = variant ? ", \"raw\"" : "";
  const std::string_view iterator = variant ? "pairs" : "next";
  switch (operation.verb) {
    case Verb::get: return fmt::format("get({}{})", key, raw);
    case Verb::set:
      return fmt::format("set({}, {}{}){}", key, value, raw,
                         step.hot_nan ? " set_nan_when_hot()" : "");
    case Verb::erase: return fmt::format("erase({})", key);
    case Verb::length: return "length()";
    case Verb::next: return fmt::format("next_after({})", key);
    case Verb::walk: return variant ? "walk(pairs) walk_list()" : "walk(next)";
    case Verb::walk_erase:
    case Verb::walk_set: return fmt::format("walk({}, {}, {}, {})", iterator, first, second, value);
    case Verb::step: return fmt::format("step({}, {})", first, second);
    case Verb::erase_cursor:
    case Verb::set_cursor: return fmt::format("set_cursor({}, {})", first, value);
    case Verb::fill:
    case Verb::drain: {
      const KeyRange keys = key_range(operation);
      return fmt::format("{}({}, {}, {})", info(operation.verb).name, keys.first, keys.stride,
                         keys.count);
    }
    case Verb::churn: return fmt::format("churn({}, {}, {})", first, second, third);
    case Verb::presize: return fmt::format("presize({})", presized_table(operation));
    case Verb::collect: return "collect()";
    default: throw std::logic_error("plain Lua cannot " + std::string(info(operation.verb).name));
  }
}

}  // namespace tablefuzz::lua_programs
