// The frame of a reproducer, and the support that does not depend on the kind of subject.
#include <fmt/format.h>

#include <algorithm>

#include "writer.h"

namespace tablefuzz::reproducer {
namespace {

constexpr std::string_view failing = R"(
[[noreturn]] void fail(int line, const char* claim) {
  std::fprintf(stderr, "line %d: not true: %s\n", line, claim);
  std::_Exit(1);
}
#define MUST(...) ((__VA_ARGS__) ? void() : reproducer::fail(__LINE__, #__VA_ARGS__))
)";

constexpr std::string_view injecting = R"(
// While an Armed lives, the call that takes its countdown to zero throws.
Int allocations_left = 0;  @fail_alloc
Int hashes_left = 0;       @fail_hash
Int comparisons_left = 0;  @fail_equal
Int copies_left = 0;       @fail_copy
struct Armed {
  static inline bool now = false;
  Armed() { now = true; }
  ~Armed() { now = false; }
};
void count_down(Int& left) {
  if (Armed::now && --left == 0) throw std::bad_alloc();
}
)";

constexpr std::string_view metering = R"(
double work = 0;  // a hash, a comparison, a copy, or 32 bytes allocated  @costs
std::size_t live_bytes = 0;
)";

// A sanitizer brings its own of each form, so none can be left to call another.
constexpr std::string_view heap_operators = R"(
void* operator new(std::size_t bytes) {
  MUST(reproducer::live_bytes + bytes < std::size_t{$cap} << 20);  @caps
  void* block = std::malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  reproducer::live_bytes += malloc_usable_size(block);
  reproducer::work += bytes / 32.0;  @costs
  return block;
}
void operator delete(void* block) noexcept {
  reproducer::live_bytes -= malloc_usable_size(block);
  std::free(block);
}
void* operator new[](std::size_t bytes) { return operator new(bytes); }
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept { return operator new(bytes); }
void* operator new[](std::size_t bytes, const std::nothrow_t&) noexcept { return operator new(bytes); }
void operator delete[](void* block) noexcept { operator delete(block); }
void operator delete(void* block, std::size_t) noexcept { operator delete(block); }
void operator delete[](void* block, std::size_t) noexcept { operator delete(block); }
)";

constexpr std::string_view entry_point = R"(
int main() {
  std::signal(SIGALRM, [](int) { reproducer::fail(__LINE__, "it ends in time"); });  @hangs
  alarm($seconds);  @hangs
  reproducer::run();
  // A cache or a pool stops growing when the same calls are made again. A leak does not.  @leaks
  for (int round = 0; round < 3; ++round) {          @leaks
    const std::size_t held = reproducer::live_bytes;  @leaks
    reproducer::run();                                @leaks
    if (reproducer::live_bytes <= held) return 0;     @leaks
  }                                                   @leaks
  reproducer::fail(__LINE__, "all that was allocated or constructed is freed");  @leaks
}
)";

constexpr std::string_view hashing = R"(
std::size_t hash_of($key_parameter) {             @!stateful
std::size_t hash_of($key_parameter, $state_parameter) {  @stateful
  count_down(hashes_left);                        @fail_hash
  ++work;                                         @costs
  key += 0x9e3779b97f4a7c15;                      @mixes !stateful
  key += 0x9e3779b97f4a7c15 * (state + 1);        @mixes stateful
  key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9;   @mixes
  key = (key ^ key >> 27) * 0x94d049bb133111eb;   @mixes
  key ^= key >> 31;                               @mixes
  return $hash;
}
)";

constexpr std::string_view allocating = R"(
std::map<void*, std::pair<int, std::size_t>> blocks;  // the arena and the bytes of each  @ledger
template <class T>
struct Allocator {
  using value_type = T;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using propagate_on_container_copy_assignment = std::true_type;  @propagates
  using propagate_on_container_move_assignment = std::true_type;  @propagates
  using propagate_on_container_swap = std::true_type;             @propagates
  template <class U> struct rebind { using other = Allocator<U>; };

