#include "tablefuzz/subjects/lua_process/program.h"

#include <fmt/format.h>

#include <algorithm>

#include "tablefuzz/check/projection.h"

namespace tablefuzz::lua {
namespace {

using process::Question;

// A garbage collection takes about as long as this many calls.
constexpr std::int64_t collection_work = 100;

class Writer {
 public:
  Writer(Program& program, const Plan& plan, const Dialect& dialect)
      : program_(program),
        questions_(program.questions),
        plan_(plan),
        dialect_(dialect),
        speller_(dialect) {}

  void write(const Script& script) {
    for (std::size_t step = 0; step < script.operations.size(); ++step) {
      const Operation& operation = script.operations[step];
      const Call call{operation.verb, static_cast<Style>(operation.style & plan_.contract.styles),
                      project_key(operation.key.view(), plan_.contract),
                      project_value(operation.value.view(), plan_.contract), operation.numbers};
      const std::optional<CallPlan> planned =
          speller_.metatables().plan_call(call, operation.table, plan_);
      if (!planned) continue;
      const VerbInfo& verb = info(call.verb);
      if (verb.is(trait::replaces)) compare();
      step_ = step;
      table_ = operation.table;
      add(operation, call, *planned);
      // The checker looks keys up right after such a call, and a comparison supplies the answers.
      const bool needs_lookups = verb.family == Family::lua && verb.change != Change::none;
      if (needs_lookups || program_.options.compares_always ||
          questions_.comparison_is_due(script.settings))
        compare();
    }
    compare();
    assemble();
  }

 private:
  std::string table() const { return Speller::table_name(table_); }
  std::string beat() const { return program_.options.traced ? "beat()" : ""; }
  Datum number(std::int64_t value) const {
    return project_key(Datum::integer(value), plan_.contract);
  }

  // Adds a question, and the statements that print its answers.
  void ask(Question::Kind kind, Verb verb, const std::string& statements) {
    questions_.ask({kind, step_, table_, verb});
    lines_.push_back(statements + " done()");
  }

  // For a call that may raise an error, and otherwise has one or two results.
  void ask_protected(const Call& call, int results) {
    ask(Question::Kind::protected_call, call.verb,
        fmt::format("say_outcome({}, {})", results, protected_call(speller_.call(call, table_))));
  }

  void add(const Operation& operation, const Call& call, const CallPlan& planned) {
    const VerbInfo& verb = info(call.verb);
    for (const int each : {0, 1}) {
      const bool ends = planned.ends_traversals || (each == table_ && verb.is(trait::replaces));
      if (ends && std::exchange(may_have_cursor_[each], false))
        lines_.push_back(reset_cursors(each));
      // Such a store goes through __newindex, which may change either table.
      if (planned.ends_traversals && verb.family == Family::store) changed_[each] = true;
    }
    if (verb.change != Change::none) changed_[table_] = true;
    if (verb.is(trait::replaces)) questions_.forget_ranges(table_);
    declare_new_keys(operation, call, planned.new_keys);
    questions_.add_work(work_of(operation, call));

    if (verb.family == Family::bulk) return add_bulk(operation);
    if (verb.made_of.has(Verb::step)) return add_cursor_edit(call);
    if (call.verb == Verb::step) return add_steps(call);
    if (verb.family == Family::store || verb.family == Family::remove) return add_store(call);
    add_call(call, planned.condition);
    if (planned.next_verb && speller_.metatables().plan_call({*planned.next_verb}, table_, plan_))
      add_call({*planned.next_verb}, std::nullopt);
  }

  // About how many calls the operation takes. Time limits and the size of batches follow from it.
  std::int64_t work_of(const Operation& operation, const Call& call) const {
    const std::int64_t first = call.numbers[0];
    const std::int64_t second = call.numbers[1];
    const std::int64_t entries = questions_.most_entries();
    if (call.verb == Verb::set && dialect_.hot_stores && is_special_number(call.key)) return 100;
    switch (call.verb) {
      case Verb::cost_memory: return 2 * memory_rounds(call);
      case Verb::walk_nested: return entries * std::min(first, entries);
      case Verb::walk_hot: return hot_walk_work;
      case Verb::alias_newindex: return alias_newindex_work;
      case Verb::alias_erase:
      case Verb::alias_clear: return 3 * first;
      case Verb::step: return 3 * std::min(second, entries);
      case Verb::create: return (first + second) / 16;
      default: break;
    }
    std::int64_t collections = (call.style & style::suspended) != 0 ? 4 : 0;
    if (info(call.verb).change == Change::collect)
      collections = static_cast<Garbage>(first) == Garbage::value ? second : 1;
    const bool visits_all = info(call.verb).work == Work::whole_table;
    return collections * (collection_work + entries / 8) +
           (visits_all ? 2 * entries : step_count(operation));
  }

