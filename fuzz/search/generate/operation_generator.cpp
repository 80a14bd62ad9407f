#include "tablefuzz/search/generate/operation_generator.h"

#include <algorithm>

#include "tablefuzz/search/generate/lua.h"

#include "tablefuzz/search/verb_kinds.h"

namespace tablefuzz::search {
namespace {

// As a count of steps, more than any generated table has entries.
constexpr std::int64_t to_the_end = 1'000'000;

// How often a verb is used, against the others.
std::uint32_t weight_of(const VerbInfo& verb, const GeneratorOptions& options) {
  // Each of the user's operations counts as a store does, and all together as six at most.
  if (verb.family == Family::own)
    return 8 * std::clamp<std::uint32_t>(options.own_operations.size(), 1, 6);
  if (verb.verb == Verb::set) return 24;
  if (verb.verb == Verb::erase) return 16;
  if (verb.verb == Verb::get) return 8;
  // Each comparison with the model asks for the size.
  if (verb.verb == Verb::size) return 1;
  if (verb.family == Family::fault) return 6;
  // There are many of these, and Lua has scenarios of its own for them.
  if (verb.family == Family::lua) return 1;
  // These undo all that the script has built.
  if (verb.is(trait::replaces) && verb.family != Family::combine) return 1;
  if (verb.work != Work::one_call || verb.family == Family::combine) return 3;
  if (verb.change != Change::none) return 8;
  // A cursor shows nothing until it has been moved several times.
  return verb.family == Family::traverse ? 12 : 3;
}

// The latest fill or churn among the last few operations.
const Operation* recent_range(std::span<const Operation> earlier) {
  constexpr std::size_t most_searched = 32;
  for (std::size_t back = 1; back <= std::min(earlier.size(), most_searched); ++back) {
    const Operation& operation = earlier[earlier.size() - back];
    const VerbInfo& verb = info(operation.verb);
    if (verb.family == Family::bulk && verb.change == Change::insert) return &operation;
  }
  return nullptr;
}

// The keys that a bulk operation leaves set, or has just erased.
KeyRange keys_after(const Operation& operation) {
  if (takes_range(info(operation.verb))) return key_range(operation);
  const auto [first, last, rounds] = operation.numbers;
  return {first + rounds, 1, std::max<std::int64_t>(last - first + 1, 1)};
}

std::int64_t index_in(Random& random, std::int64_t count) {
  const std::int64_t inner = random.between(0, std::min(count, limits::bulk_count) - 1);
  return random.pick({0, count - 1, inner, inner, inner});
}

}  // namespace

OperationGenerator::OperationGenerator(Random& source, const GeneratorOptions& given,
                                       std::int64_t most_bulk)
    : random(source),
      options(given),
      literals(source, options),
      most_bulk_(std::min(most_bulk, options.most_bulk)),
      styles_(options.styles & (source.one_in(2) ? source.bits() : UINT64_MAX)) {
  std::uint32_t sum = 0;
  for (const VerbInfo& verb : all_verbs()) {
    if (options.verbs.has(verb.verb) && is_generated(verb)) {
      sum += weight_of(verb, options);
      two_tables_ = two_tables_ || verb.family == Family::combine;
    }
    weight_sums_[static_cast<std::size_t>(verb.verb)] = sum;
  }
}

Verb OperationGenerator::pick_verb() {
  if (weight_sums_.back() == 0) return Verb::size;
  const auto* sum =
      std::upper_bound(weight_sums_.begin(), weight_sums_.end(), random.below(weight_sums_.back()));
  return static_cast<Verb>(sum - weight_sums_.begin());
}

HashBehaviour OperationGenerator::hash() {
  if (!options.hashes || random.one_in(3)) return {};
  const auto with = [this](HashKind kind, std::initializer_list<std::int64_t> amounts) {
    return HashBehaviour{kind, static_cast<std::uint32_t>(random.pick(amounts))};
  };
  switch (random.below(8)) {
    case 0: return with(HashKind::constant, {0, random.between(1, 64), random.between(1, 9999)});
    case 1: return with(HashKind::few, {2, 3, 4, 8, 32, random.magnitude(1000)});
    case 2: return with(HashKind::low_bits, {2, 3, 4, 7, 8, random.between(5, 14), 16, 32, 57});
    case 3: return with(HashKind::high_bits, {2, 3, 7, 8, random.between(4, 14), 16, 32, 57});
    case 4:
    case 5: return with(HashKind::last_slots, {1, 2, 3, 4, 8, 20, 300});
    default: return {HashKind::identity, 0};
  }
}

Settings OperationGenerator::settings() {
  Settings settings;
  settings.hash = hash();
  const std::span<const Elements> kinds = options.elements;
  settings.elements = random.pick(kinds.size() > 2 && random.one_in(2) ? kinds.first(2) : kinds);
  // Where keys may repeat, a modulus makes equal keys that can be told apart. Their groups grow
  // with the table, so it is kept for small ones.
  constexpr std::int64_t most_grouped = 600;
  if (options.modulus &&
      (options.repeated_keys ? most_bulk_ <= most_grouped && random.one_in(3) : random.one_in(8))) {
    settings.modulus = random.pick({4, 8, 100, 100});
  }
  settings.unequal_allocators = options.unequal_allocators && random.one_in(3);
  settings.compare_rarely = !random.one_in(8);
  // Fresh memory mostly holds a byte that tables use to mark their slots. Without this setting it
  // holds ASan's 0xbe, which none does.
  if (random.one_in(4)) {
    settings.fresh_memory = random.one_in(8) ? random.between(0, UINT8_MAX)
                                             : random.pick({0, 0, 0, 0xff, 0xff, 1, 2, 0x80, 0xfe});
  }
  return settings;
}

std::int64_t OperationGenerator::count() {
  // Half of the counts are near the bound, so that a script which may be large is large.
  const std::int64_t top = random.one_in(2) ? most_bulk_ : random.magnitude(most_bulk_);
  if (random.one_in(2)) return random.between((top + 1) / 2, top);
  const auto power = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(top));
  const std::int64_t full = power * random.pick({8, 8, 8, 7, 6, 4}) / 8;
  return std::clamp<std::int64_t>(full + random.between(-1, 1), 1, most_bulk_);
}

