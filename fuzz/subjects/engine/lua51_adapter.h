// Lua51Table promises more than a Lua table does: Lua 5.1.5's very order, length and capacities.
// The checker's model allows any of those, so a slip in sizing, hashing or placing would pass. This
// adapter makes each change on a Lua51Layout too, and its audit reports where the two differ.
#pragma once

#include <algorithm>
#include <set>

#include "engine_adapter.h"
#include "lua51_layout.h"
#include "tablefuzz/subject/environment.h"

namespace tablefuzz {

template <class Engine>
class Lua51Adapter final : public EngineAdapter<Engine> {
  using Base = EngineAdapter<Engine>;
  using Base::heap_;
  using Base::table_;

 public:
  using Base::Base;

  // A call that throws changes nothing, so each change to the layout comes after its call.
  Answer store(const Call& call) override {
    Base::store(call);
    layout_.set(as_held(call.key), !call.value.is_nil());
    return {};
  }

  Answer remove(const Call& call) override {
    const Answer answer = Base::remove(call);
    layout_.erase(as_held(call.key));
    return answer;
  }

  void walk(const Call& call, Visitor& visitor) override {
    Erasures erasures(visitor, layout_, call.value.is_nil());
    Base::walk(call, erasures);
  }

  Entry next(Datum key) override {
    const Entry entry = Base::next(key);
    if (!key.is_nil() && !layout_.remembers(as_held(key)))
      complain(Rule::next, "took an unknown key", "InvalidNextKey", "no exception");
    return entry;
  }

  std::int64_t length() override {
    const std::int64_t length = Base::length();
    if (const std::int64_t border = layout_.length(); length != border)
      complain(Rule::length, "not Lua's border", std::to_string(border), std::to_string(length));
    return length;
  }

  void adjust(const Call& call) override {
    Base::adjust(call);
    const auto first = static_cast<std::size_t>(call.numbers[0]);
    if (call.verb == Verb::clear) layout_.clear();
    if (call.verb == Verb::collect) check_pool();
    if (call.verb == Verb::reserve) layout_.reserve(first, first);
    if (call.verb == Verb::rehash) first == 0 ? layout_.shrink_to_fit() : layout_.reserve(0, first);
    if (call.verb == Verb::presize) {
      layout_ = empty_layout();
      layout_.reserve(first, static_cast<std::size_t>(call.numbers[1]));
    }
  }

  bool combine(const Call& call, Table& other) override {
    if (!Base::combine(call, other)) return false;
    Lua51Layout& source = static_cast<Lua51Adapter&>(other).layout_;
    if (call.verb == Verb::copy || call.verb == Verb::copy_new) {
      layout_ = source;
    } else {
      layout_ = std::exchange(source, call.verb == Verb::swap ? layout_ : empty_layout());
    }
    return true;
  }

  std::optional<std::string> audit() override {
    if (std::optional<std::string> broken = Base::audit()) return broken;
    const Shape shape = layout_.shape();
    if (table_->array_capacity() != shape.array_slots ||
        table_->hash_capacity() != shape.hash_slots) {
      return "capacities-are-lua's: " + std::to_string(shape.array_slots) + " and " +
             std::to_string(shape.hash_slots);
    }
    for (std::size_t index = 0; index < shape.hash_slots; ++index) {
      using State = luatable::SlotView::State;
      const luatable::SlotView view = table_->hash_slot(index);
      const State state = !view.entry.value.is_nil() ? State::live
                          : view.entry.key.is_nil()  ? State::unused
                                                     : State::cleared;
      if (view.state != state || !layout_.has_slot(index, Base::slot_of(view)))
        return "order-is-lua's: slot " + std::to_string(index);
    }
    if (!iterators_compare_by_place()) return "iterators-compare-by-place";
    return std::nullopt;
  }

 private:
  // Passes a walk's entries on, and erases from the layout those that the walk erases.
  class Erasures final : public Visitor {
   public:
    Erasures(Visitor& visitor, Lua51Layout& layout, bool assigns_nil)
        : visitor_(visitor), layout_(layout), assigns_nil_(assigns_nil) {}

    Action visit(Datum key, Datum value) override {
      const Action action = visitor_.visit(key, value);
      if (action == Action::erase || (action == Action::assign && assigns_nil_)) layout_.erase(key);
      return action;
    }

   private:
    Visitor& visitor_;
    Lua51Layout& layout_;
    bool assigns_nil_;
  };

  static Lua51Layout empty_layout() { return Lua51Layout(Environment::current().settings().hash); }

  static Datum as_held(Datum key) {
    if (key.kind() == Kind::integer) return Datum::real(static_cast<double>(key.as_integer()));
    return key.kind() == Kind::object ? Datum::pointer(key.as_identity()) : key;
  }

  static void complain(Rule rule, const char* symptom, std::string expected, std::string got) {
    Environment::current().complain({rule, symptom, std::move(expected), std::move(got)});
  }

  bool iterators_compare_by_place() const {
    if (table_->empty()) return table_->begin() == table_->end();
    auto second = table_->begin();
    const auto first = second++;
    return first == table_->begin() && first != second;
  }

  // After a sweep, the pool holds the strings that something refers to, and no others. They are
  // told apart by address, since one that was freed too soon must not be read.
  void check_pool() const {
    std::set<std::uint64_t> strings;
    const auto note = [&strings](luatable::Value value) {
      if (value.is_string()) strings.insert(value.bits());
    };
    for (const Base* root : heap_->roots) {
      const auto& adapter = static_cast<const Lua51Adapter&>(*root);
      note(adapter.last_key_);
      for (const luatable::Value value : adapter.table_->array_slots()) note(value);
      for (std::size_t index = 0; index < adapter.table_->hash_capacity(); ++index) {
        const luatable::Entry entry = adapter.table_->hash_slot(index).entry;
        note(entry.key);
        note(entry.value);
      }
    }
    if (heap_->pool.size() != strings.size()) {
      complain(Rule::lifetime, "strings after a sweep", std::to_string(strings.size()),
               std::to_string(heap_->pool.size()));
    }
  }

  Lua51Layout layout_ = empty_layout();
};

}  // namespace tablefuzz
