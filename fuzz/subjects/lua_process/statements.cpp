#include "statements.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tablefuzz::lua_programs {
namespace {

constexpr std::size_t most_keys = 24;
constexpr std::int64_t most_work = 600;
// Up to here integers and floats agree in every version.
constexpr std::int64_t most_exact = std::int64_t{1} << 53;

constexpr std::string_view walk_function =
    R"(-- A traversal must meet each of `keys` once, and nothing else.
local function {}(t, keys, where, visit)
  local met, count = {{}}, 0
  for key, value in {} do
    local place = 1
    while keys[place] ~= nil and not same(keys[place], key) do place = place + 1 end
    assert(keys[place] ~= nil and not met[place] and same(value, t[key]), where)
    met[place], count = true, count + 1
    if visit then visit(key) end
  end
  assert(count == #keys, where)
end
)";

constexpr std::string_view list_function = R"(local function ipairs_meets(t, count)
  local met = 0
  for index, value in ipairs(t) do
    met = met + 1
    if met > count or index ~= met or not same(value, t[met]) then return false end
  end
  return met == count
end
)";

constexpr std::string_view next_function = R"(local function is_next(t, after, key, value)
  if key == nil then return after ~= nil end
  return key ~= after and value ~= nil and same(value, t[key])
end
)";

constexpr std::string_view assign_function =
    "local function assign(t, key, value) t[key] = value end\n";

bool is_exact(Datum datum) {
  // From 5.3 on, such a key comes back as an integer.
  if (datum.kind() == Kind::real)
    return !(std::abs(datum.as_real()) > most_exact && std::abs(datum.as_real()) <= 0x1p63);
  return datum.kind() != Kind::integer ||
         (datum.as_integer() >= -most_exact && datum.as_integer() <= most_exact);
}

// One spelling for all that are one key.
Datum as_key(Datum key) {
  if (key.kind() != Kind::real) return key;
  const double number = key.as_real();
  const bool whole = std::abs(number) <= most_exact && number == std::trunc(number);
  return whole ? Datum::integer(static_cast<std::int64_t>(number)) : key;
}

class StatementWriter {
 public:
  explicit StatementWriter(const std::vector<Rule>& skipped_rules)
      : skipped_rules_(skipped_rules) {}

  Statements write(const Steps& steps) {
    declare(same_function);
    bool complete = true;
    for (const Step& step : steps) {
      const std::size_t before = std::exchange(step_, step.index);
      if (work() < most_work && add(step)) continue;
      step_ = before;
      complete = false;
    }
    for (const Pair& pair : pairs_) assert_lookup(pair.key, false);
    if (checks(Rule::walk) && !walked_) add_walk(false, "");
    assert_border();
    return {declarations(), lines_, work(), complete};
  }

 private:
  // A key that was set, with its value now. Strings are the script's own.
  struct Pair {
    Datum key;
    Datum value;
  };

  // False, with nothing written, if the outcome cannot be known.
  bool add(const Step& step) {
    const Operation& operation = *step.operation;
    const Datum key = operation.key.view();
    if (!is_exact(key) || !is_exact(operation.value.view())) return false;
    switch (operation.verb) {
      case Verb::get: assert_lookup(key, is_variant(operation)); return true;
      case Verb::set:
        if (!is_refused(operation))
          return add_set(key, operation.value.view(), is_variant(operation));
        assert_refused(operation, step.hot_nan);
        return true;
      case Verb::erase: return value_of(key).is_nil() || add_set(key, {}, false);
      case Verb::length: add_length(); return true;
      case Verb::next: add_next(key); return true;
      case Verb::walk:
        add_walk(is_variant(operation), "");
        if (is_variant(operation)) assert_list();
        return true;
      case Verb::walk_erase:
      case Verb::walk_set: return add_changing_walk(operation);
      case Verb::fill:
      case Verb::drain: return add_range(operation);
      case Verb::presize:
        pairs_.clear();
        change("t = " + presized_table(operation));
        extra_work_ += std::ssize(lines_.back()) / 16;
        return true;
      case Verb::collect:
        change("pcall(collectgarbage, \"collect\")");
        extra_work_ += 4 * collection_work;
        return true;
      default: return false;
    }
  }

