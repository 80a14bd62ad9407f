// Binds the user's tablefuzz_audit and tablefuzz_operations to one type of table, as plain function
// pointers. own_subject.h is the compiled code that a Subject and its Tables then use. Adapters use
// this file too, so it is C++14.
//
// An operation's `model` is a standard container, made anew for each call from the checker's
// numbers and turned back into numbers afterwards. The command finds the messages of the
// static_asserts here by their prefix.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "tablefuzz/subjects/map/own_lookup.h"
#include "tablefuzz/subjects/map/own_parameters.h"
#include "tablefuzz/subjects/map/values.h"

// The `add` that tablefuzz_operations is given. Since it is global and names the table, the hook
// may stand in the global namespace as well as in that of the table.
template <class Table, class Visit>
struct TablefuzzAdd {
  template <class... Arguments>
  void operator()(Arguments&&... arguments) const {
    visit->add(arguments...);
  }
  Visit* visit;
};

TABLEFUZZ_DETAIL_BEGIN_CXX14
namespace tablefuzz::detail {

enum class OwnModel : std::uint8_t { map, set, multimap, multiset };

// One call of an operation, in numbers. For a set, `value` is a second key.
struct OwnCall {
  struct Entry {
    std::int64_t key;
    std::int64_t value;
  };
  std::size_t operation;  // its index, in the order in which they are added
  Entry arguments;
  const Entry* before;  // what the table should hold
  std::size_t count;
  void (*keep)(void* after, Entry entry);  // called with each entry that it must hold afterwards
  void* after;
};

struct OwnHooks {
  using NameVisitor = void (*)(void* names, const char* name, std::size_t bytes);

  // Each is null without its hook.
  const char* (*audit)(void* table) = nullptr;
  void (*list)(void* names, NameVisitor visit) = nullptr;
  bool (*call)(void* table, const OwnCall& call) = nullptr;

  OwnModel model = OwnModel::map;
  bool has_key_equal = false;  // the table is a map with that typedef
  bool needs_plain = false;    // a hook is declared, but this table has other elements
};

namespace own {

// The hash and the equality of a model. Keys are the same if their numbers are, so the model tells
// keys apart as the table does, and a key needs no std::hash.
template <class Numbers, class Key>
struct ByNumber {
  std::size_t operator()(const Key& key) const {
    return static_cast<std::size_t>(Numbers::number(key));
  }
  bool operator()(const Key& left, const Key& right) const {
    const std::int64_t number = Numbers::number(left);
    if (number != Numbers::number(right)) return false;
    if (number != damaged) return true;
    const Sameness sameness = Numbers::compare(left, right);
    if (sameness == Sameness::unknown) has_guessed() = true;
    return sameness != Sameness::different;
  }
  // Whether it has taken two keys without a number for the same, although they may not be.
  static bool& has_guessed() {
    static thread_local bool guessed = false;
    return guessed;
  }
};

// What an operation is given for an object of the model: the object, or Numbers::given of it.
template <class Numbers, class Held>
auto given(Held& held, int /*preferred*/) -> decltype(Numbers::given(held)) {
  return Numbers::given(held);
}
template <class Numbers, class Held>
const Held& given(Held& held, long /*otherwise*/) {
  return held;
}

// Lists the operations, or makes one of them.
template <class Table, class KeyNumbers, class ValueNumbers, OwnModel kind, class Finder>
class OperationVisit {
  static constexpr bool is_set = kind == OwnModel::set || kind == OwnModel::multiset;
  using SecondNumbers = std::conditional_t<is_set, KeyNumbers, ValueNumbers>;
  using Key = decltype(KeyNumbers::make(0));
  using Value = decltype(SecondNumbers::make(0));
  using Same = ByNumber<KeyNumbers, Key>;
  using Model = std::conditional_t<
      is_set,
      std::conditional_t<kind == OwnModel::set, std::unordered_set<Key, Same, Same>,
                         std::unordered_multiset<Key, Same, Same>>,
      std::conditional_t<kind == OwnModel::map, std::unordered_map<Key, Value, Same, Same>,
                         std::unordered_multimap<Key, Value, Same, Same>>>;
  using GivenKey = decltype(given<KeyNumbers>(std::declval<Key&>(), 0));
  using GivenValue = decltype(given<SecondNumbers>(std::declval<Value&>(), 0));

  template <class Name, class Operation>
  static constexpr bool is_well_formed(Name* /*name*/, Operation* /*operation*/) {
    if constexpr (accepts<Operation, Table&, Model&, const GivenKey&, const GivenValue&>(0)) {
      using Result = CallResult<Operation, Table&, Model&, const GivenKey&, const GivenValue&>;
      return std::is_same<std::decay_t<Result>, bool>::value &&
             std::is_constructible<std::string, Name&>::value &&
             !takes_a_copy<Operation, Table, Model, const GivenKey&, const GivenValue&>();
    }
    return false;
  }
  static constexpr bool is_well_formed(...) { return false; }

 public:
  using Add = TablefuzzAdd<Table, OperationVisit>;

  static void list(void* names, OwnHooks::NameVisitor visit_name) {
    OperationVisit visit;
    visit.names_ = names;
    visit.visit_name_ = visit_name;
    visit.run_hook();
  }

