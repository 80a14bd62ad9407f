// Lua51Table and FlatTable.
#include "luatable/flat_table.h"
#include "luatable/lua51_table.h"
#include "peer_trial.h"
#include "value_peer.h"

namespace bench {
namespace {

template <class Table>
struct EnginePeer : ValuePeer<Table> {
  static constexpr bool reads_by_integer = true;

  [[gnu::always_inline]] static void set(Table& table, Value key, int value) {
    table.set(key, Value::integer(value));
  }
  [[gnu::always_inline]] static void erase(Table& table, Value key) { table.erase(key); }
  [[gnu::always_inline]] static std::uint64_t get(const Table& table, Value key) {
    const Value value = table.get(key);
    return value.is_nil() ? 0 : value.bits();
  }
  [[gnu::always_inline]] static std::uint64_t get(const Table& table, std::int32_t key) {
    const Value value = table.get_integer(key);
    return value.is_nil() ? 0 : value.bits();
  }

  static std::uint64_t walk_by_key(const Table& table) {
    std::uint64_t sum = 0;
    Value key;
    while (const auto entry = table.next(key)) {
      key = entry->key;
      sum += key.bits() + entry->value.bits();
    }
    return sum;
  }
  static std::uint64_t iterate(const Table& table) {
    std::uint64_t sum = 0;
    for (const auto& [key, value] : table) sum += key.bits() + value.bits();
    return sum;
  }

  std::size_t table_bytes() const {
    std::size_t bytes = 0;
    for (const Table& table : this->tables_) bytes += table.bytes();
    return bytes;
  }
};

}  // namespace

Trial* make_lua51_table(const Workload& workload) {
  return new PeerTrial<EnginePeer<luatable::Lua51Table>>(workload);
}
Trial* make_flat_table(const Workload& workload) {
  return new PeerTrial<EnginePeer<luatable::FlatTable>>(workload);
}

}  // namespace bench
