#include "tablefuzz/findings/evidence.h"

#include <algorithm>
#include <iterator>

#include "tablefuzz/findings/finding.h"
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

// Whether the rule and symptom that name `failure` are among the violations of `other`.
bool symptom_shows_in(const Failure& failure, const Failure& other) {
  const Violation& first = failure.violations.front();
  return std::any_of(other.violations.begin(), other.violations.end(), [&](const Violation& each) {
    return each.rule == first.rule && each.symptom == first.symptom;
  });
}

bool share_a_symptom(const Failure& first, const Failure& second) {
  return symptom_shows_in(first, second) || symptom_shows_in(second, first);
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

// With `fuzz --keep-going --time 1 --seed 1`, 22 planted faults gave 34 findings, and would have
// given 45 with none of these rules. The number in the comment of each rule is how many there would
// have been without that one.
bool shows_one_cause(const Evidence& first, const Evidence& second, bool first_is_known) {
  // A simpler form of one script fails as the other does: 39.
  if (count_shared(first.identities, second.identities) != 0) return true;
  const Failure& one = first.failure;
  const Failure& other = second.failure;
  if (one.position.injected != other.position.injected) return false;
  // Both fail on one unusual key: 34, but with another seed only this joined two failures on -0.0.
  const bool same_key = first.special_key != Literal() && first.special_key == second.special_key;
  if (same_key && !first_is_known) return true;
  // Both run the same suspect code: 35. Two bugs in one rare function would share only some of it.
  if (count_shared(first.suspect, second.suspect) != 0 &&
      without(first.suspect, second.run).empty() && without(second.suspect, first.run).empty())
    return true;
  // The weaker rules below must not hide a second bug, whose script avoids the suspect code of the
  // first. This caution costs one duplicate: 33.
  const auto avoids_suspects = [](const Evidence& runner, const Evidence& suspected) {
    return !suspected.suspect.empty() && count_shared(runner.run, suspected.suspect) == 0;
  };
  if (avoids_suspects(first, second) || avoids_suspects(second, first)) return false;
  if (same_key) return true;
  if (!share_a_symptom(one, other)) return false;
  // Both crash on one line: 34, but the next rule cannot join these where there is no coverage.
  if (one.rule() == Rule::crash && other.rule() == Rule::crash &&
      has(one.violations.front().symptom, " at "))
    return true;
  // The failing steps run mostly the same code: 36.
  return 2 * count_shared(first.last_step, second.last_step) >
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

// Shrinks the script again, but now each step may change the symptom or the last change, though not
// both. Returns each other identity that it meets, with its edges. The edges of the scripts that
// pass are added to `passing`.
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

// Looks up all new edges at once, since a symbolizer is slow to start.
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
  // A try that crashes costs a new process, so a fatal failure gets only four.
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

  Evidence evidence{failure, {failure.identity()}, special_key_of(script, failure), places_of(run)};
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