  static bool call(void* table, const OwnCall& call) {
    OperationVisit visit;
    visit.table_ = static_cast<Table*>(table);
    visit.call_ = &call;
    visit.run_hook();
    return visit.right_;
  }

  template <class... Arguments>
  void add(Arguments&... arguments) {
    constexpr bool well_formed = is_well_formed(static_cast<Arguments*>(nullptr)...);
    static_assert(well_formed,
                  "tablefuzz: an operation of tablefuzz_operations has the wrong signature. The "
                  "right one is: add(name, [](auto& map, auto& model, const auto& key, const auto& "
                  "value) -> bool { ... }); with map and model as references");
    if constexpr (well_formed) visit_operation(arguments...);
  }

 private:
  void run_hook() {
    Add add{this};
    Finder()(Operations(), add);
  }

  template <class Name, class Operation>
  void visit_operation(Name& name, Operation& operation) {
    if (call_ == nullptr) {
      // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a Name need not be a string.
      const std::string text(name);
      visit_name_(names_, text.data(), text.size());
    } else if (added_++ == call_->operation) {
      Model model = model_before();
      Key key = KeyNumbers::make(call_->arguments.key);
      Value value = SecondNumbers::make(call_->arguments.value);
      const GivenKey& given_key = given<KeyNumbers>(key, 0);
      const GivenValue& given_value = given<SecondNumbers>(value, 0);
      Same::has_guessed() = false;
      right_ = operation(*table_, model, given_key, given_value);
      keep(model);
      if (!Same::has_guessed()) return;
      // The model may have misled the operation. So the script ends here, without a verdict.
      right_ = true;
      call_->keep(call_->after, {damaged, damaged});
    }
  }

  Model model_before() const {
    Model model;
    model.reserve(call_->count);
    for (const OwnCall::Entry* entry = call_->before; entry != call_->before + call_->count;
         ++entry) {
      if constexpr (is_set) {
        model.emplace(KeyNumbers::make(entry->key));
      } else {
        model.emplace(KeyNumbers::make(entry->key), ValueNumbers::make(entry->value));
      }
    }
    return model;
  }

  void keep(const Model& model) const {
    for (const auto& entry : model) {
      if constexpr (is_set) {
        call_->keep(call_->after, {KeyNumbers::number(entry), 0});
      } else {
        call_->keep(call_->after,
                    {KeyNumbers::number(entry.first), ValueNumbers::number(entry.second)});
      }
    }
  }

  void* names_ = nullptr;
  OwnHooks::NameVisitor visit_name_ = nullptr;
  Table* table_ = nullptr;
  const OwnCall* call_ = nullptr;  // null while the names are listed
  std::size_t added_ = 0;
  bool right_ = false;
};

template <class Table, class Finder>
const char* audit(void* table) {
  return Finder()(Audit(), *static_cast<Table*>(table));
}

template <class Table, class Finder, class Kindred>
constexpr void bind_audit(OwnHooks& hooks) {
  if constexpr (accepts<Finder, Audit, Table&>(0)) {
    constexpr bool names =
        std::is_convertible<CallResult<Finder, Audit, Table&>, const char*>::value;
    static_assert(names,
                  "tablefuzz: tablefuzz_audit returns the wrong type. The right signature is: "
                  "const char* tablefuzz_audit(const auto& map), which returns nullptr or the name "
                  "of what is broken");
    if constexpr (names) hooks.audit = audit<Table, Finder>;
  } else {
    static_assert(!is_declared<Finder, Audit, Table, Kindred>() &&
                      !accepts<MemberAudit, Table&>(0) && !accepts<MemberAudit, Table&, Table&>(0),
                  "tablefuzz: tablefuzz_audit is declared, but cannot be called with this table. "
                  "The right signature is: const char* tablefuzz_audit(const auto& map), as a free "
                  "function that is declared before the table is tested. If yours is for another "
                  "table, add one for this table that returns nullptr");
  }
}

}  // namespace own

// The hooks for a Table. KeyNumbers and ValueNumbers have `make(number)` and `number(object)`; the
// latter gives `damaged` for an object that no number stands for. KeyNumbers can `compare` two of
// those. `Kindred` is a type for which a hook that was meant for this table may have been written
// by mistake: for a template, the one with its default arguments.
template <class Table, class KeyNumbers, class ValueNumbers, OwnModel model,
          class Finder = own::ByArguments, class Kindred = Table>
constexpr OwnHooks own_hooks() {
  using Visit = own::OperationVisit<Table, KeyNumbers, ValueNumbers, model, Finder>;
  using Add = TablefuzzAdd<Table, Visit>;
  OwnHooks hooks;
  hooks.model = model;
  own::bind_audit<Table, Finder, Kindred>(hooks);
  if constexpr (own::accepts<Finder, own::Operations, Add&>(0)) {
    hooks.list = Visit::list;
    hooks.call = Visit::call;
  } else {
    static_assert(
        !own::is_declared<Finder, own::Operations, Table, Kindred>() &&
            !own::accepts<own::MemberOperations, Table&, Add&>(0),
        "tablefuzz: tablefuzz_operations has the wrong signature. The right one is: void "
        "tablefuzz_operations(auto& add), as a free function that calls add(name, "
        "[](auto& map, auto& model, const auto& key, const auto& value) -> bool { ... });");
  }
  return hooks;
}

}  // namespace tablefuzz::detail
TABLEFUZZ_DETAIL_END_CXX14
