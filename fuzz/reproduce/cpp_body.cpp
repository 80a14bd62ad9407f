#include "tablefuzz/reproduce/cpp_body.h"

#include <fmt/format.h>

#include <algorithm>

#include "tablefuzz/reproduce/cpp_statements.h"
#include "tablefuzz/reproduce/cpp_text.h"

namespace tablefuzz::reproduce {
namespace {

using detail::Line;
using Expected = Expectation::Kind;
using Calls = std::span<const TracedCall>;

std::string assertion(std::string_view condition) {
  return fmt::format("assert({});\n", condition);
}

// The condition that the call found `count` entries.
std::string finds(const TracedCall& call, std::int64_t count) {
  const std::string matches = reading(call, Line::matches);
  if (matches.empty()) return count != 0 ? "true" : "false";
  if (!is_condition(matches)) return fmt::format("{} == {}", matches, count);
  return count != 0 ? matches : negated(matches);
}

bool is_cursor_call(const TracedCall& call) {
  return call.call.verb == Verb::step || call.call.verb == Verb::scan;
}
bool restarts(const TracedCall& call) { return call.call.numbers[1] == 1; }

class Body {
 public:
  Body(const TracedRun& run, const detail::CppSyntax& syntax)
      : run_(run),
        syntax_(syntax),
        calls_(run.trace.calls()),
        expected_(run.trace.expectation()),
        printer_(run, syntax) {}

  std::string print() {
    if (calls_.empty()) return "";
    const TracedCall& last = calls_.back();
    if (expected_.kind == Expected::work || expected_.kind == Expected::bytes) return workload();
    // A crash may come in the middle of a loop.
    if (run_.failure == nullptr || last.rounds > 1) return plain(calls_);
    if (run_.with_comparisons != nullptr) {
      if (std::string text = compared_calls(); !text.empty()) return text;
    }
    if (is_cursor_call(last) && follows_cursor()) return cursor_traversal();
    std::string text = plain(calls_.first(calls_.size() - 1));
    return text += checked_call(last);
  }

 private:
  // Prints the calls. `additions(call)` gives the code to print with each.
  template <class Function>
  std::string each_of(Calls calls, const Function& additions) {
    std::string text;
    while (!calls.empty()) {
      const TracedCall& call = calls.front();
      const bool loops = call.rounds > 1 || call.keys == TracedCall::Keys::other_table;
      const std::size_t count = loops ? std::min<std::size_t>(call.loop_calls, calls.size()) : 1;
      text += loops ? printer_.loop(calls.first(count), additions(call))
                    : printer_.call(call, additions(call));
      calls = calls.subspan(count);
    }
    return text;
  }
  std::string plain(Calls calls) {
    return each_of(calls, [](const TracedCall&) { return Additions{}; });
  }

  // A $ in a literal is escaped, so that the printer does not take it for a placeholder.
  std::string key_is(const TracedCall& call, Datum key) const {
    return fmt::format("{} == {}", reading(call, Line::key),
                       replaced(printer_.key(key), "$", "\\044"));
  }
  std::string value_is(const TracedCall& call, Datum value) const {
    // A set has no values.
    if (reading(call, Line::value).empty()) return "true";
    return fmt::format("{} == {}", reading(call, Line::value),
                       replaced(printer_.value(value), "$", "\\044"));
  }

  // The condition that the call gave an entry whose key or value is `datum`; for nil, no entry.
  std::string gives(const TracedCall& call, Line part, Datum datum) const {
    const bool says_found =
        !reading(call, Line::matches).empty() && info(call.call.verb).family != Family::store;
    if (datum.is_nil() && says_found) return finds(call, 0);
    if (reading(call, part).empty()) return finds(call, 1);
    const std::string same = part == Line::key ? key_is(call, datum) : value_is(call, datum);
    return says_found ? finds(call, 1) + " && " + same : same;
  }

  std::string checked_call(const TracedCall& call) {
    const auto then_assert = [&](const std::string& condition) {
      return printer_.call(call, {.after = assertion(condition)});
    };
    switch (expected_.kind) {
      case Expected::matches: return then_assert(finds(call, expected_.count));
      case Expected::key: return then_assert(gives(call, Line::key, expected_.key));
      case Expected::value: return then_assert(gives(call, Line::value, expected_.value));
      case Expected::condition:
        return then_assert(
            replaced(std::string(expected_.condition), "$answer", reading(call, Line::matches)));
      case Expected::border: return then_assert("$is_border");
      case Expected::entry:
        return then_assert(expected_.count > 0 ? finds(call, 1) : "$is_other_entry");
      case Expected::refuses:
        return fmt::format(
            "try {{\n{}}} catch ({}) {{}}\n",
            printer_.call(call, {.after = assertion("!\"it must throw\"")}, true),
            expected_.condition.empty() ? "..." : fmt::format("const {}&", expected_.condition));
      case Expected::meets:
        if (is_cursor_call(call))
          return printer_.call(call, at_each_entry(call, assertion(entry_is_right(call))));
        return counting_walk(call);
      case Expected::position: {
        const std::string visit = fmt::format("if ({}) assert(passed == {});\n++passed;",
                                              key_is(call, expected_.key), expected_.count);
        return "long passed = 0;\n" + printer_.call(call, {.visit = visit});
      }
      case Expected::together: {
        const std::string visit =
            fmt::format("bool is_key = {};\nruns += is_key && !was_key;\nwas_key = is_key;",
                        key_is(call, expected_.key));
        return "int runs = 0, was_key = 0;\n" +
               printer_.call(call, {visit, assertion("runs == 1")});
      }
      // These need no assertion, or no C++ table has them, or `print` has dealt with them.
      case Expected::returns:
      case Expected::ends:
      case Expected::results:
      case Expected::same_address:
      case Expected::same_shape:
      case Expected::work:
      case Expected::bytes: break;
    }
    return printer_.call(call, {.visit = reads_of(call)}, true);
  }

