#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>

#include "tablefuzz/check/lua/model_run.h"
#include "tablefuzz/reproduce/lua/printer.h"
#include "tablefuzz/reproduce/lua/speller.h"

namespace tablefuzz::lua {
namespace {

using Expected = Expectation::Kind;

constexpr std::string_view opening = "-- On a correct Lua this ends quietly.";
constexpr std::string_view left_out_note = "-- Left out, since plain Lua cannot express it: ";
constexpr const char* stopped_note =
    "-- Correct Luas differ from here on. To check the rest, give `show` the option --lua.\n";

constexpr const char* order_note =
    "-- It edits entries by their place in a traversal, so a Lua with another order may fail it.\n";

bool is_traversal(Verb verb) {
  return info(verb).family == Family::traverse || verb == Verb::ipairs;
}

bool is_small_integer(Datum datum) {
  return datum.kind() == Kind::integer && std::abs(exact_value(datum)) < INT32_MAX;
}

// Whether it is a walk that edits some entries but not all.
bool edits_some(const Call& call) {
  return is_traversal(call.verb) && info(call.verb).change != Change::none &&
         call.numbers != std::array<std::int64_t, 3>{1, 1, 0};
}

// Whether the walk edited too many entries for the trace to list their keys. The reproducer then
// picks them by position, and a Lua with another order of traversal edits other entries.
bool edits_by_position(const TracedCall& traced) {
  return edits_some(traced.call) && !traced.chosen;
}

// Whether this is not a real call, but was added by LuaCall::record_alternative.
bool is_alternative(const TracedCall& traced) {
  return !is_traversal(traced.call.verb) && traced.chosen && !traced.chosen->empty();
}

// Collects calls, each with the assertion of its Expectation if it has one, into a program.
class Printer {
 public:
  Printer(Domain domain, const LuaForm& form)
      : domain_(domain),
        form_(form),
        speller_({.domain = domain,
                  .hot_stores = form.hot_stores,
                  .loads_constructors = !form.long_constructors}) {}

  // `expectation_of` is asked of each call that is not in a loop.
  void add(std::span<const TracedCall> calls,
           const std::function<Expectation(const TracedCall&)>& expectation_of) {
    // A Lua function may have only 200 locals, so in a long program each call gets a block.
    constexpr std::size_t few_calls = 30;
    in_blocks_ = calls.size() > few_calls;
    for (std::size_t index = 0; index < calls.size();) {
      const TracedCall& traced = calls[index];
      std::size_t count = traced.rounds > 1 ? traced.loop_calls : 1;
      if (is_alternative(traced)) {
        body_ += return_if_taken(traced);
      } else if (traced.kind == TracedCall::Kind::make_table && index != 0 && traced.table == 0) {
        body_ += "t = {}\n";
      } else if (traced.kind != TracedCall::Kind::call || !spelled_verbs().has(traced.call.verb)) {
        if (traced.kind == TracedCall::Kind::call && !traced.comparison)
          left_out.insert(std::string(info(traced.call.verb).name));
      } else if (traced.call.verb == Verb::step) {
        add_steps(traced, &traced == &calls.back() ? expectation_of(traced) : Expectation{});
      } else if (traced.rounds > 1) {
        body_ += speller_.loop(calls.subspan(index, count));
      } else {
        // The test for an alternative may use a local of the call, so it goes into the same block.
        std::string text = checked(traced, expectation_of(traced));
        for (; index + count < calls.size() && is_alternative(calls[index + count]); ++count)
          text += return_if_taken(calls[index + count]);
        add_block(text);
      }
      if (traced.injected) left_out.insert("failing allocation");
      index += count;
    }
  }

  void add(const TracedCall& traced, const Expectation& expectation) {
    add_block(checked(traced, expectation));
  }

