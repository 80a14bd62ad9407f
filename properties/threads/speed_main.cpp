// bench_threads [SECONDS [TABLE [THREADS]]]: how many schedules a second of processor time the
// search runs on a correct table, which is `striped` unless another design or a lock of waits.h is
// named.
#include <cstdio>
#include <ctime>

#include "hunt.h"
#include "planted.h"
#include "tablefuzz/script/text.h"
#include "waits.h"

namespace {

using namespace tablefuzz;

std::unique_ptr<Subject> subject_named(std::string_view name) {
  if (name == "striped") return planted::make_subject(planted::Design::striped);
  if (name == "lock_free") return planted::make_subject(planted::Design::lock_free);
  if (name == "seqlock") return planted::make_subject(planted::Design::seqlock);
  return waits::make_subject(name);
}

double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

}  // namespace

int main(int count, char** arguments) try {
  const double seconds = count > 1 ? std::stod(arguments[1]) : 3;
  const std::unique_ptr<Subject> subject = subject_named(count > 2 ? arguments[2] : "striped");
  const Plan plan = hunt::plan_for(*subject, count > 3 ? std::stoi(arguments[3]) : 2);
  threads::Explorer explorer(plan, 1);
  std::size_t schedules = 0;
  for (; schedules % 64 != 0 || processor_seconds() < seconds; ++schedules) {
    const Script& script = explorer.next();
    if (const std::optional<Failure> failure = threads::run(script, *subject, plan).failure) {
      std::fprintf(stderr, "%s%s", to_text(script).c_str(), describe(*failure, script).c_str());
      return 1;
    }
  }
  std::printf("%.0f schedules a second\n", static_cast<double>(schedules) / processor_seconds());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_threads [SECONDS [TABLE [THREADS]]]: %s\n", error.what());
  return 2;
}
