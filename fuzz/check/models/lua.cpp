// A Lua table, by the rules of Lua's manual. Keys and values are of any Kind, and an absent key has
// the value nil. The checks of metatables, weak tables and the table library are in check/lua/.
#include <fmt/format.h>

#include <cmath>

#include "tablefuzz/check/model.h"

namespace tablefuzz::check {
namespace {

class LuaModel final : public Model {
 public:
  using Model::Model;

  bool spells(const Record& record, Datum key) const override {
    // A Lua with integers converts the key 1.0 to 1 when it stores it.
    return has_integers_ ? key == canonical_key(record.key) : same_key(key, record.key);
  }

  std::string key_text(Datum key) const override {
    return table_.show_key(key).value_or(literal_text(key));
  }
  std::string value_text(Datum value) const override {
    return table_.show_value(value).value_or(literal_text(value));
  }

  // Setting a key to nil is how Lua erases it.
  Call call_for_set(const Call& set) const override { return set; }
  bool takes_nil_keys() const override { return true; }

  // Lua may give the key a slot before it sees that the value is nil, and so may rehash.
  Change effect_of_erasing_absent_key() const override { return Change::insert; }

  // A traversal may go on after any existing entry was cleared or overwritten.
  bool invalidates_traversals(Change effect) const override { return effect == Change::insert; }

  // Only a store allocates, and one that fails leaves the table as it was.
  bool may_fail(Verb verb, Change effect) const override {
    return (effect == Change::insert || effect == Change::overwrite) &&
           Model::may_fail(verb, effect);
  }
  bool is_strong(Verb /*verb*/, Fault /*fault*/) const override { return true; }

  bool has_array_part() const override { return true; }

  // Lua compares keys without calling our equality, so the table is asked.
  std::size_t probe_length(Datum key, std::size_t comparisons) const override {
    return is_nil_or_nan(key) ? comparisons : table_.probe_length(key);
  }

 private:
  Datum canonical_real(Datum key) const override {
    const double number = key.as_real();
    if (has_integers_ && number == std::floor(number) && number >= -0x1p63 && number < 0x1p63)
      return Datum::integer(static_cast<std::int64_t>(number));
    return number == 0 ? Datum::real(0) : key;  // -0.0 is the key 0.0
  }

  // In Lua 5.1 every number is a real, and a script spells a whole one without a point.
  std::string literal_text(Datum datum) const {
    if (!has_integers_ && datum.kind() == Kind::real) {
      const double number = datum.as_real();
      if (number == std::trunc(number) && std::abs(number) < 0x1p53)
        return fmt::format("{:.0f}", number);
    }
    return to_text(datum);
  }

  bool has_integers_ = plan_.contract.domain == Domain::lua54;
};

}  // namespace

std::unique_ptr<Model> make_lua_model(const Plan& plan, Table& table, NodePool& pool) {
  return std::make_unique<LuaModel>(plan, table, pool);
}

}  // namespace tablefuzz::check