  // Asserts that the table holds these entries. A run of keys and values that both count up by one
  // becomes a loop.
  void add_lookups(Call get, int table, std::span<const Entry> entries) {
    constexpr std::size_t most_checks = 200;
    std::map<std::int64_t, std::int64_t> numbers;
    std::vector<std::string> checks;
    const auto check_one = [&](Datum key, Datum value) {
      get.key = key;
      checks.push_back(
          fmt::format("assert({})\n", equals(speller_.call(get, table).answers, value)));
    };
    for (const auto& [key, value] : entries) {
      is_small_integer(key) && is_small_integer(value)
          ? void(numbers[key.as_integer()] = value.as_integer())
          : check_one(key, value);
    }
    while (!numbers.empty()) {
      const auto [first, value] = *numbers.begin();
      std::int64_t count = 0;
      for (; !numbers.empty() && *numbers.begin() == std::pair<const std::int64_t, std::int64_t>(
                                                         first + count, value + count);
           ++count)
        numbers.erase(numbers.begin());
      if (count == 1) {
        check_one(Datum::integer(first), Datum::integer(value));
        continue;
      }
      checks.push_back(fmt::format("for i = {}, {} do assert({} == i{}) end\n", first,
                                   first + count - 1, speller_.call(get, table, {"i"}).answers,
                                   value == first ? "" : fmt::format(" + {}", value - first)));
    }
    checks.resize(std::min(checks.size(), most_checks));
    body_ += fmt::format("{}", fmt::join(checks, ""));
  }

  std::string program() {
    std::string body = body_;
    if (!speller_.cursors().empty())
      body = fmt::format("local {}, value\n{}", fmt::join(speller_.cursors(), ", "), body);
    for (const int table : {1, 0}) {
      if (!speller_.uses_table(table)) continue;
      const std::string start = Speller::table_name(table) + " = ";
      const std::size_t first_use = first_line_naming(body, Speller::table_name(table));
      if (body.compare(first_use, start.size(), start) == 0) {
        body.insert(first_use, "local ");
      } else {
        body = fmt::format("local {}{{}}\n{}", start, body);
      }
    }
    if (form_.rounds > 1) {
      body = fmt::format("for _ = 1, {} do  -- often enough for a JIT to compile it\n{}end\n",
                         form_.rounds, indented(body));
    }
    const std::vector<std::string_view> objects(speller_.objects().size(), "{}");
    return speller_.helpers() +
           (objects.empty() ? ""
                            : fmt::format("local objects = {{{}}}\n", fmt::join(objects, ", "))) +
           body;
  }

  std::set<std::string> left_out;  // what plain Lua cannot express

 private:
  void add_block(const std::string& text) {
    body_ += in_blocks_ && text.find("local ") != std::string::npos
                 ? "do\n" + indented(text) + "end\n"
                 : text;
  }

  // A line that ends the program quietly on a Lua that has made this other legal choice.
  std::string return_if_taken(const TracedCall& alternative) {
    const std::string answer = speller_.call(alternative.call, alternative.table).answers;
    const Datum value = alternative.chosen->front();
    if (alternative.call.verb == Verb::length) {
      return fmt::format("if {} ~= {} then return end  -- another border is legal too\n", answer,
                         speller_.literal(value));
    }
    return fmt::format("if {} then return end  -- that is legal too\n", equals(answer, value));
  }

  // The offset of the first line that has `name` as a whole word, or the size of `body`.
  static std::size_t first_line_naming(const std::string& body, const std::string& name) {
    const auto in_word = [&](std::size_t at) {
      return at < body.size() &&
             (std::isalnum(static_cast<unsigned char>(body[at])) || body[at] == '_');
    };
    for (std::size_t at = 0; (at = body.find(name, at)) != std::string::npos; ++at) {
      if (!in_word(at - 1) && !in_word(at + 1)) return body.rfind('\n', at) + 1;
    }
    return body.size();
  }

  // A Lua condition that is true if the expression has this value.
  std::string equals(const std::string& expression, Datum datum) {
    if (datum.is_nan()) return fmt::format("{0} ~= {0}", expression);
    const std::string literal = speller_.literal(datum);
    const bool is_real = datum.kind() == Kind::real;
    const bool looks_whole =
        is_real && domain_ == Domain::lua54 && datum.as_real() == std::trunc(datum.as_real());
    const bool exact = looks_whole || (form_.exact && (is_real || datum.kind() == Kind::integer));
    return exact
               ? fmt::format("({0} == {1} and tostring({0}) == tostring({1}))", expression, literal)
               : fmt::format("{} == {}", expression, literal);
  }