Literal OperationGenerator::key(std::span<const Operation> earlier, bool mostly_fresh) {
  if (earlier.empty() || random.below(8) < (mostly_fresh ? 5 : 1)) return literals.key();
  constexpr int tries = 4;
  for (int attempt = 0; attempt < tries; ++attempt) {
    // As often one of the last few as any.
    const std::size_t reach =
        random.one_in(2) ? earlier.size() : std::min<std::size_t>(earlier.size(), 3);
    const Operation& source = earlier[earlier.size() - 1 - random.below(reach)];
    const VerbInfo& verb = info(source.verb);
    Datum used = source.key.view();
    if (verb.family == Family::bulk) {
      const KeyRange keys = keys_after(source);
      used = Datum::integer(keys[index_in(random, keys.count)]);
    } else if (!verb.takes_key) {
      continue;
    }
    return random.one_in(mostly_fresh ? 2 : 8) ? literals.neighbour(used) : Literal(used);
  }
  return literals.key();
}

void OperationGenerator::choose_range(Operation& operation, std::span<const Operation> earlier) {
  // A long stride can defeat a table's own hash, and then the work is quadratic.
  constexpr std::int64_t most_strided = 1024;
  const Operation* before = recent_range(earlier);
  KeyRange keys{random.pick({1, 1, 1, 1, 0, 2, -random.between(1, 999), random.between(1, 999)}), 1,
                count()};
  if (operation.verb != Verb::churn && random.one_in(5)) {
    keys.stride = random.pick({2, 3, 4, 8, 16, 64, 256, 65536, std::int64_t{1} << 32});
    keys.count = std::min(keys.count, most_strided);
  } else if (random.one_in(6)) {
    keys.first = -keys.count;
  }
  if (before != nullptr && operation.verb != Verb::fill && !random.one_in(8)) {
    keys = keys_after(*before);
    operation.table = before->table;
    if (operation.verb == Verb::drain) {
      const std::int64_t kept = random.one_in(2) ? 0 : index_in(random, keys.count);
      if (random.one_in(2)) keys.first = keys[kept];
      keys.count -= kept;
      if (random.one_in(4)) keys = {keys.first, 2 * keys.stride, (keys.count + 1) / 2};
    }
  } else if (before != nullptr && random.one_in(3)) {
    const KeyRange old = keys_after(*before);
    keys.first = old[old.count];
  } else if (before != nullptr && options.repeated_keys && random.one_in(2)) {
    keys = keys_after(*before);
    operation.table = before->table;
  }
  const std::int64_t last = keys[keys.count - 1];
  operation.numbers = {keys.first, last, std::abs(keys.stride)};
  if (operation.verb == Verb::churn) {
    operation.numbers = {std::min(keys.first, last), std::max(keys.first, last), count()};
  } else if (random.one_in(5)) {
    std::swap(operation.numbers[0], operation.numbers[1]);
  }
}

