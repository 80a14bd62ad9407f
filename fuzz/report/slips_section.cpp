// The slips that `mutate` planted and no script caught, each under its line of the source.
#include <algorithm>
#include <fstream>
#include <sstream>

#include "tablefuzz/report/sections.h"

namespace tablefuzz::report {
namespace {

using mutate::Fate;
using mutate::Slip;
using Survivors = std::multimap<std::size_t, const Slip*>;  // by line

Html survivor_row(const Slip& slip, const Html& number) {
  return Html().add(
      "<tr class='slip'><td>{}</td><td><span class='badge {}'>{}</span> {}</td></tr>\n",
      {number, slip.survived_a_run() ? "bad" : "unsure",
       slip.survived_a_run() ? "run, no difference seen" : "never run", slip.change});
}

// The file's lines, or none if it is no longer as `mutate` read it. A folder may come from a
// stranger, and this keeps it from having any other file shown.
std::vector<std::string> lines_if_unchanged(const std::string& file, const std::string& version) {
  constexpr std::uintmax_t most_bytes = 16 << 20;
  std::error_code unreadable;
  if (std::filesystem::file_size(file, unreadable) > most_bytes) return {};
  std::stringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  if (mutate::file_version(text.str()) != version) return {};
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);)
    lines.push_back(line.substr(0, line.find('\r')));
  return lines;
}

Html marked_source(const std::vector<std::string>& lines, const Survivors& survivors) {
  constexpr std::size_t lines_around = 2;
  constexpr std::size_t most_shown_bytes = 200;
  Html rows;
  if (lines.empty()) {
    for (const auto& [number, slip] : survivors) rows += survivor_row(*slip, number);
  }
  std::size_t last_shown = 0;
  for (std::size_t number = 1; number <= lines.size(); ++number) {
    const auto near = survivors.lower_bound(number - std::min(number, lines_around));
    if (near == survivors.end() || near->first > number + lines_around) continue;
    if (last_shown != 0 && number != last_shown + 1)
      rows.add("<tr class='break'><td colspan='2'></td></tr>");
    last_shown = number;
    const auto [first, end] = survivors.equal_range(number);
    rows.add(first != end ? "<tr class='missed'>" : "<tr>");
    rows.add("<td>{}</td><td>{}</td></tr>\n",
             {number, clipped(lines[number - 1], most_shown_bytes)});
    for (auto each = first; each != end; ++each) rows += survivor_row(*each->second, "");
  }
  return Html().add(
      "{}<div class='scroll'><table class='source'>{}</table></div>",
      {lines.empty() ? nothing_to_show("The file has changed since. Run mutate again.") : Html(),
       rows});
}

}  // namespace

Html slips_section(const mutate::Slips& slips) {
  if (slips.judged() == 0) return nothing_to_show("No slip was planted.");
  Html files;
  bool is_first = true;
  for (const auto& [file, version] : slips.versions) {
    Survivors survivors;
    std::size_t caught = 0;
    for (const Slip& slip : slips.all) {
      if (slip.file != file) continue;
      if (slip.survived()) survivors.emplace(slip.line, &slip);
      caught += slip.fate == Fate::caught ? 1 : 0;
    }
    const std::size_t all = caught + survivors.size();
    if (all == 0) continue;
    files.add(
        "<details class='file'{5}><summary><code>{0}</code><small>{1} of {2}</small>"
        "<span class='bar'><i style='width:{3}'></i></span><b>{3}</b></summary>{4}</details>\n",
        {mutate::shown_path(file), grouped(caught), counted(all, "slip"), percent_text(caught, all),
         survivors.empty() ? nothing_to_show("Every slip was caught.")
                           : marked_source(lines_if_unchanged(file, version), survivors),
         is_first && !survivors.empty() ? " open" : ""});
    is_first = is_first && survivors.empty();
  }
  const std::size_t never_run = slips.count(Fate::never_run);
  return Html().add(
      "<p class='lead'>A brief search caught {} of {} that were planted in the source. Of the "
      "survivors, {} were never run, and {} were run but made no difference that was seen. Open a "
      "file for their lines.</p><div class='card'>{}</div>",
      {grouped(slips.count(Fate::caught)), counted(slips.judged(), "slip"), grouped(never_run),
       grouped(slips.survivors() - never_run), files});
}

}  // namespace tablefuzz::report
