// For each verb: records the call's source, makes the call, and turns its result into an Answer.
#include "tablefuzz/subjects/adapter/adapter_table.h"

#include <fmt/format.h>

#include <new>
#include <utility>

#include "tablefuzz/subjects/map/own_subject.h"

extern "C" [[gnu::weak]] void __lsan_ignore_object(const void* object);

namespace tablefuzz::detail {

// Holds one Adapter on the heap. It aligns the memory, which `new` in C++14 would not.
class AdapterObject {
 public:
  explicit AdapterObject(const AdapterCalls& calls) : calls_(calls) {}
  AdapterObject(const AdapterObject&) = delete;
  AdapterObject& operator=(const AdapterObject&) = delete;
  ~AdapterObject() {
    if (adapter_ != nullptr) calls_.destroy(adapter_);
    ::operator delete (memory_, std::align_val_t{calls_.alignment});
  }

  void* construct() {
    memory_ = ::operator new (calls_.bytes, std::align_val_t{calls_.alignment});
    calls_.construct(memory_);
    return adapter_ = memory_;
  }
  void* get() const { return adapter_; }
  void swap(AdapterObject& other) {
    std::swap(memory_, other.memory_);
    std::swap(adapter_, other.adapter_);
  }
  // Drops the adapter without destroying it, and tells the leak checker that this is on purpose.
  void abandon() {
    if (__lsan_ignore_object != nullptr) __lsan_ignore_object(memory_);
    memory_ = adapter_ = nullptr;
  }

 private:
  const AdapterCalls& calls_;
  void* memory_ = nullptr;
  void* adapter_ = nullptr;  // null until its constructor has returned
};

namespace {

// AdapterTable::walk would take an unknown verb for `walk`. Handle a new one there, or list it here
// as not served.
static_assert(primitive_verbs({Family::traverse}) ==
              VerbSet{Verb::walk, Verb::walk_erase, Verb::erase_if, Verb::scan,
                      /* not served: */ Verb::walk_set, Verb::step});

// Thrown through a traversal that goes on for `most_overrun` entries after it was told to stop.
struct TraversalStopped {};
constexpr std::int64_t most_overrun = 1 << 20;

template <class Traverse>
void traverse_with(Visitor& visitor, const Traverse& traverse) {
  AdapterVisit visit{&visitor};
  try {
    traverse(visit);
  } catch (const TraversalStopped&) {
    return;
  }
}

std::string shown(const AdapterType& type, Datum datum) {
  return type.is_text ? to_text(Datum::string(adapter_text(datum.as_integer())))
                      : show_value(*type.type, datum.as_integer());
}

class AdapterTable final : public Table {
 public:
  explicit AdapterTable(const AdapterCalls& calls) : calls_(calls), object_(calls) {
    object_.construct();
  }

  Answer lookup(const Call& call) override {
    if (source_recorder != nullptr) record_get();
    std::int64_t value = 0;
    if (!calls_.get(adapter(), call.key.as_integer(), value)) return {0};
    return {.matches = 1, .value = Datum::integer(value)};
  }

  Answer store(const Call& call) override {
    if (call.verb == Verb::insert || call.verb == Verb::emplace_from)
      return was_present("insert", calls_.insert, call, true);
    if (call.verb == Verb::update) return was_present("update", calls_.update, call, false);
    const std::int64_t way = call.verb == Verb::set_by ? call.numbers[0] : 1;
    if (way == 2) return stored("set_2", calls_.set_2, call);
    if (way == 3) return stored("set_3", calls_.set_3, call);
    if (way == 4) return stored("set_4", calls_.set_4, call);
    return stored("set", calls_.set, call);
  }

  Answer remove(const Call& call) override {
    record(Line::call, "auto erased = $table.erase($key);");
    if (calls_.erase_counts) record(Line::matches, "erased");
    const std::int64_t erased = calls_.erase(adapter(), call.key.as_integer());
    return calls_.erase_counts ? Answer{erased} : Answer{};
  }

