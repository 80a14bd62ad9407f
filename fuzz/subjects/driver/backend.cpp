#include "tablefuzz/subjects/driver/backend.h"

#include "tablefuzz/subjects/driver/conversation.h"
#include "tablefuzz/subjects/driver/shell_printer.h"
#include "tablefuzz/subjects/driver/source_printer.h"

namespace tablefuzz::driver {
namespace {

// The scripts of an unguided search, changed for a table whose every call costs a line of text.
class DriverScripts final : public ScriptSource {
 public:
  DriverScripts(const Worker& worker, std::uint64_t* enumerated)
      : small_(with_small_bulk(worker.allowed()), ~worker.seed(), nullptr),
        any_(worker.allowed(), worker.seed(), enumerated) {}

  Script& next() override {
    // Small scripts come first, so that even a slow driver has many in its first second.
    constexpr std::uint64_t opening_scripts = 128;
    Script& script =
        ++count_ <= opening_scripts ? next_within(small_, 1 << 12) : next_within(any_, 1 << 20);
    // Comparisons are most of the calls, so seven scripts in eight make few.
    if (count_ % 8 != 0 && script.operations.size() > 4) script.settings.compare_rarely = true;
    return script;
  }

 private:
  // A drain of the span of a few scattered keys may have millions of steps.
  static Script& next_within(ScriptSource& source, std::int64_t most_steps) {
    while (true) {
      Script& script = source.next();
      std::int64_t steps = 0;
      for (const Operation& operation : script.operations) steps += step_count(operation);
      if (steps <= most_steps) return script;
    }
  }

  static GeneratorOptions with_small_bulk(GeneratorOptions options) {
    options.most_bulk = 40;
    return options;
  }

