#include "tablefuzz/subjects/lua_process/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "tablefuzz/check/projection.h"

namespace tablefuzz::lua {
namespace {

// What a collection is worth, in calls.
constexpr std::int64_t collection_work = 100;

class Writer {
 public:
  Writer(Program& program, const Plan& plan, const Dialect& dialect, ProgramOptions options)
      : program_(program), plan_(plan), dialect_(dialect), speller_(dialect), options_(options) {}

  void write(const Script& script) {
    for (std::size_t step = 0; step < script.operations.size(); ++step) {
      const Operation& operation = script.operations[step];
      const Call call{operation.verb, static_cast<Style>(operation.style & plan_.contract.styles),
                      project_key(operation.key.view(), plan_.contract),
                      project_value(operation.value.view(), plan_.contract), operation.numbers};
      if (!speller_.metatables().admits(call, operation.table, plan_)) continue;
      const VerbInfo& verb = info(call.verb);
      if (verb.is(trait::replaces)) compare();
      step_ = step;
      table_ = operation.table;
      add(operation, call);
      // The checker looks at what these did at once, and its lookups are answered from here.
      const bool is_looked_at = verb.family == Family::lua && verb.change != Change::none;
      if (is_looked_at || comparison_is_due(script.settings)) compare();
    }
    compare();
    finish();
  }

 private:
  std::string table() const { return Speller::table_name(table_); }
  std::string beat() const { return options_.traced ? "beat()" : ""; }
  Datum number(std::int64_t value) const {
    return project_key(Datum::integer(value), plan_.contract);
  }

  void spend(std::int64_t work) {
    program_.work += work;
    credit_ += work;
  }

  // Adds statements whose answers are one group.
  void ask(Question::Kind kind, Verb verb, const std::string& statements) {
    program_.questions.push_back({kind, step_, table_, verb});
    lines_.push_back(statements + " done()");
    spend(2);
  }

  void add(const Operation& operation, const Call& call) {
    const VerbInfo& verb = info(call.verb);
    const bool ends_all = speller_.metatables().ends_traversals(call, table_);
    for (const int each : {0, 1}) {
      const bool ends = ends_all || (each == table_ && verb.is(trait::replaces));
      if (ends && std::exchange(may_traverse_[each], false)) lines_.push_back(end_cursors(each));
      if (ends_all && verb.family == Family::store) changed_[each] = true;
    }
    if (verb.change != Change::none) changed_[table_] = true;
    if (verb.is(trait::replaces)) ranges_[table_].clear();
    note_contents(operation, call);
    spend(work_of(operation, call));

    if (verb.family == Family::bulk) return add_bulk(operation);
    if (verb.made_of.has(Verb::step)) return add_cursor_edit(call);
    if (call.verb == Verb::step) return add_steps(call);
    if (verb.family == Family::store || verb.family == Family::remove) return add_store(call);
    add_call(call);
    const std::optional<Call> after = call_after(call);
    if (after && speller_.metatables().admits(*after, table_, plan_)) add_call(*after);
  }

  std::int64_t work_of(const Operation& operation, const Call& call) const {
    const std::int64_t first = call.numbers[0];
    const std::int64_t second = call.numbers[1];
    const std::int64_t entries = program_.most_entries;
    if (call.verb == Verb::cost_memory) return 2 * memory_rounds(call);
    if (call.verb == Verb::walk_nested) return entries * std::min(first, entries);
    if (call.verb == Verb::alias_erase || call.verb == Verb::alias_clear) return 3 * first;
    if (call.verb == Verb::step) return 3 * std::min(second, entries);
    if (call.verb == Verb::create) return (first + second) / 16;
    if (call.verb == Verb::set && dialect_.hot_stores && is_special_number(call.key)) return 100;
    std::int64_t collections = (call.style & style::suspended) != 0 ? 4 : 0;
    if (info(call.verb).change == Change::collect)
      collections = static_cast<Garbage>(first) == Garbage::value ? second : 1;
    const bool passes = info(call.verb).work == Work::whole_table;
    return collections * (collection_work + entries / 8) +
           (passes ? 2 * entries : step_count(operation));
  }