  // A crash may have come as the checker read what a traversal showed it.
  std::string reads_of(const TracedCall& call) const {
    std::string text;
    for (const Line part : {Line::key, Line::value}) {
      if (!reading(call, part).empty())
        text += replaced(syntax_.read_of, "{}", reading(call, part));
    }
    return text;
  }

  // The condition on each visited entry, when the expected key should be absent or have one value.
  std::string entry_is_right(const TracedCall& call) const {
    const std::string other_key = negated(key_is(call, expected_.key));
    return expected_.value.is_nil() ? other_key
                                    : other_key + " || " + value_is(call, expected_.value);
  }

  std::string counting_walk(const TracedCall& call) {
    // A walk that erases has rightly met the key once before it was gone.
    const bool erased_here =
        info(call.call.verb).change == Change::erase &&
        (!call.chosen || std::count(call.chosen->begin(), call.chosen->end(), expected_.key) != 0);
    if (!expected_.value.is_nil() || (expected_.count == 0 && !erased_here)) {
      return printer_.call(call, {.visit = assertion(entry_is_right(call))});
    }
    const std::string is_key = key_is(call, expected_.key);
    if (run_.failure->violations.front().symptom == "missing") {
      return "int met = 0;\n" +
             printer_.call(call, {fmt::format("met += {};", is_key),
                                  assertion(fmt::format("met == {}", expected_.count))});
    }
    // Assert inside the loop, since a walk that repeats itself may never end.
    return "int met = 0;\n" +
           printer_.call(call, {.visit = fmt::format("if ({}) assert(++met <= {});", is_key,
                                                     std::max<std::int64_t>(expected_.count, 1))});
  }

  static Additions at_each_entry(const TracedCall& call, const std::string& code) {
    if (call.call.verb == Verb::scan) return {.visit = code};
    return {.after = fmt::format("if ({}) {}", finds(call, 1), code)};
  }

  // Whether the check is on a cursor's whole traversal, and not on the one entry.
  bool follows_cursor() const {
    return expected_.kind == Expected::ends ||
           (expected_.kind == Expected::meets && expected_.count > 0 && expected_.value.is_nil());
  }

  // Counts how often the cursor meets the key, from the cursor's restart to the end of the table.
  std::string cursor_traversal() {
    const TracedCall& last = calls_.back();
    const auto is_ours = [&last](const TracedCall& call) {
      return call.kind == TracedCall::Kind::call && call.call.verb == last.call.verb &&
             call.table == last.table && call.call.numbers[0] == last.call.numbers[0];
    };
    std::size_t start = calls_.size() - 1;
    while (start > 0 && !(is_ours(calls_[start]) && restarts(calls_[start]))) --start;
    const bool is_scan = last.call.verb == Verb::scan;
    const auto counting = [&](const TracedCall& call) {
      if (!is_ours(call) || expected_.kind == Expected::ends) return Additions{};
      const std::string is_key = key_is(call, expected_.key);
      return at_each_entry(
          call, is_scan ? fmt::format("met += {};", is_key)
                        : fmt::format("if ({}) assert(++met <= {});\n", is_key, expected_.count));
    };
    std::string text = plain(calls_.first(start));
    if (restarts(last) && !is_scan)
      return text += printer_.call(last, {.after = assertion(finds(last, 1))});
    text += "long met = 0;\n";
    text +=
        each_of(calls_.subspan(start, calls_.size() - start - (restarts(last) ? 0 : 1)), counting);

    // A scan that restarts also declares its cursor, in its first line.
    TracedCall again = last;
    if (restarts(last)) again.source = last.source.subspan(1);
    again.call.numbers[1] = 0;
    Additions additions = counting(again);
    if (expected_.kind == Expected::ends) additions.after = assertion("++met < 10000000");
    additions.after += fmt::format("if ({}) break;\n", finds(again, 0));
    text += "while (true) {\n" + printer_.call(again, additions) + "}\n";
    if (expected_.kind == Expected::ends) return text;
    return text + assertion(fmt::format("met {} {}", is_scan ? ">=" : "==", expected_.count));
  }

