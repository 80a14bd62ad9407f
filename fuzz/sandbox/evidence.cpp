#include "tablefuzz/sandbox/evidence.h"

#include <algorithm>
#include <iterator>

#include "tablefuzz/sandbox/finding.h"
#include "tablefuzz/sandbox/text.h"
#include "tablefuzz/search/generate/mutator.h"
#include "tablefuzz/search/work.h"

namespace tablefuzz {
namespace {

std::size_t count_shared(const std::set<std::string>& first, const std::set<std::string>& second) {
  return std::count_if(first.begin(), first.end(),
                       [&](const std::string& each) { return second.contains(each); });
}

Places without(Places places, const Places& others) {
  for (const std::string& other : others) places.erase(other);
  return places;
}

// Whether `failure` is named after a rule that `other` breaks too, and in the same way.
bool symptom_shows_in(const Failure& failure, const Failure& other) {
  const Violation& first = failure.violations.front();
  return std::any_of(other.violations.begin(), other.violations.end(), [&](const Violation& each) {
    return each.rule == first.rule && each.symptom == first.symptom;
  });
}

bool share_a_symptom(const Failure& first, const Failure& second) {
  return symptom_shows_in(first, second) || symptom_shows_in(second, first);
}

// Nearly every script makes these changes, so two failures that follow one may well be two bugs.
bool is_common(Change change) {
  return change == Change::none || change == Change::insert || change == Change::overwrite ||
         change == Change::erase;
}

bool differ_only_in_keys(const Script& first, const Script& second) {
  const auto same = [](auto part) {
    return
        [part](const Operation& left, const Operation& right) { return left.*part == right.*part; };
  };
  const std::vector<Operation>& left = first.operations;
  const std::vector<Operation>& right = second.operations;
  return std::equal(left.begin(), left.end(), right.begin(), right.end(), same(&Operation::verb)) &&
         !std::equal(left.begin(), left.end(), right.begin(), same(&Operation::key));
}

Literal special_key_of(const Script& script, const Failure& failure) {
  constexpr std::int64_t most_ordinary = 100;
  if (failure.position.step >= script.operations.size()) return {};
  const Literal& key = script.operations[failure.position.step].key;
  const bool is_ordinary = key.view().kind() == Kind::integer && key.view().as_integer() > 0 &&
                           key.view().as_integer() <= most_ordinary;
  return is_ordinary ? Literal() : key;
}

}  // namespace

bool shows_one_cause(const Evidence& first, const Evidence& second, bool first_is_known) {
  if (count_shared(first.identities, second.identities) != 0) return true;
  const Failure& one = first.failure;
  const Failure& other = second.failure;
  if (one.position.injected != other.position.injected) return false;
  const bool both_crash = one.rule() == Rule::crash && other.rule() == Rule::crash;
  // A table that one call has broken may crash anywhere afterwards.
  const bool scripts_are_alike =
      (first.special_key != Literal() && first.special_key == second.special_key) ||
      (both_crash && count_shared(first.rare_verbs, second.rare_verbs) != 0);
  if (scripts_are_alike && !first_is_known) return true;
  // Two bugs in one rare function share some such code, but not all of it.
  if (count_shared(first.suspect, second.suspect) != 0 &&
      without(first.suspect, second.run).empty() && without(second.suspect, first.run).empty())
    return true;
  const auto avoids_suspects = [](const Evidence& runner, const Evidence& suspected) {
    return !suspected.suspect.empty() && count_shared(runner.run, suspected.suspect) == 0;
  };
  if (avoids_suspects(first, second) || avoids_suspects(second, first)) return false;
  if (scripts_are_alike) return true;

  const bool same_symptom = share_a_symptom(one, other);
  if (both_crash && same_symptom && has(one.violations.front().symptom, " at ")) return true;
  const Change change = one.position.change;
  const bool same_rare_change = change == other.position.change && !is_common(change);
  return (same_symptom || same_rare_change) &&
         2 * count_shared(first.last_step, second.last_step) >
             std::min(first.last_step.size(), second.last_step.size());
}

auto EvidenceGatherer::try_script(const Script& script)
    -> std::pair<std::optional<Failure>, Edges> {
  if (edge_count() == 0) return {backend_->judge(script, TimeLimit::brief).failure, {}};
  auto [result, features] = backend_->cover(script, TimeLimit::brief);
  const std::vector<std::uint32_t> edges = edges_among(features);
  std::copy_if(edges.begin(), edges.end(), std::inserter(unplaced_, unplaced_.end()),
               [this](std::uint32_t edge) { return !places_.contains(edge); });
  return {result.failure, {edges.begin(), edges.end()}};
}

void EvidenceGatherer::try_random_scripts() {
  constexpr std::uint64_t scripts = 150;
  constexpr int most_fatal = 10;
  GeneratorOptions options = generator_options_for(backend_->plan());
  options.most_bulk = 40;
  options.verbs.remove({Verb::cost_churn, Verb::cost_reinsert, Verb::cost_memory});
  Mutator mutator(options);
  ordinary_.emplace();
  int fatal = 0;
  for (std::uint64_t seed = 0; seed < scripts && fatal < most_fatal && edge_count() != 0; ++seed) {
    auto [failure, edges] = try_script(mutator.generate(seed));
    if (!failure) ordinary_->merge(edges);
    fatal += failure && is_fatal(*failure) ? 1 : 0;
  }
}

// Shrinks the script again. Each step may now alter the symptom or the last change, but not both.
// Returns each other identity with its edges, and adds those of the scripts that passed.
auto EvidenceGatherer::try_simpler_scripts(const Script& script, const Failure& failure,
                                           Edges& passing)
    -> std::vector<std::pair<std::string, Edges>> {
  constexpr std::int64_t least_work = 1000;
  std::int64_t work_left = 600 * least_work;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  std::vector<std::pair<std::string, Edges>> met;
  std::pair<Script, Failure> latest{script, failure};
  const auto fails_at = [&](const Script& candidate) -> std::optional<std::size_t> {
    auto [seen, edges] = try_script(candidate);
    work_left -=
        std::max(estimate_work(candidate), least_work * (seen && is_fatal(*seen) ? 10 : 1));
    if (!seen) {
      passing.merge(edges);
      return std::nullopt;
    }
    const Position& before = latest.second.position;
    if (seen->identity() != latest.second.identity()) {
      // Another key may well meet another bug.
      if (seen->position.injected != before.injected ||
          differ_only_in_keys(candidate, latest.first) ||
          (seen->position.change != before.change && !share_a_symptom(*seen, latest.second)))
        return std::nullopt;
    }
    if (seen->identity() != failure.identity())
      met.emplace_back(seen->identity(), std::move(edges));
    latest = {candidate, *seen};
    return seen->position.step;
  };
  shrink_under(
      backend_->plan(), script,
      {.fails_at = fails_at,
       .may_go_on = [&] { return work_left > 0 && std::chrono::steady_clock::now() < deadline; },
       .may_vary = [](std::size_t) { return false; }});
  return met;
}

// All at once, since a symbolizer is slow to start.
void EvidenceGatherer::look_up_places() {
  const std::vector<std::uint32_t> edges(unplaced_.begin(), unplaced_.end());
  const std::vector<std::string> places = backend_->places_of(edges);
  for (std::size_t index = 0; index < edges.size(); ++index) places_[edges[index]] = places[index];
  unplaced_.clear();
}

Places EvidenceGatherer::places_of(const Edges& edges) const {
  Places places;
  for (const std::uint32_t edge : edges) places.insert(places_.at(edge));
  places.erase("");
  return places;
}

auto EvidenceGatherer::edges_of(const Script& script, const Failure& failure) -> Edges {
  constexpr std::size_t most_tries = 48;
  if (edge_count() == 0 || estimate_work(script) > work_bounds.back()) return {};
  if (!ordinary_) try_random_scripts();
  if (passing_.empty()) passing_ = ordinary_.value();
  auto [seen, edges] = try_script(script);
  if (!seen || seen->identity() != failure.identity()) return {};
  // Each try that still ends its process is slow.
  const std::size_t size = script.operations.size();
  const std::size_t tries = std::min(size, is_fatal(failure) ? 4 : most_tries);
  for (std::size_t back = 1; back <= tries; ++back) {
    if (std::includes(passing_.begin(), passing_.end(), edges.begin(), edges.end())) break;
    Script shorter = script;
    shorter.operations.erase(shorter.operations.end() - static_cast<std::ptrdiff_t>(back));
    if (auto [failed, taken] = try_script(shorter); !failed) passing_.merge(taken);
  }
  return edges;
}

CodeSays EvidenceGatherer::compare(const Edges& earlier, const Edges& later) {
  const auto is_innocent = [this](const Edges& edges) {
    return std::includes(passing_.begin(), passing_.end(), edges.begin(), edges.end());
  };
  if (earlier.empty() || later.empty() || (is_innocent(earlier) && is_innocent(later)))
    return CodeSays::nothing;
  look_up_places();
  const Places innocent = places_of(passing_);
  const Places earliers = without(places_of(earlier), innocent);
  const Places laters = without(places_of(later), innocent);
  if (earliers == laters) return earliers.empty() ? CodeSays::nothing : CodeSays::one_cause;
  if (laters.empty()) return CodeSays::only_earlier_has_own_code;
  if (earliers.empty()) return CodeSays::only_later_has_own_code;
  return count_shared(earliers, laters) == 0 ? CodeSays::two_causes : CodeSays::nothing;
}

Evidence EvidenceGatherer::gather(const Script& script, const Failure& failure) {
  if (!ordinary_) try_random_scripts();
  Edges passing = *ordinary_;
  const auto simpler = try_simpler_scripts(script, failure, passing);
  const Edges run = try_script(script).second;
  Script start = script;
  if (!start.operations.empty())
    start.operations.resize(std::min(failure.position.step, start.operations.size() - 1));
  const Edges run_before = try_script(start).second;
  look_up_places();

  Evidence evidence{
      failure, {failure.identity()}, special_key_of(script, failure), {}, places_of(run)};
  for (const Operation& operation : start.operations) {
    const VerbInfo& verb = info(operation.verb);
    // A resize is often only the shortest way to a large table.
    if (!is_common(verb.change) && verb.change != Change::resize)
      evidence.rare_verbs.emplace(verb.name);
  }
  const Places innocent = places_of(passing);
  evidence.last_step = without(evidence.run, places_of(run_before));
  evidence.suspect = without(evidence.run, innocent);
  for (const auto& [identity, edges] : simpler) {
    if (without(without(places_of(edges), evidence.run), innocent).empty())
      evidence.identities.insert(identity);
  }
  return evidence;
}

}  // namespace tablefuzz