  // The condition on which a walk edits an entry. It names keys, so that a Lua with another order
  // of traversal edits the same entries.
  std::string chosen(const TracedCall& traced) {
    if (!edits_some(traced.call) || !traced.chosen) return "";
    std::vector<std::string> conditions;
    for (const Datum key : *traced.chosen) conditions.push_back("key == " + speller_.literal(key));
    return fmt::format("{}", fmt::join(conditions, " or "));
  }

  // Statements for before a traversal, for each entry that it meets, and for after it.
  std::array<std::string, 3> traversal_check(const Expectation& expectation, const std::string& key,
                                             const std::string& table) {
    const std::string counter = "local met = 0\n";
    const std::string total = fmt::format("assert(met == {})\n", expectation.count);
    if (expectation.kind == Expected::matches) {
      return {counter,
              fmt::format("met = met + 1 assert(met <= {} and ({}[{}] == value or value ~= value))",
                          expectation.count, table, key),
              total};
    }
    if (expectation.kind != Expected::meets) return {};
    if (expectation.count == 0)
      return {"", fmt::format("assert(not ({}))", equals(key, expectation.key)), ""};
    const std::string is_key = fmt::format("{} == {}", key, speller_.literal(expectation.key));
    if (!expectation.value.is_nil())
      return {"",
              fmt::format("if {} then assert({}) end", is_key, equals("value", expectation.value)),
              ""};
    return {counter, fmt::format("if {} then met = met + 1 assert(met == 1) end", is_key), total};
  }

  // A cursor's traversal is checked as a whole, from the step at which it last started.
  void add_steps(const TracedCall& traced, const Expectation& expectation) {
    const std::string cursor = Speller::cursor_name(traced.table, traced.call.numbers[0]);
    const auto step = [&](std::int64_t restart) {
      std::string text =
          speller_
              .call({.verb = Verb::step, .numbers = {traced.call.numbers[0], restart}},
                    traced.table)
              .statements;
      text.pop_back();
      return text;
    };
    std::vector<std::size_t>& places = step_ends_[cursor];
    if (traced.call.numbers[1] != 0) places.clear();
    if (traced.rounds > 1) body_ += fmt::format("for _ = 1, {} do ", traced.rounds);
    body_ += step(traced.call.numbers[1]);
    places.push_back(body_.size());
    body_ += traced.rounds > 1 ? " end\n" : "\n";

    const auto [before, visit, after] =
        traversal_check(expectation, cursor, Speller::table_name(traced.table));
    if (visit.empty()) return;
    if (before.empty()) {
      body_ += visit + '\n';
      return;
    }
    for (auto place = places.rbegin(); place != places.rend(); ++place)
      body_.insert(*place, ' ' + visit);
    body_ = fmt::format("{}{}while {} ~= nil do {} {} end\n{}", before, body_, cursor, step(0),
                        visit, after);
  }

  std::string results_check(const Source& source, const Call& call,
                            std::span<const Datum> results) {
    std::vector<std::string> conditions;
    if (result_of(call) == Gives::many_values) {
      conditions.push_back(fmt::format("select(\"#\", {}) == {}", source.answers, results.size()));
      for (std::size_t index = 0; index < results.size(); ++index)
        conditions.push_back(equals(fmt::format("got[{}]", index + 1), results[index]));
      return fmt::format("local got = {{{}}}\nassert({})\n", source.answers,
                         fmt::join(conditions, " and "));
    }
    // table.remove has one result, so `results` are the legal ones, one for each border.
    if (call.verb == Verb::list_remove) {
      for (const Datum result : results) conditions.push_back(equals(source.answers, result));
      return fmt::format("{}assert({})\n", source.statements, fmt::join(conditions, " or "));
    }
    std::string_view names = source.answers;
    for (const Datum result : results) {
      const std::string_view name =
          source.statements.empty() ? names : names.substr(0, names.find(','));
      conditions.push_back(equals(std::string(name), result));
      names.remove_prefix(std::min(name.size() + 2, names.size()));
    }
    return fmt::format("{}assert({})\n", source.statements, fmt::join(conditions, " and "));
  }

