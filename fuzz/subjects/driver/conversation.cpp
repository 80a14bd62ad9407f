#include "tablefuzz/subjects/driver/conversation.h"

#include <exception>

#include "tablefuzz/subjects/driver/ideal_tables.h"
#include "tablefuzz/subjects/driver/remote_tables.h"

namespace tablefuzz::driver {
namespace {

// Gives the answers of an exchange, for as long as it is asked the same requests.
class Replay final : public Responder {
 public:
  Replay(const Exchange& exchange, const Protocol& protocol)
      : exchange_(exchange), protocol_(protocol) {}

  Outcome ask(const Request& request, Reply& reply) override {
    if (stopped_) return Outcome::unknown;
    line_.clear();
    protocol_.write(request, line_);
    stopped_ = true;
    strayed = exchange_.requests.compare(request_at_, line_.size(), line_) != 0;
    if (strayed) return Outcome::unknown;
    met_death = count_ == exchange_.answered && exchange_.death;
    if (count_ == exchange_.answered) return met_death ? Outcome::died : Outcome::unknown;

    const std::string_view rest = std::string_view(exchange_.answers).substr(answer_at_);
    const std::string_view answer = rest.substr(0, rest.find('\n'));
    if (!protocol_.read(request.word, answer, reply)) return Outcome::unknown;
    stopped_ = false;
    request_at_ += line_.size();
    answer_at_ += answer.size() + 1;
    ++count_;
    return Outcome::answered;
  }

  Failure death() const override { return {{exchange_.death.value()}, {}, exchange_.log}; }

  // Throws if any line is no answer. A stray line can pass for a wrong answer, until a later one
  // does not fit its request.
  void check_answers() const {
    if (count_ != exchange_.answered) exchange_.check_answers(protocol_);
  }

  bool strayed = false;    // it was asked a request that the exchange does not have next
  bool met_death = false;  // it was asked one that the driver did not live to answer

 private:
  const Exchange& exchange_;
  const Protocol& protocol_;
  bool stopped_ = false;
  std::size_t count_ = 0;
  std::size_t request_at_ = 0;
  std::size_t answer_at_ = 0;
  std::string line_;
};

// Writes down the requests. It gives the answers of an earlier exchange while they fit, and guesses
// the rest.
class Forecast final : public Responder {
 public:
  Forecast(const Exchange& earlier, const Plan& plan, const Protocol& protocol)
      : protocol_(protocol), known_(earlier, protocol), ideal_(plan, protocol) {}

  Outcome ask(const Request& request, Reply& reply) override {
    exchange.add(protocol_, request);
    if (known_.ask(request, reply) != Outcome::answered) {
      ideal_.answer(request, reply);
    } else if (!reply.is_error) {
      ideal_.answer(request, unused_);
    }
    return Outcome::answered;
  }
  Failure death() const override { return known_.death(); }

  Exchange exchange;

 private:
  const Protocol& protocol_;
  Replay known_;
  IdealTables ideal_;
  Reply unused_;
};

class Conversation final : private Responder {
 public:
  Conversation(Connection& connection, const Script& script, const Plan& plan,
               const RunOptions& options, TimeLimit time_limit)
      : connection_(connection),
        protocol_(connection.protocol()),
        script_(script),
        plan_(plan),
        options_(options),
        time_limit_(time_limit),
        live_replay_(live_, protocol_) {
    options_.progress = &progress_;
    if (options.time_limit) deadline_ = std::chrono::steady_clock::now() + *options.time_limit;
  }

  Result judge() {
    constexpr int most_rounds = 3;
    Exchange exchange;
    Result result;
    bool strayed = true;
    for (int round = 0; strayed && round < most_rounds; ++round) {
      exchange = forecast(exchange);
      // Only a single call can be said to hang, so here the brief limit will do.
      connection_.send(exchange, limits(TimeLimit::brief));
      keep(judge(exchange, strayed), result);
    }
    if (strayed) keep(judge_call_by_call(), result);
    return result;
  }

 private:
  // A table with a random seed may fail in one round and pass in the next, and has failed. But what
  // may be a legal refusal can be judged only in a round that has the checker's further calls.
  static void keep(Result latest, Result& result) {
    const std::optional<Failure>& earlier = result.failure;
    const bool stands = earlier && earlier->rule() != Rule::error &&
                        !earlier->violations.front().symptom.starts_with("insert");
    if (latest.failure || !stands) result = std::move(latest);
  }

  WaitLimits limits(TimeLimit time_limit) const {
    constexpr double slowness = 2;  // of a table in any language, against one in C++ under ASan
    const CallLimit terms = call_limit(time_limit, slowness);
    const auto entries = static_cast<double>(progress_.entries.load());
    const double pairs =
        progress_.may_crowd && protocol_.serves(Word::hash) ? entries * entries : 0;
    const double seconds = wait_limits(connection_, time_limit).silent_seconds +
                           terms.per_entry * entries + terms.per_pair * pairs;
    return {std::min(seconds, terms.most_seconds), deadline_};
  }

  Exchange forecast(const Exchange& earlier) {
    Forecast forecast(earlier, plan_, protocol_);
    play(script_, plan_, protocol_, forecast,
         {.progress = &progress_, .stop_tick = options_.stop_tick});
    return std::move(forecast.exchange);
  }

  Result judge(Exchange& exchange, bool& strayed, bool is_death_placed = false) {
    // These depend on the most entries that the run has reached, which a run that dies may not.
    const WaitLimits for_one_call = limits(time_limit_);
    Replay replay(exchange, protocol_);
    Result result = play(script_, plan_, protocol_, replay, options_);
    replay.check_answers();
    if (replay.met_death && !is_death_placed) {
      connection_.find_fatal_request(exchange, for_one_call);
      return judge(exchange, strayed, true);
    }
    strayed = replay.strayed;
    if (exchange.was_too_slow && result.stopped_early()) result.stop = Stop::time_limit;
    return result;
  }

  Result judge_call_by_call() {
    Result result = play(script_, plan_, protocol_, *this, options_);
    if (live_error_) std::rethrow_exception(live_error_);
    live_replay_.check_answers();
    if (live_.was_too_slow && result.stopped_early()) result.stop = Stop::time_limit;
    return result;
  }

  Outcome ask(const Request& request, Reply& reply) override {
    if (live_error_ || live_.answered != live_.words.size()) return Outcome::unknown;
    live_.add(protocol_, request);
    try {
      connection_.send(live_, limits(time_limit_));
    } catch (...) {
      live_error_ = std::current_exception();
      return Outcome::unknown;
    }
    return live_replay_.ask(request, reply);
  }
  Failure death() const override { return live_replay_.death(); }

  Connection& connection_;
  const Protocol& protocol_;
  const Script& script_;
  const Plan& plan_;
  RunOptions options_;
  TimeLimit time_limit_;
  std::chrono::steady_clock::time_point deadline_ = WaitLimits().deadline;
  Progress progress_;
  // For talking call by call.
  Exchange live_;
  Replay live_replay_;
  std::exception_ptr live_error_;
};

}  // namespace

WaitLimits wait_limits(const Connection& connection, TimeLimit time_limit) {
  // A runtime that is slow to start, or Valgrind, may also pause to compile.
  const double start = connection.start_seconds();
  return {time_limit == TimeLimit::full ? 2 + 2 * start : 0.1 + start / 4};
}

Result converse(Connection& connection, const Script& script, const Plan& plan,
                const RunOptions& options, TimeLimit time_limit) {
  return Conversation(connection, script, plan, options, time_limit).judge();
}

}  // namespace tablefuzz::driver
