// The C++ maps. They get FlatTable's hash with no further mixing, and compare keys by their bits
// alone: unlike the engine, they need not mind nil, NaN or -0.
#include <absl/container/flat_hash_map.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/version.hpp>
#include <unordered_map>

#include "luatable/hash.h"
#include "peer_trial.h"
#include "value_peer.h"

namespace bench {
namespace {

struct GoodHash : luatable::SeededHash {
  using is_avalanching = void;
};

struct SameBits {
  bool operator()(Value left, Value right) const noexcept { return left.bits() == right.bits(); }
};

template <class Owner>
std::size_t held_bytes = 0;

template <class T, class Owner>
struct CountingAllocator {
  using value_type = T;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a bucket array does hold pointers.
  static constexpr std::size_t element_bytes = sizeof(T);

  CountingAllocator() = default;
  template <class U>
  CountingAllocator(const CountingAllocator<U, Owner>&) {}

  T* allocate(std::size_t count) {
    held_bytes<Owner> += count * element_bytes;
    return std::allocator<T>().allocate(count);
  }
  void deallocate(T* block, std::size_t count) {
    held_bytes<Owner> -= count * element_bytes;
    std::allocator<T>().deallocate(block, count);
  }
  bool operator==(const CountingAllocator&) const = default;
};

template <template <class...> class Map>
struct MapPeer;

template <template <class...> class Map>
using MapOf = Map<Value, Value, GoodHash, SameBits,
                  CountingAllocator<std::pair<const Value, Value>, MapPeer<Map>*>>;

template <template <class...> class Map>
struct MapPeer : ValuePeer<MapOf<Map>> {
  using Table = MapOf<Map>;
  static constexpr bool reads_by_integer = false;

  [[gnu::always_inline]] static void set(Table& table, Value key, int value) {
    table.insert_or_assign(key, Value::integer(value));
  }
  [[gnu::always_inline]] static void erase(Table& table, Value key) { table.erase(key); }
  [[gnu::always_inline]] static std::uint64_t get(const Table& table, Value key) {
    const auto found = table.find(key);
    return found == table.end() ? 0 : found->second.bits();
  }

  // Lua's `next` has only the last key to go on.
  static std::uint64_t walk_by_key(const Table& table) {
    std::uint64_t sum = 0;
    for (auto entry = table.begin(); entry != table.end(); entry = ++table.find(entry->first)) {
      sum += entry->first.bits() + entry->second.bits();
    }
    return sum;
  }
  static std::uint64_t iterate(const Table& table) {
    std::uint64_t sum = 0;
    for (const auto& [key, value] : table) sum += key.bits() + value.bits();
    return sum;
  }

  std::size_t table_bytes() const {
    return this->tables_.size() * sizeof(Table) + held_bytes<MapPeer*>;
  }
};

}  // namespace

const PeerVersions peer_versions{BOOST_LIB_VERSION, ABSL_LTS_RELEASE_VERSION};

Trial* make_boost(const Workload& workload) {
  return new PeerTrial<MapPeer<boost::unordered_flat_map>>(workload);
}
Trial* make_absl(const Workload& workload) {
  return new PeerTrial<MapPeer<absl::flat_hash_map>>(workload);
}
Trial* make_std(const Workload& workload) {
  return new PeerTrial<MapPeer<std::unordered_map>>(workload);
}

}  // namespace bench
