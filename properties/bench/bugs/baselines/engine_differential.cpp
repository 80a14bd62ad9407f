// The baselines' test of a Lua-style table.
#include <array>
#include <cmath>
#include <string>
#include <unordered_map>

#include "differential.h"
#include "luatable/hash.h"
#include "luatable/string_pool.h"
#include "scatter_table.h"

namespace baseline {
namespace {

using luatable::Value;

class ChosenValueHash {
 public:
  explicit ChosenValueHash(Hashing hashing) : hashing_(hashing) {}
  void resize(std::size_t positions) noexcept { own_.resize(positions); }
  std::uint64_t operator()(Value key) const noexcept {
    return hashing_ == Hashing::four_values ? spoiled(own_(key), hashing_) : own_(key);
  }

 private:
  Hashing hashing_;
  luatable::Lua51Hash own_;
};

struct ModelHash {
  std::size_t operator()(Value key) const { return key.is_zero() ? 0 : key.bits(); }
};

class EngineDifferential final : public Differential {
  using Table = faults::ScatterTable<ChosenValueHash, std::allocator<std::byte>>;
  using Model = std::unordered_map<Value, Value, ModelHash>;

 public:
  explicit EngineDifferential(Hashing hashing)
      : tables_{Table(ChosenValueHash(hashing)), Table(ChosenValueHash(hashing))} {}

  bool apply(const Step& step) override {
    const std::size_t index = step.on_second ? 1 : 0;
    try {
      return act(step, index) && tables_[index].size() == models_[index].size();
    } catch (const luatable::Error&) {
      return false;
    }
  }

  bool contents_agree() override {
    try {
      return walk(tables_[0], models_[0], 0) && walk(tables_[1], models_[1], 0);
    } catch (const luatable::Error&) {
      return false;
    }
  }

 private:
  // The common calls come several times.
  enum Action : std::uint8_t {
    set = 0,
    erase = 6,
    get = 8,
    get_integer = 10,
    set_nil,
    length,
    compare,
    erase_while_walking,
    clear,
    reserve,
    shrink,
    copy,
    swap,
    collect,
    action_count
  };

  Value value_of(int number, int type) {
    constexpr std::array specials{0.0, -0.0, double{NAN}, HUGE_VAL, -HUGE_VAL, 0x1p31, 0x1p53};
    switch (type % 8) {
      case 4: return Value::number(number + 0.5);
      case 5: return pool_.intern(std::to_string(number));
      case 6: return Value::number(specials[static_cast<unsigned>(number) % specials.size()]);
      case 7: return Value::boolean(number % 2 == 0);
      default: return Value::integer(number);
    }
  }

  static Value lookup(const Model& model, Value key) {
    const auto at = model.find(key);
    return at == model.end() ? Value() : at->second;
  }

  static bool store(Table& table, Model& model, Value key, Value value) {
    try {
      table.set(key, value);
    } catch (const luatable::InvalidKey&) {
      return key.is_nan();
    }
    if (value.is_nil()) {
      model.erase(key);
    } else {
      model[key] = value;
    }
    return !key.is_nan();
  }

  // Erases one entry in `every`, unless that is 0.
  static bool walk(Table& table, Model& model, std::size_t every) {
    const std::size_t size = model.size();
    std::size_t met = 0;
    for (auto entry = table.next(Value()); entry; entry = table.next(entry->key)) {
      const std::uint64_t expected = lookup(model, entry->key).bits();
      if (++met > size || entry->value.bits() != expected) return false;
      if (table.get(entry->key).bits() != expected) return false;
      if (every == 0 || met % every != 0) continue;
      table.erase(entry->key);
      model.erase(entry->key);
    }
    return met == size && !table.audit();
  }

  static bool is_border(const Model& model, std::size_t length) {
    const auto border = static_cast<std::int64_t>(length);
    return (border == 0 || model.contains(Value::integer(border))) &&
           !model.contains(Value::integer(border + 1));
  }

  bool act(const Step& step, std::size_t index) {
    Table& table = tables_[index];
    Model& model = models_[index];
    const int action = step.action % action_count;
    const Value key = value_of(step.key, step.key_type);
    if (action < erase) return store(table, model, key, value_of(step.amount / 8, step.amount));
    if (action < get) return table.erase(key) == (model.erase(key) != 0);
    if (action < get_integer) return table.get(key).bits() == lookup(model, key).bits();
    switch (action) {
      case get_integer:
        return table.get_integer(step.key).bits() == lookup(model, Value::integer(step.key)).bits();
      case set_nil: return store(table, model, key, Value());
      case length: return is_border(model, table.length());
      case compare: return walk(table, model, 0);
      case erase_while_walking: return walk(table, model, 1 + step.amount % 4);
      case clear:
        table.clear();
        model.clear();
        break;
      case reserve: table.reserve({step.amount % 16U, step.amount / 16U}); break;
      case shrink: table.shrink_to_fit(); break;
      case copy:
        table = tables_[1 - index];
        model = models_[1 - index];
        break;
      case swap:
        table.swap(tables_[1 - index]);
        model.swap(models_[1 - index]);
        break;
      default: return collect_strings();
    }
    return true;
  }

  // Reads each string that should have survived, so that ASan can object.
  bool collect_strings() {
    for (const Table& table : tables_) pool_.mark(table);
    pool_.sweep();
    for (const Model& model : models_) {
      for (const auto& [key, value] : model) {
        if (key.is_string() && key.as_string().empty()) return false;
        if (value.is_string() && value.as_string().empty()) return false;
      }
    }
    return true;
  }

  luatable::StringPool pool_;
  std::array<Table, 2> tables_;
  std::array<Model, 2> models_;
};

}  // namespace

std::unique_ptr<Differential> make_differential(Hashing hashing, bool /*strings*/) {
  return std::make_unique<EngineDifferential>(hashing);
}

}  // namespace baseline
