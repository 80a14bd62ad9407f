#include "tablefuzz/check/lua/model_run.h"

#include "tablefuzz/check/lua/lua_call.h"

namespace tablefuzz::lua {
namespace {

// Stands in for a subject's table. It holds nothing, answers each call from the checker's own
// model, and records what any correct table would have answered.
class ModelTable final : public Table {
 public:
  explicit ModelTable(std::vector<LegalAnswer>& answers) : legal_answers(answers) {}

  Answer lookup(const Call& call) override {
    if (checked == nullptr) return {};
    const Datum value = value_in(*checked, call.key);
    note(call, Expectation::Kind::value, 0, {value});
    return {.matches = value.is_nil() ? 0 : 1, .value = value};
  }

  Answer store(const Call& call) override {
    if (!is_forbidden(call.key)) return {};
    note(call, Expectation::Kind::refuses, 1);
    throw KeyRefused("");
  }
  Answer remove(const Call& call) override {
    if (is_forbidden(call.key)) note(call, Expectation::Kind::refuses);
    return {};
  }
  void adjust(const Call& /*call*/) override {}
  std::vector<Datum> invoke(const Call& /*call*/, Table& /*other*/) override { return {}; }

  void walk(const Call& call, Visitor& visitor) override {
    if (checked == nullptr) return;
    note(call, Expectation::Kind::matches, std::ssize(checked->model));
    for (const auto& [key, value] : entries()) visitor.visit(key, value);
  }

  Entry next(Datum key) override {
    if (key.is_nil() || checked->model.find(key) != nullptr) {
      // From 5.3 on, `next` may refuse a float for a key that is held as an integer.
      if (key.kind() != Kind::real)
        note({Verb::next, 0, key}, Expectation::Kind::entry,
             key.is_nil() && checked->model.size() != 0);
    }
    return key.is_nil() && checked->model.size() != 0 ? entries().front() : Entry{};
  }

  Entry step(int cursor, bool restart) override {
    std::vector<Entry>& unmet = unmet_[cursor];
    if (restart) unmet = entries();
    while (!unmet.empty()) {
      const Datum key = unmet.back().key;
      unmet.pop_back();
      if (const Datum value = value_in(*checked, key); !value.is_nil()) return {key, value};
    }
    return {};
  }

  std::int64_t length() override {
    note({Verb::length}, Expectation::Kind::border);
    std::int64_t length = 0;
    while (!value_in(*checked, Datum::integer(length + 1)).is_nil()) ++length;
    return length;
  }

  std::vector<LegalAnswer>& legal_answers;
  CheckedTable* checked = nullptr;  // null until the script uses the table

 private:
  void note(const Call& call, Expectation::Kind kind, std::int64_t count = 0,
            std::vector<Literal> values = {}) {
    const check::RunContext& context = checked->context;
    legal_answers.push_back({context.comparing ? SIZE_MAX : context.position.step, checked->index,
                             call, kind, count, std::move(values)});
    // Copy the key, since a string that the checker made is freed when the run ends.
    legal_answers.back().key = call.key;
    legal_answers.back().call.key = legal_answers.back().key.view();
  }

  std::vector<Entry> entries() const {
    std::vector<Entry> held;
    for (const auto& [model_key, record] : checked->model) {
      const Datum whole = Datum::integer(static_cast<std::int64_t>(fingerprint(record.key)));
      held.push_back(
          {checked->model.spells(record, record.key) ? record.key : whole, record.value});
    }
    return held;
  }

  std::array<std::vector<Entry>, 2> unmet_;
};

class ModelSubject final : public Subject {
 public:
  Contract contract() const override { return {}; }
  std::unique_ptr<Table> make_table(Environment& /*environment*/, int /*index*/) override {
    return std::make_unique<ModelTable>(answers);
  }

  std::vector<LegalAnswer> answers;
};

}  // namespace

std::vector<LegalAnswer>* connect_model_table(CheckedTable& checked) {
  // A user's subject may have been compiled without RTTI, so it must not reach the dynamic_cast. No
  // run on such a subject sets compares_after.
  if (!checked.context.options.compares_after) return nullptr;
  auto* table = dynamic_cast<ModelTable*>(checked.table.get());
  if (table == nullptr) return nullptr;
  table->checked = &checked;
  return &table->legal_answers;
}

ModelRun run_on_model(const Script& script, const Plan& plan, Trace& trace) {
  ModelSubject subject;
  RunOptions options;
  options.trace = &trace;
  options.compares_after = [](std::size_t) { return false; };
  Plan without_leaks = plan;
  without_leaks.skipped_rules.push_back(Rule::leak);
  const Result result = run(script, subject, without_leaks, options);
  return {std::move(subject.answers), result.stopped_early()};
}

}  // namespace tablefuzz::lua
