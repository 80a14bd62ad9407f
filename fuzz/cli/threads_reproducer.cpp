#include "tablefuzz/cli/threads_reproducer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <sstream>

#include "tablefuzz/reproduce/cpp_body.h"
#include "tablefuzz/reproduce/cpp_statements.h"
#include "tablefuzz/reproduce/cpp_text.h"
#include "tablefuzz/threads/schedules.h"

namespace tablefuzz::threads {
namespace {

using detail::Line;
using reproduce::reading;
using Calls = std::span<const TracedCall>;

// What the calls answered under the script's schedule, and in which order they returned.
struct Observed {
  explicit Observed(const Timeline& timeline)
      : last_reads(timeline.last_reads.begin(),
                   timeline.last_reads.begin() + timeline.last_read_count),
        has_all_last_reads(timeline.last_read_count < timeline.last_reads.size()) {
    for (const auto& sighting : std::span(timeline.sightings).first(timeline.sighting_count))
      sightings[sighting.call] = sighting;
    std::map<int, int> returned;
    for (const Turn& turn : timeline.turns()) {
      if (turn.begins_call) returned_before[turn.call] = returned;
      if (turn.call == Turn::no_call || turn.end != Turn::End::returned) continue;
      replies[turn.call] = turn.reply;
      ++returned[turn.thread];
    }
  }

  // These three are indexed by the call's position in the script.
  std::map<std::size_t, Timeline::Sighting> sightings;  // of the one key in `last_reads`
  std::map<std::size_t, Reply> replies;
  // For each thread, how many of its calls had returned when this one began.
  std::map<std::size_t, std::map<int, int>> returned_before;
  std::vector<Timeline::LastRead> last_reads;
  bool has_all_last_reads;
};

// The script on one thread, which is run to record each call's source: the set-up, then the
// threads' calls, then the final reads.
struct InOrder {
  InOrder(const Script& threaded, const Observed& observed, const Plan& plan)
      : script{threaded.settings, {}} {
    Writers writers(plan);
    for (std::size_t step = 0; step < threaded.operations.size(); ++step) {
      Operation operation = threaded.operations[step];
      if (is_switch(operation) || (operation.thread == 0 && !calls.empty())) continue;
      if (operation.thread != 0) {
        if (!is_shared(standing_of(plan, operation)) || !writers.admit(operation)) continue;
        calls.push_back(step);
        if (!writes(operation.verb)) operation.style |= style::constant;
      }
      // A thread's scan goes from its start to its end, so none before it may be left half way.
      if (operation.verb == Verb::scan) operation.numbers[1] = limits::bulk_count;
      operation.thread = 0;
      script.operations.push_back(std::move(operation));
    }
    first_call = script.operations.size() - calls.size();
    for (const Timeline::LastRead& read : observed.last_reads)
      script.operations.push_back({.verb = Verb::get, .key = read.key});
  }

  Script script;
  std::vector<std::size_t> calls;  // where each stands in the threaded script
  std::size_t first_call = 0;
};

// The condition that a call gives this reply again, given the expressions for its count and for its
// value. Empty if the call returns nothing.
std::string same_reply(const std::string& matches, const std::string& value, const Reply& reply,
                       const detail::CppSyntax& syntax) {
  std::vector<std::string> parts;
  if (reply.matches && !matches.empty()) {
    if (!reproduce::is_condition(matches)) {
      // A count below zero has wrapped around, if its type is unsigned.
      const char* form = *reply.matches < 0 ? "long({}) == {}" : "{} == {}";
      parts.push_back(fmt::format(fmt::runtime(form), matches, *reply.matches));
    } else {
      parts.push_back(*reply.matches != 0 ? matches : reproduce::negated(matches));
    }
  }
  if (!reply.value.is_nil() && !value.empty())
    parts.push_back(fmt::format("{} == {}", value, syntax.value(reply.value)));
  return fmt::format("{}", fmt::join(parts, " && "));
}

std::string counts_difference(const std::string& same) {
  if (same.empty()) return "";
  const bool is_compound = same.find(' ') != std::string::npos;
  return fmt::format("if ({}) ++differs;\n",
                     is_compound ? "!(" + same + ")" : reproduce::negated(same));
}

std::string as_comment(const std::string& text) {
  std::string comment;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    while (line.ends_with('\\') || line.ends_with(' ')) line.pop_back();
    comment += "//   " + reproduce::replaced(line, "\r", " ") + '\n';
  }
  return comment;
}

class Program {
 public:
  Program(const Script& script, const std::optional<Failure>& failure, Backend& backend)
      : script_(script),
        failure_(failure),
        backend_(backend),
        in_order_(script, observed_, backend.plan()) {
    backend.record(in_order_.script, std::nullopt, trace_);
  }