  int arena = 0;
  Allocator() = default;
  explicit Allocator(int which) noexcept : arena(which) {}
  template <class U> Allocator(const Allocator<U>& other) noexcept : arena(other.arena) {}
  template <class U> bool operator==(const Allocator<U>& other) const { return arena == other.arena; }

  T* allocate(std::size_t count) {
    count_down(allocations_left);                       @fail_alloc
    return std::allocator<T>().allocate(count);         @!ledger
    T* block = std::allocator<T>().allocate(count);     @ledger
    blocks[block] = {arena, count * sizeof(T)};         @ledger
    return block;                                       @ledger
  }
  void deallocate(T* block, std::size_t count) noexcept {
    if (block == nullptr) return;                       @ledger
    const auto held = blocks.extract(block);            @ledger
    MUST(held && held.mapped() == std::pair(arena, count * sizeof(T)));  @ledger
    std::allocator<T>().deallocate(block, count);
  }
};
)";

// What the result is made of, and the result.
struct HashText {
  bool mixes = true;
  std::string result;
};

HashText hash_text(HashBehaviour hash, bool stateful) {
  const std::string salt = stateful ? " + state" : "";
  const std::uint32_t amount = hash.amount;
  switch (hash.kind) {
    case HashKind::good: break;
    case HashKind::identity: return {false, "key" + salt};
    case HashKind::constant: return {false, fmt::format("std::size_t{{{}}}{}", amount, salt)};
    case HashKind::few:
      return amount == 1 ? HashText{false, "0"} : HashText{true, fmt::format("key % {}", amount)};
    case HashKind::low_bits: return {true, fmt::format("key << {}", amount)};
    case HashKind::high_bits: return {true, fmt::format("key >> {}", amount)};
    case HashKind::last_slots:
      return amount == 1 ? HashText{false, "SIZE_MAX"}
                         : HashText{true, fmt::format("~(key % {})", amount)};
  }
  return {true, "key"};
}

// Text that is safe in a line comment: one line, with no backslash to join it to the next.
std::string comment(const std::string& text) {
  std::string line = "// ";
  for (const char letter : text) line += letter >= ' ' && letter <= '~' ? letter : '?';
  return line + (line.ends_with('\\') || line.ends_with(' ') ? ".\n" : "\n");
}

std::string opening(const Evidence& evidence, const std::string& title, const std::string& flags) {
  std::string text;
  if (evidence.failure) {
    const Violation& violation = evidence.failure->violations.front();
    text = comment(
               fmt::format("tablefuzz found this in {}: {}", title, evidence.failure->identity())) +
           comment("  expected: " + violation.expected) + comment("  got:      " + violation.got);
  } else {
    text = comment(fmt::format("From tablefuzz, for {}, which passes it.", title));
  }
  return text + "// It exits with 0 where the table is right. Compile it with:\n" +
         comment(
             "  c++ -std=c++20 -fsanitize=address,undefined -fno-sanitize-recover=all THIS.cpp" +
             flags);
}

std::string standard_includes(const std::string& code) {
  const std::pair<const char*, std::vector<const char*>> headers[] = {
      {"algorithm", {"std::max("}},
      {"cmath", {"std::trunc", "HUGE_VAL", "NAN"}},
      {"compare", {"std::strong_ordering"}},
      {"csignal", {"std::signal"}},
      {"cstdint", {"std::int64_t"}},
      {"cstdio", {"std::fprintf"}},
      {"cstdlib", {"std::_Exit"}},
      {"cstring", {"std::memcpy"}},
      {"functional", {"std::hash", "std::equal_to"}},
      {"malloc.h", {"malloc_usable_size"}},
      {"map", {"std::map"}},
      {"memory", {"std::allocator", "std::unique_ptr", "std::construct_at"}},
      {"new", {"std::bad_alloc"}},
      {"optional", {"std::optional"}},
      {"set", {"std::set", "std::multiset"}},
      {"stdexcept", {"std::out_of_range"}},
      {"string", {"std::string"}},
      {"tuple", {"std::tuple"}},
      {"type_traits", {"std::true_type", "std::make_signed_t"}},
      {"unistd.h", {"alarm("}},
      {"utility", {"std::move", "std::as_const", "std::exchange", "std::declval"}},
      {"vector", {"std::vector"}}};
  const auto is_used = [&code](const char* name) { return code.find(name) != std::string::npos; };
  std::string lines;
  for (const auto& [header, names] : headers) {
    if (std::any_of(names.begin(), names.end(), is_used))
      lines += fmt::format("#include <{}>\n", header);
  }
  return lines;
}

