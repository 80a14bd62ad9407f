#include "tablefuzz/subjects/map/reproducer_types.h"

#include <fmt/format.h>

namespace tablefuzz::detail {

// CMakeLists.txt generates the two files that are included as strings here.
const std::string_view text_of_source =
#include "text_of_source.inc"
    ;

namespace {

// elements.h and functors.h, in the namespace tablefuzz_types.
constexpr std::string_view harness_headers =
#include "harness_headers.inc"
    ;

// What those headers only declare. The harness has its own definitions, in functors.cpp,
// lifetimes.cpp and numbering.cpp, which need an Environment. These use the constants and the
// functions that add_harness_types prints before them.
constexpr std::string_view stand_ins = R"(
std::set<const void*> live;
std::uint32_t begin_life(const void* element) noexcept {
  if (checks_lifetimes) live.insert(element), ++live_count;
  return 0;
}
void check_life(const void* element, std::uint32_t) noexcept {
  if (checks_lifetimes) assert(live.count(element) == 1);
}
void end_life(const void* element, std::uint32_t) noexcept {
  if (checks_lifetimes) assert(live.erase(element) == 1), --live_count;
}

std::map<void*, std::pair<std::size_t, int>> blocks;  // the size and the arena of each
void* allocate_array(std::size_t count, std::size_t size, std::size_t alignment, int arena) {
  void* block = nullptr;
  if (should_fail("alloc") || count > PTRDIFF_MAX / size ||
      posix_memalign(&block, alignment < 8 ? 8 : alignment, count * size))
    throw std::bad_alloc();
  if (checks_blocks) blocks[block] = {count * size, arena};
  return block;
}
void deallocate_array(void* block, std::size_t count, std::size_t size, int arena) noexcept {
  if (checks_blocks && (block != nullptr || refuses_null)) {
    assert(blocks.count(block) == 1 && blocks[block] == std::pair(count * size, arena));
    blocks.erase(block);
  }
  std::free(block);
}

void may_fail(const char* what) {
  count_work();
  if (should_fail(what)) throw std::exception();
}
void before_copy() { may_fail("copy"); }
void before_comparison() { may_fail("equal"); }
void before_move() noexcept { count_work(); }

std::function<void()> when_released;
void watch_value(std::int64_t number, std::function<void()> erase) {
  watched_number = number, when_released = erase;
}
void release_watched() noexcept {
  if (std::exchange(watched_number, nothing_watched) != nothing_watched) when_released();
}

int default_salt() noexcept { return salt_by_default; }
// While one lives, default-constructed functors get the salt of table a.
struct FirstSalt {
  int outer = std::exchange(salt_by_default, 0);
  ~FirstSalt() { salt_by_default = outer; }
};

std::uint64_t class_of(int salt, std::uint64_t key) {
  return moduli[salt] == 0 ? key : key % moduli[salt];
}
std::size_t own_hash(std::int64_t key) { return may_fail("hash"), script_hash(0, key); }
std::size_t hash_plain(int salt, std::int64_t key) noexcept {
  return count_work(), script_hash(salt, class_of(salt, key));
}
std::size_t hash_owning(int salt, std::int64_t key) {
  return may_fail("hash"), script_hash(salt, class_of(salt, key));
}
bool equal_plain(int salt, std::int64_t left, std::int64_t right) noexcept {
  return count_work(), class_of(salt, left) == class_of(salt, right);
}
bool equal_owning(int salt, std::int64_t left, std::int64_t right) {
  return may_fail("equal"), class_of(salt, left) == class_of(salt, right);
}

std::int64_t number_of_text(std::string_view text, char) {
  const std::size_t at = text.find_first_of("0123456789");
  if (at == text.npos) return 0;
  return std::atoll(text.data() + at - (at > 0 && text[at - 1] == '-'));
}

}  // namespace tablefuzz_types
using namespace tablefuzz_types;

)";

