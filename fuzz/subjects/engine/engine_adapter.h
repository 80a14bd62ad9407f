// The Table for an engine with the interface of luatable/table.h. It records the source of each
// call, converts the script's data to the engine's values, and makes the call.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "luatable/inspect.h"
#include "luatable/string_pool.h"
#include "tablefuzz/subject/subject.h"
#include "values.h"

namespace tablefuzz {

// A table without an array part also lacks presizing.
template <class Engine>
concept HasArrayPart = requires(const Engine& table) {
  table.array_capacity();
};

template <class Engine>
class EngineAdapter : public Table {
  using Value = luatable::Value;

 public:
  // A run's tables pass strings to each other, so they share a pool and are collected together.
  struct Heap {
    luatable::StringPool pool;
    std::vector<const EngineAdapter*> roots;
  };

  EngineAdapter(std::unique_ptr<Engine> table, std::shared_ptr<Heap> heap, int index)
      : heap_(std::move(heap)), table_(std::move(table)), index_(index) {
    heap_->roots.push_back(this);
  }
  EngineAdapter(const EngineAdapter&) = delete;
  EngineAdapter& operator=(const EngineAdapter&) = delete;
  ~EngineAdapter() override { std::erase(heap_->roots, this); }

  Answer lookup(const Call& call) override {
    const Value key = value_of(call.key);
    if (call.verb == Verb::contains) {
      record_count("auto found = $table.contains($key);", "bool(found)");
      return {.matches = table_->contains(key) ? 1 : 0};
    }
    const Value value = get(key, (call.style & style::transparent) != 0);
    return {.matches = value.is_nil() ? 0 : 1, .value = to_datum(value)};
  }

  Answer store(const Call& call) override {
    record_call("$table.set($key, $value);");
    try {
      table_->set(value_of(call.key), value_of(call.value));
    } catch (const luatable::InvalidKey& error) {
      throw KeyRefused(error.what());
    }
    return {};
  }

  Answer remove(const Call& call) override {
    record_count("auto erased = $table.erase($key);", "bool(erased)");
    return {.matches = table_->erase(value_of(call.key)) ? 1 : 0};
  }

  void walk(const Call& call, Visitor& visitor) override {
    const bool iterates = (call.style & style::constant) != 0;
    if (detail::source_recorder != nullptr) record_walk(call, iterates);
    if (iterates) {
      for (const luatable::Entry& entry : *table_) {
        if (!visit_entry(visitor, entry, call)) break;
      }
    } else {
      auto entry = entry_after(Value());
      while (entry && visit_entry(visitor, *entry, call)) entry = entry_after(entry->key);
    }
  }

  Entry next(Datum key) override {
    record_entry("auto entry = $table.next($key);");
    return to_entry(entry_after(value_of(key)));
  }

  // Cursor 0 is the engine's own Cursor. Cursor 1 calls next(key) with the last key that it met.
  Entry step(int cursor, bool restart) override {
    if (cursor == 0) {
      if (restart) {
        record_call("auto $cursor = Table::Cursor();");
        cursor_ = {};
      }
      record_entry("auto entry = $table.next($cursor);");
      return to_entry(table_->next(cursor_));
    }
    const char* const last_key = index_ == 0 ? "last_key[0]" : "last_key[1]";
    if (detail::source_recorder != nullptr) {
      record_entry(("auto entry = $table.next(" + std::string(restart ? "Value()" : last_key) +
                    ");\n" + last_key + " = entry ? entry->key : Value();")
                       .c_str());
    }
    const auto entry = entry_after(restart ? Value() : last_key_);
    last_key_ = entry ? entry->key : Value();
    return to_entry(entry);
  }

  std::int64_t size() override {
    record_count("auto size = $table.size();", "size");
    return static_cast<std::int64_t>(table_->size());
  }
  std::int64_t length() override {
    record_call("auto length = $table.length();");
    return static_cast<std::int64_t>(table_->length());
  }

  void adjust(const Call& call) override {
    Engine& same = *table_;
    if (call.verb == Verb::clear) {
      record_call("$table.clear();");
      table_->clear();
    } else if (call.verb == Verb::collect) {
      collect();
    } else if (call.verb == Verb::self_swap) {
      record_call("$table.swap($table);");
      table_->swap(same);
    } else if (call.verb == Verb::self_assign) {
      record_call("$table = *&$table;");
      *table_ = same;
    } else if constexpr (HasArrayPart<Engine>) {
      resize(call);
    }
  }

  bool combine(const Call& call, Table& other) override {
    Engine& source = *static_cast<EngineAdapter&>(other).table_;
    if (call.verb == Verb::copy) {
      record_call("$table = $other;");
      *table_ = source;
    } else if (call.verb == Verb::move) {
      record_call("$table = std::move($other);");
      *table_ = std::move(source);
    } else if (call.verb == Verb::copy_new) {
      record_call("Table $new($other);");
      table_ = std::make_unique<Engine>(source);
    } else if (call.verb == Verb::move_new) {
      record_call("Table $new(std::move($other));");
      table_ = std::make_unique<Engine>(std::move(source));
    } else {
      if (table_->get_allocator() != source.get_allocator()) return false;
      record_call("swap($table, $other);");
      swap(*table_, source);
    }
    return true;
  }

