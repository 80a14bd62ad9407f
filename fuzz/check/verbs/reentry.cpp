// The check of an erasure or a `clear` with the style `reentrant`. One entry, the owner, is given a
// value that no other has. As the table releases that value, the value erases the owner's twin,
// whose key is the owner's ^ 1, as an object does that unregisters another in its destructor.
#include "tablefuzz/check/verbs/shared.h"

namespace tablefuzz::check {
namespace {

constexpr std::int64_t owners_value = 987'654'321;

Record* twin_entry(CheckedTable& checked, Datum key) {
  Model& model = checked.model;
  const Datum twin = detail::ListItems::twin_of(key);
  return model.find(key) != nullptr && !model.same_key(key, twin) ? model.find(twin) : nullptr;
}

// The least key whose twin is present, or nil.
Datum first_owner(CheckedTable& checked) {
  Datum owner;
  for (const auto& [key, record] : checked.model) {
    if ((owner.is_nil() || record.key.as_integer() < owner.as_integer()) &&
        twin_entry(checked, record.key) != nullptr)
      owner = record.key;
  }
  return owner;
}

}  // namespace

Call prepare_reentry(CheckedTable& checked, Call call) {
  const Datum owner = call.verb == Verb::clear ? first_owner(checked) : call.key;
  const bool has_twin = !owner.is_nil() && twin_entry(checked, owner) != nullptr;
  checked.context.cancel_failures();
  if (has_twin) check_store(checked, {Verb::set, 0, owner, Datum::integer(owners_value)});
  Record* twin = has_twin && !checked.context.over() ? twin_entry(checked, owner) : nullptr;
  if (twin == nullptr || twin->value == Datum::integer(owners_value)) {
    call.style &= ~style::reentrant;
    return call;
  }
  call.numbers = {twin->key.as_integer(), owners_value};
  // The check of an erasure forgets only the call's own key.
  if (call.verb != Verb::clear) checked.forget(*twin);
  return call;
}

}  // namespace tablefuzz::check
