#include "tablefuzz/search/generate/known_failure_filter.h"

#include <algorithm>
#include <unordered_set>

#include "tablefuzz/search/random.h"
#include "tablefuzz/search/verb_kinds.h"

namespace tablefuzz {
namespace {

using Edit = std::function<void(Script&)>;

Edit dropping(const std::function<bool(const Operation&)>& is_dropped) {
  return [is_dropped](Script& script) { std::erase_if(script.operations, is_dropped); };
}

// Keeps only the first store of each key, and only the first fill.
void drop_overwrites(Script& script) {
  std::unordered_set<std::uint64_t> stored;
  std::optional<std::pair<std::int64_t, std::int64_t>> filled;
  std::erase_if(script.operations, [&](const Operation& operation) {
    if (operation.verb == Verb::fill) {
      if (filled || !stored.empty()) return true;
      filled = std::minmax(operation.numbers[0], operation.numbers[1]);
    }
    if (info(operation.verb).family != Family::store) return operation.verb == Verb::churn;
    const std::uint64_t key = fingerprint(operation.key.view());
    const auto number = static_cast<std::int64_t>(key);
    return (filled && number >= filled->first && number <= filled->second) ||
           !stored.insert(key).second;
  });
}

std::int64_t stores_in(const Operation& operation) {
  const bool stores = info(operation.verb).family == Family::store || operation.verb == Verb::fill;
  return stores ? step_count(operation) : 0;
}

// Keeps the tables smaller than the failure needs.
Edit storing_fewer_than(std::int64_t stores) {
  return [stores](Script& script) {
    std::int64_t left = stores - 1;
    std::erase_if(script.operations, [&left](const Operation& operation) {
      if (stores_in(operation) > left) return true;
      left -= stores_in(operation);
      return false;
    });
  };
}

void add_setting_edits(const Settings& settings, std::vector<Edit>& edits) {
  if (settings.hash.kind != HashKind::good)
    edits.emplace_back([](Script& script) { script.settings.hash = {}; });
  if (settings.elements != Elements::plain) {
    edits.emplace_back([](Script& script) { script.settings.elements = Elements::plain; });
  }
  if (settings.modulus != 0)
    edits.emplace_back([](Script& script) { script.settings.modulus = 0; });
  if (settings.fresh_memory)
    edits.emplace_back([](Script& script) { script.settings.fresh_memory.reset(); });
  if (settings.unequal_allocators) {
    edits.emplace_back([](Script& script) { script.settings.unequal_allocators = false; });
  }
}

// The verbs that do the same to a table, and so would meet the same bug.
VerbSet verbs_like(Verb verb) {
  VerbSet verbs{verb};
  if (verb != Verb::erase && verb != Verb::drain) return verbs;
  for (const VerbInfo& other : all_verbs()) {
    if (search::erases(other)) verbs.add(other.verb);
  }
  return verbs;
}

Edit without_styles(Style styles) {
  return [styles](Script& script) {
    for (Operation& operation : script.operations) operation.style &= ~styles;
  };
}

bool is_ordinary(Datum key) {
  constexpr std::int64_t most_ordinary = 100;
  return key.kind() == Kind::integer && key.as_integer() >= 1 && key.as_integer() <= most_ordinary;
}

}  // namespace

void KnownFailureFilter::add(const Script& failing, bool costly, bool overwrites) {
  constexpr std::int64_t least_size_to_stay_under = 4;
  // A longer script may not be minimised, and then only its last operation is sure to matter.
  constexpr std::size_t longest_minimised = 12;
  std::span<const Operation> needed = failing.operations;
  if (needed.size() > longest_minimised) needed = needed.last(1);
  std::vector<Edit> edits;
  add_setting_edits(failing.settings, edits);
  if (overwrites) edits.emplace_back(drop_overwrites);
  VerbSet seen{Verb::set, Verb::fill, Verb::switch_thread};
  std::int64_t stores = 0;
  for (const Operation& operation : needed) {
    stores += stores_in(operation);
    if (operation.style != 0) edits.push_back(without_styles(operation.style));
    if (!seen.has(operation.verb)) {
      edits.push_back(dropping([verbs = verbs_like(operation.verb)](const Operation& other) {
        return verbs.has(other.verb);
      }));
    }
    seen.add(operation.verb);
  }
  if (!needed.empty()) {
    const Operation& last = needed.back();
    if (info(last.verb).takes_key && !is_ordinary(last.key.view())) {
      edits.push_back(dropping([key = fingerprint(last.key.view())](const Operation& other) {
        return info(other.verb).takes_key && fingerprint(other.key.view()) == key;
      }));
    }
  }
  if (stores >= least_size_to_stay_under) edits.push_back(storing_fewer_than(stores));
  // A race also needs a particular schedule, so always leaving its calls out would hide far more
  // than that race.
  const bool races = !needed.empty() && needed.back().thread != 0;
  failures_.push_back({std::move(edits), costly && !races});
}

void KnownFailureFilter::met_again(std::size_t index) { ++failures_.at(index).repeats; }

void KnownFailureFilter::choose(std::uint64_t seed) {
  search::Random random(seed);
  chosen_.clear();
  for (const KnownFailure& failure : failures_) {
    if (failure.edits.empty() || (!failure.costly && random.one_in(2))) continue;
    // One edit is always applied. Each other one is applied with a chance that grows by 5% each
    // time that the failure comes back.
    const std::size_t sure = random.below(failure.edits.size());
    const std::size_t percent = std::min<std::size_t>(5 * failure.repeats, 80);
    for (std::size_t index = 0; index < failure.edits.size(); ++index) {
      if (index == sure || random.below(100) < percent) chosen_.push_back(failure.edits[index]);
    }
  }
}

void KnownFailureFilter::apply(Script& script) const {
  for (const Edit& edit : chosen_) edit(script);
}

}  // namespace tablefuzz
