#include "tablefuzz/search/shrink/edits.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "tablefuzz/search/verb_kinds.h"

namespace tablefuzz::search {
namespace {

// With each key that is named singly, as a KEY or as a number, replaced by `new_key` of it.
Script with_keys(Script script, const std::function<Literal(const Literal&)>& new_key) {
  for (Operation& operation : script.operations) {
    const VerbInfo& verb = info(operation.verb);
    if (!operation.key.view().is_nil()) operation.key = new_key(operation.key);
    for (std::size_t index = 0; index < verb.numbers.size(); ++index) {
      if (!is_single_key(verb, index)) continue;
      const Literal key = new_key(Datum::integer(operation.numbers[index]));
      operation.numbers[index] = static_cast<std::int64_t>(fingerprint(key.view()));
      normalise(operation);
    }
  }
  return script;
}

// The script with its keys, all of which are in `keys`, renumbered as 1, 2, 3.
Script numbered(Script script, const std::vector<Literal>& keys) {
  std::map<std::string, std::int64_t> numbers;
  for (const Literal& key : keys) numbers.emplace(to_text(key.view()), std::ssize(numbers) + 1);
  return with_keys(std::move(script), [&numbers](const Literal& key) {
    return Datum::integer(numbers.at(to_text(key.view())));
  });
}

}  // namespace

Script without(const Script& script, std::size_t first, std::size_t end) {
  const auto operations = std::span(script.operations);
  Script rest{script.settings,
              {operations.begin(), operations.begin() + static_cast<std::ptrdiff_t>(first)}};
  rest.operations.insert(rest.operations.end(),
                         operations.begin() + static_cast<std::ptrdiff_t>(end), operations.end());
  return rest;
}

Script scaled(Script script, std::uint64_t factor, std::int64_t distance) {
  const auto moved = [=](std::int64_t key) {
    return static_cast<std::int64_t>(key * factor + distance);
  };
  for (Operation& operation : script.operations) {
    const VerbInfo& verb = info(operation.verb);
    if (verb.family != Family::bulk) continue;
    auto& [first, last, stride] = operation.numbers;
    first = moved(first);
    last = moved(last);
    if (takes_range(verb)) stride = static_cast<std::int64_t>(stride * factor);
    normalise(operation);
  }
  return with_keys(std::move(script), [&moved](const Literal& key) {
    const bool whole = key.view().kind() == Kind::integer;
    return whole ? Literal(Datum::integer(moved(key.view().as_integer()))) : key;
  });
}

Script lengthened(Script script, std::int64_t factor) {
  for (Operation& operation : script.operations) {
    if (takes_range(info(operation.verb))) {
      const KeyRange keys = key_range(operation);
      operation.numbers[1] = keys[factor * keys.count - 1];
    } else if (operation.verb == Verb::churn) {
      operation.numbers[2] *= factor;
    }
    normalise(operation);
  }
  return script;
}

Script shortened(Script script, std::int64_t most) {
  for (Operation& operation : script.operations) {
    auto& [first, last, rounds] = operation.numbers;
    if (takes_range(info(operation.verb))) {
      const KeyRange keys = key_range(operation);
      last = keys[std::min(keys.count, most) - 1];
    } else if (operation.verb == Verb::churn) {
      last = std::min(last, first + most - 1);
      rounds = std::min(rounds, 4 * most);
    }
    normalise(operation);
  }
  return script;
}

std::vector<Literal> distinct_keys(const Script& script) {
  std::vector<Literal> keys;
  std::set<std::string> seen;
  with_keys(script, [&](const Literal& key) {
    if (seen.insert(to_text(key.view())).second) keys.push_back(key);
    return key;
  });
  return keys;
}

Script renamed(Script script, const Literal& from, const Literal& to) {
  return with_keys(std::move(script), [&](const Literal& key) { return key == from ? to : key; });
}

Script numbered_by_first_use(const Script& script) {
  return numbered(script, distinct_keys(script));
}

Script numbered_by_rank(const Script& script) {
  std::vector<Literal> keys = distinct_keys(script);
  const auto number = [](const Literal& key) {
    return static_cast<std::int64_t>(fingerprint(key.view()));
  };
  std::stable_sort(keys.begin(), keys.end(), [&](const Literal& left, const Literal& right) {
    return number(left) < number(right);
  });
  return numbered(script, keys);
}

Script without_single_fills(Script script) {
  for (Operation& operation : script.operations) {
    if (operation.verb != Verb::fill || step_count(operation) != 1) continue;
    const Datum key = Datum::integer(key_range(operation).first);
    operation.verb = Verb::set;
    operation.key = operation.value = key;
    normalise(operation);
  }
  return script;
}

}  // namespace tablefuzz::search
