// The script as a list of calls, with what the checker does between them.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "writer.h"

namespace tablefuzz::reproducer {
namespace {

constexpr const char* countdown_names[] = {"allocations_left", "hashes_left", "comparisons_left",
                                           "copies_left"};
constexpr VerbSet assigning{Verb::copy, Verb::copy_new, Verb::move, Verb::move_new};

bool only_reads(Verb verb) {
  const Family family = info(verb).family;
  return family == Family::lookup || family == Family::query || family == Family::cost ||
         verb == Verb::walk || verb == Verb::step || verb == Verb::equal;
}

std::string block(const std::string& head, const std::string& lines) {
  if (std::count(lines.begin(), lines.end(), '\n') == 1) return head + ' ' + lines;
  return fmt::format("{} {{\n{}}}\n", head, indented(lines));
}

std::string loop_over(KeyRange keys, const std::string& lines) {
  const bool up = keys.stride > 0;
  const std::int64_t stride = up ? keys.stride : -keys.stride;
  const std::string advance =
      stride == 1 ? (up ? "++key" : "--key") : fmt::format("key {}= {}", up ? '+' : '-', stride);
  return block(fmt::format("for (Int key = {}; key {} {}; {})", keys.first,
                           up ? "<=" : ">=", keys[keys.count - 1], advance),
               lines);
}

class Player {
 public:
  explicit Player(Writer& writer)
      : writer_(writer), evidence_(writer.evidence()), contract_(evidence_.plan.contract) {}

  std::string play() {
    for (const Step& step : evidence_.steps) {
      if (info(step.verb).family == Family::cost) {
        text_ += fmt::format("{}({});\n", replaced(std::string(info(step.verb).name), "-", "_"),
                             step.numbers[0]);
        continue;
      }
      perform(step);
      const bool fails_here = evidence_.failure && evidence_.wants_at(step);
      if (evidence_.compares_often || fails_here) compare_changed(fails_here);
    }
    if (text_.empty()) create(0);
    compare_changed(!evidence_.failure || evidence_.steps.empty());
    return text_;
  }

 private:
  struct State {
    bool created = false;
    bool moved_from = false;
    bool unchecked = false;
    bool traversed = false;
  };

  void create(int table) {
    if (tables_[table].created) return;
    text_ += writer_.creation(table);
    tables_[table] = {.created = true, .unchecked = true};
  }

  void revive(int table) {
    if (!tables_[table].moved_from) return;
    text_ += writer_.revival(table);
    tables_[table] = {.created = true, .unchecked = true};
  }

  void perform(const Step& step) {
    const int other = 1 - step.table;
    const bool combines = info(step.verb).family == Family::combine;
    if (!assigning.has(step.verb) || step.fallible()) revive(step.table);
    create(0);
    if (combines || step.table == 1) create(1);
    if (combines) revive(other);

    for (std::size_t fault = 0; fault < step.countdown.size(); ++fault) {
      // An earlier countdown may not have run out.
      if (!step.fallible() || !evidence_.injects(fault)) continue;
      text_ += fmt::format("{} = {};\n", countdown_names[fault], step.countdown[fault]);
    }
    const Invocation call{step.verb,
                          step.style,
                          step.table,
                          writer_.literal(step.key.view()),
                          writer_.literal(step.value.view()),
                          step.numbers,
                          step.fallible(),
                          evidence_.wants_at(step)};
    text_ += info(step.verb).family == Family::bulk ? bulk(step, call) : guarded(call);
    remember_keys(step);

    tables_[step.table].traversed |= step.verb == Verb::step;
    if (only_reads(step.verb) && !step.fallible()) return;
    tables_[step.table].moved_from = false;
    note_change(step.table, step.verb);
    if (combines) note_change(other, step.verb);
    if (step.verb == Verb::move || step.verb == Verb::move_new) tables_[other].moved_from = true;
  }

  void note_change(int table, Verb verb) {
    tables_[table].unchecked = true;
    // A Lua-style table's own methods know whether a call on one key ends its traversals.
    const Family family = info(verb).family;
    const bool ends_traversals = !contract_.lua_rules() || family == Family::combine ||
                                 (family == Family::adjust && verb != Verb::collect);
    if (ends_traversals && std::exchange(tables_[table].traversed, false)) {
      text_ += fmt::format("{}.end_traversals();\n", table_name(table));
    }
  }

