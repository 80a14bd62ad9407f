// Finds keys that collide under a class's own hash, which a script cannot replace.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <csignal>

#include "tablefuzz/subjects/map/instantiation.h"
#include "tablefuzz/subjects/map/mapped_memory.h"

extern "C" [[gnu::weak]] void __sanitizer_set_death_callback(void (*callback)());

namespace tablefuzz::detail {
namespace {

// A key collides if (hash >> shift & mask) == bits. More than 8 bits would take too long to find.
struct Target {
  int shift = 0;
  std::uint64_t mask = 0;
  std::uint64_t bits = 0;
};

Target target_of(HashBehaviour wanted) {
  const int shared = static_cast<int>(std::min(wanted.amount, 8U));
  // The bits that are left free give about `amount` hashes.
  const std::uint64_t all_but_few = 256 - std::min(std::bit_floor(wanted.amount | 1), 128U);
  switch (wanted.kind) {
    case HashKind::good:
    case HashKind::identity:
    case HashKind::last_slots: break;
    case HashKind::constant: return {0, 255, wanted.amount & 255};
    case HashKind::few: return {0, all_but_few, 0};
    case HashKind::low_bits: return {0, (1U << shared) - 1, 0};
    case HashKind::high_bits: return {64 - shared, (1U << shared) - 1, 0};
  }
  return {};
}

// A number's search starts at a block of its own, away from the extremes that tables reserve.
constexpr int block_size = 256;
constexpr int most_tries = 16 * block_size;
std::uint64_t block_count(int bits) { return (std::uint64_t{1} << (std::min(bits, 40) - 9)) - 20; }

// The key that a walk meets last, in a new table of `count` keys from `first` on.
std::int64_t last_key(Subject& subject, std::int64_t first, int count) {
  Environment environment({});
  const std::unique_ptr<Table> table = subject.make_table(environment, 0);
  try {
    for (std::int64_t key = first; key < first + count; ++key) {
      table->store({Verb::set, 0, Datum::integer(key), Datum::integer(0)});
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): a table that is full has keys enough.
  }
  std::int64_t last = 0;
  for (Entry met = table->step(0, true); !met.key.is_nil(); met = table->step(0, false)) {
    last = met.key.as_integer();
  }
  return last;
}

}  // namespace

void KeyChooser::find_last_keys(Subject& subject) const {
  LastKeys& found = *mapped_array<LastKeys>(1, MAP_SHARED);
  const pid_t child = fork();
  if (child == 0) {
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    for (const int fatal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGALRM}) signal(fatal, SIG_DFL);
    // The callback that a fuzzer has set would save the child's crash as a finding.
    if (__sanitizer_set_death_callback != nullptr) __sanitizer_set_death_callback(nullptr);
    try {
      for (int index = 0; index < last_count; ++index) {
        // Each table gets 0.2 s of processor time, and 5 s in case it blocks.
        const itimerval limit{.it_value = {.tv_usec = 200'000}};
        setitimer(ITIMER_VIRTUAL, &limit, nullptr);
        alarm(5);
        const std::int64_t first = (index + 1) * last_count + 1;
        const std::int64_t key = last_key(subject, first, last_count);
        if (key >= first && key < first + last_count) found[index] = static_cast<std::int16_t>(key);
      }
    } catch (...) {  // NOLINT(bugprone-empty-catch): the search will meet the same failure.
    }
    _exit(0);
  }
  while (child > 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  *last_keys = found;
}

std::int64_t KeyChooser::choose(std::int64_t number) const {
  const HashBehaviour wanted = Environment::current().settings().hash;
  if (wanted.kind == HashKind::good) return number;
  struct Remembered {
    const KeyChooser* chooser;
    HashBehaviour wanted;
    std::int64_t number;
    std::int64_t chosen;
  };
  constexpr std::size_t count = 1 << 16;
  thread_local auto* const cache = mapped_array<Remembered>(count);
  Remembered& last =
      cache[(mix(wanted.amount * 8 + static_cast<int>(wanted.kind)) + number) % count];
  if (last.chooser != this || last.wanted != wanted || last.number != number) {
    last = {this, wanted, number, choose(number, wanted)};
  }
  return last.chosen;
}

std::int64_t KeyChooser::choose(std::int64_t number, HashBehaviour wanted) const {
  if (wanted.kind == HashKind::last_slots) {
    const std::int64_t index = class_of(number) - 1;
    const bool listed = index >= 0 && index < last_count && (*last_keys)[index] != 0;
    return listed ? (*last_keys)[index] : number;
  }
  const Target target = target_of(wanted);
  const auto collides = [&](std::int64_t candidate) {
    return (hash(candidate) >> target.shift & target.mask) == target.bits;
  };
  if (hash == nullptr || target.mask == 0 || collides(number)) return number;
  const auto start = static_cast<std::int64_t>(number % block_count(bits) + 1) * block_size;
  for (std::int64_t candidate = start; candidate < start + most_tries; ++candidate) {
    if (collides(candidate)) return candidate;
  }
  return number;
}

std::string KeyChooser::cpp_statements(HashBehaviour wanted) const {
  if (wanted.kind == HashKind::last_slots) {
    std::string rows;
    for (int number = 1; number <= last_count; ++number) {
      rows += fmt::format("{}{},", number % 16 == 1 ? "\n   " : "", choose(number, wanted));
    }
    return fmt::format(
        "  static const long colliding[] = {{{}\n  }};\n"
        "  if (n >= 1 && n <= {}) n = colliding[n - 1];\n",
        rows, last_count);
  }
  const Target target = target_of(wanted);
  if (hash == nullptr || target.mask == 0) return "";
  return fmt::format(
      "  auto collides = [&](long n) {{ return (std::size_t({}()(make(n))) >> {} & {}) == {}; }};\n"
      "  for (long start = (n % {}UL + 1) * {}, next = start; next < start + {} && !collides(n); "
      "++next)\n"
      "    if (collides(next)) n = next;\n",
      type_name(hasher), target.shift, target.mask, target.bits, block_count(bits), block_size,
      most_tries);
}

}  // namespace tablefuzz::detail
