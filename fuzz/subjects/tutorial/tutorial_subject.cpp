// The subject `tutorial`.
#include <memory>
#include <optional>
#include <vector>

#include "engine_syntax.h"
#include "policies.h"
#include "tablefuzz/subject/subject.h"
#include "tutorial_table.h"
#include "values.h"

namespace tablefuzz {
namespace {

using luatable::Value;
using Hash = ScriptHash<TutorialHash>;

// The tutorial says that it handles no edge cases, so nil and NaN keys are answered here and never
// reach it. What is found is then a mistake in the algorithm that it does teach.
bool is_edge_case(Datum key) { return key.is_nil() || key.is_nan(); }

class TutorialAdapter final : public Table {
 public:
  explicit TutorialAdapter(Environment& environment) : table_(Hash(environment)) {}

  Answer lookup(const Call& call) override {
    if (is_edge_case(call.key)) return {.matches = 0};
    record_value("auto value = $table.get($key);");
    const Value value = table_.get(to_value(call.key, pool_));
    return {.matches = value.is_nil() ? 0 : 1, .value = to_datum(value)};
  }

  Answer store(const Call& call) override {
    if (is_edge_case(call.key)) throw KeyRefused("table index is nil or NaN");
    record_call("$table.set($key, $value);");
    table_.set(to_value(call.key, pool_), to_value(call.value, pool_));
    return {};
  }

  void walk(const Call& /*call*/, Visitor& visitor) override {
    record_entry(
        "for (auto entry = $table.next(Value()); entry; entry = $table.next(entry->key)) "
        "{\n$visit\n}");
    for (auto pair = table_.next(Value()); pair; pair = table_.next(pair->key)) {
      if (visitor.visit(to_datum(pair->key), to_datum(pair->value)) == Visitor::Action::stop) break;
    }
  }

  Entry next(Datum key) override {
    record_entry("auto entry = $table.next($key);");
    return to_entry(table_.next(to_value(key, pool_)));
  }

  std::int64_t size() override {
    record_count("auto size = $table.size();", "size");
    return static_cast<std::int64_t>(table_.size());
  }

  std::optional<Shape> shape() override { return Shape{.hash_slots = table_.capacity()}; }

  std::vector<Slot> layout() override {
    std::vector<Slot> slots(table_.capacity());
    for (std::size_t index = 1; index <= slots.size(); ++index) {
      const luatable::Entry& pair = table_.slot(index);
      if (pair.key.is_nil()) continue;
      slots[index - 1] = {.entry = to_entry(pair),
                          .home = static_cast<std::int64_t>(table_.main_slot(pair.key) - 1)};
    }
    return slots;
  }

 private:
  luatable::StringPool pool_;
  TutorialTable<Hash> table_;
};

class TutorialSubject final : public Subject {
 public:
  Contract contract() const override {
    return {.name = "tutorial",
            .summary = "The table of \"Lua 5.1 Internals: Tables I\", with its mistakes kept",
            .verbs = {Verb::get, Verb::set, Verb::size, Verb::next, Verb::walk},
            .domain = Domain::lua51,
            .follows_hash = true,
            .weak_own_hash = true,
            .notes = {"It cannot delete, and is not handed nil or NaN keys."}};
  }

  std::unique_ptr<Table> make_table(Environment& environment, int /*index*/) override {
    record_call("Table $table;");
    return std::make_unique<TutorialAdapter>(environment);
  }

  std::vector<detail::CppSyntax> cpp_syntaxes(const detail::CppNeeds& needs) const override {
    return engine_syntaxes({.header = "<tutorial_table.h>",
                            .table = "tablefuzz::TutorialTable",
                            .own_hash = "tablefuzz::TutorialHash",
                            .takes_allocator = false,
                            .flags = {"-IPREFIX/share/tablefuzz/subjects/tutorial"}},
                           needs);
  }
};

}  // namespace

std::unique_ptr<Subject> make_subject() { return std::make_unique<TutorialSubject>(); }

}  // namespace tablefuzz
