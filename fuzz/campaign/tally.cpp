// campaign.json, version 1. States and verbs are kept by name, so later ones can be added.
#include <fstream>
#include <nlohmann/json.hpp>

#include "tablefuzz/campaign/files.h"
#include "tablefuzz/campaign/folder.h"

namespace tablefuzz {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CoverageSample, seconds, edges, features, inputs)

namespace {

using nlohmann::json;

constexpr int campaign_version = 1;
constexpr const char* campaign_file = "campaign.json";
constexpr const char* unnamed_key = "subjects_of_unnamed_findings";

std::runtime_error damaged(const std::filesystem::path& file) {
  return std::runtime_error(file.string() +
                            " is damaged; it holds only statistics, so it can be deleted");
}

json read_campaign(const std::filesystem::path& file) {
  if (!std::filesystem::exists(file))
    return {
        {"version", campaign_version}, {"subjects", json::object()}, {unnamed_key, json::array()}};
  json campaign = json::parse(std::ifstream(file), nullptr, false);
  if (!campaign.is_object() || !campaign["subjects"].is_object()) throw damaged(file);
  if (campaign["version"] != campaign_version) {
    throw std::runtime_error(file.string() + " is from a later release of tablefuzz");
  }
  // Without this key, all that ran here was run by version 0.1.0.
  if (!campaign.contains(unnamed_key)) {
    campaign[unnamed_key] = json::array();
    for (const auto& subject : campaign["subjects"].items())
      campaign[unnamed_key].push_back(subject.key());
  }
  return campaign;
}

template <class Visit>
void for_each_cell(const Visit& visit) {
  for (std::size_t row = 0; row < state_count; ++row) {
    for (const VerbInfo& verb : all_verbs()) {
      visit(row, static_cast<std::size_t>(verb.verb), std::string(name_of(static_cast<State>(row))),
            std::string(verb.name));
    }
  }
}

}  // namespace

void Tally::extend(const Tally& later) {
  constexpr std::size_t most_samples = 1000;
  for (CoverageSample sample : later.timeline) {
    sample.seconds += search_seconds;
    timeline.push_back(sample);
  }
  while (timeline.size() > most_samples) {
    // Every other one, and the last.
    std::size_t left = timeline.size();
    std::erase_if(timeline, [&left](const CoverageSample&) { return --left % 2 == 1; });
  }
  members_called.insert(later.members_called.begin(), later.members_called.end());
  scripts += later.scripts;
  operations += later.operations;
  cut_short += later.cut_short;
  search_seconds += later.search_seconds;
  for (std::size_t row = 0; row < state_count; ++row) {
    for (std::size_t column = 0; column < verb_count; ++column)
      grid[row][column] += later.grid[row][column];
  }
}

Tally Folder::tally(const std::string& subject) const try {
  const json saved =
      read_campaign(root_ / campaign_file)["subjects"].value(as_utf8(subject), json::object());
  Tally tally{saved.value("scripts", std::uint64_t{0}), saved.value("operations", std::uint64_t{0}),
              saved.value("cut_short", std::uint64_t{0}), saved.value("search_seconds", 0.0)};
  tally.timeline = saved.value("timeline", tally.timeline);
  tally.members_called = saved.value("members_called", tally.members_called);
  tally.differences = saved.value("differences", tally.differences);
  const json states = saved.value("states", json::object());
  for_each_cell(
      [&](std::size_t row, std::size_t column, const std::string& state, const std::string& verb) {
        if (states.contains(state))
          tally.grid[row][column] = states[state].value(verb, std::uint64_t{0});
      });
  return tally;
} catch (const json::exception&) {
  throw damaged(root_ / campaign_file);
}

void Folder::save(const std::string& subject, const Tally& tally) {
  json states = json::object();
  for_each_cell(
      [&](std::size_t row, std::size_t column, const std::string& state, const std::string& verb) {
        if (tally.grid[row][column] != 0) states[state][verb] = tally.grid[row][column];
      });
  json campaign = read_campaign(root_ / campaign_file);
  campaign["latest"] = as_utf8(subject);
  campaign["subjects"][as_utf8(subject)] = {
      {"scripts", tally.scripts},         {"operations", tally.operations},
      {"cut_short", tally.cut_short},     {"search_seconds", tally.search_seconds},
      {"timeline", tally.timeline},       {"states", states},
      {"differences", tally.differences}, {"members_called", tally.members_called}};
  write_file(root_ / campaign_file, campaign.dump() + '\n');
}

std::vector<std::string> Folder::subjects_of_unnamed_findings() const try {
  return read_campaign(root_ / campaign_file).at(unnamed_key);
} catch (const json::exception&) {
  throw damaged(root_ / campaign_file);
}

std::string Folder::latest_subject() const {
  const json campaign = read_campaign(root_ / campaign_file);
  if (!campaign.contains("latest")) throw std::runtime_error(root_.string() + " holds no campaign");
  return campaign["latest"];
}

}  // namespace tablefuzz
