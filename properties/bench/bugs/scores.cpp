#include "scores.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <nlohmann/json.hpp>
#include <set>

#include "contenders.h"

namespace bench {
namespace {

using faults::FaultInfo;
using Json = nlohmann::ordered_json;
using Filter = std::function<bool(const FaultInfo&)>;

// One contender on some faults. A search that finds nothing counts as taking for ever.
struct Score {
  std::size_t faults = 0;
  std::size_t faults_always_found = 0;
  std::size_t searches = 0;
  std::size_t found = 0;
  double median_seconds = HUGE_VAL;
  double worst_seconds = HUGE_VAL;
  double mean_seconds = NAN;   // geometric, with a miss counted as the time limit
  double mean_findings = NAN;  // in the searches that had any
  double median_reproducer = NAN;
  double longest_reproducer = NAN;
};

bool found_in_time(const Trial& trial, const Results& results) {
  return trial.report.found() && trial.report.search_seconds <= results.time_limit;
}

Score score_of(const Results& results, const std::string& contender, const Filter& wanted) {
  std::set<const FaultInfo*> tried;
  std::set<const FaultInfo*> missed;
  std::vector<double> seconds;
  std::vector<double> lengths;
  double log_seconds = 0;
  double findings = 0;
  for (const Trial& trial : results.trials) {
    if (trial.contender != contender || !wanted(*trial.fault)) continue;
    tried.insert(trial.fault);
    if (found_in_time(trial, results)) {
      seconds.push_back(trial.report.search_seconds);
      lengths.push_back(static_cast<double>(trial.report.reproducer));
      findings += static_cast<double>(trial.report.findings);
    } else {
      seconds.push_back(HUGE_VAL);
      missed.insert(trial.fault);
    }
    log_seconds += std::log(
        std::clamp(seconds.back(), std::min(1e-3, results.time_limit), results.time_limit));
  }
  Score score{tried.size(), tried.size() - missed.size(), seconds.size(), lengths.size()};
  if (!seconds.empty())
    score.mean_seconds = std::exp(log_seconds / static_cast<double>(seconds.size()));
  if (!lengths.empty() && results.keep_going)
    score.mean_findings = findings / static_cast<double>(lengths.size());
  if (!lengths.empty()) {
    score.median_seconds = median(seconds);
    score.worst_seconds = *std::max_element(seconds.begin(), seconds.end());
  }
  if (!lengths.empty() && !results.search_only) {
    score.median_reproducer = median(lengths);
    score.longest_reproducer = *std::max_element(lengths.begin(), lengths.end());
  }
  return score;
}

Filter only(const FaultInfo* fault) {
  return [fault](const FaultInfo& each) { return &each == fault; };
}

struct Group {
  std::string name;
  Filter filter;
};

std::vector<Group> groups_in(const Results& results) {
  std::vector<Group> groups{
      {"all", [](const FaultInfo&) { return true; }},
      {"needing_no_option", [](const FaultInfo& fault) { return fault.options.empty(); }},
      {"expressible", [](const FaultInfo& fault) { return fault.baselines_lack.empty(); }},
      {"beyond_baselines", [](const FaultInfo& fault) { return !fault.baselines_lack.empty(); }}};
  // A group of none of the faults, or of all, would add nothing.
  std::erase_if(groups, [&](const Group& group) {
    const auto count =
        std::count_if(results.faults.begin(), results.faults.end(),
                      [&group](const FaultInfo* fault) { return group.filter(*fault); });
    return count == 0 || (count == std::ssize(results.faults) && group.name != "all");
  });
  return groups;
}

// The worst time is finite only if every search succeeded.
bool meets_targets(const Score& score) {
  return std::isfinite(score.worst_seconds) && score.worst_seconds <= 10 &&
         score.median_seconds < 0.1 && score.median_reproducer <= 5 &&
         score.longest_reproducer <= 12;
}

std::string cell(double number, int decimals) {
  return std::isfinite(number) ? fmt::format("{:.{}f}", number, decimals) : "-";
}

std::string cells(const Score& score) {
  return fmt::format("{:>9} {:>6} {:>6} {:>4} {:>4}",
                     fmt::format("{}/{}", score.found, score.searches),
                     cell(score.median_seconds, 3), cell(score.worst_seconds, 3),
                     cell(score.median_reproducer, 0), cell(score.longest_reproducer, 0));
}

// What is not finite becomes null.
Json json_of(const Score& score) {
  return {{"found", score.found},
          {"searches", score.searches},
          {"median_seconds", score.median_seconds},
          {"worst_seconds", score.worst_seconds},
          {"mean_seconds", score.mean_seconds},
          {"mean_findings", score.mean_findings},
          {"median_reproducer", score.median_reproducer},
          {"longest_reproducer", score.longest_reproducer}};
}

}  // namespace

void print_table(const Results& results) {
  constexpr const char* heads = "    found median  worst  ops most";
  fmt::print("{:42}", "");
  for (const std::string& contender : results.contenders) fmt::print(" | {:>33}", contender);
  fmt::print("\n{:42}", "fault (* beyond the baselines)");
  for (std::size_t count = results.contenders.size(); count > 0; --count)
    fmt::print(" | {}", heads);
  for (const FaultInfo* fault : results.faults) {
    fmt::print("\n{:8}{:34}", name_of(fault->design),
               fmt::format("{}{}", fault->name, fault->baselines_lack.empty() ? "" : "*"));
    for (const std::string& contender : results.contenders)
      fmt::print(" | {}", cells(score_of(results, contender, only(fault))));
  }

  fmt::print("\n\n{:18} {:15} {:>13} {}   mean findings  targets\n", "faults", "contender",
             "on every seed", heads);
  for (const Group& group : groups_in(results)) {
    for (const std::string& contender : results.contenders) {
      const Score score = score_of(results, contender, group.filter);
      fmt::print("{:18} {:15} {:>13} {} {:>6} {:>8}  {}\n", group.name, contender,
                 fmt::format("{}/{}", score.faults_always_found, score.faults), cells(score),
                 cell(score.mean_seconds, 3), cell(score.mean_findings, 2),
                 meets_targets(score) ? "met" : "missed");
    }
  }
  fmt::print(
      "\nmedian, worst: seconds of search, or - if not found in {} s.\n"
      "ops, most: operations in the median and in the longest reproducer.\n"
      "mean: geometric, of the seconds, with a miss counted as the limit.\n"
      "findings: their mean number for a fault that was found, with --keep-going.\n"
      "targets: all found within 10 s, median under 0.1 s, ops at most 5, most at most 12.\n",
      results.time_limit);
}

void print_json(const Results& results) {
  Json object{{"time_limit", results.time_limit}};
  for (const Group& group : groups_in(results)) {
    for (const std::string& contender : results.contenders) {
      const Score score = score_of(results, contender, group.filter);
      Json& total = object["totals"][group.name][contender] = json_of(score);
      total["faults"] = score.faults;
      total["faults_always_found"] = score.faults_always_found;
      total["meets_targets"] = meets_targets(score);
    }
  }
  for (const FaultInfo* fault : results.faults) {
    Json row{{"name", fault->name},
             {"design", name_of(fault->design)},
             {"options", fault->options},
             {"baselines_lack", fault->baselines_lack}};
    for (const std::string& contender : results.contenders)
      row["contenders"][contender] = json_of(score_of(results, contender, only(fault)));
    object["faults"].push_back(row);
  }
  fmt::print("{}\n", object.dump(2));
}

}  // namespace bench