  std::string print(const Subject& subject, CppSources sources) {
    const TracedRun run{backend_.plan(), in_order_.script, trace_, failure_ ? &*failure_ : nullptr};
    const std::vector<detail::CppSyntax> syntaxes = cpp_syntaxes(subject, run);
    if (syntaxes.empty()) return "";
    // Which keys collide decides which calls meet, so the table is declared as it really was.
    syntax_ = syntaxes.back();
    const std::string check = final_check();
    compares_ = !check.empty();
    std::string body = round(run);
    if (compares_) body += fmt::format("if (differs == 0) {{\n{}}}\n", check);
    const bool hangs =
        failure_ && (failure_->rule() == Rule::deadlock || failure_->rule() == Rule::livelock ||
                     failure_->rule() == Rule::hang);
    if (hangs) body.insert(0, "alarm(10);  // ends the program if a round never does\n");

    syntax_.includes.insert(syntax_.includes.end(), {"<atomic>", "<thread>"});
    if (compares_) syntax_.includes.emplace_back("<cassert>");
    if (hangs) syntax_.includes.emplace_back("<unistd.h>");
    sources.flags.emplace_back("-pthread");
    return fmt::format(
        "{}\n{}int main() {{\n{}}}\n", cpp_preamble(run, syntax_, sources), note(),
        reproduce::indented("for (int round = 0; round < 20000; ++round) {\n" + body + "}\n", 1));
  }

 private:
  std::string note() const {
    if (!failure_) return "";
    // The log of a failure opens with its picture.
    const std::string picture = failure_->log.substr(0, failure_->log.find("\n\n"));
    return "// It fails when the threads go like this. Here that is left to chance: only\n"
           "// `tablefuzz replay` is certain to repeat it.\n//\n" +
           as_comment(picture);
  }

  // The check to run in a round in which every call replied as it did under the schedule. Empty
  // if the failure needs no check, as for a crash or a race.
  std::string final_check() {
    if (!failure_ || ends_process(failure_->rule())) return "";
    if (failure_->rule() == Rule::linearizable)
      return "assert(!\"no order of the calls gives these answers\");\n";
    // Beside other writers, a user's operation leaves contents that no answer tells.
    if (std::any_of(in_order_.calls.begin(), in_order_.calls.end(), [this](std::size_t step) {
          return script_.operations[step].verb == Verb::call;
        }))
      return "";
    Trace trace;
    backend_.record(script_, failure_, trace);
    if (!trace.has_failure() || !observed_.has_all_last_reads || trace.calls().empty() ||
        !trace.calls().back().comparison) {
      return "";
    }
    // That run's program is the set-up, and then the comparison that failed.
    const TracedRun run{backend_.plan(), script_, trace, &*failure_};
    reproduce::StatementPrinter printer(run, syntax_);
    std::string set_up;
    for (Calls rest = trace.calls(); !rest.empty() && !rest.front().comparison;)
      set_up += take_plainly(printer, rest);
    const std::string whole = reproduce::cpp_body(run, syntax_);
    return whole.starts_with(set_up) ? whole.substr(set_up.size()) : "";
  }

  // Prints the first of the calls, or the loop that it begins, and drops that from `rest`.
  static std::string take_plainly(reproduce::StatementPrinter& printer, Calls& rest) {
    const TracedCall& first = rest.front();
    const Calls taken = rest.first(first.rounds > 1 ? first.loop_calls : 1);
    rest = rest.subspan(taken.size());
    return first.rounds > 1 ? printer.loop(taken) : printer.call(first);
  }

  std::string compared_call(reproduce::StatementPrinter& printer, const TracedCall& call,
                            const Reply& reply) const {
    if (!compares_) return printer.call(call);
    std::array answers{reading(call, Line::matches), reading(call, Line::value)};
    const std::string statements = printer.call_reading(call, answers);
    return statements + counts_difference(same_reply(answers[0], answers[1], reply, syntax_));
  }

  // A whole walk or scan. If one key's history was illegal, it erases what it did under the
  // schedule, and must meet that key as it did there. Otherwise it must meet as many entries.
  std::string traversal(reproduce::StatementPrinter& printer, TracedCall call, std::size_t step) {
    const std::string met = printer.new_name("met");
    std::string counted = "1";
    std::int64_t count = observed_.replies[step].matches.value_or(0);
    call.rounds = 1;
    call.chosen.reset();
    if (const auto seen = observed_.sightings.find(step); seen != observed_.sightings.end()) {
      const Datum key = observed_.last_reads.front().key;
      const Datum value = seen->second.value;
      // A $ in a literal is escaped, so that the printer does not take it for a placeholder.
      const auto equals = [&call](Line part, const std::string& literal) {
        return reading(call, part) + " == " + reproduce::replaced(literal, "$", "\\044");
      };
      counted = equals(Line::key, printer.key(key));
      if (!value.is_nil() && !reading(call, Line::value).empty())
        counted += " && " + equals(Line::value, printer.value(value));
      count = seen->second.times;
      call.chosen = std::span(seen->second.erased).first(seen->second.erased_count);
    }
    const std::string declaration = fmt::format("long {} = 0;\n", met);
    const std::string visit = compares_ ? fmt::format("{} += {};", met, counted) : "";
    std::string text = printer.call(call, {.visit = visit});
    if (call.call.verb == Verb::scan) {
      // Its first line declares the cursor.
      const std::string cursor(reproduce::declared_name(text));
      text.insert(text.find('\n') + 1, "do {\n");
      text += fmt::format("}} while ({} != 0);\n", cursor);
    }
    if (!compares_) return text;
    return declaration + text + counts_difference(fmt::format("{} == {}", met, count));
  }