std::int64_t OperationGenerator::amount(const VerbInfo& verb, const Parameter& parameter) {
  if (verb.family == Family::fault) return random.magnitude(random.one_in(2) ? 3 : 64);
  const std::int64_t size = random.one_in(4)   ? 0
                            : random.one_in(2) ? random.magnitude(16)
                                               : count();
  // How far a cursor or a range goes.
  if (verb.work == Work::one_call)
    return random.pick({1, 1, 2, random.magnitude(16), size, size, to_the_end});
  // Which entries a walk picks.
  if (verb.family == Family::traverse)
    return parameter.least + random.pick({0, 0, 0, 1, 1, 2, 3, random.magnitude(32)});
  return size;
}

std::int64_t OperationGenerator::choice(const VerbInfo& verb, const Parameter& parameter) {
  if (verb.verb == Verb::max_load)
    return random.pick({10, 25, 50, 75, 90, 95, 99, 100, 100, 150, 400, 1000});
  if (verb.verb == Verb::set_by) return random.between(2, std::max(options.ways_to_set, 2));
  // Usually the first choice, so that the operations of a script use the same cursor.
  return random.one_in(2) ? parameter.least : random.between(parameter.least, parameter.most);
}

Operation OperationGenerator::make(Verb verb, std::span<const Operation> earlier) {
  const VerbInfo& row = info(verb);
  Operation operation{.verb = verb};
  operation.table = two_tables_ && random.one_in(row.family == Family::combine ? 2 : 3) ? 1 : 0;
  operation.style = row.styles & styles_ & random.bits();
  if (row.family == Family::own && !options.own_operations.empty())
    operation.name = options.own_operations[random.below(options.own_operations.size())];
  if (row.takes_key) {
    const bool repeats = options.repeated_keys && random.one_in(2);
    operation.key = key(earlier, row.change == Change::insert && !repeats);
  }
  if (row.takes_value) operation.value = literals.value();
  // A user's operation may take its value for a second key, such as the end of a range.
  if (row.family == Family::own && random.one_in(2)) operation.value = key(earlier, false);
  if (verb == Verb::next && random.one_in(4)) operation.key = {};
  if (row.family == Family::bulk) {
    choose_range(operation, earlier);
  } else {
    for (std::size_t index = 0; index < row.numbers.size(); ++index) {
      const Parameter& parameter = row.numbers[index];
      std::int64_t& number = operation.numbers[index];
      switch (parameter.role) {
        case Role::key:
          number = static_cast<std::int64_t>(fingerprint(key(earlier, false).view()));
          break;
        case Role::amount: number = amount(row, parameter); break;
        case Role::choice: number = choice(row, parameter); break;
      }
    }
  }
  if (!row.numbers.empty()) normalise(operation);
  if (row.family == Family::lua) choose_lua_arguments(operation, random);
  return operation;
}

