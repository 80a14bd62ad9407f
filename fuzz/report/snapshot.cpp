#include "tablefuzz/report/snapshot.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "tablefuzz/script/settings.h"

namespace tablefuzz::report {
namespace {

bool is_live(const Slot& slot) { return !slot.entry.key.is_nil() && !slot.entry.value.is_nil(); }

// Numbers of either kind are alike here, as a script's 1 is a Lua table's 1.0.
std::uint64_t datum_digest(Datum datum) {
  const Kind kind = datum.kind() == Kind::real ? Kind::integer : datum.kind();
  return mix(fingerprint(datum)) + static_cast<std::uint64_t>(kind);
}

std::string label_of(Datum datum) {
  constexpr std::size_t most_bytes = 100;
  if (datum.is_nil()) return "";
  std::string text = to_text(datum);
  // Scripts spell a Lua table's whole numbers without the point.
  if (datum.kind() == Kind::real && text.ends_with(".0") && text != "-0.0")
    text.resize(text.size() - 2);
  return clipped(text, most_bytes);
}

// Chooses the slots to draw: first those that the step asked for or changed, each with the chain
// from its key's home slot, and then their neighbours.
std::set<std::size_t> cells_to_show(const std::vector<Cell>& cells) {
  std::set<std::size_t> shown;
  const auto show = [&](std::int64_t index) {
    if (shown.size() == most_cells || index < 0 || index >= std::ssize(cells)) return false;
    shown.insert(index);
    return true;
  };
  const auto show_each = [&](const auto& wanted) {
    for (const Cell& cell : cells) {
      if (!wanted(cell)) continue;
      show(static_cast<std::int64_t>(cell.index));
      // Counted, since a corrupt chain may be a loop.
      std::int64_t link = cell.home;
      for (std::size_t links = 0; links < most_cells && show(link); ++links)
        link = cells[link].next;
    }
  };
  show_each([](const Cell& cell) { return cell.asked || cell.repeated; });
  show_each([](const Cell& cell) { return cell.mark > Mark::moved; });
  show_each([](const Cell& cell) { return cell.mark == Mark::moved; });
  if (shown.empty()) show(0);
  while (shown.size() < std::min(most_cells, cells.size())) {
    for (const std::size_t index : std::set(shown)) {
      show(static_cast<std::int64_t>(index) + 1);
      show(static_cast<std::int64_t>(index) - 1);
    }
  }
  return shown;
}

}  // namespace

Snapshot LayoutDiff::take(const std::vector<Slot>& slots, Datum key) {
  // How many slots hold each key.
  std::unordered_map<std::uint64_t, int> before;
  std::unordered_map<std::uint64_t, int> now;
  for (const std::vector<SlotDigest>* digests : {&array_, &hash_}) {
    for (const SlotDigest& slot_digest : *digests)
      before[slot_digest.key] += slot_digest.live ? 1 : 0;
  }
  for (const Slot& slot : slots) now[datum_digest(slot.entry.key)] += is_live(slot) ? 1 : 0;

  const bool changes_unknown = std::exchange(skipped_step_, false);
  const auto mark_for = [&](const SlotDigest& was, const SlotDigest& is) {
    if (changes_unknown) return Mark::none;
    if (!is.live) return was.live && now[was.key] < before[was.key] ? Mark::emptied : Mark::none;
    if (was.live && was.key == is.key)
      return was.value == is.value ? Mark::none : Mark::overwritten;
    return now[is.key] > before[is.key] ? Mark::added : Mark::moved;
  };
  const auto take_part = [&](bool in_array, std::vector<SlotDigest>& digests) {
    std::vector<Entry> entries;
    std::vector<Cell> cells;
    Part part{.slots_before = changes_unknown ? 0 : digests.size()};
    for (const Slot& slot : slots) {
      if (slot.in_array != in_array) continue;
      const std::size_t index = part.slots++;
      const SlotDigest slot_digest{datum_digest(slot.entry.key), datum_digest(slot.entry.value),
                                   is_live(slot)};
      if (index == digests.size()) digests.emplace_back();
      cells.push_back({.index = index,
                       .next = slot.next,
                       .home = slot.home,
                       .mark = mark_for(digests[index], slot_digest),
                       .asked = !key.is_nil() && slot_digest.key == datum_digest(key),
                       .repeated = slot_digest.live && now[slot_digest.key] > 1});
      entries.push_back(slot.entry);
      digests[index] = slot_digest;
      part.entries += slot_digest.live ? 1 : 0;
    }
    digests.resize(part.slots);
    for (const std::size_t index : cells_to_show(cells)) {
      Cell& cell = part.cells.emplace_back(cells[index]);
      cell.key = label_of(entries[index].key);
      cell.value = label_of(entries[index].value);
    }
    return part;
  };
  return {take_part(true, array_), take_part(false, hash_)};
}

}  // namespace tablefuzz::report