  void walk(const Call& call, Visitor& visitor) override {
    traverse_with(visitor, [&](AdapterVisit& visit) {
      if (call.verb == Verb::erase_if) {
        record_traversal("auto erased = $table.erase_if(", true);
        record(Line::matches, "erased");
        visitor.count_erased(calls_.erase_if(adapter(), visit));
      } else if (call.verb == Verb::walk_erase) {
        record_traversal("$table.erase_if(", true);
        calls_.erase_if(adapter(), visit);
      } else {
        record_traversal("$table.for_each(", false);
        calls_.for_each(adapter(), visit);
      }
    });
  }

  std::uint64_t scan(std::uint64_t cursor, Visitor& visitor) override {
    if (cursor == 0) record(Line::call, "auto $cursor = 0UL;");
    record_traversal("$cursor = $table.scan($cursor, ", false);
    record(Line::matches, "$cursor != 0");
    traverse_with(visitor,
                  [&](AdapterVisit& visit) { cursor = calls_.scan(adapter(), cursor, visit); });
    return cursor;
  }

  std::int64_t size() override {
    record(Line::call, "auto size = $table.size();");
    record(Line::matches, "size");
    return static_cast<std::int64_t>(calls_.size(adapter()));
  }

  std::size_t max_size() override {
    return calls_.max_size != nullptr ? calls_.max_size(adapter()) : Table::max_size();
  }

  void adjust(const Call& call) override {
    const auto count = static_cast<std::size_t>(call.numbers[0]);
    if (call.verb == Verb::clear) {
      record(Line::call, "$table.clear();");
      calls_.clear(adapter());
    } else if (call.verb == Verb::reserve) {
      record(Line::call, "$table.reserve($count);");
      calls_.reserve(adapter(), count);
    } else if (call.verb == Verb::maintain) {
      record(Line::call, "$table.maintain($count);");
      calls_.maintain(adapter(), count);
    } else if (call.verb == Verb::reload) {
      record(Line::call, "auto bytes = $table.save();\nAdapter $new;\n$new.load(bytes);");
      AdapterObject loaded(calls_);
      calls_.reload(adapter(), loaded);
      object_.swap(loaded);
    }
  }

  bool combine(const Call& /*call*/, Table& other) override {
    record(Line::call, "$table.copy_from($other);");
    calls_.copy_from(adapter(), static_cast<AdapterTable&>(other).adapter());
    return true;
  }

  std::optional<Shape> shape() override {
    if (calls_.capacity == nullptr) return std::nullopt;
    record(Line::matches, "$table.capacity()");
    return Shape{calls_.capacity(adapter())};
  }

  std::optional<std::string> audit() override {
    if (calls_.audit == nullptr) return std::nullopt;
    record(Line::call, "auto broken = $table.audit();");
    record(Line::matches, "bool(broken)");
    if (const char* broken = calls_.audit(adapter())) return broken;
    return std::nullopt;
  }

  bool call_own(const Call& call, std::vector<Entry>& contents) override {
    return call_own_hook(calls_.hooks, adapter(), call, contents);
  }
  const char* own_audit() override { return call_own_audit(calls_.hooks, adapter()); }
  void* object(std::string_view signature) override {
    return signature == calls_.signature ? adapter() : nullptr;
  }

  std::int64_t key_class(std::int64_t key) override { return calls_.key.class_of(key); }
  std::int64_t value_class(std::int64_t value) override {
    return calls_.is_set ? 0 : calls_.value.class_of(value);
  }
  std::optional<std::string> show_key(Datum key) override { return shown(calls_.key, key); }
  std::optional<std::string> show_value(Datum value) override { return shown(calls_.value, value); }

  bool precedes(Datum left, Datum right) override {
    if (calls_.key.is_text)
      return adapter_text(left.as_integer()) < adapter_text(right.as_integer());
    if (calls_.key_precedes == nullptr) return Table::precedes(left, right);
    return calls_.key_precedes(left.as_integer(), right.as_integer());
  }