  std::optional<std::string> audit() override {
    record_count("auto broken = $table.audit();", "bool(broken)");
    const auto violation = table_->audit();
    if (!violation) return std::nullopt;
    return std::string(violation->invariant) + ": slot " + std::to_string(violation->slot);
  }

  std::optional<Shape> shape() override {
    detail::record(detail::Line::matches, "$table.hash_capacity()");
    Shape shape{.hash_slots = table_->hash_capacity()};
    if constexpr (HasArrayPart<Engine>) shape.array_slots = table_->array_capacity();
    return shape;
  }

  std::size_t probe_length(Datum key) override { return table_->probe_length(value_of(key)); }

  std::vector<Slot> layout() override {
    std::vector<Slot> slots;
    if constexpr (HasArrayPart<Engine>) {
      for (const Value value : table_->array_slots()) {
        const Datum key = Datum::real(static_cast<double>(slots.size() + 1));
        slots.push_back({true, value.is_nil() ? Entry{} : Entry{key, to_datum(value)}});
      }
    }
    for (std::size_t slot = 0; slot < table_->hash_capacity(); ++slot)
      slots.push_back(slot_of(table_->hash_slot(slot)));
    return slots;
  }

 protected:
  static Slot slot_of(const luatable::SlotView& view) {
    const auto index_of = [](std::optional<std::size_t> slot) {
      return slot ? static_cast<std::int64_t>(*slot) : -1;
    };
    return {false, to_entry(view.entry), index_of(view.next), index_of(view.home)};
  }

  Value value_of(Datum datum) { return to_value(datum, heap_->pool); }

  // `by_type` hands a whole number to the table as an integer, if it takes one.
  Value get(Value key, [[maybe_unused]] bool by_type) const {
    if constexpr (requires { table_->get_integer(1); }) {
      const double number = by_type && key.is_number() ? key.as_number() : NAN;
      if (std::abs(number) < 0x1p63 && number == std::trunc(number)) {
        record_value("auto value = $table.get_integer($key.as_number());");
        return table_->get_integer(static_cast<std::int64_t>(number));
      }
    }
    record_value("auto value = $table.get($key);");
    return table_->get(key);
  }

  static void record_walk(const Call& call, bool iterates) {
    std::string source =
        iterates
            ? "for (auto each : $table) {\nauto entry = &each;\n"
            : "for (auto entry = $table.next(Value()); entry; entry = $table.next(entry->key)) {\n";
    source += "$visit\n";
    if (info(call.verb).change == Change::erase)
      source += "if ($chosen) $table.erase(entry->key);\n";
    if (info(call.verb).change == Change::overwrite)
      source += "if ($chosen) $table.set(entry->key, $value);\n";
    record_entry((source + '}').c_str());
  }

  std::optional<luatable::Entry> entry_after(Value key) const {
    try {
      return table_->next(key);
    } catch (const luatable::InvalidNextKey& error) {
      throw KeyRefused(error.what());
    }
  }

  // Returns whether the walk should go on.
  bool visit_entry(Visitor& visitor, luatable::Entry entry, const Call& call) {
    const Visitor::Action action = visitor.visit(to_datum(entry.key), to_datum(entry.value));
    if (action == Visitor::Action::erase) table_->erase(entry.key);
    if (action == Visitor::Action::assign) table_->set(entry.key, value_of(call.value));
    return action != Visitor::Action::stop;
  }

  void resize(const Call& call) {
    const auto first = static_cast<std::size_t>(call.numbers[0]);
    const auto second = static_cast<std::size_t>(call.numbers[1]);
    if (call.verb == Verb::presize) {
      record_call(
          "$table = Table({.array = $count, .hash = $count2}, $table.hash_function(), "
          "$table.get_allocator());");
      *table_ = Engine(luatable::Capacity{first, second}, table_->hash_function(),
                       table_->get_allocator());
    } else if (call.verb == Verb::reserve) {
      record_call("$table.reserve({.array = $count, .hash = $count});");
      table_->reserve({.array = first, .hash = first});
    } else if (first == 0) {
      record_call("$table.shrink_to_fit();");
      table_->shrink_to_fit();
    } else {
      record_call("$table.reserve({.hash = $count});");
      table_->reserve({.hash = first});
    }
  }

  void collect() {
    for (const EngineAdapter* root : heap_->roots) {
      record_call(root == this ? "pool.mark($table);" : "pool.mark($other);");
      heap_->pool.mark(*root->table_);
      if (root->last_key_.is_nil()) continue;
      record_call(root->index_ == 0 ? "pool.mark(last_key[0]);" : "pool.mark(last_key[1]);");
      heap_->pool.mark(root->last_key_);
    }
    record_call("pool.sweep();");
    heap_->pool.sweep();
  }

  std::shared_ptr<Heap> heap_;
  std::unique_ptr<Engine> table_;
  int index_;
  typename Engine::Cursor cursor_;
  Value last_key_;
};

}  // namespace tablefuzz
