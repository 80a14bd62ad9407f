#include "generate/operation_generator.h"

#include <algorithm>

namespace tablefuzz::search {
namespace {

// How often a verb is used when it is enabled, against the others.
std::uint32_t base_weight(const VerbInfo& verb) {
  switch (verb.verb) {
    case Verb::set: return 24;
    case Verb::erase: return 16;
    case Verb::step: return 12;
    case Verb::get:
    case Verb::erase_cursor: return 8;
    case Verb::clear:
    case Verb::presize:
    case Verb::size: return 1;
    default: break;
  }
  switch (verb.family) {
    case Family::store:
    case Family::remove: return 8;
    case Family::fault: return 6;
    case Family::cost: return 0;  // they depend on nothing before them, so the mutator adds them
    default: return 3;
  }
}

// The latest fill or churn among the last few operations.
const Operation* recent_range(std::span<const Operation> earlier) {
  constexpr std::size_t most_searched = 32;
  for (std::size_t back = 1; back <= std::min(earlier.size(), most_searched); ++back) {
    const Operation& operation = earlier[earlier.size() - back];
    if (operation.verb == Verb::fill || operation.verb == Verb::churn) return &operation;
  }
  return nullptr;
}

// The keys that a bulk operation leaves set, or has just erased.
KeyRange keys_after(const Operation& operation) {
  if (operation.verb != Verb::churn) return key_range(operation);
  const auto [first, last, rounds] = operation.numbers;
  return {first + rounds, 1, std::max<std::int64_t>(last - first + 1, 1)};
}

std::int64_t index_in(Random& random, std::int64_t count) {
  const std::int64_t inner = random.between(0, std::min(count, limits::bulk_count) - 1);
  return random.pick({0, count - 1, inner, inner, inner});
}

}  // namespace

OperationGenerator::OperationGenerator(Random& source, const GeneratorOptions& options,
                                       std::int64_t most_bulk)
    : random(source),
      allowed(options),
      literals(source, options),
      most_bulk_(std::min(most_bulk, options.most_bulk)),
      styles_(options.styles & (source.one_in(2) ? source.bits() : 0xff)) {
  const std::size_t odds = allowed.subsets ? random.pick({2, 2, 4, 8}) : 1;
  std::uint32_t sum = 0;
  for (const VerbInfo& verb : all_verbs()) {
    if (allowed.verbs.has(verb.verb)) {
      const bool basic = verb.verb == Verb::erase || verb.verb == Verb::fill;
      if (verb.verb == Verb::set || random.one_in(odds) || (basic && random.one_in(2))) {
        sum += base_weight(verb) << (allowed.subsets ? random.below(3) : 0);
        two_tables_ = two_tables_ || verb.family == Family::combine;
      }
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
  if (!allowed.hashes || random.one_in(3)) return {};
  const auto with = [this](HashKind kind, std::initializer_list<std::int64_t> amounts) {
    return HashBehaviour{kind, static_cast<std::uint32_t>(random.pick(amounts))};
  };
  switch (random.below(8)) {
    case 0: return with(HashKind::constant, {0, random.between(1, 64), random.between(1, 9999)});
    case 1: return with(HashKind::few, {2, 3, 4, 8, 32, random.magnitude(1000)});
    case 2: return with(HashKind::low_bits, {2, 3, 4, 7, 8, 16, 32, 57});
    case 3: return with(HashKind::high_bits, {2, 3, 7, 8, 16, 32, 57});
    case 4:
    case 5: return with(HashKind::last_slots, {1, 2, 3, 4, 8, 20, 300});
    default: return {HashKind::identity, 0};
  }
}

Settings OperationGenerator::settings() {
  Settings settings;
  settings.hash = hash();
  settings.elements = random.pick(allowed.elements);
  if (allowed.modulus && random.one_in(8)) settings.modulus = random.pick({4, 8, 100, 100});
  settings.unequal_allocators = allowed.unequal_allocators && random.one_in(3);
  settings.compare_rarely = !random.one_in(8);
  return settings;
}

std::int64_t OperationGenerator::count() {
  // Half of the counts are near the most options, since large tables are what the budget is for.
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
  }
  const std::int64_t last = keys[keys.count - 1];
  operation.numbers = {keys.first, last, std::abs(keys.stride)};
  if (operation.verb == Verb::churn) {
    operation.numbers = {std::min(keys.first, last), std::max(keys.first, last), count()};
  } else if (random.one_in(5)) {
    std::swap(operation.numbers[0], operation.numbers[1]);
  }
}

void OperationGenerator::choose_numbers(Operation& operation, std::span<const Operation> earlier) {
  const auto size = [this] {
    return random.one_in(4) ? 0 : random.one_in(2) ? random.magnitude(16) : count();
  };
  const std::int64_t cursor = random.one_in(4) ? 2 : 1;
  switch (operation.verb) {
    case Verb::fill:
    case Verb::drain:
    case Verb::churn: return choose_range(operation, earlier);
    case Verb::walk_erase:
    case Verb::walk_set:
      operation.numbers = {random.pick({1, 1, 2, random.magnitude(32)}),
                           random.pick({0, 0, 1, 2, 3, 7})};
      return;
    case Verb::step:
    case Verb::erase_cursor:
    case Verb::set_cursor:
      operation.numbers = {cursor, random.pick({1, 1, 1, 2, random.magnitude(16), 1'000'000})};
      return;
    case Verb::erase_range: operation.numbers[0] = random.one_in(4) ? 1'000'000 : size(); return;
    case Verb::max_load:
      operation.numbers[0] = random.pick({10, 25, 50, 75, 90, 95, 99, 100, 100, 150, 400, 1000});
      return;
    default: break;
  }
  if (info(operation.verb).family == Family::fault) {
    operation.numbers[0] = random.magnitude(random.one_in(2) ? 3 : 64);
  } else {
    operation.numbers = {size(), size()};
  }
}

Operation OperationGenerator::compose(Verb verb, std::span<const Operation> earlier) {
  const VerbInfo& takes = info(verb);
  Operation operation{.verb = verb};
  operation.table = two_tables_ && random.one_in(takes.family == Family::combine ? 2 : 3) ? 1 : 0;
  operation.style = takes.styles & styles_ & random.bits();
  if (takes.takes_key) operation.key = key(earlier, takes.family == Family::store);
  if (takes.takes_value) operation.value = literals.value();
  if (verb == Verb::next && random.one_in(4)) operation.key = {};
  if (!takes.numbers.empty()) {
    choose_numbers(operation, earlier);
    normalise(operation);
  }
  return operation;
}

// Some operations only set a scene, and are followed by one that plays in it.
void OperationGenerator::follow_up(std::vector<Operation>& operations) {
  const Verb last = operations.back().verb;
  const std::uint8_t table = operations.back().table;
  const auto then = [&](Verb verb) {
    if (!allowed.verbs.has(verb)) return;
    operations.push_back(compose(verb, operations));
    operations.back().table = table;
  };
  if (last == Verb::step && random.one_in(2)) {
    then(random.one_in(4) ? Verb::set_cursor : Verb::erase_cursor);
    if (random.one_in(2)) then(Verb::collect);
    then(Verb::step);
  } else if ((last == Verb::max_load || last == Verb::reserve ||
              info(last).family == Family::fault) &&
             random.one_in(3)) {
    then(Verb::fill);
  } else if (last == Verb::fill && random.one_in(3)) {
    then(random.one_in(2) ? Verb::churn : Verb::drain);
  }
}

void OperationGenerator::append(std::vector<Operation>& operations, Verb verb) {
  operations.push_back(compose(verb, operations));
  follow_up(operations);
}

void OperationGenerator::append(std::vector<Operation>& operations) {
  append(operations, pick_verb());
}

}  // namespace tablefuzz::search
