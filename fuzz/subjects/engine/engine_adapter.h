// Serves the harness's calls from a table with the interface of luatable/table.h.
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
class EngineAdapter final : public Table {
  using Value = luatable::Value;

 public:
  // A run's tables pass strings to each other, so they share a pool and are collected together.
  struct Heap {
    luatable::StringPool pool;
    std::vector<const EngineAdapter*> roots;
  };

  EngineAdapter(std::unique_ptr<Engine> table, std::shared_ptr<Heap> heap)
      : heap_(std::move(heap)), table_(std::move(table)) {
    heap_->roots.push_back(this);
  }
  EngineAdapter(const EngineAdapter&) = delete;
  EngineAdapter& operator=(const EngineAdapter&) = delete;
  ~EngineAdapter() override { std::erase(heap_->roots, this); }

  Answer lookup(const Call& call) override {
    const Value key = value_of(call.key);
    if (call.verb == Verb::contains) return {.matches = table_->contains(key) ? 1 : 0};
    const Value value =
        (call.style & style::transparent) != 0 ? get_by_type(key) : table_->get(key);
    return {.matches = value.is_nil() ? 0 : 1, .value = to_datum(value)};
  }

  Answer store(const Call& call) override {
    try {
      table_->set(value_of(call.key), value_of(call.value));
    } catch (const luatable::InvalidKey& error) {
      throw KeyRefused(error.what());
    }
    return {};
  }

  Answer remove(const Call& call) override {
    return {.matches = table_->erase(value_of(call.key)) ? 1 : 0};
  }

  void walk(const Call& call, Visitor& visitor) override {
    if ((call.style & style::constant) != 0) {
      for (const luatable::Entry& entry : *table_) {
        if (!obey(visitor, entry, call)) break;
      }
    } else {
      auto entry = after(Value());
      while (entry && obey(visitor, *entry, call)) entry = after(entry->key);
    }
  }

  Entry next(Datum key) override { return to_entry(after(value_of(key))); }

  // Each of the two cursors tests one way to resume a traversal.
  Entry step(int cursor, bool restart) override {
    if (cursor == 0) {
      if (restart) cursor_ = {};
      return to_entry(table_->next(cursor_));
    }
    const auto entry = after(restart ? Value() : last_key_);
    last_key_ = entry ? entry->key : Value();
    return to_entry(entry);
  }

  std::int64_t size() override { return static_cast<std::int64_t>(table_->size()); }
  std::int64_t length() override { return static_cast<std::int64_t>(table_->length()); }

  void adjust(const Call& call) override {
    Engine& same = *table_;
    switch (call.verb) {
      case Verb::clear: return table_->clear();
      case Verb::collect: return collect();
      case Verb::self_swap: return table_->swap(same);
      case Verb::self_assign: *table_ = same; return;
      default:
        if constexpr (HasArrayPart<Engine>) resize(call);
    }
  }

  bool combine(const Call& call, Table& other) override {
    Engine& source = *static_cast<EngineAdapter&>(other).table_;
    switch (call.verb) {
      case Verb::copy: *table_ = source; break;
      case Verb::move: *table_ = std::move(source); break;
      case Verb::copy_new: table_ = std::make_unique<Engine>(source); break;
      case Verb::move_new: table_ = std::make_unique<Engine>(std::move(source)); break;
      default:
        if (table_->get_allocator() != source.get_allocator()) return false;
        swap(*table_, source);
    }
    return true;
  }

  std::optional<std::string> audit() override {
    const auto violation = table_->audit();
    if (!violation) return std::nullopt;
    return std::string(violation->invariant) + ": slot " + std::to_string(violation->slot);
  }

  std::optional<Shape> shape() override {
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
    const auto index_of = [](std::optional<std::size_t> slot) {
      return slot ? static_cast<std::int64_t>(*slot) : -1;
    };
    for (std::size_t slot = 0; slot < table_->hash_capacity(); ++slot) {
      const luatable::SlotView view = table_->hash_slot(slot);
      slots.push_back({false, to_entry(view.entry), index_of(view.next), index_of(view.home)});
    }
    return slots;
  }

 private:
  Value value_of(Datum datum) { return to_value(datum, heap_->pool); }

  // Hands a whole number to the table as an integer, if it takes one.
  Value get_by_type(Value key) const {
    if constexpr (requires { table_->get_integer(1); }) {
      const double number = key.is_number() ? key.as_number() : NAN;
      if (std::abs(number) < 0x1p63 && number == std::trunc(number)) {
        return table_->get_integer(static_cast<std::int64_t>(number));
      }
    }
    return table_->get(key);
  }

  std::optional<luatable::Entry> after(Value key) const {
    try {
      return table_->next(key);
    } catch (const luatable::InvalidNextKey& error) {
      throw KeyRefused(error.what());
    }
  }

  // Whether the walk goes on.
  bool obey(Visitor& visitor, luatable::Entry entry, const Call& call) {
    const Visitor::Action action = visitor.visit(to_datum(entry.key), to_datum(entry.value));
    if (action == Visitor::Action::erase) table_->erase(entry.key);
    if (action == Visitor::Action::assign) table_->set(entry.key, value_of(call.value));
    return action != Visitor::Action::stop;
  }

  void resize(const Call& call) {
    const auto first = static_cast<std::size_t>(call.numbers[0]);
    const auto second = static_cast<std::size_t>(call.numbers[1]);
    if (call.verb == Verb::presize) {
      *table_ = Engine(luatable::Capacity{first, second}, table_->hash_function(),
                       table_->get_allocator());
    } else if (call.verb == Verb::reserve) {
      table_->reserve({.array = first, .hash = first});
    } else if (first == 0) {
      table_->shrink_to_fit();
    } else {
      table_->reserve({.hash = first});
    }
  }

  void collect() {
    for (const EngineAdapter* root : heap_->roots) {
      heap_->pool.mark(*root->table_);
      heap_->pool.mark(root->last_key_);
    }
    heap_->pool.sweep();
  }

  std::shared_ptr<Heap> heap_;
  std::unique_ptr<Engine> table_;
  typename Engine::Cursor cursor_;
  Value last_key_;
};

}  // namespace tablefuzz
