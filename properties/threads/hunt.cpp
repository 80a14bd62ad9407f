#include "hunt.h"

#include <ctime>

#include "tablefuzz/sandbox/shared_memory.h"
#include "tablefuzz/sandbox/supervisor.h"
#include "tablefuzz/script/bytes.h"

namespace hunt {
namespace {

using namespace tablefuzz;

struct Latest {
  Progress progress;
  std::size_t schedules = 0;
  double seconds = 0;
  std::size_t size = 0;
  std::array<char, 1 << 16> script{};
};

}  // namespace

Plan plan_for(const Subject& subject, int threads, std::vector<std::string> skip) {
  return make_plan(subject.contract(), {.skip = std::move(skip), .threads = threads});
}

std::optional<Found> first_failure(Subject& subject, Backend& backend, std::uint64_t seed,
                                   std::size_t most_schedules, double most_seconds) {
  const Shared<Latest> latest;
  Supervisor supervisor(latest->progress, call_limit(TimeLimit::full), [&](int /*messages*/) {
    threads::Explorer explorer(backend.plan(), seed);
    while (latest->schedules++ < most_schedules && latest->seconds < most_seconds) {
      const Script& script = explorer.next();
      latest->size = encode(script).copy(latest->script.data(), latest->script.size());
      latest->seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
      if (threads::run(script, subject, backend.plan(), {.progress = &latest->progress}).failure)
        return 1;
    }
    return 0;
  });
  if (supervisor.wait() == Supervisor::Event::exited && supervisor.exit.success())
    return std::nullopt;
  const Script script = decode({latest->script.data(), latest->size});
  const std::optional<Failure> failure = backend.judge(script, TimeLimit::full).failure;
  if (!failure) throw std::logic_error("a failure does not repeat: " + supervisor.child.output);
  return Found{script, *failure, latest->schedules, latest->seconds};
}

}  // namespace hunt