  // Notes which keys the operation may set, and how many.
  void note_contents(const Operation& operation, const Call& call) {
    const VerbInfo& verb = info(call.verb);
    const auto [first, second, third] = operation.numbers;
    if (verb.takes_key && verb.change != Change::none) note_key(call.key);
    if (verb.family == Family::store && speller_.metatables()[0].newindex != Handler::none)
      note_key(Datum::string(redirected_key));
    if (verb.family == Family::bulk) {
      for (const LoopCall& each : loop_of(operation)) {
        if (each.verb == Verb::set) note_range(each.keys);
      }
    }
    if (call.verb == Verb::list_move || call.verb == Verb::list_copy)
      note_range({third, 1, second});
    if (call.verb == Verb::construct || call.verb == Verb::list_pack) {
      note_range({1, 1, first + third});
      program_.most_entries += second + 1;
    }
    if (call.verb == Verb::list_append || call.verb == Verb::list_insert) {
      ++program_.most_entries;
      has_list_[table_] = true;
    }
  }

  void note_key(Datum key) {
    if (is_forbidden(key) || !noted_keys_.insert(key).second) return;
    program_.keys.push_back(key);
    ++program_.most_entries;
  }

  void note_range(KeyRange keys) {
    const auto is_same = [&](const KeyRange& old) {
      return old.first == keys.first && old.stride == keys.stride && old.count >= keys.count;
    };
    program_.most_entries += keys.count;
    if (keys.count != 0 && std::none_of(ranges_[table_].begin(), ranges_[table_].end(), is_same))
      ranges_[table_].push_back(keys);
  }

  static std::string end_cursors(int table) {
    return fmt::format("{}, {} = nil, nil", Speller::cursor_name(table, 0),
                       Speller::cursor_name(table, 1));
  }

  // What the table itself holds under the key.
  std::string held(const std::string& key) const {
    const bool raw = speller_.metatables()[table_].index != Handler::none;
    return raw ? fmt::format("rawget({}, {})", table(), key) : fmt::format("{}[{}]", table(), key);
  }

  // Assigning to an absent key, even nil, ends the table's traversals.
  std::string before_store(const std::string& key) const {
    if (!may_traverse_[table_]) return "";
    return fmt::format("if {} == nil then {} end ", held(key), end_cursors(table_));
  }