  void assert_refused(const Operation& set, bool hot_nan) {
    if (!is_variant(set)) declare(assign_function);
    add_assertion("error",
                  fmt::format("not pcall({}, t, {}, {})", is_variant(set) ? "rawset" : "assign",
                              spell_(set.key), spell_(set.value)));
    if (!hot_nan) return;
    declare(compiled_store_function);
    add_assertion("error", "not compiled_store_takes(0/0)");
    extra_work_ += compiled_store_work;
  }

  bool add_set(Datum key, Datum value, bool raw) {
    if (pairs_.size() >= most_keys && find(key) == pairs_.end()) return false;
    record(key, value);
    change(raw ? fmt::format("rawset(t, {}, {})", spell_(key), spell_(value))
               : fmt::format("t[{}] = {}", spell_(key), spell_(value)));
    return true;
  }

  bool add_range(const Operation& operation) {
    const KeyRange keys = key_range(operation);
    const std::int64_t last = keys[keys.count - 1];
    // Some Luas count in 32 bits.
    constexpr std::int64_t most_counter = 1 << 29;
    if (std::max({std::abs(keys.first), std::abs(last), std::abs(keys.stride)}) > most_counter ||
        pairs_.size() + keys.count > most_keys) {
      return false;
    }
    extra_work_ += keys.count;
    const bool fills = operation.verb == Verb::fill;
    for (std::int64_t index = 0; index < keys.count; ++index) {
      record(Datum::integer(keys[index]), fills ? Datum::integer(keys[index]) : Datum{});
    }
    change(fmt::format("for key = {}, {}{} do {} end", keys.first, last,
                       keys.stride == 1 ? "" : fmt::format(", {}", keys.stride),
                       fills ? "t[key] = key" : "if t[key] ~= nil then t[key] = nil end"));
    return true;
  }

  // The order does not matter if the walk changes every entry, or none.
  bool add_changing_walk(const Operation& operation) {
    const auto count = static_cast<std::int64_t>(live_keys().size());
    const std::int64_t first = operation.numbers[0];
    if (first > count) {
      add_walk(is_variant(operation), "");
      return true;
    }
    if (first != 1 || (count != 1 && operation.numbers[1] != 1)) return false;
    add_walk(is_variant(operation),
             fmt::format(", function(key) t[key] = {} end", spell_(operation.value)));
    for (Pair& pair : pairs_) {
      if (!pair.value.is_nil()) pair.value = operation.value.view();
    }
    walked_ = false;
    return true;
  }

  void add_walk(bool with_pairs, const std::string& visit) {
    const std::string_view name = with_pairs ? "walk_pairs" : "walk";
    const std::vector<std::string> keys = live_keys();
    declare(fmt::format(walk_function, name, with_pairs ? "pairs(t)" : "next, t"));
    lines_.push_back(fmt::format("{}(t, {{{}}}, \"walk at step {}\"{})", name,
                                 fmt::join(keys, ", "), step_ + 1, visit));
    extra_work_ += 2 + std::ssize(keys) * (std::ssize(keys) + 8) / 4;
    walked_ = !with_pairs;
  }

  void assert_list() {
    std::int64_t count = 0;
    while (!value_of(Datum::integer(count + 1)).is_nil()) ++count;
    declare(list_function);
    add_assertion("walk", fmt::format("ipairs_meets(t, {})", count));
  }

