#include "tablefuzz/subjects/engine/lua51_layout.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace tablefuzz {
namespace {

constexpr int most_array_bits = 26;

std::uint32_t hash_of_text(std::string_view text) {
  auto hash = static_cast<std::uint32_t>(text.size());
  const std::size_t step = (text.size() >> 5) + 1;
  for (std::size_t left = text.size(); left >= step; left -= step)
    hash ^= (hash << 5) + (hash >> 2) + static_cast<unsigned char>(text[left - 1]);
  return hash;
}

// Short strings may share a fingerprint, as "" and "\1" do.
std::uint64_t identity_of(Datum key) {
  return key.kind() == Kind::string ? mix(std::hash<std::string_view>()(key.as_string()) + 1)
                                    : fingerprint(key);
}

}  // namespace

Lua51Layout::Key Lua51Layout::key_for(Datum datum) const {
  Key key{.identity = identity_of(datum)};
  const bool is_number = datum.kind() == Kind::real;
  const double number = is_number ? datum.as_real() : 0;
  if (number >= 1 && number < 0x1p53 && number == std::trunc(number)) key.index = key.identity;
  if (hash_.kind != HashKind::good) {
    key.hash = hash_of(hash_, fingerprint(datum));
  } else if (datum.kind() == Kind::string) {
    key.hash = hash_of_text(datum.as_string());
  } else if (is_number) {
    const auto halves = std::bit_cast<std::array<std::uint32_t, 2>>(number);
    key.hash = number == 0 ? 0 : halves[0] + halves[1];
    key.is_reduced_by_remainder = true;
  } else {
    key.hash = datum.as_identity();
    key.is_reduced_by_remainder = datum.kind() != Kind::boolean;
  }
  return key;
}

std::int64_t Lua51Layout::main_position(const Key& key) const {
  const std::size_t size = nodes_.size();
  return static_cast<std::int64_t>(key.hash %
                                   (key.is_reduced_by_remainder ? (size - 1) | 1 : size));
}

std::int64_t Lua51Layout::find(const Key& key) const {
  std::int64_t at = nodes_.empty() ? none : main_position(key);
  while (at != none && !(nodes_[at].has_key && nodes_[at].key.identity == key.identity))
    at = nodes_[at].next;
  return at;
}

bool Lua51Layout::has_index(std::uint64_t index) const {
  if (index <= array_.size()) return array_[index - 1];
  const std::int64_t at = find(key_for(Datum::real(static_cast<double>(index))));
  return at != none && nodes_[at].has_value;
}

void Lua51Layout::set(Datum key, bool has_value) { put(key_for(key), has_value); }

void Lua51Layout::put(const Key& key, bool has_value) {
  if (is_in_array(key)) {
    array_[key.index - 1] = has_value;
  } else if (const std::int64_t at = find(key); at != none) {
    nodes_[at].has_value = has_value;
  } else if (!add(key, has_value)) {
    rehash(&key);
    put(key, has_value);
  }
}

// False if the key needs a free node and there is none.
bool Lua51Layout::add(const Key& key, bool has_value) {
  if (nodes_.empty()) return false;
  std::int64_t at = main_position(key);
  if (nodes_[at].has_value) {
    do {
      if (last_free_ == 0) return false;
    } while (nodes_[--last_free_].has_key);
    std::int64_t previous = main_position(nodes_[at].key);
    if (previous == at) {
      nodes_[last_free_].next = std::exchange(nodes_[at].next, last_free_);
      at = last_free_;
    } else {
      while (nodes_[previous].next != at) previous = nodes_[previous].next;
      nodes_[previous].next = last_free_;
      nodes_[last_free_] = std::exchange(nodes_[at], {});
    }
  }
  nodes_[at] = {key, nodes_[at].next, true, has_value};
  return true;
}

// The array gets the largest power of two that would be more than half full.
void Lua51Layout::rehash(const Key* pending) {
  std::array<std::size_t, 65> by_width{};
  std::size_t total = 0;
  const auto count = [&](std::uint64_t index) {
    ++total;
    if (index != 0) ++by_width[std::bit_width(index - 1)];
  };
  for (std::size_t slot = 0; slot < array_.size(); ++slot) {
    if (array_[slot]) count(slot + 1);
  }
  for (const Node& node : nodes_) {
    if (node.has_value) count(node.key.index);
  }
  if (pending != nullptr) count(pending->index);

  std::size_t slots = 0;
  std::size_t in_array = 0;
  std::size_t so_far = 0;
  for (int bits = 0; bits <= most_array_bits; ++bits) {
    so_far += by_width[bits];
    if (2 * so_far <= std::size_t{1} << bits) continue;
    slots = std::size_t{1} << bits;
    in_array = so_far;
  }
  resize(slots, total - in_array);
}

void Lua51Layout::resize(std::size_t array_slots, std::size_t hash_keys) {
  const std::vector<bool> old_array = array_;
  const std::vector<Node> old_nodes =
      std::exchange(nodes_, std::vector<Node>(hash_keys == 0 ? 0 : std::bit_ceil(hash_keys)));
  last_free_ = std::ssize(nodes_);
  array_.resize(array_slots);
  for (std::size_t slot = array_slots; slot < old_array.size(); ++slot) {
    if (old_array[slot]) set(Datum::real(static_cast<double>(slot + 1)), true);
  }
  for (auto node = old_nodes.rbegin(); node != old_nodes.rend(); ++node) {
    // Each key is there once, so a search for it would only take time.
    if (!node->has_value) continue;
    if (is_in_array(node->key)) {
      array_[node->key.index - 1] = true;
    } else {
      add(node->key, true);
    }
  }
}

void Lua51Layout::erase(Datum key) {
  if (remembers(key)) set(key, false);
}

void Lua51Layout::clear() {
  array_.assign(array_.size(), false);
  nodes_.assign(nodes_.size(), {});
  last_free_ = std::ssize(nodes_);
}

void Lua51Layout::reserve(std::size_t array_slots, std::size_t hash_keys) {
  if (array_slots > array_.size() || hash_keys > nodes_.size())
    resize(std::max(array_slots, array_.size()), std::max(hash_keys, nodes_.size()));
}

bool Lua51Layout::has_slot(std::size_t index, const Slot& slot) const {
  const Node& node = nodes_[index];
  const Entry& entry = slot.entry;
  return (node.has_key ? !entry.key.is_nil() && identity_of(entry.key) == node.key.identity
                       : entry.key.is_nil()) &&
         entry.value.is_nil() != node.has_value && slot.next == node.next &&
         slot.home == (node.has_value ? main_position(node.key) : none);
}

bool Lua51Layout::remembers(Datum key) const {
  if (key.is_nil() || key.is_nan()) return false;
  const Key wanted = key_for(key);
  return is_in_array(wanted) || find(wanted) != none;
}

std::int64_t Lua51Layout::length() const {
  std::uint64_t present = 0;
  std::uint64_t absent = array_.size();
  if (array_.empty() || array_.back()) {
    present = array_.size();
    for (absent = present + 1; has_index(absent);) {
      present = std::exchange(absent, 2 * absent);
      if (absent <= INT32_MAX - 2) continue;
      // The table was built to make this search overflow, so Lua counts from 1.
      for (absent = 1; has_index(absent);) ++absent;
      return static_cast<std::int64_t>(absent - 1);
    }
  }
  while (absent - present > 1) {
    const std::uint64_t middle = (present + absent) / 2;
    (has_index(middle) ? present : absent) = middle;
  }
  return static_cast<std::int64_t>(present);
}

}  // namespace tablefuzz