  UnguidedScripts small_;
  UnguidedScripts any_;
  std::uint64_t count_ = 0;
};

Result converse_and_pinpoint(Connection& connection, const Script& script, const Plan& plan,
                             RunOptions options, TimeLimit time_limit) {
  Result result = converse(connection, script, plan, options, time_limit);
  if (!result.failure) return result;
  // After 20 s, pinpointing gives up, and the failure keeps the position that it has by then.
  const auto in_time = process::true_for(20);
  if (hangs(result)) time_limit = TimeLimit::brief;
  options.grid = nullptr;
  result.failure = pinpoint(*std::move(result.failure), [&](std::uint64_t tick) {
    options.stop_tick = tick;
    return in_time() ? converse(connection, script, plan, options, time_limit).failure
                     : std::nullopt;
  });
  return result;
}

}  // namespace

DriverBackend::DriverBackend(const std::string& command, const Choices& choices)
    : connection_(command), plan_(make_plan(connection_.protocol().contract(command), choices)) {
  // These count work and bytes in this process.
  plan_.contract.verbs.remove({Verb::cost_churn, Verb::cost_reinsert, Verb::cost_memory});
}

Result DriverBackend::judge(const Script& script, TimeLimit time_limit) {
  if (time_limit == TimeLimit::full) return judge_in_full(script);
  return converse_and_pinpoint(connection_, script, plan_, {}, time_limit);
}

// A sleeping driver is waited for several times as long as a busy one. So once a hang has slept
// through the full limit, the brief one decides when that same failure comes again.
Result DriverBackend::judge_in_full(const Script& script) {
  const auto judge_within = [&](TimeLimit time_limit) {
    connection_.renew();
    return converse_and_pinpoint(connection_, script, plan_, {}, time_limit);
  };
  const auto sleeps = [](const Result& result) {
    return result.failure && process::hangs_asleep(result.failure->violations.front());
  };
  if (slept_) {
    Result brief = judge_within(TimeLimit::brief);
    if (sleeps(brief) && brief.failure->identity() == slept_->identity()) {
      brief.failure->violations.front().got +=
          "; an earlier such call made " + slept_->violations.front().got;
      return brief;
    }
  }
  Result result = judge_within(TimeLimit::full);
  if (sleeps(result)) slept_ = result.failure;
  return result;
}

void DriverBackend::record(const Script& script, const std::optional<Failure>& failure,
                           Trace& trace) {
  RunOptions options{.trace = &trace};
  if (failure) options.stop_tick = failure->position.tick;
  const bool is_hang = failure && failure->rule() == Rule::hang;
  connection_.renew();
  converse(connection_, script, plan_, options, is_hang ? TimeLimit::brief : TimeLimit::full);
}

void DriverBackend::search(Worker& worker) {
  // A search runs in a child process, which must not use its parent's driver.
  Connection connection(connection_.command());
  SearchSetup setup = worker.setup();
  const TimeLimit time_limit = setup.only_script ? TimeLimit::full : TimeLimit::brief;
  SearchLoop loop(worker, [&](const Script& script) {
    return setup.pinpoints
               ? converse_and_pinpoint(connection, script, plan_, setup.run_options, time_limit)
               : converse(connection, script, plan_, setup.run_options, time_limit);
  });
  if (setup.only_script) return loop.step(*setup.only_script, {});
  loop.add_long_scripts();
  // A driver gives no coverage, so `fuzz` differs from `check` only in that it does not enumerate.
  DriverScripts scripts(worker, setup.corpus_folders.empty() ? setup.enumerated : nullptr);
  loop.run(scripts);
}

std::string DriverBackend::source() {
  const Protocol& protocol = connection_.protocol();
  Exchange exchange;
  exchange.add(protocol, {Word::source});
  connection_.send(exchange, wait_limits(connection_, TimeLimit::full));
  if (exchange.death)
    throw std::runtime_error("the driver did not answer `source`\n" + exchange.log);
  exchange.answers.pop_back();
  Reply reply;
  protocol.read(Word::source, exchange.answers, reply);
  if (reply.is_error) throw std::runtime_error("the driver failed in `source`: " + reply.text);
  return reply.text;
}

TestCase DriverBackend::test_case(const Script& script, const std::optional<Failure>& failure,
                                  bool keeps_comparisons) {
  Trace trace(keeps_comparisons);
  if (failure) {
    record_failure(*this, script, *failure, trace);
  } else {
    record(script, failure, trace);
  }
  if (trace.overflowed()) throw std::runtime_error("the script makes too many calls for a test");
  return test_case_of(script, trace, failure ? &*failure : nullptr, connection_.protocol());
}

std::string DriverBackend::calls(const Script& script, const Failure& failure) {
  if (!connection_.protocol().serves(Word::source)) return "";
  try {
    return SourceForms(source(), connection_.protocol())
        .statements(test_case(script, failure, false));
  } catch (const Interrupted&) {
    throw;
  } catch (const std::runtime_error&) {
    // A mistake in the forms must not cost the finding. `show` reports it.
    return "";
  }
}

bool DriverBackend::fails_in_the_shell(const TestCase& test) const {
  process::WatchedProcess shell(
      {.command = "sh",
       .file_text = shell_test(test, connection_.protocol(), connection_.command()),
       .file_suffix = ".sh",
       .read_line = [](std::string_view, process::Transcript&) { return false; }});
  return shell.watch({.silent_seconds = 30}, 0).has_value();
}

PrintedTest DriverBackend::print_test(const Script& script, const std::optional<Failure>& failure) {
  const Protocol& protocol = connection_.protocol();
  PrintedTest printed{.is_for_the_shell = !protocol.serves(Word::source)};
  TestCase test = test_case(script, failure, false);
  // Only the user can build a test in their language, but the same calls can be tried in the shell.
  const bool can_try = failure && failure->rule() != Rule::hang && failure->rule() != Rule::memory;
  if (can_try && !fails_in_the_shell(test)) {
    // The table may remember the reads by which the checker compared it with its model.
    TestCase with_reads = test_case(script, failure, true);
    printed.misses_failure = !fails_in_the_shell(with_reads);
    if (!printed.misses_failure) test = std::move(with_reads);
  }
  printed.text = printed.is_for_the_shell ? shell_test(test, protocol, connection_.command())
                                          : SourceForms(source(), protocol).whole_test(test);
  return printed;
}

}  // namespace tablefuzz::driver