  // The traced calls of one line of a thread. All but the last prepare for that, or they are the
  // calls of one scan.
  std::string thread_call(reproduce::StatementPrinter& printer, Calls calls, std::size_t step) {
    if (info(script_.operations[step].verb).family == Family::traverse)
      return waits_before(step) + traversal(printer, calls.front(), step);
    std::string text;
    for (Calls rest = calls.first(calls.size() - 1); !rest.empty();)
      text += take_plainly(printer, rest);
    text += waits_before(step);
    return text + compared_call(printer, calls.back(), observed_.replies[step]);
  }

  // An answer may be wrong only because some other call had returned before its own began.
  std::string waits_before(std::size_t step) {
    const auto before = observed_.returned_before.find(step);
    if (!compares_ || before == observed_.returned_before.end()) return "";
    const int thread = script_.operations[step].thread;
    std::string text;
    for (const auto& [other, count] : before->second) {
      if (other == thread || std::exchange(waited_[{thread, other}], count) == count) continue;
      text += fmt::format("while (returned{} < {}) std::this_thread::yield();\n", other, count);
    }
    return text;
  }

  std::string round(const TracedRun& run) {
    reproduce::StatementPrinter printer(run, syntax_);
    std::string set_up;
    std::string last_reads;
    std::map<int, std::string> bodies;
    for (Calls rest = trace_.calls(); !rest.empty();) {
      const TracedCall& first = rest.front();
      if (first.step < in_order_.first_call || first.kind == TracedCall::Kind::make_table) {
        set_up += take_plainly(printer, rest);
        continue;
      }
      const Calls calls(rest.begin(), std::find_if(rest.begin(), rest.end(), [&](const auto& each) {
                          return each.step != first.step || each.comparison != first.comparison;
                        }));
      rest = rest.subspan(calls.size());
      const std::size_t place = first.step - in_order_.first_call;
      if (first.comparison) continue;
      if (place < in_order_.calls.size()) {
        const std::size_t step = in_order_.calls[place];
        const int thread = script_.operations[step].thread;
        bodies[thread] +=
            thread_call(printer, calls, step) + fmt::format("++returned{};\n", thread);
      } else if (compares_) {
        const Reply& reply = observed_.last_reads[place - in_order_.calls.size()].reply;
        last_reads += compared_call(printer, first, reply);
      }
    }
    return set_up + start_and_join(bodies) + last_reads;
  }

  std::string start_and_join(std::map<int, std::string>& bodies) const {
    std::string counters = compares_ ? "ready(0), differs(0)" : "ready(0)";
    std::string starts;
    std::string joins;
    for (auto& [thread, body] : bodies) {
      const auto awaits = [other = thread](const auto& wait) { return wait.first.second == other; };
      if (std::any_of(waited_.begin(), waited_.end(), awaits)) {
        counters += fmt::format(", returned{}(0)", thread);
      } else {
        body = reproduce::replaced(body, fmt::format("++returned{};\n", thread), "");
      }
      starts += fmt::format(
          "std::thread t{}([&] {{\nfor (++ready; ready < {};) std::this_thread::yield();\n{}}});\n",
          thread, bodies.size(), body);
      joins += fmt::format("t{}.join();\n", thread);
    }
    return fmt::format("std::atomic<int> {};\n{}{}", counters, starts, joins);
  }

  const Script& script_;
  const std::optional<Failure>& failure_;
  Backend& backend_;
  Observed observed_{timeline()};
  InOrder in_order_;
  Trace trace_;
  detail::CppSyntax syntax_;
  bool compares_ = false;
  // By (waiting thread, other thread): how many of the other's calls it has waited for so far.
  std::map<std::pair<int, int>, int> waited_;
};

}  // namespace

std::string cpp_reproducer(const Script& script, const Subject& subject, Backend& backend,
                           CppSources sources) {
  const std::optional<Failure> failure = backend.judge(script, TimeLimit::full).failure;
  return Program(script, failure, backend).print(subject, std::move(sources));
}

}  // namespace tablefuzz::threads
