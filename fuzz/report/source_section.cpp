// Each source file's share of lines run, and the lines that were not.
#include <fstream>

#include "tablefuzz/report/sections.h"

namespace tablefuzz::report {
namespace {

constexpr std::size_t most_files = 60;
constexpr std::size_t most_lines_in_a_file = 1000;
constexpr std::size_t most_lines_in_all = 8000;
constexpr std::size_t most_source_line_bytes = 200;
constexpr std::size_t context_lines = 2;

// The file's name as an #include would give it, or else its path from the current folder.
std::string short_name(const std::filesystem::path& file) {
  const std::string path = file.lexically_normal();
  for (const std::string_view root : {"/include/", "/share/tablefuzz/subjects/"}) {
    if (const std::size_t at = path.rfind(root); at != std::string::npos)
      return path.substr(at + root.size());
  }
  const std::string here = std::filesystem::current_path() / "";
  return path.starts_with(here) ? path.substr(here.size()) : path;
}

bool is_near_a_miss(const SourceFile& file, std::size_t number) {
  for (auto line = file.runs.lower_bound(number - std::min(number, context_lines));
       line != file.runs.end() && line->first <= number + context_lines; ++line) {
    if (line->second == 0) return true;
  }
  return false;
}

// The lines of the file that were not run. At most `lines_left` are shown, and that count is
// reduced by as many.
Html missed_lines(const SourceFile& file, std::size_t& lines_left) {
  std::ifstream source(file.path);
  if (!source) return nothing_to_show("The file can no longer be read.");
  Html rows;
  std::size_t shown = 0;
  std::size_t last_shown = 0;
  std::string text;
  for (std::size_t number = 1; std::getline(source, text); ++number) {
    if (!is_near_a_miss(file, number)) continue;
    if (lines_left == 0 || shown == most_lines_in_a_file) {
      rows.add("<tr class='break'><td colspan='3'>Lines from {} on are not shown.</td></tr>",
               {number});
      break;
    }
    if (shown != 0 && number != last_shown + 1)
      rows.add("<tr class='break'><td colspan='3'></td></tr>");
    const auto line = file.runs.find(number);
    const bool has_code = line != file.runs.end();
    rows.add(has_code && line->second == 0 ? "<tr class='missed'>" : "<tr>");
    rows.add(
        "<td>{}</td><td>{}</td><td>{}</td></tr>\n",
        {number, has_code ? abridged(line->second) : "", clipped(text, most_source_line_bytes)});
    last_shown = number;
    ++shown;
    --lines_left;
  }
  return Html().add("<div class='scroll'><table class='source'>{}</table></div>", {rows});
}

Html file_entry(const SourceFile& file, std::size_t& lines_left) {
  const bool first_to_show_lines = lines_left == most_lines_in_all;
  const std::size_t covered = file.covered();
  const std::size_t lines = file.runs.size();
  return Html().add(
      "<details class='file'{5}><summary><code>{0}</code><small>{1} of {2}</small>"
      "<span class='bar'><i style='width:{3}'></i></span><b>{3}</b></summary>{4}</details>\n",
      {short_name(file.path), grouped(covered), counted(lines, "line"),
       percent_text(covered, lines),
       covered == lines ? nothing_to_show("Every line ran.") : missed_lines(file, lines_left),
       first_to_show_lines && covered != lines ? " open" : ""});
}

}  // namespace

Html source_section(const SourceCoverage& coverage) {
  if (coverage.files.empty()) return nothing_to_show("Not measured. " + coverage.why_none);
  Html files;
  std::size_t lines_left = most_lines_in_all;
  for (std::size_t index = 0; index < std::min(coverage.files.size(), most_files); ++index)
    files += file_entry(coverage.files[index], lines_left);
  if (coverage.files.size() > most_files)
    files += nothing_to_show(counted(coverage.files.size() - most_files, "more file") + '.');

  Html left_out;
  if (coverage.scripts_counted < coverage.scripts_given) {
    left_out.add(" {} more crashed, hung, could not be read or did not fit in the time.",
                 {grouped(coverage.scripts_given - coverage.scripts_counted)});
  }
  return Html().add(
      "<p class='lead'>{} of {} ran under {}, as llvm-cov counts them.{} Open a file for the "
      "lines that did not. A template that is never instantiated has no lines to count.</p>"
      "<div class='card'>{}</div>",
      {grouped(coverage.covered()), counted(coverage.lines(), "line"),
       counted(coverage.scripts_counted, "saved script"), left_out, files});
}

}  // namespace tablefuzz::report
