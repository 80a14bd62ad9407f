#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "tablefuzz/check/projection.h"
#include "tablefuzz/reproduce/cpp.h"
#include "tablefuzz/reproduce/cpp_body.h"
#include "tablefuzz/reproduce/cpp_statements.h"
#include "tablefuzz/reproduce/cpp_text.h"
#include "tablefuzz/reproduce/shell.h"

namespace tablefuzz {
namespace {

using namespace reproduce;
using Expected = Expectation::Kind;

bool is_wide(Datum datum, std::int64_t stride, std::int64_t rounds) {
  if (datum.kind() != Kind::integer) return false;
  const auto fits = [](std::int64_t number) { return number >= INT32_MIN && number <= INT32_MAX; };
  return !fits(datum.as_integer()) || !fits(datum.as_integer() + stride * (rounds - 1));
}

bool any_call(const TracedRun& run, bool (*predicate)(const TracedCall&)) {
  return std::any_of(run.trace.calls().begin(), run.trace.calls().end(), predicate);
}

bool fails_by(const TracedRun& run, Rule rule) {
  return run.failure != nullptr && run.failure->rule() == rule;
}

bool has_huge_count(const TracedCall& call) { return (call.call.style & style::huge) != 0; }

// Under ASan, an operator new that fails would end the program and not throw.
constexpr const char* throwing_new = R"(void* operator new(std::size_t bytes) {
  void* block = std::malloc(bytes);
  return block ? block : throw std::bad_alloc();
}
void* operator new[](std::size_t bytes) { return operator new(bytes); }
)";

// Whether the program must let a correct table refuse a huge count by throwing.
bool may_refuse_count(const TracedRun& run) {
  return any_call(run, has_huge_count) && !run.plan.contract.built_without_exceptions;
}

bool leaks_pages(const TracedRun& run) {
  return fails_by(run, Rule::leak) && run.failure->violations.front().symptom == "pages";
}

// No sanitizer counts mapped pages, so the program defines its own mmap, mremap and munmap.
constexpr const char* page_counter = R"(long mapped;  // bytes, in whole pages
long whole_pages(size_t bytes) { return (bytes + getpagesize() - 1) / getpagesize() * getpagesize(); }
extern "C" void* mmap(void* at, size_t bytes, int access, int flags, int file, off_t offset) noexcept {
  long pages = syscall(SYS_mmap, at, bytes, long(access), long(flags), long(file), offset);
  if (pages != -1 && !(flags & MAP_FIXED)) mapped += whole_pages(bytes);
  return (void*)pages;
}
extern "C" void* mremap(void* at, size_t old_bytes, size_t bytes, int flags, ...) noexcept {
  long pages = syscall(SYS_mremap, at, old_bytes, bytes, long(flags), 0L);
  if (pages != -1) mapped += whole_pages(bytes) - whole_pages(old_bytes);
  return (void*)pages;
}
extern "C" int munmap(void* at, size_t bytes) noexcept {
  long status = syscall(SYS_munmap, at, bytes);
  if (status == 0) mapped -= whole_pages(bytes);
  return status;
}
)";

// A line comment that no text can break out of.
std::string comment(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  while (text.ends_with('\\') || text.ends_with(' ')) text.pop_back();
  return "// " + text + '\n';
}

std::string opening_comment(const TracedRun& run, std::vector<std::string> flags) {
  std::string text;
  if (run.failure != nullptr) {
    const Violation& violation = run.failure->violations.front();
    text += comment(fmt::format("{}: {}", run.plan.contract.name, run.failure->identity()));
    text += comment(fmt::format("Expected {}; got {}.", violation.expected, violation.got));
  }
  if (run.plan.habits.offsetof_through_null)
    flags.insert(flags.begin(), "-fno-sanitize=null,object-size");
  // The user's standard comes later on the line, and so would override ours.
  const bool has_standard = std::any_of(flags.begin(), flags.end(), [](const std::string& flag) {
    return flag.starts_with("-std=") && flag.find("++") != flag.npos;
  });
  for (std::string& flag : flags) flag = ' ' + shell_quoted(flag);
  return text + comment(fmt::format(
                    "c++ {}-g -D_GLIBCXX_ASSERTIONS -fsanitize={} -fno-sanitize-recover=all "
                    "repro.cpp{} && ./a.out",
                    has_standard ? "" : "-std=c++20 ",
                    run.plan.threads > 1 ? "thread" : "address,undefined", fmt::join(flags, "")));
}

// A limit for one allocation: more than a correct table needs for these calls, and under half of
// the size at which the harness reports Rule::memory.
std::int64_t largest_needed_mebibytes(const TracedRun& run) {
  constexpr std::int64_t entries_per_mebibyte = 1024;
  std::int64_t entries = 0;
  for (const TracedCall& each : run.trace.calls()) {
    entries += each.rounds;
    if (info(each.call.verb).is(trait::makes_room) && !has_huge_count(each))
      entries += each.call.numbers[0] + each.call.numbers[1];
  }
  return 32 + entries / entries_per_mebibyte;
}

