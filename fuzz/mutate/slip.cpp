#include "tablefuzz/mutate/slip.h"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "tablefuzz/campaign/files.h"

namespace tablefuzz::mutate {
namespace {

using Json = nlohmann::ordered_json;

std::string dumped(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::size_t Slips::count(Fate fate) const {
  return std::count_if(all.begin(), all.end(),
                       [fate](const Slip& slip) { return slip.fate == fate; });
}

std::size_t Slips::survivors() const {
  return std::count_if(all.begin(), all.end(), [](const Slip& slip) { return slip.survived(); });
}

std::string file_version(std::string_view contents) { return digest(contents, 16); }

std::string shown_path(const std::string& file) {
  const std::string here = std::filesystem::current_path() / "";
  return file.starts_with(here) ? file.substr(here.size()) : file;
}

void save_slips(const std::filesystem::path& file, const Slips& slips) {
  // Row by row, since a tree of them all would take many times the memory of its text.
  std::string text = dumped({{"subject", slips.subject},
                             {"versions", slips.versions},
                             {"places", slips.places},
                             {"rejected", slips.rejected}});
  text.back() = ',';
  text += "\"slips\":[";
  for (const Slip& slip : slips.all) {
    text += &slip == slips.all.data() ? "\n" : ",\n";
    text += dumped({slip.file, slip.line, slip.column, slip.change, static_cast<int>(slip.fate)});
  }
  write_file(file, text + "]}\n");
}

std::optional<Slips> load_slips(const std::filesystem::path& file) {
  try {
    const Json json = Json::parse(std::ifstream(file));
    Slips slips{.subject = json.at("subject"),
                .places = json.at("places"),
                .rejected = json.at("rejected")};
    for (const auto& version : json.at("versions").items())
      slips.versions[version.key()] = version.value();
    for (const Json& row : json.at("slips")) {
      slips.all.push_back(
          {row.at(0), row.at(1), row.at(2), row.at(3), static_cast<Fate>(row.at(4).get<int>())});
    }
    return slips;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

std::string result_json(const Slips& slips) {
  Json survived = Json::array();
  for (const Slip& slip : slips.all) {
    if (!slip.survived()) continue;
    survived.push_back({{"file", shown_path(slip.file)},
                        {"line", slip.line},
                        {"column", slip.column},
                        {"change", slip.change},
                        {"run", slip.survived_a_run()},
                        {"changed_a_value", slip.fate == Fate::unnoticed}});
  }
  return dumped({{"subject", slips.subject},
                 {"mutants", slips.judged()},
                 {"caught", slips.count(Fate::caught)},
                 {"survived", std::move(survived)},
                 {"never_run", slips.count(Fate::never_run)},
                 {"left_out", slips.rejected + slips.count(Fate::misfit)},
                 {"unjudged", slips.count(Fate::unjudged)},
                 {"places", slips.places}});
}

}  // namespace tablefuzz::mutate
