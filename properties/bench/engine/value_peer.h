// What the contenders that are keyed by luatable's Value have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "luatable/string_pool.h"

namespace bench {

using luatable::Value;

template <class Table>
class ValuePeer {
 public:
  using NumberKey = Value;
  using StringKey = Value;

  static Value number_key(std::int32_t key) { return Value::integer(key); }
  Value string_key(std::string_view text) { return pool_.intern(text); }

  Table& add_table() { return tables_.emplace_back(); }
  Table& table(std::size_t index) { return tables_[index]; }
  void drop_tables() { tables_.clear(); }

 protected:
  luatable::StringPool pool_;
  std::vector<Table> tables_;
};

}  // namespace bench
