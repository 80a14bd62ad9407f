// A table behind tablefuzz's own interface, for when a `struct Adapter` cannot say enough. Each
// function makes a call and reports what the table said. None of them judges anything.
//
//   tablefuzz fuzz --adapter own_subject.cpp
#include <tablefuzz/subject/subject.h>

#include <map>

namespace {

using namespace tablefuzz;

class SortedTable final : public Table {
 public:
  Answer lookup(const Call& call) override {
    const auto found = entries_.find(call.key.as_integer());
    if (found == entries_.end()) return {.matches = 0};
    return {.matches = 1, .value = Datum::integer(found->second)};
  }

  Answer store(const Call& call) override {
    const bool inserted =
        entries_.insert_or_assign(call.key.as_integer(), call.value.as_integer()).second;
    return {.matches = inserted ? 0 : 1};
  }

  Answer remove(const Call& call) override {
    return {.matches = entries_.erase(call.key.as_integer())};
  }

  void walk(const Call& /*call*/, Visitor& visitor) override {
    for (const auto& [key, value] : entries_) {
      if (visitor.visit(Datum::integer(key), Datum::integer(value)) == Visitor::Action::stop)
        return;
    }
  }

  std::int64_t size() override { return std::ssize(entries_); }

 private:
  std::map<std::int64_t, std::int64_t> entries_;
};

class SortedSubject final : public Subject {
 public:
  // The operations that the table has, and what it promises.
  Contract contract() const override {
    return {.name = "sorted",
            .summary = "a std::map",
            .verbs = {Verb::get, Verb::set, Verb::erase, Verb::size, Verb::walk},
            .order = Order::sorted};
  }

  std::unique_ptr<Table> make_table(Environment& /*environment*/, int /*index*/) override {
    return std::make_unique<SortedTable>();
  }
};

}  // namespace

std::unique_ptr<Subject> tablefuzz::make_subject() { return std::make_unique<SortedSubject>(); }
