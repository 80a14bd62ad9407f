#include "tablefuzz/search/shrink/gate.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "tablefuzz/script/bytes.h"
#include "tablefuzz/search/work.h"

namespace tablefuzz::search {
namespace {

// How far a number is from 1, on a logarithmic scale. Zero and negative numbers count as further
// than 1,000.
double distance_from_one(double number) { return std::log2(number >= 1 ? number : 1024 - number); }

double reading_cost(const Literal& literal) {
  constexpr double per_kind = 128;
  const Datum datum = literal.view();
  switch (datum.kind()) {
    case Kind::nil: return 0;
    case Kind::integer: return distance_from_one(static_cast<double>(datum.as_integer()));
    case Kind::string: return 2 * per_kind + static_cast<double>(to_text(datum).size());
    case Kind::boolean:
    case Kind::real:
    case Kind::pointer:
    case Kind::object: break;
  }
  return per_kind + static_cast<double>(to_text(datum).size());
}

double reading_cost(const Settings& settings) {
  constexpr double per_choice = 64;
  return per_choice * (static_cast<int>(settings.hash.kind) + static_cast<int>(settings.elements) +
                       (settings.compare_rarely ? 1 : 0)) +
         std::log2(settings.hash.amount + 1.0) + std::log2(settings.fresh_memory.value_or(0) + 1.0);
}

int helpers_for(const Settings& settings) {
  // The identity is what std::hash gives an integer, so a reproducer may well do without it.
  const int hasher = std::min(static_cast<int>(settings.hash.kind), 2);
  return hasher + (settings.elements != Elements::plain ? 2 : 0) + (settings.modulus != 0 ? 2 : 0) +
         (settings.unequal_allocators ? 2 : 0) + (settings.fresh_memory ? 1 : 0);
}

}  // namespace

Complexity complexity_of(const Script& script) {
  Complexity complexity{.operations = script.operations.size(),
                        .helpers = helpers_for(script.settings),
                        .settings = reading_cost(script.settings)};
  for (const Operation& operation : script.operations) {
    constexpr VerbSet plainest{Verb::set, Verb::get, Verb::erase, Verb::walk};
    complexity.steps += step_count(operation);
    const bool sets_nil = operation.verb == Verb::set && operation.value.view().is_nil();
    complexity.verbs += (plainest.has(operation.verb) && !sets_nil ? 0 : 1) +
                        std::popcount(operation.style) + operation.table + operation.thread;
    complexity.arguments += reading_cost(operation.key) + reading_cost(operation.value);
    const std::span<const Parameter> numbers = info(operation.verb).numbers;
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      const auto number = static_cast<double>(operation.numbers[index]);
      complexity.arguments +=
          distance_from_one(numbers[index].role == Role::key ? number : number + 1);
    }
  }
  return complexity;
}

Gate::Gate(Script script, const GeneratorOptions& generator, const ShrinkOptions& options)
    : generator_options(generator),
      options_(options),
      best_(std::move(script)),
      complexity_(complexity_of(best_)) {}

bool Gate::accept_if_failing(Script candidate) {
  // A simpler hash can make a large script quadratic.
  constexpr std::int64_t most_slowdown = 4;
  if (!open() || !within_limits(candidate) ||
      estimate_work(candidate) / most_slowdown > estimate_work(best_) + work_bounds[1]) {
    return false;
  }
  const std::size_t digest = std::hash<std::string>()(encode(candidate));
  if (tried_.contains(digest)) return false;
  const std::optional<std::size_t> step = options_.fails_at(candidate);
  if (!step) {
    tried_.insert(digest);
    return false;
  }
  best_ = std::move(candidate);
  complexity_ = complexity_of(best_);
  if (*step + 1 < size()) {
    Script cut = best_;
    cut.operations.resize(*step + 1);
    offer(std::move(cut));
  }
  return true;
}

bool Gate::offer(Script candidate) {
  return open() && complexity_of(candidate) < complexity_ &&
         accept_if_failing(std::move(candidate));
}

bool Gate::offer_edit(std::size_t index, const std::function<void(Operation&)>& edit) {
  // Passes offer several edits of each operation, so an idle one must not cost a whole script.
  if (index >= size() || !open()) return false;
  Operation edited = best_.operations[index];
  edit(edited);
  normalise(edited);
  if (edited == best_.operations[index]) return false;
  Script candidate = best_;
  candidate.operations[index] = std::move(edited);
  return offer(std::move(candidate));
}

bool Gate::offer_if_no_longer(Script candidate) {
  return candidate.operations.size() <= size() && accept_if_failing(std::move(candidate));
}

}  // namespace tablefuzz::search
