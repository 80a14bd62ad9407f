// Writes a run's calls into a Trace. It never uses the heap, since all that is allocated during a
// run is counted as the subject's.
#pragma once

#include "tablefuzz/check/trace.h"

namespace tablefuzz::check {

class Recorder final : public detail::SourceRecorder {
 public:
  explicit Recorder(Trace& trace);
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  // Forgets every call so far.
  void restart();

  // If `loop_calls` is not 0, the call belongs to a loop with that many calls a round. Rounds whose
  // keys and values go up by a constant stride are stored as one, with a count.
  void begin_call(TracedCall call);
  void record(detail::Line kind, std::string_view text) override;
  // The walk in progress erases or overwrites this key.
  void chose(Datum key);
  void end_call(bool threw, std::optional<std::pair<Verb, std::int64_t>> injected);

  // The last call broke the rule. Of several, the trace keeps the one that names the failure.
  void broke(Rule rule, Expectation expectation);
  void note_contents_chosen();
  // The run has ended without a crash.
  void finish();

 private:
  void close_last_call();
  bool join_loop(std::size_t round);
  void drop_from(std::size_t index);
  std::string_view keep(std::string_view text);
  Datum keep(Datum datum);

  Trace::Storage& storage_;
  bool in_call_ = false;
  bool last_is_open_ = false;  // the last call may yet be dropped, or join a loop
  int last_round_ = 0;
  std::optional<Rule> broken_;
  std::size_t failed_call_ = 0;
};

}  // namespace tablefuzz::check