std::string sanitizer_options(const TracedRun& run) {
  std::vector<std::string> asan;
  if (fails_by(run, Rule::memory)) {
    asan.push_back(fmt::format("max_allocation_size_mb={}:hard_rss_limit_mb=2048",
                               largest_needed_mebibytes(run)));
  }
  if (any_call(run, has_huge_count)) {
    asan.emplace_back(
        "max_allocation_size_mb=64:allocator_may_return_null=1:alloc_dealloc_mismatch=0");
  }
  if (const std::optional<std::uint8_t> byte = run.script.settings.fresh_memory) {
    asan.push_back(
        fmt::format("malloc_fill_byte={}:max_malloc_fill_size={}:detect_stack_use_after_return=0",
                    int{*byte}, most_filled_bytes));
  }
  constexpr const char* function =
      "extern \"C\" const char* __{}_default_options() {{ return \"{}\"; }}\n";
  std::string text = asan.empty() ? "" : fmt::format(function, "asan", fmt::join(asan, ":"));
  // A subject's flags may let UBSan carry on after these two errors. In the harness the checker
  // then ends the run, but the program has no checker.
  const std::string got = fails_by(run, Rule::crash) ? run.failure->violations.front().got : "";
  if (got.find("null pointer") != got.npos || got.find("insufficient space") != got.npos)
    text += fmt::format(function, "ubsan", "halt_on_error=1");
  return text;
}

// `fresh-memory` fills the heap, where the harness keeps its tables. The program keeps them on the
// stack, so it fills that too, just before main.
std::string stack_filler(const TracedRun& run) {
  const std::optional<std::uint8_t> byte = run.script.settings.fresh_memory;
  if (!byte) return "";
  return fmt::format(R"(
[[gnu::no_sanitize_address, gnu::noinline]] bool fill_stack() {{
  volatile unsigned char bytes[1 << 16];
  for (auto& byte : bytes) byte = {};
  return true;
}}
const bool stack_is_filled = fill_stack();
)",
                     int{*byte});
}

// Adds the includes and declarations that the printer's own statements need.
void add_own_needs(const TracedRun& run, std::set<std::string>& includes,
                   std::string& declarations) {
  const Expected expected = run.trace.expectation().kind;
  if (expected != Expected::returns) includes.insert("<cassert>");
  if (expected == Expected::refuses) includes.insert("<stdexcept>");
  if (fails_by(run, Rule::hang)) includes.insert("<unistd.h>");
  declarations += sanitizer_options(run);
  if (may_refuse_count(run)) {
    includes.insert({"<cstdlib>", "<new>"});
    declarations += throwing_new;
  }
  if (any_call(run, [](const TracedCall& call) { return call.injected.has_value(); })) {
    includes.insert("<string>");
    declarations +=
        "std::string failing;\nint countdown;\n"
        "bool fails(const char* what) { return failing == what && --countdown == 0; }\n";
  }
  if (any_call(run,
               [](const TracedCall& call) { return call.keys == TracedCall::Keys::scattered; })) {
    declarations += scattered_key_source;
  }
  if (any_call(run,
               [](const TracedCall& call) { return call.keys == TracedCall::Keys::other_table; }))
    includes.insert("<vector>");
  if (expected == Expected::bytes) {
    declarations += "extern \"C\" unsigned long __sanitizer_get_current_allocated_bytes();\n";
  }
  if (expected == Expected::work) {
    declarations += fmt::format(
        "long work;  // hashes, comparisons, copies, and one for each {0} bytes allocated\n"
        "void count_bytes(const volatile void*, unsigned long bytes) {{ work += bytes / {0}; }}\n"
        "extern \"C\" int __sanitizer_install_malloc_and_free_hooks(decltype(count_bytes)*, void "
        "(*)(const volatile void*));\n",
        bytes_per_work);
  } else if (any_call(run, [](const TracedCall& call) {
               return call.kind == TracedCall::Kind::reset_meter;
             })) {
    declarations += "long work;\n";
  }
}

}  // namespace

bool needs_comparisons(const Trace& trace) {
  const Expected expected = trace.expectation().kind;
  return trace.contents_chosen() || expected == Expected::same_address ||
         expected == Expected::same_shape;
}