// Generous limits, since the program may be compiled without optimisation and with sanitizers.
void add_limits(const Evidence& evidence, Vocabulary& vocabulary) {
  double calls = 0;
  double room = 0;
  for (const Step& step : evidence.steps) {
    const Family family = info(step.verb).family;
    calls += static_cast<double>(step_count(step)) * (family == Family::cost ? 100 : 1);
    if (family == Family::adjust) room += static_cast<double>(step.numbers[0] + step.numbers[1]);
  }
  const bool hopeless = evidence.settings.hash.kind != HashKind::good;
  const double seconds = 5 + calls / 5e3 + room / 1e5 + (hopeless ? calls * calls / 2e6 : 0);
  vocabulary.words["seconds"] = fmt::format("{:.0f}", std::min(seconds, 3600.0));
  const double entries = std::min(calls + room, static_cast<double>(limits::steps));
  vocabulary.words["cap"] = fmt::format("{:.0f}", 128 + entries * 4096 / (1 << 20));
}

}  // namespace

std::string hash_function(const Writer& writer) {
  Vocabulary local = writer.vocabulary();
  const HashText hash = hash_text(writer.evidence().settings.hash, local.has("stateful"));
  const auto uses = [&hash](const char* name) {
    return hash.mixes || hash.result.find(name) != std::string::npos;
  };
  local.flags["mixes"] = hash.mixes;
  local.words["hash"] = hash.result;
  local.words["key_parameter"] = uses("key") ? "std::uint64_t key" : "std::uint64_t";
  local.words["state_parameter"] = uses("state") ? "int state" : "int";
  return local.fill(hashing);
}

std::string allocator_template(const Writer& writer) {
  return writer.vocabulary().fill(allocating);
}

std::string write_program(Writer& writer, const std::string& title, const std::string& flags) {
  const std::string run = play(writer);
  Vocabulary vocabulary = writer.vocabulary();
  add_limits(writer.evidence(), vocabulary);

  std::vector<std::string> parts{"namespace reproducer {\n", "using Int = std::int64_t;\n"};
  const auto add = [&parts](bool wanted, const auto& text) {
    if (wanted) parts.push_back(text());
  };
  parts.push_back(vocabulary.fill(failing));
  add(vocabulary.has("heap"), [&] { return vocabulary.fill(metering); });
  add(vocabulary.has("injects"), [&] { return vocabulary.fill(injecting); });
  parts.push_back(writer.types());
  add(!writer.methods().empty(), [&] {
    return fmt::format("// The table, beside what it should hold.\nstruct Table {{\n{}\n{}}};\n",
                       indented(writer.fields()),
                       indented(fmt::format("{}", fmt::join(writer.methods(), "\n"))));
  });
  add(vocabulary.has("costs"), [&] { return cost_functions(writer); });
  parts.push_back(fmt::format("void run() {{\n{}}}\n", indented(run)));
  parts.emplace_back("}  // namespace reproducer\n");
  add(vocabulary.has("heap"), [&] { return vocabulary.fill(heap_operators); });
  parts.push_back(vocabulary.fill(entry_point));

  const std::string code = fmt::format("{}", fmt::join(parts, "\n"));
  // The standard headers come first, as they do in the harness: a user's header may lean on them.
  return fmt::format("{}{}\n{}\n{}", opening(writer.evidence(), title, flags),
                     standard_includes(code), writer.includes(), code);
}

}  // namespace tablefuzz::reproducer