  // The last call on this table, in the trace with comparisons, that the predicate holds for.
  template <class Predicate>
  const TracedCall* last_call_where(const Predicate& predicate) const {
    const Calls all = run_.with_comparisons->calls();
    const auto found = std::find_if(all.rbegin(), all.rend(), [&](const TracedCall& call) {
      return call.table == calls_.back().table && predicate(call);
    });
    return found == all.rend() ? nullptr : &*found;
  }
  const TracedCall* last_comparison(Verb verb) const {
    return last_call_where([verb](const TracedCall& call) {
      return call.comparison && call.kind == TracedCall::Kind::call && call.call.verb == verb;
    });
  }

  // The body for a check that compares two calls, or "" if the trace lacks one of them.
  std::string compared_calls() {
    const bool same =
        expected_.kind == Expected::same_address || expected_.kind == Expected::same_shape;
    return same ? same_as_before() : walk_agrees();
  }

  std::string same_as_before() {
    const TracedCall& last = calls_.back();
    const Line part = expected_.kind == Expected::same_address ? Line::address : Line::matches;
    const TracedCall* const latest = &run_.with_comparisons->calls().back();
    const TracedCall* earlier = last_call_where([&](const TracedCall& call) {
      return &call != latest && call.kind == last.kind && call.call.key == last.call.key &&
             !reading(call, part).empty();
    });
    if (earlier == nullptr) return "";
    // The earlier call is printed where it was made, or after the loop if it was made inside one.
    auto split = std::find_if(calls_.begin(), calls_.end() - 1,
                              [&](const TracedCall& call) { return call.step > earlier->step; });
    if (split == calls_.end() - 1 && earlier->step == last.step && last.comparison) {
      while (split != calls_.begin() && split[-1].step == last.step && split[-1].rounds == 1) {
        --split;
        if (!split->comparison) break;
      }
    }
    TracedCall probe = *earlier;
    if (const TracedCall* get = part == Line::address ? last_comparison(Verb::get) : nullptr)
      probe.source = get->source;
    probe.rounds = 1;
    std::string text = plain({calls_.begin(), split});
    text +=
        printer_.call(probe, {.after = fmt::format("auto before = {};\n", reading(probe, part))});
    text += plain({split, calls_.end() - 1});
    return text += printer_.call(last, {.after = assertion(reading(last, part) + " == before")});
  }

  // After an injected failure the table may hold anything, so long as its answers agree.
  std::string walk_agrees() {
    const TracedCall& last = calls_.back();
    const Rule rule = run_.failure->rule();
    const TracedCall* walk = last_comparison(Verb::walk);
    const TracedCall* asked = rule == Rule::size ? &last : last_comparison(Verb::get);
    const bool on_a_key = (rule == Rule::get || rule == Rule::walk) && !expected_.key.is_nil();
    if (walk == nullptr || asked == nullptr || !(on_a_key || rule == Rule::size) ||
        info(last.call.verb).change != Change::none)
      return "";
    TracedCall question = *asked;
    question.call.key = expected_.key;
    const std::string answer =
        on_a_key ? '(' + finds(question, 1) + ')' : reading(question, Line::matches);
    std::string text = plain(calls_.first(calls_.size() - 1)) + "long met = 0;\n";
    text += printer_.call(
        *walk,
        {.visit = on_a_key ? fmt::format("met += {};", key_is(*walk, expected_.key)) : "++met;"});
    return text += printer_.call(question, {.after = assertion(answer + " == met")});
  }

  // The body for a cost rule: all the calls, then an assertion on the work or the bytes.
  std::string workload() {
    const bool counts_work = expected_.kind == Expected::work;
    const std::string bytes = fmt::format("__sanitizer_get_current_allocated_bytes(){}",
                                          syntax_.counts_pages ? " + mapped" : "");
    std::string text = counts_work ? "__sanitizer_install_malloc_and_free_hooks(count_bytes, "
                                     "[](const volatile void*) {});\n"
                                   : "auto start = " + bytes + ";\n";
    const auto walk = std::find_if(calls_.begin(), calls_.end(), [](const TracedCall& call) {
      return call.call.verb == Verb::walk;
    });
    if (walk != calls_.end())
      text += fmt::format("std::vector<decltype({})> order;\n", printer_.wide_key());
    text += each_of(calls_, [](const TracedCall& call) {
      return Additions{.visit = fmt::format("order.push_back({});", reading(call, Line::key))};
    });
    return text + assertion(fmt::format("{} <= {}", counts_work ? "work" : bytes + " - start",
                                        expected_.count));
  }

  const TracedRun& run_;
  const detail::CppSyntax& syntax_;
  Calls calls_;
  const Expectation& expected_;
  StatementPrinter printer_;
};

}  // namespace

std::string cpp_body(const TracedRun& run, const detail::CppSyntax& syntax) {
  return with_whole_assertions(Body(run, syntax).print());
}

}  // namespace tablefuzz::reproduce