std::vector<detail::CppSyntax> cpp_syntaxes(const Subject& subject, const TracedRun& run) {
  const Expectation& expected = run.trace.expectation();
  const bool is_cost = expected.kind == Expected::work || expected.kind == Expected::bytes;
  detail::CppNeeds needs{
      .settings = project_settings(run.script.settings, run.plan.contract),
      .loops = is_cost,
      .wide_numbers = is_wide(expected.key, 0, 1) || is_wide(expected.value, 0, 1),
      .counts_work = expected.kind == Expected::work};
  if (run.failure != nullptr) {
    needs.rule = run.failure->rule();
    needs.symptom = run.failure->violations.front().symptom;
  }
  std::set<std::string_view> lines{expected.condition};
  for (const TracedCall& call : run.trace.calls()) {
    needs.loops |= call.key_stride != 0 || call.value_stride != 0;
    needs.wide_numbers |= is_wide(call.call.key, call.key_stride, call.rounds) ||
                          is_wide(call.call.value, call.value_stride, call.rounds);
    needs.default_hash |= is_cost && call.keys == TracedCall::Keys::literal && call.key_stride != 0;
    if (call.injected) needs.injected.add(call.injected->first);
    needs.has_strings |=
        call.call.key.kind() == Kind::string || call.call.value.kind() == Kind::string;
    if (!call.call.key.is_nil()) needs.keys.push_back(call.call.key);
    for (const SourceLine& line : call.source) lines.insert(line.text);
  }
  const std::string source = fmt::format("{}", fmt::join(lines, "\n"));
  needs.source = source;
  std::vector<detail::CppSyntax> syntaxes = subject.cpp_syntaxes(needs);
  for (detail::CppSyntax& syntax : syntaxes) syntax.counts_pages = leaks_pages(run);
  // What grew may have been the table's mappings, and not its heap.
  if (expected.kind == Expected::bytes) {
    for (detail::CppSyntax& syntax : subject.cpp_syntaxes(needs))
      syntaxes.emplace_back(std::move(syntax)).counts_pages = true;
  }
  return syntaxes;
}

std::string cpp_calls(const Subject& subject, const TracedRun& run) {
  const std::vector<detail::CppSyntax> syntaxes = cpp_syntaxes(subject, run);
  return syntaxes.empty() ? "" : indented(cpp_body(run, syntaxes.front()), 0);
}

std::string cpp_preamble(const TracedRun& run, const detail::CppSyntax& syntax,
                         const CppSources& sources) {
  std::set<std::string> includes(syntax.includes.begin(), syntax.includes.end());
  std::string declarations;
  add_own_needs(run, includes, declarations);
  if (syntax.counts_pages) {
    includes.insert({"<cassert>", "<sys/mman.h>", "<sys/syscall.h>", "<unistd.h>"});
    declarations += page_counter;
  }
  std::vector<std::string> flags = syntax.flags;
  flags.insert(flags.end(), sources.flags.begin(), sources.flags.end());
  if (!syntax.hooks.empty() && !sources.hooks_folder.empty())
    flags.push_back("-I" + sources.hooks_folder);

  std::string text;
  for (const std::string& include : includes) text += "#include " + include + '\n';
  for (const std::string& header : sources.headers) {
    // No #include can hold these.
    if (header.find_first_of("\">\r\n") != header.npos) {
      flags.insert(flags.end(), {"-include", header});
    } else {
      text += std::filesystem::exists(header) ? fmt::format("#include \"{}\"\n", header)
                                              : fmt::format("#include <{}>\n", header);
    }
  }
  for (const std::string& part :
       {declarations + syntax.hooks, sources.pasted, syntax.declarations}) {
    if (!part.empty()) text += '\n' + part + (part.ends_with('\n') ? "" : "\n");
  }
  return opening_comment(run, flags) + text;
}

std::string cpp_program(const TracedRun& run, const detail::CppSyntax& syntax,
                        const CppSources& sources) {
  std::string body = cpp_body(run, syntax);
  const auto is_uncaught = [](const TracedCall& call) {
    return has_huge_count(call) && !call.threw;
  };
  if (may_refuse_count(run) && any_call(run, is_uncaught))
    body = "try {\n" + body + "} catch (...) {}  // a table may refuse the count\n";
  if (leaks_pages(run)) {
    body =
        "long before = 0;\nfor (int turn = 0; turn < 2; ++turn) {\n"
        "before = mapped;  // the first turn may fill a pool\n" +
        body + "}\nassert(mapped <= before);\n";
  }
  if (!syntax.final_check.empty()) body = "{\n" + body + "}\n" + syntax.final_check + '\n';
  if (fails_by(run, Rule::hang)) {
    constexpr std::int64_t calls_per_second = 2000;
    std::int64_t calls = 0;
    for (const TracedCall& call : run.trace.calls()) calls += call.rounds;
    body = fmt::format("alarm({});  // ends the program if it hangs\n{}",
                       3 + calls / calls_per_second, body);
  }
  return fmt::format("{}{}\nint main() {{\n{}}}\n", cpp_preamble(run, syntax, sources),
                     stack_filler(run), indented(body, 1));
}

}  // namespace tablefuzz