  void declare_new_keys(const Operation& operation, const Call& call, const NewKeys& new_keys) {
    const VerbInfo& verb = info(call.verb);
    if (verb.takes_key && verb.change != Change::none) questions_.may_set(call.key);
    if (verb.family == Family::store && speller_.metatables()[0].newindex != Handler::none)
      questions_.may_set(Datum::string(redirected_key));
    if (verb.family == Family::bulk) {
      for (const LoopCall& each : loop_of(operation)) {
        if (each.verb == Verb::set) questions_.may_set(table_, each.keys);
      }
    }
    questions_.may_set(table_, new_keys.integers);
    questions_.may_add_unknown_keys(new_keys.others);
    if (new_keys.lengthens_list) questions_.may_hold_list(table_);
  }

  static std::string reset_cursors(int table) {
    return fmt::format("{}, {} = nil, nil", Speller::cursor_name(table, 0),
                       Speller::cursor_name(table, 1));
  }

  // An expression for what the table itself holds under the key, whatever its __index says.
  std::string raw_lookup(const std::string& key) const {
    const bool raw = speller_.metatables()[table_].index != Handler::none;
    return raw ? fmt::format("rawget({}, {})", table(), key) : fmt::format("{}[{}]", table(), key);
  }

  // Assigning to an absent key, even nil, ends the table's traversals.
  std::string before_store(const std::string& key) const {
    if (!may_have_cursor_[table_]) return "";
    return fmt::format("if {} == nil then {} end ", raw_lookup(key), reset_cursors(table_));
  }

  void add_store(const Call& call) {
    if (!is_forbidden(call.key)) {
      return ask(Question::Kind::call, call.verb,
                 before_store(speller_.literal(call.key)) + speller_.call(call, table_).statements);
    }
    if (call.verb == Verb::set) ask_protected(call, 1);
  }

  void add_bulk(const Operation& operation) {
    std::vector<TracedCall> calls;
    for (const auto& [verb, keys] : loop_of(operation)) {
      calls.push_back({.call = {verb, 0, number(keys.first), number(keys.first)},
                       .table = table_,
                       .rounds = keys.count,
                       .key_stride = keys.stride,
                       .value_stride = keys.stride});
    }
    ask(Question::Kind::call, operation.verb,
        speller_.loop(calls, [&](const std::string& key) { return before_store(key) + beat(); }));
  }

  // The first answer is whether the cursor starts again from the first entry.
  void add_steps(const Call& call) {
    may_have_cursor_[table_] = has_cursors_ = true;
    const std::int64_t cursor = call.numbers[0] - 1;
    const Source step = speller_.call({.verb = Verb::step, .numbers = {cursor, 0}}, table_);
    ask(Question::Kind::call, Verb::step,
        fmt::format("say({0} == nil) for _ = 1, {1} do {2} if {0} == nil then say(nil) break end "
                    "meet({3}) end",
                    Speller::cursor_name(table_, cursor), call.numbers[1], step.statements,
                    step.answers));
  }

  // erase-cursor and set-cursor do nothing unless the cursor stands at an entry that still exists.
  void add_cursor_edit(const Call& call) {
    if (!may_have_cursor_[table_]) return;
    const std::string key = Speller::cursor_name(table_, call.numbers[0] - 1);
    ask(Question::Kind::call, call.verb,
        fmt::format("if {} ~= nil and {} ~= nil then {} end", key, raw_lookup(key),
                    speller_.call({Verb::set, 0, {}, call.value}, table_, {key}).statements));
  }