  // The call, followed by the assertion of what is expected of it.
  std::string checked(const TracedCall& traced, const Expectation& expectation) {
    const Call& call = traced.call;
    const std::string table = Speller::table_name(traced.table);
    if (traced.comparison && call.verb == Verb::walk && expectation.kind == Expected::matches &&
        expectation.count == 0) {
      return fmt::format("assert({} == nil)\n", speller_.call({Verb::next}, traced.table).answers);
    }
    if (is_traversal(call.verb)) {
      const auto [before, visit, after] = traversal_check(expectation, "key", table);
      return before +
             speller_.call(call, traced.table, {.visit = visit, .chosen = chosen(traced)})
                 .statements +
             after;
    }
    const bool has_index = speller_.metatables()[traced.table].index != Handler::none;
    const Source source = speller_.call(call, traced.table);
    const auto raw = [&](std::string_view key) {
      return has_index ? fmt::format("rawget({}, {})", table, key)
                       : fmt::format("{}[{}]", table, key);
    };
    const auto assertion = [&](std::string_view condition) {
      return fmt::format("{}assert({})\n", source.statements, condition);
    };
    switch (expectation.kind) {
      case Expected::refuses:
        return expectation.count < 0 ? protected_call(source) + '\n'
                                     : fmt::format("assert(not {})\n", protected_call(source));
      case Expected::value: return assertion(equals(source.answers, expectation.value));
      case Expected::matches:
        return assertion(
            call.verb == Verb::get
                ? fmt::format("{} {} nil", source.answers, expectation.count == 0 ? "==" : "~=")
                : fmt::format("{} == {}", source.answers, expectation.count));
      case Expected::condition: return assertion(expectation.condition);
      case Expected::results: return results_check(source, call, expectation.results);
      case Expected::border:
        return fmt::format("local length = {}\nassert((length == 0 or {} ~= nil) and {} == nil)\n",
                           result_of(call) == Gives::many_values
                               ? fmt::format("select(\"#\", {})", source.answers)
                               : source.answers,
                           raw("length"), raw("length + 1"));
      case Expected::entry:
        return fmt::format(
            "local key, value = {}\nassert({}key ~= {} and value ~= nil and ({} == value or value "
            "~= value))\n",
            source.answers, expectation.count > 0 ? "" : "key == nil or ",
            speller_.literal(call.key), raw("key"));
      case Expected::work:
      case Expected::bytes: left_out.insert("a count of work or bytes"); break;
      case Expected::returns:
      case Expected::key:
      case Expected::meets:
      case Expected::position:
      case Expected::together:
      case Expected::ends:
      case Expected::same_address:
      case Expected::same_shape: break;
    }
    if (!source.statements.empty()) return source.statements;
    return (source.answers.ends_with(')') ? "" : "local _ = ") + source.answers + '\n';
  }