  void abandon() override { object_.abandon(); }

 private:
  void* adapter() const { return object_.get(); }

  std::int64_t call_store(const char* name, const AdapterStore& member, const Call& call) {
    const bool aliases = info(call.verb).is(trait::aliases);
    if (source_recorder != nullptr) record_store(name, aliases);
    if (aliases) return member.call_from(adapter(), call.key.as_integer(), call.numbers[0]);
    return member.call(adapter(), call.key.as_integer(), call.value.as_integer());
  }

  // For a call whose result says whether the key was present, or if `inverted` whether it was not.
  Answer was_present(const char* name, const AdapterStore& member, const Call& call,
                     bool inverted) {
    const bool says = member.result == AdapterStore::Result::integer;
    if (says) record(Line::matches, inverted ? "!result" : "bool(result)");
    const bool present = (call_store(name, member, call) != 0) != inverted;
    if (!says) return {};
    return {.matches = present ? 1 : 0, .may_be_refusal = present && inverted};
  }

  // What `set` returns has no agreed meaning, but the checker may see a refusal in it.
  Answer stored(const char* name, const AdapterStore& member, const Call& call) {
    const std::int64_t status = call_store(name, member, call);
    return member.result == AdapterStore::Result::none ? Answer{} : Answer{.status = status};
  }

  void record_get() const {
    const bool is_out = calls_.get_form == AdapterGet::out_parameter;
    record(Line::matches, "bool(found)");
    record(Line::call, is_out ? "auto value = $blank_value;\nauto found = $table.get($key, value);"
                              : "auto found = $table.get($key);");
    if (calls_.is_set) return;
    const bool is_c_string = calls_.get_form == AdapterGet::c_string;
    const char* value = is_out ? "value" : is_c_string ? "found" : "*found";
    record(Line::value,
           is_c_string || calls_.value.is_c_string ? fmt::format("$as_text({})", value) : value);
  }

  void record_store(const char* name, bool aliases) const {
    const char* value = calls_.is_set ? "" : ", $value";
    if (aliases && calls_.get_form == AdapterGet::out_parameter) {
      record(Line::call, "auto value = $blank_value;\n$table.get($source_key, value);");
      value = ", value";
    } else if (aliases) {
      value = calls_.get_form == AdapterGet::c_string ? ", $table.get($source_key)"
                                                      : ", *$table.get($source_key)";
    }
    record(Line::call, fmt::format("auto result = $table.{}($key{});", name, value));
  }

  // Records a call that takes a callback for each entry. `before` is the source up to that
  // argument. If `chooses`, the callback returns whether to erase the entry.
  void record_traversal(const char* before, bool chooses) const {
    if (source_recorder == nullptr) return;
    record(Line::call, fmt::format("{}[&](const auto& key{}) {{\n$visit\n{}}});", before,
                                   calls_.is_set ? "" : ", const auto& value",
                                   chooses ? "return $chosen;\n" : ""));
    record(Line::key, "$met_key");
    if (!calls_.is_set) record(Line::value, "$met_value");
  }

  const AdapterCalls& calls_;
  AdapterObject object_;
};

}  // namespace

bool AdapterVisit::show(std::int64_t key, std::int64_t value) {
  const Visitor::Action action = visitor->visit(Datum::integer(key), Datum::integer(value));
  if (action == Visitor::Action::stop) overrun = 1;
  return action == Visitor::Action::erase;
}

void AdapterVisit::pass_over() {
  if (++overrun > most_overrun) throw TraversalStopped();
}

void* construct_adapter(AdapterObject& object) { return object.construct(); }

std::unique_ptr<Table> make_adapter_table(const AdapterCalls& calls) {
  return std::make_unique<AdapterTable>(calls);
}

}  // namespace tablefuzz::detail
