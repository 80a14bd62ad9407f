// An adapter for a table that fails in every way that a process can. Once it holds the keys 101 and
// 303, setting one of the keys below springs that key's trap.
#include <tablefuzz/hooks.h>

#include <climits>
#include <cstdlib>
#include <optional>
#include <unordered_map>
#include <vector>

namespace {

enum Trap { lose_the_key = 1001, overflow, stop, leak, loop, blow_up, undefined, recurse };
// Looking this key up aborts, once the table holds 101.
constexpr int stop_in_a_read = 2001;

// With this in the environment there is one trap instead: a crowded bucket blows the table up.
const bool outgrows_crowds = std::getenv("OUTGROW_CROWDS") != nullptr;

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

struct ScriptsHash {
  std::size_t operator()(int key) const { return tablefuzz_hash(&key, sizeof key); }
};

}  // namespace

struct Adapter {
  std::unordered_map<int, int, ScriptsHash> entries;

  void set(int key, int value) {
    if (outgrows_crowds) {
      if (entries.bucket_size(entries.bucket(key)) > 16) spring(blow_up);
    } else if (key >= lose_the_key && key <= recurse && entries.contains(101) &&
               entries.contains(303)) {
      if (key == lose_the_key) return;
      spring(key);
    }
    entries[key] = value;
  }
  std::optional<int> get(int key) {
    if (!outgrows_crowds && key == stop_in_a_read && entries.contains(101)) std::abort();
    return entries.contains(key) ? std::optional(entries[key]) : std::nullopt;
  }
  bool erase(int key) { return entries.erase(key) != 0; }
  void for_each(auto visit) {
    for (const auto& [key, value] : entries) visit(key, value);
  }
};
