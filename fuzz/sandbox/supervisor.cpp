#include "tablefuzz/sandbox/supervisor.h"

#include <algorithm>

#include "tablefuzz/sandbox/crash_triage.h"
#include "tablefuzz/sandbox/stop_report.h"
#include "tablefuzz/sandbox/wire.h"

namespace tablefuzz {

namespace {

std::optional<Seconds> wait_limit;

}  // namespace

WaitLimit::WaitLimit(Seconds most) { wait_limit = most; }
WaitLimit::~WaitLimit() { wait_limit.reset(); }

CallLimit call_limit(TimeLimit time_limit, double factor) {
  CallLimit limit = time_limit == TimeLimit::brief ? CallLimit{0.05, 3e-6, 2e-9, 5e-9, 0, 10}
                                                   : CallLimit{1.5, 40e-6, 80e-9, 40e-9, 8, 600};
  for (double* term :
       {&limit.seconds, &limit.per_entry, &limit.per_pair, &limit.per_byte, &limit.most_seconds}) {
    *term *= factor;
  }
  return limit;
}

Supervisor::Supervisor(const Progress& progress, CallLimit call_limit, const Child::Body& body)
    : limit(call_limit),
      child([&body](int messages) {
        report_stops();
        return body(messages);
      }),
      progress_(progress) {}

double Supervisor::allowed_seconds() const {
  const auto entries = static_cast<double>(progress_.entries.load());
  const double pairs = progress_.may_crowd ? entries * entries : 0;
  return std::min(limit.seconds + limit.per_entry * entries + limit.per_pair * pairs +
                      limit.per_byte * static_cast<double>(call_.gained_bytes) +
                      limit.per_slowest * slowest_.count(),
                  limit.most_seconds);
}

std::optional<Seconds> Supervisor::time_asleep() const {
  return call_.cpu.count() > allowed_seconds() ? std::nullopt : std::optional(call_.wall);
}

bool Supervisor::is_hung(Seconds elapsed) {
  const std::uint64_t beats = progress_.beats;
  if (!progress_.running || beats != call_.beats) {
    slowest_ = std::max(slowest_, call_.cpu);
    call_ = {progress_.running ? std::optional(beats) : std::nullopt,
             child.cpu_time(limit.with_descendants)};
    return false;
  }
  const Seconds cpu = child.cpu_time(limit.with_descendants) - call_.first_cpu;
  call_.idle = cpu == call_.cpu ? call_.idle + elapsed : Seconds();
  call_.cpu = cpu;
  call_.wall += elapsed;
  const std::size_t bytes = child.resident_bytes(limit.with_descendants);
  if (call_.first_bytes == 0) call_.first_bytes = bytes;
  call_.gained_bytes = std::max(call_.gained_bytes, bytes - std::min(bytes, call_.first_bytes));

  // A deadlock takes no processor time, and a loop that sleeps takes very little.
  constexpr double idle_factor = 4;
  constexpr double wall_factor = 40;
  const auto is_overdue = [&] {
    const Seconds allowed(allowed_seconds());
    return call_.cpu > allowed || call_.idle > idle_factor * allowed ||
           call_.wall > wall_factor * allowed;
  };
  // A sanitizer that has begun a report may need long for a deep stack, and will end the process
  // itself. So it gets the full limit.
  if (is_overdue() && opens_report(child.output))
    limit.seconds = std::max(limit.seconds, call_limit(TimeLimit::full).seconds);
  return is_overdue();
}

Supervisor::Event Supervisor::poll(std::chrono::milliseconds timeout) {
  const auto start = std::chrono::steady_clock::now();
  std::optional<std::string> taken = wire::take(child.messages);
  const std::optional<Exit> ended = taken ? std::nullopt : child.wait_for(timeout);
  if (!taken) taken = wire::take(child.messages);
  if (taken) {
    message = *std::move(taken);
    return Event::message;
  }
  return end_or_hang(ended, std::chrono::steady_clock::now() - start, timeout);
}

Supervisor::Event Supervisor::poll_lines() {
  const auto start = std::chrono::steady_clock::now();
  const std::size_t old_bytes = child.messages.size();
  const std::optional<Exit> ended = child.wait_for(interval);
  if (child.messages.find('\n', old_bytes) != std::string::npos) return Event::message;
  return end_or_hang(ended, std::chrono::steady_clock::now() - start, interval);
}

Supervisor::Event Supervisor::end_or_hang(const std::optional<Exit>& ended, Seconds elapsed,
                                          Seconds timeout) {
  if (ended) {
    exit = *ended;
    return Event::exited;
  }
  // Time for which this process was itself held up, as by Ctrl-Z, does not count.
  if (!is_hung(std::min(elapsed, 2 * timeout))) return Event::none;
  child.kill();
  return Event::hung;
}

Supervisor::Event Supervisor::wait() {
  const Seconds first_cpu = wait_limit ? child.cpu_time() : Seconds();
  while (true) {
    stop_if_interrupted();
    if (const Event event = poll(); event != Event::none) return event;
    if (!wait_limit || child.cpu_time() - first_cpu + call_.idle < *wait_limit) continue;
    child.kill();
    WaitedTooLong waited;
    waited.was_in_one_call = call_.cpu + call_.idle > *wait_limit / 2;
    throw waited;
  }
}

}  // namespace tablefuzz
