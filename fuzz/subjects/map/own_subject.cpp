#include "tablefuzz/subjects/map/own_subject.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "tablefuzz/script/text.h"

// The build defines each of these if the user's headers name that hook (build/request.cpp).
extern "C" [[gnu::weak]] void tablefuzz_detail_names_audit();
extern "C" [[gnu::weak]] void tablefuzz_detail_names_operations();

namespace tablefuzz::detail {
namespace {

std::string warning_of_unfound(std::string_view hook) {
  return fmt::format(
      "warning: your {} is not called: it must be global, or in the table's namespace", hook);
}

std::vector<std::string> added_names(const OwnHooks& hooks) {
  std::vector<std::string> names;
  try {
    hooks.list(&names, [](void* list, const char* name, std::size_t bytes) {
      static_cast<std::vector<std::string>*>(list)->emplace_back(name, bytes);
    });
  } catch (const std::exception& error) {
    throw std::invalid_argument(fmt::format("tablefuzz_operations throws: {}", error.what()));
  } catch (...) {
    throw std::invalid_argument("tablefuzz_operations throws");
  }
  return names;
}

// The names are needed in the process that supervises the others, which must not crash or hang. So
// the hook is first tried in a child.
bool survives_listing(const OwnHooks& hooks) {
  constexpr unsigned most_seconds = 20;
  constexpr int survived = 90;  // a status that no sanitizer or call of exit is likely to give
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGALRM, SIG_DFL);
    alarm(most_seconds);
    try {
      added_names(hooks);
    } catch (const std::invalid_argument&) {
      // The parent meets it too.
    }
    _exit(survived);
  }
  int status = 0;
  while (child > 0 && waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return true;
  }
  return child < 0 || (WIFEXITED(status) && WEXITSTATUS(status) == survived);
}

Datum datum_of(std::int64_t number) { return number == damaged ? Datum{} : Datum::integer(number); }

constexpr const char* same_keys_source = R"(struct SameKeys {{
  std::size_t operator()({0} const&) const {{ return 0; }}
  bool operator()({0} const& a, {0} const& b) const {{ return {1}; }}
}};
)";

// The caller is a template so that a hook in the table's namespace is found.
constexpr const char* caller_source = R"(
thread_local {model} should_hold;  // before the next call_operation
template <class Table>
struct OperationCaller {{
  const std::string& name;
  Table& table;
  {key} const& key;
  {value} const& value;
  bool& right;
  template <class Name, class Operation>
  void operator()(const Name& added, Operation operation) const {{
    if (std::string(added) == name) right = operation(table, should_hold, {given_key}, {given_value});
  }}
}};
// Makes one of tablefuzz_operations, and says whether it found the table's result right.
bool call_operation(const std::string& name, {table}& table, {key} const& key, {value} const& value) {{
  bool right = false;
  OperationCaller<{table}> add{{name, table, key, value, right}};
  tablefuzz_operations(add);
  should_hold.clear();
  return right;
}}
)";

}  // namespace

std::vector<std::string> own_operations(const OwnHooks& hooks) {
  if (hooks.list == nullptr) return {};
  if (!survives_listing(hooks))
    throw std::invalid_argument("tablefuzz_operations crashes or hangs as it adds its operations");
  std::vector<std::string> names = added_names(hooks);
  for (auto name = names.begin(); name != names.end(); ++name) {
    if (name->empty() || name->size() > limits::name_bytes || name->find('\0') != name->npos) {
      throw std::invalid_argument(
          fmt::format("tablefuzz_operations adds {}, but a name must have 1 to {} bytes and no NUL",
                      name_text(*name), limits::name_bytes));
    }
    if (find_name({names.begin(), name}, *name))
      throw std::invalid_argument(
          fmt::format("tablefuzz_operations adds {} twice", name_text(*name)));
  }
  return names;
}