  void add_next(Datum key) {
    const std::string spelled = spell_(as_key(key));
    if (key.is_nil()) {
      add_assertion("next", live_keys().empty() ? "next(t) == nil" : "is_next(t, nil, next(t))");
      if (!live_keys().empty()) declare(next_function);
    } else if (value_of(key).is_nil()) {
      lines_.push_back(fmt::format("pcall(next, t, {})", spelled));
    } else {
      declare(next_function);
      add_assertion("next", fmt::format("is_next(t, {0}, next(t, {0}))", spelled));
    }
  }

  void assert_lookup(Datum key, bool raw) {
    const std::string lookup =
        raw ? fmt::format("rawget(t, {})", spell_(key)) : fmt::format("t[{}]", spell_(key));
    add_assertion("get", fmt::format("same({}, {})", lookup, spell_(value_of(key))));
  }

  void add_length() {
    assert_border();
    add_assertion("length", fmt::format("not rawlen or {}", is_border("rawlen(t)")));
  }

  void assert_border() { add_assertion("length", is_border("#t")); }

  std::string is_border(std::string_view length) {
    std::vector<std::string> choices;
    const auto allow = [&](Datum border) {
      choices.push_back(fmt::format("same({}, {})", length, spell_(border)));
    };
    if (value_of(Datum::integer(1)).is_nil()) allow(Datum::integer(0));
    for (const auto& [key, value] : pairs_) {
      const bool whole = key.kind() == Kind::integer && key.as_integer() > 0;
      const bool huge = key.kind() == Kind::real && key.as_real() > most_exact;
      if (value.is_nil() || !(whole || huge)) continue;
      if (huge || value_of(Datum::integer(key.as_integer() + 1)).is_nil()) allow(key);
    }
    return fmt::format("{}", fmt::join(choices, " or "));
  }

  void add_assertion(std::string_view rule, const std::string& condition) {
    if (!checks(*find_rule(rule))) return;
    std::string line = fmt::format("assert({}, \"{} at step {}\")", condition, rule, step_ + 1);
    if (std::count(lines_.begin(), lines_.end(), line) == 0) lines_.push_back(std::move(line));
  }

  void change(std::string statement) {
    lines_.push_back(std::move(statement));
    walked_ = false;
  }

  bool checks(Rule rule) const {
    return std::count(skipped_rules_.begin(), skipped_rules_.end(), rule) == 0;
  }

  std::vector<Pair>::iterator find(Datum key) {
    return std::find_if(pairs_.begin(), pairs_.end(),
                        [&](const Pair& pair) { return pair.key == as_key(key); });
  }

  Datum value_of(Datum key) {
    const auto pair = find(key);
    return pair == pairs_.end() ? Datum{} : pair->value;
  }

  void record(Datum key, Datum value) {
    if (find(key) == pairs_.end()) pairs_.push_back({as_key(key), {}});
    find(key)->value = value;
  }

  std::vector<std::string> live_keys() {
    std::vector<std::string> keys;
    for (const auto& [key, value] : pairs_) {
      if (!value.is_nil()) keys.push_back(spell_(key));
    }
    return keys;
  }

  void declare(std::string_view function) {
    if (functions_.find(function) == std::string::npos) functions_.append(function) += '\n';
  }

  std::string declarations() const { return functions_ + object_list(spell_); }
  std::int64_t work() const { return std::ssize(lines_) + extra_work_; }

  const std::vector<Rule>& skipped_rules_;
  Speller spell_;
  std::vector<Pair> pairs_;
  std::vector<std::string> lines_;
  std::size_t step_ = 0;
  bool walked_ = false;  // since the last change
  std::string functions_;
  std::int64_t extra_work_ = 0;  // past one for each line
};

}  // namespace

std::string Statements::in_loop(std::int64_t rounds) const {
  return fmt::format("{}{}\n  local t = {{}}\n  {}\nend\n", declarations, hot_loop(rounds),
                     fmt::join(lines, "\n  "));
}

Statements as_statements(const Steps& steps, const std::vector<Rule>& skipped_rules) {
  return StatementWriter(skipped_rules).write(steps);
}

}  // namespace tablefuzz::lua_programs
