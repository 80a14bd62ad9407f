// The checks of a cache (see models/cache.h).
//
// A lookup by the checker would count as a use of the entry. It could then hide a wrong order of
// use, by putting the entry where it should have been. So until a run's last comparison, the
// checker looks up only keys that must be absent, and otherwise walks. The exception is a table
// that may have dropped any entry, whose order is not judged.
#include <fmt/format.h>

#include "tablefuzz/check/models/cache.h"
#include "tablefuzz/check/verbs/shared.h"

namespace tablefuzz::check {
namespace {

bool is_missed_by_lookup(CheckedTable& checked, const Record& record) {
  const std::optional<Answer> answer = checked.look_up(record.key);
  return answer && answer->value.is_nil();
}

// Marks the entries that a walk meets, in the walk's lane, and returns the mark. The comparison
// that follows judges the walk.
std::uint32_t mark_held_entries(CheckedTable& checked) {
  const std::uint32_t mark = checked.context.new_traversal();
  std::size_t visits_left = checked.cache->queue().size();
  FunctionVisitor visitor([&](Datum key, Datum /*value*/) {
    checked.context.beat();
    if (Record* record = checked.model.find(key)) record->met_by[walk_lane] = mark;
    return visits_left-- > 0 ? Visitor::Action::keep : Visitor::Action::stop;
  });
  checked.call({Verb::walk}, {Rule::walk}, [&] { checked.table->walk({Verb::walk}, visitor); });
  return mark;
}

void forget_evicted(CheckedTable& checked, Record& record) {
  if (checked.context.recorder) checked.context.recorder->note_contents_chosen();
  checked.cache->identify_eviction();
  checked.forget(record);
}

}  // namespace

void evict_overflow(CheckedTable& checked) {
  while (checked.model.size() > checked.cache->capacity()) {
    if (Record* dropped = checked.cache->evict()) checked.forget(*dropped);
  }
}

bool identify_evictions(CheckedTable& checked) {
  CacheModel& cache = *checked.cache;
  if (cache.unidentified_evictions() == 0) return true;
  const Comparing comparing(checked.context);
  const bool walks = checked.context.plan.has_walk;
  const std::uint32_t mark = walks ? mark_held_entries(checked) : 0;
  for (auto next = cache.queue().begin();
       next != cache.queue().end() && cache.unidentified_evictions() != 0;) {
    Record& record = **next++;
    if (!cache.may_have_dropped(record)) continue;
    if (walks ? record.met_by[walk_lane] != mark : is_missed_by_lookup(checked, record))
      forget_evicted(checked, record);
  }
  // The table kept too many. The model drops the oldest, which a comparison will then object to.
  const bool found_all = cache.unidentified_evictions() == 0;
  while (cache.unidentified_evictions() != 0) forget_evicted(checked, *cache.queue().front());
  return found_all;
}

void prepare_cache_for(CheckedTable& checked, const Call& call) {
  CacheModel& cache = *checked.cache;
  const VerbInfo& verb = info(call.verb);
  if (cache.unidentified_evictions() == 0 || call.verb == Verb::size || verb.family == Family::bulk)
    return;
  const bool needs_one_key = (verb.family == Family::lookup || verb.family == Family::store ||
                              verb.family == Family::remove) &&
                             !verb.is(trait::aliases);
  if (!needs_one_key) {
    if (!identify_evictions(checked)) checked.compare();
    return;
  }
  const Comparing comparing(checked.context);
  Record* record = cache.find(call.key);
  if (record != nullptr && cache.may_have_dropped(*record) && is_missed_by_lookup(checked, *record))
    forget_evicted(checked, *record);
}

void note_use(CheckedTable& checked, const Call& call) {
  // A use may move the entry within the list that a cursor follows.
  checked.end_traversals();
  if (info(call.verb).is(trait::aliases))
    checked.cache->note_call({Verb::get, 0, Datum::integer(call.numbers[0])});
  checked.cache->note_call(call);
}

std::string note_on_eviction(CheckedTable& checked) {
  if (checked.cache == nullptr) {
    const std::size_t most = checked.table->max_size();
    if (checked.model.size() < most) return "";
    return fmt::format(
        " (its max_size() is {}: if it is a cache, say so with --evicts lru, fifo "
        "or any)",
        most);
  }
  const Datum evicted = checked.cache->last_evicted();
  if (evicted.is_nil()) return "";
  return fmt::format(" (it holds {} entries, and last had to drop key {}, the {})",
                     checked.cache->capacity(), checked.key_text(evicted),
                     checked.context.plan.kind.evicts == Eviction::lru ? "least recently used"
                                                                       : "first that was inserted");
}

}  // namespace tablefuzz::check