Operation* OperationGenerator::append_on(std::vector<Operation>& operations, Verb verb,
                                         std::uint8_t table) {
  if (!options.verbs.has(verb)) return nullptr;
  operations.push_back(make(verb, operations));
  operations.back().table = table;
  return &operations.back();
}

// Appends a fill that continues the last range of keys and at least doubles it, which makes the
// table grow.
void OperationGenerator::append_new_keys(std::vector<Operation>& operations, std::uint8_t table) {
  const Operation* before = recent_range(operations);
  const KeyRange old = before != nullptr ? keys_after(*before) : KeyRange{1, 1, 1};
  const std::int64_t added = std::min(old.count * random.between(1, 3), most_bulk_);
  if (Operation* fill = append_on(operations, Verb::fill, table)) {
    fill->numbers = {old[old.count], old[old.count + added - 1], std::abs(old.stride)};
    normalise(*fill);
  }
}

void OperationGenerator::append_shrinking(std::vector<Operation>& operations, std::uint8_t table) {
  for (const VerbInfo& verb : all_verbs()) {
    if (verb.change != Change::resize || verb.verb == Verb::max_load) continue;
    Operation* resize = append_on(operations, verb.verb, table);
    if (resize != nullptr && verb.is(trait::makes_room)) resize->numbers = {};
  }
}

// A scan must meet every entry that stays, however the table grows and shrinks between its calls.
void OperationGenerator::resize_during_scan(std::vector<Operation>& operations) {
  Operation scan = operations.back();
  for (std::int64_t rounds = random.magnitude(3); rounds > 0; --rounds) {
    if (random.one_in(3)) {
      append_new_keys(operations, scan.table);
    } else {
      append_on(operations, Verb::drain, scan.table);
    }
    if (!random.one_in(4)) append_shrinking(operations, scan.table);
    scan.numbers[1] = rounds == 1 ? to_the_end : random.magnitude(16);
    operations.push_back(scan);
  }
}

void OperationGenerator::follow_up(std::vector<Operation>& operations) {
  const VerbInfo& last = info(operations.back().verb);
  const std::uint8_t table = operations.back().table;
  const auto then = [&](Verb verb) { return append_on(operations, verb, table) != nullptr; };
  if (last.verb == Verb::step) {
    if (random.one_in(2)) return;
    then(random.one_in(4) ? Verb::set_cursor : Verb::erase_cursor);
    if (random.one_in(2)) then(Verb::collect);
    then(Verb::step);
  } else if (last.verb == Verb::scan) {
    if (random.one_in(2)) resize_during_scan(operations);
  } else if (last.change == Change::load) {
    // What a table forgets to save, such as its count of erased slots, shows as it fills again.
    if (!random.one_in(3)) append_new_keys(operations, table);
  } else if (last.change == Change::resize || last.family == Family::fault) {
    if (last.verb != Verb::rehash && random.one_in(3)) then(Verb::fill);
  } else if (last.verb == Verb::fill) {
    if (random.one_in(3) && then(random.one_in(2) ? Verb::churn : Verb::drain))
      follow_up(operations);
  } else if (last.family == Family::bulk && random.one_in(3)) {
    // Much has been erased.
    if (random.one_in(2)) return append_shrinking(operations, table);
    if (then(Verb::reload)) follow_up(operations);
  }
}

void OperationGenerator::append(std::vector<Operation>& operations, Verb verb) {
  operations.push_back(make(verb, operations));
  follow_up(operations);
}

void OperationGenerator::append(std::vector<Operation>& operations) {
  append(operations, pick_verb());
}

}  // namespace tablefuzz::search