  std::string guarded(const Invocation& call) {
    std::string statement = writer_.statement(call);
    if (!call.fallible || statement.empty()) return statement;
    const Family family = info(call.verb).family;
    const bool on_one_entry = family != Family::adjust && family != Family::combine;
    const bool unchanged =
        contract_.exceptions == Exceptions::strong &&
        (contract_.lua_rules() || call.verb == Verb::reserve || call.verb == Verb::rehash ||
         (on_one_entry && call.verb != Verb::insert_list));
    std::string recovery = writer_.recovery(call.table, unchanged);
    if (call.verb == Verb::merge) recovery += writer_.recovery(1 - call.table, unchanged);
    if (recovery.empty()) recovery = "// The table must be as it was.\n";
    return fmt::format("try {{\n{}}} catch (...) {{\n{}}}\n", indented(statement),
                       indented(recovery));
  }

  std::string unless_skipped(const std::string& number, const std::string& lines) const {
    std::vector<std::string> tests;
    tests.reserve(evidence_.plan.skipped_keys.size());
    for (const std::int64_t key : evidence_.plan.skipped_keys) {
      tests.push_back(fmt::format("{} != {}", number, integer_text(key)));
    }
    return tests.empty() ? lines : block(fmt::format("if ({})", fmt::join(tests, " && ")), lines);
  }

  std::string bulk(const Step& step, const Invocation& whole) {
    const auto one = [&](Verb verb, const std::string& number) {
      const std::string key = writer_.number(number);
      std::string lines = guarded({verb, 0, step.table, key, key, {}, whole.fallible});
      // A fault that a later resize mends shows only here.
      if (evidence_.compares_often && whole.suspect) {
        lines += fmt::format("if ({0}.model.size() <= 64) {0}.{1}();\n", table_name(step.table),
                             writer_.comparison());
      }
      return unless_skipped(number, lines);
    };
    if (step.verb != Verb::churn) {
      return loop_over(key_range(step),
                       one(step.verb == Verb::fill ? Verb::set : Verb::erase, "key"));
    }
    const auto [first, last, rounds] = step.numbers;
    const std::string erasure = one(Verb::erase, fmt::format("{} + round", first));
    return block(fmt::format("for (Int round = 0; round < {}; ++round)", rounds),
                 erasure + one(Verb::set, fmt::format("{} + round", last + 1)));
  }

  void remember_keys(const Step& step) {
    const Datum key = step.key.view();
    if (step.verb == Verb::churn) {
      ranges_.push_back({step.numbers[0], 1, step.numbers[2]});
    } else if (info(step.verb).family == Family::bulk) {
      ranges_.push_back(key_range(step));
    } else if (!key.is_nil() && !key.is_nan()) {
      keys_.push_back(writer_.literal(key));
    }
  }

  void compare_changed(bool with_absent_keys) {
    for (int table = 0; table < 2; ++table) {
      State& state = tables_[table];
      if (!state.created || state.moved_from) continue;
      if (std::exchange(state.unchecked, false)) {
        text_ += fmt::format("{}.{}();\n", table_name(table), writer_.comparison());
      }
      if (with_absent_keys && misses_matter()) look_up_former_keys(table);
    }
  }

  bool misses_matter() const {
    if (!evidence_.failure) return true;
    const Violation& violation = evidence_.failure->violations.front();
    if (violation.rule == Rule::get)
      return violation.symptom == "phantom" || violation.symptom == "exception";
    return violation.rule == Rule::crash || violation.rule == Rule::hang ||
           violation.rule == Rule::lifetime;
  }

  // The latest that the script named, and the one that the checker always misses.
  void look_up_former_keys(int table) {
    constexpr std::ptrdiff_t most = 8;
    const auto get = [&](const std::string& key) {
      return writer_.statement({Verb::get, 0, table, key});
    };
    std::set<std::string> lines{get(writer_.number("-7654321"))};
    for (auto key = keys_.end() - std::min(most, std::ssize(keys_)); key != keys_.end(); ++key) {
      lines.insert(get(*key));
    }
    for (auto keys = ranges_.end() - std::min(most, std::ssize(ranges_)); keys != ranges_.end();
         ++keys) {
      lines.insert(loop_over(*keys, unless_skipped("key", get(writer_.number("key")))));
    }
    text_ += fmt::format("{}", fmt::join(lines, ""));
  }

  Writer& writer_;
  const Evidence& evidence_;
  const Contract& contract_;
  std::array<State, 2> tables_;
  std::vector<std::string> keys_;
  std::vector<KeyRange> ranges_;
  std::string text_;
};

}  // namespace

std::string play(Writer& writer) { return Player(writer).play(); }

}  // namespace tablefuzz::reproducer
