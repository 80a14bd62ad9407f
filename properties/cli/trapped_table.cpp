// An adapter for a table that fails in every way that a process can. Once it holds the keys 101 and
// 303, setting one of the keys below springs that key's trap. With ODDITY in the environment it has
// no traps, and is odd in the way that that names: at times wrong, and at times only unusual.
#include <tablefuzz/hooks.h>
#include <tablefuzz/subject/choices.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <unordered_map>
#include <vector>

namespace {

enum Trap { lose_the_key = 1001, overflow, stop, leak, loop, blow_up, undefined, recurse };
// Once the table holds 101, looking up the first aborts, and the second gives freed memory.
enum ReadTrap { stop_in_a_read = 2001, dangle };

const std::string_view oddity = std::getenv("ODDITY") != nullptr ? std::getenv("ODDITY") : "";

// Through these, the compiler cannot take a trap out.
volatile int one = 1;
char* volatile block = nullptr;

int descend() { return one != 0 ? descend() + one : 0; }

void spring(int trap) {
  std::vector<char> bytes(8);
  if (trap == overflow) bytes.data()[7 + one] = 1;
  if (trap == stop) std::abort();
  if (trap == leak) block = new char[8];
  while (trap == loop && one != 0) continue;
  while (trap == blow_up && one != 0) block = new char[1 << 20];
  if (trap == undefined) one = INT_MAX + one;
  if (trap == recurse) one = descend();
}

// Goes up with each call in any process, and so stands in for chance.
long draw() {
  std::FILE* const file = std::fopen("draws", "a");
  std::fputc('.', file);
  const long draws = std::ftell(file);
  std::fclose(file);
  return draws;
}
const bool has_a_bad_seed = oddity == "seeded" && draw() % 3 == 0;

// Takes a while over each doubling, as a rehash does.
void double_for_ever() {
  for (std::vector<char> slots(8); one != 0; slots = std::vector<char>(2 * slots.size())) {
    for (std::size_t slot = 0; slot < slots.size(); slot += 8) slots[slot] = static_cast<char>(one);
  }
}

void drip_for_ever() {
  for (unsigned turn = 0; one != 0; ++turn) {
    if (turn % 20'000 == 0) block = new char[64];
  }
}

// Both happen before main. The banner names the program, for a test that runs it bare.
const int banner = oddity == "banner" ? std::puts(program_invocation_name) : 0;
std::atomic<bool> worker_is_asked;
const bool has_worker = [] {
  if (oddity != "early-thread") return false;
  std::thread([] {
    while (one != 0) {
      worker_is_asked.wait(false);
      worker_is_asked = false;
      worker_is_asked.notify_all();
    }
  }).detach();
  return true;
}();

struct ScriptsHash {
  std::size_t operator()(int key) const { return tablefuzz_hash(&key, sizeof key); }
};

}  // namespace

struct Adapter {
  std::unordered_map<int, int, ScriptsHash> entries;

  Adapter() {
    if (oddity == "own-thread") std::thread([] {}).join();
    if (!has_worker) return;
    worker_is_asked = true;
    worker_is_asked.notify_all();
    worker_is_asked.wait(true);
  }

  void set(int key, int value) {
    if (oddity.empty() && key >= lose_the_key && key <= recurse && entries.contains(101) &&
        entries.contains(303)) {
      if (key == lose_the_key) return;
      spring(key);
    }
    if (!entries.contains(key) && !inserts(key)) return;
    entries[key] = value;
  }
  const int* get(int key) {
    if (oddity.empty() && entries.contains(101)) {
      if (key == stop_in_a_read) std::abort();
      if (key == dangle) return std::vector<int>(one).data();  // NOLINT: that is the trap
    }
    return entries.contains(key) ? &entries[key] : nullptr;
  }
  bool erase(int key) {
    if (entries.erase(key) == 0) return false;
    if (oddity.starts_with("drop-at-5") && entries.size() + 1 == 5) entries.erase(entries.begin());
    if (oddity == "drop-at-5-and-40" && entries.size() + 1 == 40) entries.erase(entries.begin());
    return true;
  }
  void for_each(auto visit) {
    for (const auto& [key, value] : entries) visit(key, value);
  }

 private:
  // Does what is odd about a new key, which is lost if this returns false.
  bool inserts(int key) {
    if (oddity == "ring") {
      static std::array<std::vector<char>, 256> cache;
      static std::size_t next = 0;
      cache[next++ % cache.size()] = std::vector<char>(16);
    }
    const bool is_crowded = entries.bucket_size(entries.bucket(key)) > 16;
    if (oddity == "outgrow-crowds" && is_crowded) spring(blow_up);
    if (oddity == "refuse-crowds" && is_crowded) throw std::runtime_error("too many collisions");
    if (oddity == "throw" && entries.size() == 2)
      throw std::length_error("no table is full so soon");
    // Only a slow script has so many keys collide.
    if (oddity == "abort-in-a-long-run" && entries.size() == 2000 &&
        entries.bucket_size(entries.bucket(key)) == 2000)
      std::abort();
    if (entries.size() != 5) return true;
    if (oddity == "double") double_for_ever();
    if (oddity == "drip") drip_for_ever();
    return !has_a_bad_seed && (oddity != "flaky" || draw() % 10 != 0);
  }
};

// For its program as a bare fuzz target.
tablefuzz::Choices tablefuzz::default_choices() { return {.habits = {"gives-up-on-collisions"}}; }