  Domain domain_;
  LuaForm form_;
  Speller speller_;
  std::string body_;
  bool in_blocks_ = false;
  // By cursor, where each step of its traversal ends in the body.
  std::map<std::string, std::vector<std::size_t>> step_ends_;
};

const Expectation may_raise{.kind = Expected::refuses, .count = -1};

// The expectation for a call whose result is not asserted. It goes in a pcall if it may raise an
// error, as `next` does on some Luas when its key is absent.
Expectation unchecked(const TracedCall& traced) {
  const bool may_fail = (traced.threw && !traced.injected) ||
                        (traced.call.verb == Verb::next && !traced.call.key.is_nil());
  return may_fail ? may_raise : Expectation{};
}

std::string note_of(const std::set<std::string>& left_out) {
  if (left_out.empty()) return "";
  return fmt::format("{}{}.\n", left_out_note, fmt::join(left_out, ", "));
}

// About how many calls on a table the trace stands for.
std::int64_t work_of(const Trace& trace) {
  std::int64_t entries = 0;
  std::int64_t work = 1;
  for (const TracedCall& traced : trace.calls()) {
    const VerbInfo& verb = info(traced.call.verb);
    const std::int64_t first = traced.call.numbers[0];
    const std::int64_t second = traced.call.numbers[1];
    std::int64_t own = verb.family == Family::lua ? first + second : 0;
    if (verb.family == Family::cost) own = memory_rounds(traced.call);
    if (verb.verb == Verb::walk_hot) work += hot_walk_work;
    if (verb.verb == Verb::alias_newindex) work += alias_newindex_work;
    constexpr std::int64_t collection_work = 100;
    const bool collects =
        verb.change == Change::collect || (traced.call.style & style::suspended) != 0;
    entries += (verb.family == Family::store ? traced.rounds : 0) + own;
    work += traced.rounds + (verb.work == Work::one_call ? own : entries) +
            (collects ? collection_work * (1 + own) : 0);
  }
  return work;
}

Plan plan_for_any_lua(const Script& script) {
  Contract contract;
  contract.verbs = spelled_verbs();
  contract.verbs.remove({Verb::cost_memory, Verb::raw_length});
  // `length` calls rawlen too where it can, and Lua 5.1 has none.
  for (const Operation& operation : script.operations) {
    if (operation.verb == Verb::raw_length) contract.verbs.add(Verb::raw_length);
  }
  contract.styles = style::constant | style::moved | style::repeated | style::suspended;
  contract.domain = Domain::lua54;
  contract.objects = true;
  Plan plan = make_plan(contract, {.cost = true});
  plan.contract.verbs.remove({Verb::cost_churn, Verb::cost_reinsert});
  return plan;
}

// Which assertions could show a finding: those on the answers to the script's own calls, and those
// on the traversal and the lookups of the final comparison with the model.
struct NeededChecks {
  bool answers = true;
  bool traversal = true;
  bool lookups = true;
};

NeededChecks checks_needed_for(std::string_view identity) {
  const auto has = [&](std::string_view text) { return identity.find(text) != identity.npos; };
  const std::optional<Rule> rule = find_rule(identity.substr(0, identity.find(':')));
  if (!rule) return {};
  const bool returned = !has(": exception");
  if (rule == Rule::walk) return {returned, has(", after") || !returned, false};
  if (rule == Rule::get || rule == Rule::library)
    return {returned, false, has(", after") || !returned};
  const bool is_of_a_call = rule == Rule::metatable || rule == Rule::weak || rule == Rule::length ||
                            rule == Rule::cost_memory;
  return {true, !is_of_a_call, !is_of_a_call};
}

}  // namespace
}  // namespace tablefuzz::lua

