// The document: its summary, and the order of its sections.
#include "page_style.h"
#include "tablefuzz/report/sections.h"

namespace tablefuzz::report {
namespace {

Html verdict(const Report& report) {
  Html badges;
  const auto badge = [&](Status status, const char* tone, const char* words,
                         const char* plural = "") {
    if (const std::size_t count = report.count(status); count != 0)
      badges.add("<span class='badge {}'>{} {}{}</span>",
                 {tone, count, words, count == 1 ? "" : plural});
  };
  badge(Status::bug, "bad", "bug", "s");
  badge(Status::difference, "differs", "difference", "s");
  badge(Status::unchecked, "unsure", "not rechecked");
  badge(Status::unreadable, "unsure", "unreadable");
  badge(Status::known, "known", "known bug", "s");
  badge(Status::accepted, "known", "accepted");
  badge(Status::fixed, "good", "fixed");
  if (report.findings_left_out != 0)
    badges.add("<span class='badge unsure'>{} more</span>", {grouped(report.findings_left_out)});
  if (report.findings.empty() && report.tally.scripts != 0)
    badges.add("<span class='badge good'>Nothing found</span>");
  return badges;
}

Html figures(const Report& report) {
  const Tally& tally = report.tally;
  Html tiles;
  const auto tile = [&tiles](const std::string& figure, const std::string& label) {
    tiles.add("<li class='card'><b>{}</b>{}</li>", {figure, label});
  };
  if (!report.sources.files.empty()) {
    const SourceFile& header = report.sources.files.front();
    tile(percent_text(header.covered(), header.runs.size()),
         "of the lines of " + header.path.filename().string());
  }
  if (report.slips && report.slips->judged() != 0) {
    tile(percent_text(report.slips->count(mutate::Fate::caught), report.slips->judged()),
         "of planted slips caught");
  }
  if (tally.scripts != 0) {
    tile(duration_text(tally.search_seconds), "of search");
    tile(grouped(tally.scripts), "scripts run");
    tile(grouped(tally.operations), "operations checked");
  }
  if (!report.corpus.empty()) tile(grouped(report.corpus.size()), "inputs in the corpus");
  return Html().add("<ul class='tiles'>{}</ul>", {tiles});
}

Html notices(const Report& report) {
  Html list;
  if (!report.contract) {
    list.add(
        "<p class='notice'>This page holds only what the folder has saved, since a saved file "
        "never says what to compile or run. Give <code>report</code> the campaign&#39;s subject "
        "options (<code>--map</code> and <code>--include</code>, <code>--set</code>, "
        "<code>--adapter</code>, <code>--lua</code> or <code>--subject</code>) to run each finding "
        "again and add its failing step, expected and got, log and replay command, with source "
        "coverage and slot pictures where the subject allows them.</p>");
  }
  if (!report.never_called.empty()) {
    Html names;
    for (const std::string& name : report.never_called) names.add(" <code>{}</code>", {name});
    list.add("<p class='notice'>Public members that no script called:{}</p>", {names});
  }
  if (!report.latest_subject.empty() && report.latest_subject != report.subject) {
    list.add(
        "<p class='notice'>The latest campaign in this folder was on <b>{}</b>. Its findings "
        "are rechecked only by a report on that subject.</p>",
        {report.latest_subject});
  }
  return list;
}

}  // namespace

std::string render_page(const Report& report) {
  Html links;
  Html sections;
  const auto section = [&](const char* id, const char* title, const Html& contents) {
    links.add("<a href='#{}'>{}</a>", {id, title});
    sections.add("<section id='{}'><h2>{}</h2>\n{}</section>\n", {id, title, contents});
  };
  section("findings", "Findings", findings_section(report));
  if (report.sample) section("slots", "Slots and chains", sample_section(*report.sample));
  if (report.slips) section("slips", "Slips", slips_section(*report.slips));
  section("timeline", "Coverage over time", timeline_section(report.tally));
  section("states", "Table states", grid_section(report));
  section("source", "Source coverage", source_section(report.sources));

  constexpr std::size_t most_title_bytes = 200;
  const std::string title =
      report.subject.empty() ? "Saved findings" : clipped(report.subject, most_title_bytes);
  // The policy is a second guard: were markup ever to get in, it could neither run nor fetch.
  return Html()
      .add(
          "<!doctype html>\n<html lang='en'><head><meta charset='utf-8'>\n"
          "<meta http-equiv='Content-Security-Policy' "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
          "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
          "<title>{0} · tablefuzz report</title>\n<style>\n{1}</style></head><body>\n"
          "<nav><b>tablefuzz</b>{2}</nav>\n"
          "<main><header><h1>{0}</h1>{3}<p class='lead'>{4}</p>{5}{6}</header>\n"
          "{7}</main></body></html>\n",
          {title, Html::trusted(page_style), links, verdict(report),
           report.contract ? report.contract->summary : "", figures(report), notices(report),
           sections})
      .markup();
}

}  // namespace tablefuzz::report
