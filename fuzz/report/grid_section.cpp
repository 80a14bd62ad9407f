// Table states against operations.
#include <algorithm>
#include <cmath>

#include "tablefuzz/report/sections.h"

namespace tablefuzz::report {
namespace {

constexpr int hottest = 6;

// One shade for each power of ten.
int heat_of(std::uint64_t count) {
  return std::min(hottest, 1 + static_cast<int>(std::log10(static_cast<double>(count))));
}

// The subject's contract, or an empty one if the subject was not run, with every verb that the
// campaign ran.
Contract contract_as_run(const Report& report) {
  Contract contract = report.contract.value_or(Contract{});
  for (const auto& row : report.tally.grid) {
    for (const VerbInfo& verb : all_verbs()) {
      if (row[static_cast<std::size_t>(verb.verb)] != 0) contract.verbs.add(verb.verb);
    }
  }
  return contract;
}

Html gap_list(const std::vector<std::string>& gaps, bool verbs_known) {
  if (gaps.empty()) {
    return Html().add(
        "<p class='gaps'><span class='badge good'>All reached</span> Every state that can be seen "
        "was reached{}.</p>",
        {verbs_known ? ", and every operation ran" : ""});
  }
  Html list;
  for (const std::string& gap : gaps) list.add(" <span class='chip'>{}</span>", {gap});
  return Html().add("<p class='gaps'><span class='badge unsure'>Never reached</span>{}</p>",
                    {list});
}

Html heat_legend() {
  Html items = Html().add("<li><i></i>never</li>");
  std::uint64_t least = 1;
  for (int heat = 1; heat <= hottest; ++heat, least *= 10)
    items.add("<li><i class='heat{}'></i>{}+</li>", {heat, grouped(least)});
  return Html().add("<ul class='legend'>{}</ul>", {items});
}

}  // namespace

Html grid_section(const Report& report) {
  const StateGrid& grid = report.tally.grid;
  if (grid == StateGrid{}) {
    return nothing_to_show(
        "None was recorded. States are counted during a search, and cannot be seen through --lua.");
  }
  const Contract contract = contract_as_run(report);
  const std::vector<std::string> gaps = never_reached(grid, contract);
  const auto is_gap = [&gaps](const std::string& name) {
    return std::find(gaps.begin(), gaps.end(), name) != gaps.end();
  };

  std::vector<const VerbInfo*> columns;
  Html heads;
  for (const VerbInfo& verb : all_verbs()) {
    if (!contract.verbs.has(verb.verb) || verb.family == Family::fault) continue;
    columns.push_back(&verb);
    heads.add("<th scope='col' class='{}'><span>{}</span></th>",
              {is_gap("the operation " + std::string(verb.name)) ? "gap" : "", verb.name});
  }
  Html rows;
  for (std::size_t row = 0; row < state_count; ++row) {
    const std::string state(name_of(static_cast<State>(row)));
    // Otherwise the subject cannot be in the state, or does not show it.
    if (grid[row] == StateGrid::value_type{} && !is_gap(state)) continue;
    rows.add("<tr class='{}'><th scope='row'>{}</th>", {is_gap(state) ? "gap" : "", state});
    for (const VerbInfo* verb : columns) {
      const std::uint64_t count = grid[row][static_cast<std::size_t>(verb->verb)];
      if (count == 0) {
        rows.add("<td title='{}, {}: never'></td>", {verb->name, state});
      } else {
        rows.add("<td class='heat{}' title='{}, {}: {}'>{}</td>",
                 {heat_of(count), verb->name, state, grouped(count), abridged(count)});
      }
    }
    rows.add("</tr>\n");
  }
  constexpr std::size_t most_roomy_columns = 30;
  return Html().add(
      "<p class='lead'>How many operations of each kind ran in each state. Some pairs cannot "
      "happen: a lookup causes no growth.</p><div class='card'>{}<div class='scroll'>"
      "<table class='grid{}'><tr><td></td>{}</tr>\n{}</table></div>{}</div>",
      {gap_list(gaps, report.contract.has_value()),
       columns.size() > most_roomy_columns ? " tight" : "", heads, rows, heat_legend()});
}

}  // namespace tablefuzz::report