namespace tablefuzz {

std::string lua_calls(const Plan& plan, const Trace& trace, const Failure& failure,
                      const LuaForm& form) {
  lua::Printer printer(plan.contract.domain, form);
  const std::span<const TracedCall> calls = trace.calls();
  printer.add(calls, [&](const TracedCall& traced) {
    if (&traced == &calls.back()) return trace.expectation();
    // table.concat raises an error at a hole, and whether it meets one depends on the border.
    if (traced.call.verb == Verb::list_concat) return lua::may_raise;
    return lua::unchecked(traced);
  });
  if (failure.position.injected) printer.left_out.insert("failing allocation");
  const bool follows_order =
      !calls.empty() && std::any_of(calls.begin(), calls.end() - 1, lua::edits_by_position);
  return lua::note_of(printer.left_out) + (follows_order ? lua::order_note : "") +
         printer.program();
}

LuaReproducer lua_reproducer(const Plan& plan, const Failure& failure,
                             const std::function<void(Trace&)>& record,
                             const LuaProgramFails& fails, bool hot_stores) {
  const std::string heading = fmt::format("{} Found as: {}\n", lua::opening, failure.identity());
  std::vector<std::string> tried;
  for (const bool keeps_comparisons : {false, true}) {
    Trace trace(keeps_comparisons);
    record(trace);
    const auto rounds = [&](std::int64_t most) {
      constexpr std::int64_t most_work = 2'000'000;
      return std::clamp<std::int64_t>(most_work / lua::work_of(trace), 1, most);
    };
    for (LuaForm form :
         {LuaForm{}, LuaForm{.exact = true}, LuaForm{.rounds = rounds(200)},
          LuaForm{.rounds = rounds(20'000)},
          LuaForm{.rounds = rounds(200), .exact = true, .long_constructors = true}}) {
      for (const bool hot : {hot_stores, !hot_stores}) {
        form.hot_stores = hot;
        const std::string calls = lua_calls(plan, trace, failure, form);
        if (!fails) return {heading + calls, calls.starts_with(lua::left_out_note)};
        if (std::count(tried.begin(), tried.end(), calls) != 0) continue;
        if (fails(heading + calls)) return {heading + calls};
        tried.push_back(calls);
      }
    }
  }
  return {heading + tried.front(), true};
}

namespace {

// One pass of lua_without_subject. The first line of the result is `opening`.
std::string checks_without_subject(const Script& script, bool hot_stores,
                                   std::string_view identity) {
  lua::NeededChecks needed = lua::checks_needed_for(identity);
  const Plan plan = lua::plan_for_any_lua(script);
  Trace trace;
  const lua::ModelRun modelled = lua::run_on_model(script, plan, trace);
  const std::vector<lua::LegalAnswer>& legal = modelled.answers;
  const std::span<const TracedCall> calls = trace.calls();
  if (const auto edit = std::find_if(calls.begin(), calls.end(), lua::edits_by_position);
      edit != calls.end()) {
    // The number of entries after this walk is known, but not their keys. So the program cannot
    // assert any value, or make any later call.
    needed.lookups = false;
    if (edit->step + 1 < script.operations.size()) {
      Script start = script;
      start.operations.resize(edit->step + 1);
      return checks_without_subject(start, hot_stores, identity) + lua::stopped_note;
    }
  }
  constexpr std::int64_t hot_work = 400'000;
  constexpr std::int64_t most_rounds = 20'000;
  const std::int64_t work = lua::work_of(trace) + std::ssize(legal) + (hot_stores ? 400 : 0);
  lua::Printer printer(
      Domain::lua54, {.rounds = std::min(hot_work / work, most_rounds), .hot_stores = hot_stores});

  std::vector<Datum> values;
  const std::string condition = lua::memory_condition();
  const auto expectation_of = [&](const lua::LegalAnswer& answer) {
    values.clear();
    for (const Literal& value : answer.values) values.push_back(value.view());
    const bool may_refuse = answer.kind == Expectation::Kind::refuses && answer.count == 0;
    return Expectation{
        answer.kind, {},       values.empty() ? Datum{} : values[0], may_refuse ? -1 : answer.count,
        values,      condition};
  };
  auto next = legal.begin();
  printer.add(calls, [&](const TracedCall& traced) {
    while (next != legal.end() && next->step < traced.step) ++next;
    const bool is_known =
        next != legal.end() && next->step == traced.step && next->call.verb == traced.call.verb;
    const Expectation expectation = is_known ? expectation_of(*next++) : lua::unchecked(traced);
    return needed.answers || expectation.kind == Expectation::Kind::refuses
               ? expectation
               : lua::unchecked(traced);
  });
  for (const int table : {0, 1}) {
    Call get{Verb::get};
    std::vector<Entry> entries;
    for (const lua::LegalAnswer& answer : legal) {
      if (answer.step != SIZE_MAX || answer.table != table) continue;
      if (answer.call.verb == Verb::get) {
        get = answer.call;
        entries.push_back({get.key, answer.values.front().view()});
      } else if (needed.traversal) {
        printer.add({.call = answer.call, .table = table, .comparison = true},
                    expectation_of(answer));
      }
    }
    if (needed.lookups) printer.add_lookups(get, table, entries);
  }

  for (const Operation& operation : script.operations) {
    const VerbInfo& verb = info(operation.verb);
    if (!plan.contract.verbs.has(verb.verb))
      printer.left_out.insert(verb.family == Family::fault ? "failing allocation"
                                                           : fmt::format("`{}`", verb.name));
  }
  if (script.settings.hash.kind != HashKind::good) printer.left_out.insert("forced hashes");
  return fmt::format("{}\n{}{}{}", lua::opening, lua::note_of(printer.left_out), printer.program(),
                     modelled.stopped_early ? lua::stopped_note : "");
}

}  // namespace

std::string lua_without_subject(const Script& script, bool hot_stores, std::string_view identity) {
  std::string program = checks_without_subject(script, hot_stores, identity);
  const auto stores_special_number = [](const Operation& operation) {
    return operation.verb == Verb::set && (operation.style & style::moved) == 0 &&
           lua::is_special_number(operation.key.view());
  };
  if (hot_stores ||
      std::none_of(script.operations.begin(), script.operations.end(), stores_special_number))
    return program;
  const std::string again = checks_without_subject(script, true, identity);
  return program + "-- Again, through a store that a JIT has compiled for fractions." +
         again.substr(lua::opening.size());
}

}  // namespace tablefuzz
