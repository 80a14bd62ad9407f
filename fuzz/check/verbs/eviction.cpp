// The checks of a cache (see models/cache.h).
//
// A lookup by the checker would count as a use of the entry. It could then hide a wrong order of
// use, by putting the entry where it should have been. So until a run's last comparison, the
// checker looks up only keys that must be absent, and otherwise walks. The exception is a table
// that may have dropped any entry, whose order is not judged.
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
std::uint32_t mark_held_entries(CheckedTable& checked, std::size_t visits_left) {
  const std::uint32_t mark = checked.context.new_traversal();
  FunctionVisitor visitor([&](Datum key, Datum /*value*/) {
    checked.context.beat();
    if (Record* record = checked.model.find(key)) record->met_by[walk_lane] = mark;
    return visits_left-- > 0 ? Visitor::Action::keep : Visitor::Action::stop;
  });
  checked.call({Verb::walk}, {Rule::walk}, [&] { checked.table->walk({Verb::walk}, visitor); });
  return mark;
}

}  // namespace

void CacheModel::forget_evicted(CheckedTable& checked, Record& record) {
  if (checked.context.recorder) checked.context.recorder->note_contents_chosen();
  ++size_;
  checked.forget(record);
}

void CacheModel::drop_overflow(CheckedTable& checked) {
  while (size_ > capacity_) {
    if (Record* dropped = evict()) checked.forget(*dropped);
  }
}

bool CacheModel::identify_dropped(CheckedTable& checked) {
  if (unidentified_evictions() == 0) return true;
  const Comparing comparing(checked.context);
  const std::uint32_t mark = plan_.has_walk ? mark_held_entries(checked, queue_.size()) : 0;
  for (auto next = queue_.begin(); next != queue_.end() && unidentified_evictions() != 0;) {
    Record& record = **next++;
    if (!may_have_dropped(record)) continue;
    if (plan_.has_walk ? record.met_by[walk_lane] != mark : is_missed_by_lookup(checked, record))
      forget_evicted(checked, record);
  }
  // The table kept too many. The model drops the oldest, which a comparison will then object to.
  const bool found_all = unidentified_evictions() == 0;
  while (unidentified_evictions() != 0) forget_evicted(checked, *queue_.front());
  return found_all;
}

void CacheModel::prepare_for(CheckedTable& checked, const Call& call) {
  const VerbInfo& verb = info(call.verb);
  if (unidentified_evictions() == 0 || call.verb == Verb::size || verb.family == Family::bulk)
    return;
  const bool needs_one_key = (verb.family == Family::lookup || verb.family == Family::store ||
                              verb.family == Family::remove) &&
                             !verb.is(trait::aliases);
  if (!needs_one_key) {
    if (!identify_dropped(checked)) checked.compare();
    return;
  }
  const Comparing comparing(checked.context);
  Record* record = find(call.key);
  if (record != nullptr && may_have_dropped(*record) && is_missed_by_lookup(checked, *record))
    forget_evicted(checked, *record);
}

void CacheModel::note_use(CheckedTable& checked, const Call& call) {
  // A use may move the entry within the list that a cursor follows.
  checked.end_traversals();
  if (info(call.verb).is(trait::aliases))
    note_call({Verb::get, 0, Datum::integer(call.numbers[0])});
  note_call(call);
}

}  // namespace tablefuzz::check