// A functor of the plain form. `body` computes its result; `fault` and `what` name the verb that
// can make it throw, and the word that fails() takes for that.
std::string plain_functor(const char* name, const char* head, const std::string& body, Verb fault,
                          const char* what, const CppNeeds& needs, bool salted) {
  std::string statements = needs.counts_work ? "    ++work;\n" : "";
  if (needs.injected.has(fault))
    statements += fmt::format("    if (fails(\"{}\")) throw std::exception();\n", what);
  statements += body;
  const bool one_line = statements.find('\n') + 1 == statements.size();
  // Maps choose code paths by noexcept, so it is as that of PlainHash or OwningHash.
  const Elements elements = needs.settings.elements;
  return fmt::format(
      "struct {} {{\n{}  {} const{} {{{}}}\n}};\n", name,
      salted ? "  int salt = 2;  // only a default-constructed one keeps this\n" : "", head,
      elements == Elements::plain || elements == Elements::large ? " noexcept" : "",
      one_line ? replaced(statements.substr(3), "\n", " ") : '\n' + statements + "  ");
}

}  // namespace

std::string plain_hash_source(const CppNeeds& needs, bool salted) {
  const std::uint32_t modulus = needs.settings.modulus;
  const std::string body = (modulus != 0 ? fmt::format("    bits %= {};\n", modulus) : "") +
                           hash_source(needs.settings.hash, salted ? "salt" : "", "    ");
  return plain_functor("TestHash", "std::size_t operator()(std::size_t bits)", body,
                       Verb::fail_hash, "hash", needs, salted);
}

std::string plain_equal_source(const CppNeeds& needs, bool salted) {
  const std::uint32_t modulus = needs.settings.modulus;
  const std::string body = modulus != 0 ? fmt::format("    return x % {0} == y % {0};\n", modulus)
                                        : "    return x == y;\n";
  return plain_functor("TestEqual", "bool operator()(std::size_t x, std::size_t y)", body,
                       Verb::fail_equal, "equal", needs, salted);
}

std::string plain_less_source() {
  return R"(struct TestLess {
  int salt = 2;  // only a default-constructed one keeps this
  bool operator()(long x, long y) const { return salt == 1 ? y < x : x < y; }
};
)";
}

std::string plain_allocator_source() {
  return R"(template <class T>
struct TestAllocator : std::allocator<T> {
  using std::allocator<T>::allocator;
  T* allocate(std::size_t n) {
    if (fails("alloc")) throw std::bad_alloc();
    return std::allocator<T>::allocate(n);
  }
};
)";
}

void add_harness_types(CppSyntax& syntax, const MapInstantiation& map, const CppNeeds& needs) {
  const bool leak = needs.rule == Rule::leak;
  const auto modulus = [&](int salt) { return map.modulus_for(salt, needs.settings.modulus); };
  syntax.includes.insert(syntax.includes.end(),
                         {"<cassert>", "<cstdlib>", "<map>", "<set>", "<utility>"});
  syntax.declarations += harness_headers;
  syntax.declarations += fmt::format(
      R"(
namespace tablefuzz_types {{

constexpr bool checks_lifetimes = {}, checks_blocks = {}, refuses_null = {};
constexpr std::uint64_t moduli[] = {{{}, {}, {}}};  // by salt; 0 is none
int salt_by_default = {};
long live_count = 0;
bool move_is_copy() noexcept {{ return {}; }}
void count_work() {{{}}}
bool should_fail([[maybe_unused]] const char* what) {{ return {}; }}
std::size_t script_hash(int salt, [[maybe_unused]] std::uint64_t bits) {{
{}}}
)",
      leak || needs.rule == Rule::lifetime, leak || needs.rule == Rule::allocator,
      needs.symptom == "null block", modulus(0), modulus(1), modulus(2), map.default_salt(),
      map.elements == Elements::copy_only, needs.counts_work ? " ++work; " : "",
      needs.injected.empty() ? "false" : "fails(what)",
      hash_source(needs.settings.hash, "salt", "  "));
  std::string definitions(stand_ins);
  if (map.built_without_exceptions) {
    for (const char* statement : {"throw std::bad_alloc()", "throw std::exception()"})
      definitions = replaced(definitions, statement, "std::abort()");
  }
  syntax.declarations += definitions;
  if (leak) syntax.final_check += "assert(live_count == 0);\nassert(blocks.empty());\n";
}

}  // namespace tablefuzz::detail