void add_own_hooks(Contract& contract, const OwnHooks& hooks, std::vector<std::string> operations) {
  std::vector<std::string>& notes = contract.notes;
  contract.own_audit = hooks.audit != nullptr;
  if (contract.own_audit) notes.emplace_back("its own invariants: tablefuzz_audit");
  if (hooks.needs_plain) notes.emplace_back("not called: your hooks, which need plain elements");
  if (!hooks.needs_plain && hooks.audit == nullptr && tablefuzz_detail_names_audit != nullptr)
    notes.push_back(warning_of_unfound("tablefuzz_audit"));
  if (!hooks.needs_plain && hooks.list == nullptr && tablefuzz_detail_names_operations != nullptr)
    notes.push_back(warning_of_unfound("tablefuzz_operations"));
  if (hooks.list == nullptr) return;
  std::vector<std::string> shown(operations.size());
  std::transform(operations.begin(), operations.end(), shown.begin(), name_text);
  notes.push_back(shown.empty() ? "tablefuzz_operations adds no operation"
                                : fmt::format("its own operations: {}", fmt::join(shown, ", ")));
  if (!shown.empty()) contract.verbs.add(Verb::call);
  contract.own_operations = std::move(operations);
}

bool call_own_hook(const OwnHooks& hooks, void* table, const Call& call,
                   std::vector<Entry>& contents) {
  std::vector<OwnCall::Entry> before;
  before.reserve(contents.size());
  for (const Entry& entry : contents)
    before.push_back({entry.key.as_integer(), entry.value.as_integer()});
  contents.clear();
  const auto keep = [](void* after, OwnCall::Entry entry) {
    static_cast<std::vector<Entry>*>(after)->push_back(
        {datum_of(entry.key), datum_of(entry.value)});
  };
  const auto index = static_cast<std::size_t>(call.numbers[0]);
  if (source_recorder != nullptr) {
    record(Line::call, fmt::format("auto right = call_operation({}, $table, $key, $value);",
                                   string_literal(added_names(hooks).at(index))));
    record(Line::matches, "bool(right)");
  }
  return hooks.call(table, {index,
                            {call.key.as_integer(), call.value.as_integer()},
                            before.data(),
                            before.size(),
                            keep,
                            &contents});
}

const char* call_own_audit(const OwnHooks& hooks, void* table) {
  if (hooks.audit == nullptr) return nullptr;
  record(Line::call, "auto broken = tablefuzz_audit($table);");
  record(Line::matches, "bool(broken)");
  return hooks.audit(table);
}

void add_own_syntax(CppSyntax& syntax, const OwnHooks& hooks, OwnSpelling spelling,
                    const CppNeeds& needs) {
  if (!mentions(needs.source, "call_operation")) return;
  const bool is_set = hooks.model == OwnModel::set || hooks.model == OwnModel::multiset;
  const bool repeats = hooks.model == OwnModel::multimap || hooks.model == OwnModel::multiset;
  const char* container = is_set ? "set" : "map";
  std::string arguments = is_set ? spelling.key : spelling.key + ", " + spelling.value;
  if (is_set) {
    // An operation on a set is given a second key in place of a value.
    spelling.value = spelling.key;
    spelling.value_is_c_string = spelling.key_is_c_string;
    syntax.value = syntax.key;
  }
  if (!spelling.same_keys.empty()) {
    syntax.declarations += fmt::format(same_keys_source, spelling.key, spelling.same_keys);
    arguments += ", SameKeys, SameKeys";
  }
  syntax.includes.insert(syntax.includes.end(),
                         {"<string>", fmt::format("<unordered_{}>", container)});
  syntax.declarations +=
      fmt::format(caller_source,
                  fmt::arg("model", fmt::format("std::unordered_{}{}<{}>", repeats ? "multi" : "",
                                                container, arguments)),
                  fmt::arg("table", spelling.table), fmt::arg("key", spelling.key),
                  fmt::arg("value", spelling.value),
                  fmt::arg("given_key", spelling.key_is_c_string ? "key.c_str()" : "key"),
                  fmt::arg("given_value", spelling.value_is_c_string ? "value.c_str()" : "value"));
}

}  // namespace tablefuzz::detail