  void add_store(const Call& call) {
    if (!is_forbidden(call.key)) {
      return ask(Question::Kind::call, call.verb,
                 before_store(speller_.literal(call.key)) + speller_.call(call, table_).statements);
    }
    if (call.verb != Verb::set) return;
    ask(Question::Kind::protected_call, call.verb,
        fmt::format("say_outcome({})", protected_call(speller_.call(call, table_))));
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

  // Its first answer is whether the cursor starts again.
  void add_steps(const Call& call) {
    may_traverse_[table_] = has_cursors_ = true;
    const std::int64_t lane = call.numbers[0] - 1;
    const Source step = speller_.call({.verb = Verb::step, .numbers = {lane, 0}}, table_);
    ask(Question::Kind::call, Verb::step,
        fmt::format("say({0} == nil) for _ = 1, {1} do {2} if {0} == nil then say(nil) break end "
                    "meet({3}) end",
                    Speller::cursor_name(table_, lane), call.numbers[1], step.statements,
                    step.answers));
  }

  void add_cursor_edit(const Call& call) {
    if (!may_traverse_[table_]) return;
    const std::string key = Speller::cursor_name(table_, call.numbers[0] - 1);
    ask(Question::Kind::call, call.verb,
        fmt::format("if {} ~= nil and {} ~= nil then {} end", key, held(key),
                    speller_.call({Verb::set, 0, {}, call.value}, table_, {key}).statements));
  }

  void add_call(const Call& call) {
    const bool walks = info(call.verb).family == Family::traverse || call.verb == Verb::ipairs;
    const Source source =
        speller_.call(call, table_, {.visit = walks ? "meet(key, value)" : beat()});
    if (call.verb == Verb::next || call.verb == Verb::list_concat) {
      return ask(Question::Kind::protected_call, call.verb,
                 fmt::format("say_outcome({})", protected_call(source)));
    }
    std::string text = source.statements;
    if (source.statements.empty() && !source.answers.empty()) {
      text =
          fmt::format("{}({})", call.verb == Verb::list_unpack ? "say_all" : "say", source.answers);
    } else {
      for (std::string_view names = source.answers; !names.empty();) {
        const std::string_view name = names.substr(0, names.find(','));
        text += fmt::format("say({}) ", name);
        names.remove_prefix(std::min(name.size() + 1, names.size()));
      }
    }
    if (const std::optional<Lengths> lengths = lengths_for(call)) {
      ask(Question::Kind::call, Verb::length,
          fmt::format("length = {} say(length)", speller_.call({Verb::length}, table_).answers));
      text = fmt::format(
          "if length >= {} and length <= {}{} then {} end", lengths->least, lengths->most,
          call.verb == Verb::list_sort ? fmt::format(" and are_numbers({}, length)", table()) : "",
          text);
    }
    ask(Question::Kind::call, walks && call.verb != Verb::ipairs ? Verb::walk : call.verb,
        "do " + text + " end");
  }

  // A small table is compared after every operation, and a large one seldom enough to keep a run
  // linear.
  bool comparison_is_due(const Settings& settings) const {
    constexpr std::int64_t small_table = 32;
    const std::int64_t entries = program_.most_entries;
    if (options_.compares_always) return true;
    if (settings.compare_rarely) return credit_ >= 24 * entries + 256;
    return entries <= small_table || credit_ >= 3 * entries;
  }

  void compare() {
    for (const int each : {0, 1}) {
      if (!std::exchange(changed_[each], false)) continue;
      table_ = each;
      ask(Question::Kind::entries, Verb::walk,
          speller_.call({Verb::walk}, each, {.visit = "meet(key, value)"}).statements);
      add_lookups();
      credit_ = 0;
    }
  }

  void add_lookups() {
    for (const Datum key : program_.keys)
      lines_.push_back(fmt::format("say({})", held(speller_.literal(key))));
    std::vector<KeyRange> ranges = ranges_[table_];
    // Where table.insert puts its items depends on what the table holds.
    if (has_list_[table_]) ranges.push_back({1, 1, program_.most_entries});
    spend(3 * std::ssize(program_.keys));
    for (const KeyRange& keys : ranges) {
      lines_.push_back(fmt::format("for key = {}, {}, {} do say({}) end", keys.first,
                                   keys[keys.count - 1], keys.stride, held("key")));
      spend(3 * keys.count);
    }
    ask(Question::Kind::lookups, Verb::get, "");
    program_.questions.back().keys = program_.keys.size();
    program_.questions.back().ranges = std::move(ranges);
  }

  void finish() {
    // Well within every Lua's limits on the constants and jumps of one function.
    constexpr std::size_t function_bytes = 16'000;
    std::string& body = program_.body;
    body =
        fmt::format("local t, u, length, value = {{}}, {} ", speller_.uses_table(1) ? "{}" : "nil");
    if (has_cursors_) body += fmt::format("local {} local {} ", end_cursors(0), end_cursors(1));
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
  const Plan& plan_;
  const Dialect& dialect_;
  Speller speller_;
  ProgramOptions options_;
  std::vector<std::string> lines_;
  std::size_t step_ = 0;
  int table_ = 0;
  std::int64_t credit_ = 0;  // the work since the last comparison
  std::unordered_set<Datum, KeyHash, SameKey> noted_keys_;
  bool has_cursors_ = false;
  // By table.
  std::array<std::vector<KeyRange>, 2> ranges_;
  std::array<bool, 2> has_list_{};
  std::array<bool, 2> changed_{};
  std::array<bool, 2> may_traverse_{};
};

}  // namespace

Program::Program(const Script& script, const Plan& plan, const Dialect& dialect,
                 ProgramOptions options)
    : traced(options.traced), stresses_jit(options.stresses_jit) {
  Writer(*this, plan, dialect, options).write(script);
}

std::string Program::source(std::int64_t rounds) const {
  // A traversal is given up once it must have met some entry twice.
  return fmt::format(
      "run({}, {}, {}, {}, function(objects) {}for _ = 1, {} do {}end_round() end end) ",
      objects.size(), most_entries + 2, traced, stresses_jit, helpers, rounds, body);
}

std::string batch_of(std::string_view sources) {
  return fmt::format(
      "local run, say, say_outcome, say_all, meet, done, beat, are_numbers, end_round = ... {}",
      sources);
}

}  // namespace tablefuzz::lua