  // The statements that make the call and print its results.
  std::string call_and_print(const Call& call) {
    const Gives gives = result_of(call);
    const Source source = speller_.call(
        call, table_, {.visit = gives == Gives::entries ? "meet(key, value)" : beat()});
    if (source.statements.empty() && !source.answers.empty())
      return fmt::format("{}({})", gives == Gives::many_values ? "say_all" : "say", source.answers);
    std::string text = source.statements;
    for (std::string_view names = source.answers; !names.empty();) {
      const std::string_view name = names.substr(0, names.find(','));
      text += fmt::format("say({}) ", name);
      names.remove_prefix(std::min(name.size() + 1, names.size()));
    }
    return text;
  }

  void add_call(const Call& call, const std::optional<ListCondition>& condition) {
    if (result_of(call) == Gives::value_or_error) return ask_protected(call, 1);
    if (result_of(call) == Gives::entry_or_error) return ask_protected(call, 2);
    std::string text = call_and_print(call);
    if (condition) {
      ask(Question::Kind::call, Verb::length,
          fmt::format("length = {} say(length)", speller_.call({Verb::length}, table_).answers));
      text = fmt::format(
          "if length >= {} and length <= {}{} then {} end", condition->least_length,
          condition->most_length,
          condition->only_numbers ? fmt::format(" and are_numbers({}, length)", table()) : "",
          text);
    }
    // Every kind of walk reaches a subject through Table::walk.
    const Verb asked = info(call.verb).family == Family::traverse ? Verb::walk : call.verb;
    ask(Question::Kind::call, asked, "do " + text + " end");
  }

  // Prints the entries, and then the value of every key, of each table that may have changed.
  void compare() {
    for (const int each : {0, 1}) {
      if (!std::exchange(changed_[each], false)) continue;
      table_ = each;
      ask(Question::Kind::entries, Verb::walk, call_and_print({Verb::walk}));
      for (const Datum key : questions_.keys())
        lines_.push_back(fmt::format("say({})", raw_lookup(speller_.literal(key))));
      for (const KeyRange& keys : questions_.ask_lookups(step_, each).ranges) {
        lines_.push_back(fmt::format("for key = {}, {}, {} do say({}) end", keys.first,
                                     keys[keys.count - 1], keys.stride, raw_lookup("key")));
      }
      lines_.emplace_back(" done()");
    }
  }

  void assemble() {
    // Every Lua limits the constants and the jumps of one function, so a long script is cut into
    // functions of this size.
    constexpr std::size_t function_bytes = 16'000;
    std::string& body = program_.body;
    body =
        fmt::format("local t, u, length, value = {{}}, {} ", speller_.uses_table(1) ? "{}" : "nil");
    if (has_cursors_) body += fmt::format("local {} local {} ", reset_cursors(0), reset_cursors(1));
    std::string part;
    for (const std::string& line : lines_) {
      part.append(line) += ' ';
      if (part.size() < function_bytes) continue;
      body += fmt::format("do local function part() {} end part() end ", part);
      part.clear();
    }
    body += part;
    program_.helpers = speller_.helpers();
    program_.objects = speller_.objects();
    for (std::string* text : {&body, &program_.helpers})
      std::replace(text->begin(), text->end(), '\n', ' ');
  }

  Program& program_;
  process::Questions& questions_;
  const Plan& plan_;
  const Dialect& dialect_;
  Speller speller_;
  std::vector<std::string> lines_;
  std::size_t step_ = 0;
  int table_ = 0;
  bool has_cursors_ = false;
  std::array<bool, 2> changed_{};  // for each table, since its last comparison
  std::array<bool, 2> may_have_cursor_{};
};

}  // namespace

Program::Program(const Script& script, const Plan& plan, const Dialect& dialect,
                 ProgramOptions chosen)
    : options(chosen) {
  Writer(*this, plan, dialect).write(script);
}

std::string Program::source(std::int64_t rounds) const {
  // A walk that meets more entries than the table can hold is in a cycle, and raises an error.
  return fmt::format(
      "run({}, {}, {}, {}, function(objects) {}for _ = 1, {} do {}end_round() end end) ",
      objects.size(), questions.most_entries() + 2, options.traced, options.stresses_jit, helpers,
      rounds, body);
}

}  // namespace tablefuzz::lua
