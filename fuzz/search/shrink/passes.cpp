#include "tablefuzz/search/shrink/passes.h"

#include <algorithm>
#include <utility>

#include "tablefuzz/search/shrink/edits.h"
#include "tablefuzz/search/verb_kinds.h"
#include "tablefuzz/search/work.h"

namespace tablefuzz::search {
namespace {

// Passes that are quadratic in the script's length wait until it is this short.
constexpr std::size_t short_script = 64;
// In a longer one, it takes too long to try each operation by itself.
constexpr std::size_t lengthy_script = 4 * short_script;

// Looks for the least amount below `now` that `try_amount` accepts. Failures are not monotonic in a
// size, so the few smallest are tried one by one before bisecting.
void lower(std::int64_t least, std::int64_t now,
           const std::function<bool(std::int64_t)>& try_amount) {
  constexpr std::int64_t tried_singly = 8;
  std::int64_t refused = least - 1;
  while (refused + 1 < std::min(now, least + tried_singly)) {
    if (try_amount(++refused)) return;
  }
  while (refused + 1 < now) {
    const std::int64_t middle = refused + (now - refused) / 2;
    (try_amount(middle) ? now : refused) = middle;
  }
}

void shrink_range(Gate& gate, std::size_t index) {
  const auto offer_keys = [&](KeyRange keys) {
    return gate.offer_edit(index, [keys](Operation& operation) {
      operation.numbers = {keys.first, keys[keys.count - 1], std::abs(keys.stride)};
    });
  };
  const auto current = [&] {
    return index < gate.size() ? key_range(gate.best().operations[index]) : KeyRange{1, 1, 1};
  };
  KeyRange keys = current();
  if (!offer_keys({1, 1, keys.count}) && !offer_keys({keys.first, 1, keys.count})) {
    gate.offer(scaled(gate.best(), 1, 1 - std::min(keys.first, keys[keys.count - 1])));
  }
  keys = current();
  lower(1, keys.count, [&](std::int64_t count) {
    return offer_keys({keys.first, keys.stride, count});
  });
  keys = current();
  lower(1, keys.count, [&](std::int64_t count) {
    return offer_keys({keys[keys.count - count], keys.stride, count});
  });
}

// Hashes under which keys collide whatever they are, so that their names stop mattering.
std::vector<HashBehaviour> hashes_to_try(const Gate& gate) {
  std::vector<HashBehaviour> hashes{gate.best().settings.hash};
  if (gate.generator_options.hashes) {
    hashes.insert(hashes.end(),
                  {{HashKind::identity, 0}, {HashKind::constant, 0}, {HashKind::last_slots, 1}});
  }
  return hashes;
}

bool belongs_in(Verb bulk, const Operation& operation) {
  return operation.verb == bulk ||
         info(operation.verb).family == (bulk == Verb::fill ? Family::store : Family::remove);
}

// Replaces the operations from `first` to before `end`, which all belong in `bulk`, with one.
bool gather(Gate& gate, Verb bulk, std::size_t first, std::size_t end) {
  const Script numbered = numbered_by_first_use(gate.best());
  for (const HashBehaviour hash : hashes_to_try(gate)) {
    for (Script script : {numbered, gate.best()}) {
      std::int64_t count = 0;
      for (std::size_t index = first; index < end; ++index)
        count += step_count(script.operations[index]);
      Operation& head = script.operations[first];
      const Datum key = head.key.view();
      std::int64_t start = head.verb == bulk ? head.numbers[0] : 1;
      if (key.kind() == Kind::integer)
        start = std::clamp(key.as_integer(), -limits::bulk_key, limits::bulk_key);
      script.settings.hash = hash;
      for (const std::int64_t from : {start, std::int64_t{1}, -count}) {
        head.verb = bulk;
        head.numbers = {from, from + count - 1, 1};
        normalise(head);
        if (gate.offer(without(script, first + 1, end))) return true;
      }
    }
  }
  return false;
}

// Where the run of operations from `first` ends that one `bulk` could stand for.
std::size_t end_of_run(const Script& script, Verb bulk, std::size_t first) {
  const std::vector<Operation>& operations = script.operations;
  std::size_t end = first;
  while (end < operations.size() && belongs_in(bulk, operations[end]) &&
         operations[end].table == operations[first].table &&
         operations[end].thread == operations[first].thread)
    ++end;
  return end;
}

// Tries the script without each of its verbs, but for the last operation.
void remove_verbs(Gate& gate) {
  for (const VerbInfo& verb : all_verbs()) {
    if (gate.size() == 0) return;
    Script candidate = without(gate.best(), gate.size() - 1, gate.size());
    if (std::erase_if(candidate.operations,
                      [&](const Operation& each) { return each.verb == verb.verb; }) == 0)
      continue;
    candidate.operations.push_back(gate.best().operations.back());
    gate.offer(std::move(candidate));
  }
}

// Gathers the long runs of a long script. A run may hold a few operations that must stay as they
// are, so if it cannot be gathered whole, its halves, quarters and eighths are tried.
void gather_long_runs(Gate& gate) {
  constexpr std::size_t most_parts = 8;
  for (const Verb bulk : {Verb::fill, Verb::drain}) {
    if (!gate.generator_options.verbs.has(bulk)) continue;
    for (std::size_t parts = 1; parts <= most_parts && gate.size() > lengthy_script; parts *= 2) {
      const std::size_t size = gate.size();
      for (std::size_t first = 0; first < gate.size() && gate.open();) {
        const std::size_t end =
            std::min(end_of_run(gate.best(), bulk, first), first + size / parts);
        const bool is_long = end - first >= size / most_parts;
        first = is_long && gather(gate, bulk, first, end) ? first + 1 : std::max(end, first + 1);
      }
      if (gate.size() < size) return gather_long_runs(gate);
    }
  }
}

}  // namespace

// Tries the script with every bulk operation cut to 4, 16 or 64 keys. Most bugs need few keys, and
// success here spares the other passes many runs of a large script.
void shorten_all_bulk(Gate& gate) {
  for (const std::int64_t most : {4, 16, 64}) {
    Script candidate = shortened(gate.best(), most);
    if (4 * estimate_work(candidate) > estimate_work(gate.best())) return;
    if (gate.offer(std::move(candidate))) return;
  }
}

// Removes runs of operations, working from the end, since an operation depends only on those before
// it. A candidate that still crashes or hangs is slow to run, so after each success the next run to
// be removed is four times as long.
void remove_spans(Gate& gate) {
  constexpr std::size_t many_spans = 16;
  bool has_gathered = false;
  for (std::size_t span = (gate.size() + 1) / 2; span > 0; span = span == 1 ? 0 : (span + 1) / 2) {
    // If so many spans are all needed, the failure needs many keys, and perhaps any would do.
    if (gate.size() > std::max(lengthy_script, many_spans * span) &&
        !std::exchange(has_gathered, true)) {
      remove_verbs(gate);
      gather_long_runs(gate);
    }
    std::size_t stride = span;
    for (std::size_t end = gate.size(); end > 0 && gate.open();) {
      const std::size_t first = end - std::min(stride, end);
      const bool removed = gate.offer(without(gate.best(), first, end));
      if (removed || stride == span) end = std::min(first, gate.size());
      stride = removed ? 4 * stride : std::max(stride / 2, span);
    }
  }
}

void remove_pairs(Gate& gate) {
  constexpr std::size_t most_operations = 24;
  for (std::size_t second = 1; second < gate.size() && gate.size() <= most_operations; ++second) {
    for (std::size_t first = 0; first < second && second < gate.size(); ++first) {
      gate.offer(without(without(gate.best(), second, second + 1), first, first + 1));
    }
  }
}

void simplify_settings(Gate& gate) {
  const auto offer = [&gate](const std::function<void(Settings&)>& edit) {
    Script candidate = gate.best();
    edit(candidate.settings);
    return gate.offer(candidate) ||
           (gate.size() <= short_script && gate.offer(numbered_by_first_use(candidate)));
  };
  offer([](Settings& settings) { settings.compare_rarely = false; });
  offer([](Settings& settings) { settings.unequal_allocators = false; });
  offer([](Settings& settings) { settings.modulus = 0; });
  if (gate.best().settings.fresh_memory &&
      !offer([](Settings& settings) { settings.fresh_memory.reset(); })) {
    for (const std::uint8_t byte : {0, 1, 0xff})
      offer([byte](Settings& settings) { settings.fresh_memory = byte; });
  }
  for (const Elements elements : gate.generator_options.elements) {
    offer([elements](Settings& settings) { settings.elements = elements; });
  }
  for (const HashKind kind : {HashKind::good, HashKind::identity, HashKind::constant}) {
    offer([kind](Settings& settings) { settings.hash = {kind, 0}; });
  }
  const HashBehaviour hash = gate.best().settings.hash;
  lower(hash_kinds[static_cast<std::size_t>(hash.kind)].least_amount, hash.amount,
        [&](std::int64_t amount) {
          return offer([amount](Settings& settings) { settings.hash.amount = amount; });
        });
}

// Tries to do without a forced hash, so that the reproducer needs no hasher. An ordinary hash often
// gives the same collisions with a few more keys, and the identity gives them for keys that are a
// power of two apart.
void replace_forced_hash(Gate& gate) {
  constexpr std::int64_t most_steps = 64;
  if (gate.size() > short_script || complexity_of(gate.best()).steps > most_steps) return;
  const auto offer_under = [&gate](HashKind kind, Script candidate) {
    candidate.settings.hash = {kind, 0};
    return gate.best().settings.hash.kind > kind && gate.offer(std::move(candidate));
  };
  for (const HashKind kind : {HashKind::good, HashKind::identity}) {
    for (const std::int64_t factor : {2, 3, 5, 8}) {
      if (offer_under(kind, lengthened(gate.best(), factor))) return;
    }
  }
  for (const std::uint64_t factor : {8, 16, 64, 1024}) {
    // Into the first slot, or the last.
    for (const std::int64_t distance : {0, -1}) {
      if (offer_under(HashKind::identity, scaled(gate.best(), factor, distance))) return;
    }
  }
}

void shrink_numbers(Gate& gate) {
  // Work from the end: once the later operations have shrunk, an earlier fill may need fewer keys.
  for (std::size_t index = gate.size(); index-- > 0 && gate.open();) {
    if (index >= gate.size()) continue;
    const Operation operation = gate.best().operations[index];
    if (takes_range(info(operation.verb))) {
      shrink_range(gate, index);
      continue;
    }
    if (operation.verb == Verb::churn) {
      const std::int64_t width =
          std::max<std::int64_t>(operation.numbers[1] - operation.numbers[0], 0);
      gate.offer_edit(index, [width](Operation& edited) {
        edited.numbers = {1, 1 + width, edited.numbers[2]};
      });
      lower(0, width, [&](std::int64_t less) {
        return gate.offer_edit(
            index, [less](Operation& edited) { edited.numbers[1] = edited.numbers[0] + less; });
      });
    }
    const std::span<const Parameter> numbers = info(operation.verb).numbers;
    for (std::size_t which = 0; which < numbers.size(); ++which) {
      if (numbers[which].role == Role::key || operation.verb == Verb::max_load) continue;
      lower(numbers[which].least, operation.numbers[which], [&](std::int64_t amount) {
        return gate.offer_edit(index, [=](Operation& edited) { edited.numbers[which] = amount; });
      });
    }
  }
}

void simplify_verbs(Gate& gate) {
  Script mirrored = gate.best();
  Script one_table = gate.best();
  for (Operation& operation : mirrored.operations) operation.table ^= 1;
  for (Operation& operation : one_table.operations) operation.table = 0;
  if (!gate.offer(one_table)) gate.offer(mirrored);
  if (gate.generator_options.verbs.has(Verb::set)) gate.offer(without_single_fills(gate.best()));

  for (std::size_t index = 0; index < gate.size(); ++index) {
    const Operation old = gate.best().operations[index];
    const Family family = info(old.verb).family;
    Verb plain = old.verb;
    if (family == Family::lookup) plain = Verb::get;
    if (belongs_in(Verb::fill, old)) plain = Verb::set;
    if (belongs_in(Verb::drain, old) || (old.value.view().is_nil() && old.verb == Verb::set))
      plain = Verb::erase;
    if (gate.generator_options.verbs.has(plain)) {
      gate.offer_edit(index, [&](Operation& operation) {
        operation.verb = plain;
        if (family == Family::bulk && plain != old.verb)
          operation.key = Datum::integer(old.numbers[0]);
        if (!info(old.verb).takes_value) operation.value = Datum::integer(1);
      });
    }
    gate.offer_edit(index, [](Operation& operation) { operation.table = 0; });
    for (std::size_t bit = 0; bit < style::names.size(); ++bit) {
      gate.offer_edit(index, [bit](Operation& operation) { operation.style &= ~(1U << bit); });
    }
  }
}

// Moves each operation to a lower thread, or to the set-up before the threads, which is thread 0.
void lower_threads(Gate& gate) {
  for (std::size_t index = 0; index < gate.size(); ++index) {
    for (std::uint8_t thread = 0;
         index < gate.size() && thread < gate.best().operations[index].thread; ++thread) {
      gate.offer_edit(index, [thread](Operation& operation) { operation.thread = thread; });
    }
  }
}

void rename_keys(Gate& gate) {
  // Enough for some key to land in any given slot of a small table.
  constexpr std::int64_t most_tried = 32;
  if (gate.size() > short_script) return;
  if (!gate.offer(numbered_by_first_use(gate.best()))) gate.offer(numbered_by_rank(gate.best()));
  for (const Literal& key : distinct_keys(gate.best())) {
    const std::vector<Literal> used = distinct_keys(gate.best());
    std::vector<Literal> names;
    for (std::int64_t number = 1; number <= most_tried; ++number)
      names.emplace_back(Datum::integer(number));
    if (gate.generator_options.lua_values) {
      names.insert(names.end(), {Datum::real(0.5), Datum::string("a"), Datum::string("b")});
    }
    for (const Literal& name : names) {
      if (std::count(used.begin(), used.end(), name) == 0 &&
          gate.offer(renamed(gate.best(), key, name)))
        break;
    }
  }
}

void simplify_values(Gate& gate) {
  Script all_ones = gate.best();
  for (Operation& operation : all_ones.operations) {
    if (!operation.value.view().is_nil()) operation.value = Datum::integer(1);
  }
  if (gate.offer(all_ones)) return;
  for (std::size_t index = 0; index < gate.size(); ++index) {
    for (const std::int64_t value : {1, 2, 3}) {
      gate.offer_edit(index,
                      [value](Operation& operation) { operation.value = Datum::integer(value); });
    }
  }
}

void gather_into_bulk(Gate& gate) {
  // Two operations read better than a range of two keys.
  constexpr std::int64_t least_steps = 3;
  if (gate.size() > lengthy_script) return;
  for (const Verb bulk : {Verb::fill, Verb::drain}) {
    for (std::size_t first = 0; first < gate.size() && gate.generator_options.verbs.has(bulk);
         ++first) {
      const std::vector<Operation>& operations = gate.best().operations;
      const std::size_t end = end_of_run(gate.best(), bulk, first);
      std::int64_t steps = 0;
      for (std::size_t index = first; index < end; ++index) steps += step_count(operations[index]);
      if (end - first < 2 || steps < least_steps) continue;
      if (!gather(gate, bulk, first, end) && end - first > 2) gather(gate, bulk, first, end - 1);
    }
  }
}

}  // namespace tablefuzz::search
