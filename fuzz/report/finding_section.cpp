// Each finding: its script beside the pictures, what went wrong, and how to see it again.
#include "tablefuzz/report/sections.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz::report {
namespace {

constexpr std::size_t most_line_bytes = 300;
constexpr std::size_t most_log_bytes = 12'000;

Html violation_list(const Failure& failure) {
  Html list;
  for (const Violation& violation : failure.violations) {
    list.add(
        "<dl class='violation'><dt>rule</dt><dd><b>{}</b> ({})</dd><dt>expected</dt>"
        "<dd class='expected'>{}</dd><dt>got</dt><dd class='got'>{}</dd></dl>",
        {std::string(name_of(violation.rule)), clipped(violation.symptom, most_line_bytes),
         clipped(violation.expected, most_line_bytes), clipped(violation.got, most_line_bytes)});
  }
  return Html().add("<div class='violations'>{}</div>", {list});
}

// The style sheet hides an item whose class is in none of the pictures.
Html picture_legend() {
  Html items;
  for (const auto& [name, meaning] : {std::pair("added", "added"),
                                      {"overwritten", "overwritten"},
                                      {"moved", "moved"},
                                      {"emptied", "removed"},
                                      {"cleared", "cleared, key kept"},
                                      {"asked", "the operation's key"},
                                      {"repeated", "key held twice"},
                                      {"chain", "next in the chain"},
                                      {"probe", "from the slot that a key hashes to"}}) {
    items.add("<li class='{}'><i></i>{}</li>", {name, meaning});
  }
  return Html().add("<ul class='legend'>{}</ul>", {items});
}

Html step_list(const Pictured& pictured, const std::optional<Failure>& failure) {
  const std::vector<Operation>& operations = pictured.script.operations;
  const auto [first, end] = shown_steps(pictured.script, failure);
  Html steps;
  const auto remark = [&steps](const std::string& text) {
    steps.add("<li class='remark'><code>{}</code></li>", {text});
  };
  std::string settings = to_text(Script{pictured.script.settings, {}});
  settings.pop_back();
  remark(settings);
  if (first > 0) remark("# " + counted(first, "earlier operation") + " not shown");
  for (std::size_t step = first; step < end; ++step) {
    const bool fails = failure && failure->position.step == step;
    const auto picture = pictured.pictures.find(step);
    steps.add("<li{} data-step='{}'><code>{}</code><div class='slots'>{}</div>{}</li>",
              {Html::trusted(fails ? " class='fails'" : ""), step + 1,
               clipped(to_text(operations[step]), most_line_bytes),
               picture == pictured.pictures.end() ? Html() : picture->second,
               fails ? violation_list(*failure) : Html()});
  }
  if (end < operations.size())
    remark("# " + counted(operations.size() - end, "later operation") + " not shown");
  if (failure && failure->position.step >= operations.size()) {
    steps.add("<li class='fails'><code># as the tables are destroyed</code>{}</li>",
              {violation_list(*failure)});
  }
  if (pictured.pictures.empty()) return Html().add("<ol class='steps'>{}</ol>", {steps});
  return Html().add("<ol class='steps pictured'>{}</ol>{}", {steps, picture_legend()});
}

Html remarks_on(const SavedFinding& finding, const Report& report) {
  Html remarks;
  const auto remark = [&remarks](const char* pattern, std::initializer_list<Html> parts = {}) {
    remarks.add("<p>{}</p>", {Html().add(pattern, parts)});
  };
  if (!finding.reason.empty()) remark("{}", {clipped(finding.reason, most_line_bytes)});
  if (finding.status == Status::fixed) {
    remark("It now passes on <b>{}</b>. Keep the script as a regression test.", {report.subject});
  }
  if (finding.status == Status::known)
    remark("It is listed under --known, as <code>{}</code>.", {finding.known_as.string()});
  if (finding.status == Status::accepted)
    remark("Its habit, <code>{}</code>, is accepted.", {finding.origin.habit});
  if (finding.status == Status::difference) {
    remark("Some tables do this on purpose. If that is by design here: <code>{}</code>",
           {finding.accept});
  }
  if (!finding.minimised) remark("The campaign has not finished minimising it.");
  if (!finding.failure) return remarks;
  if (!finding.origin.identity.empty() && finding.origin.identity != finding.failure->identity())
    remark("It was saved as “{}”.", {finding.origin.identity});
  for (const std::string& identity : finding.also) remark("It also shows as “{}”.", {identity});
  if (finding.failure->position.injected) remark("It needs an injected failure.");
  if (!finding.reproduction.steady()) {
    remark("It does not always reproduce: it failed in {} of {} runs.",
           {finding.reproduction.failures, finding.reproduction.tries});
  }
  return remarks;
}

Html finding_card(const SavedFinding& finding, const Report& report) {
  constexpr std::array badges{"Bug",       "Difference", "Not rechecked", "Unreadable",
                              "Known bug", "Accepted",   "Fixed"};
  constexpr std::array tones{"bad", "differs", "unsure", "unsure", "known", "known", "good"};
  const auto status = static_cast<std::size_t>(finding.status);
  const std::optional<Failure>& failure = finding.failure;
  const std::size_t size = finding.pictured.script.operations.size();

  std::string title = failure ? failure->identity() : finding.origin.identity;
  if (finding.status == Status::difference) title = finding.difference;
  if (title.empty()) title = finding.file.filename();
  std::string length = finding.status == Status::unreadable ? "" : counted(size, "operation");
  if (failure && failure->position.step < size)
    length = "at step " + grouped(failure->position.step + 1) + " of " + grouped(size);

  Html body = remarks_on(finding, report);
  if (finding.status != Status::unreadable) body += step_list(finding.pictured, failure);
  if (!finding.calls.empty()) {
    body.add("<details class='log' open><summary>The calls</summary><pre>{}</pre></details>",
             {clipped(finding.calls, most_log_bytes)});
  }
  if (failure && !failure->log.empty()) {
    body.add("<details class='log' open><summary>Log</summary><pre>{}</pre></details>",
             {clipped(failure->log, most_log_bytes)});
  }
  if (finding.replay.empty()) {
    body.add("<p class='replay'>Script <code>{}</code></p>", {finding.file.string()});
  } else {
    body.add("<p class='replay'>Replay <code>{}</code></p>", {finding.replay});
  }
  return Html().add(
      "<details class='card finding {1}'{0}><summary><span class='badge {1}'>{2}</span><h3>{3}</h3>"
      "<small>{4}</small></summary>{5}</details>\n",
      {finding.status >= Status::known ? "" : " open", tones[status], badges[status],
       clipped(title, most_line_bytes), length, body});
}

}  // namespace

Html findings_section(const Report& report) {
  if (report.findings.empty()) return nothing_to_show("The folder holds no finding.");
  Html section;
  for (const SavedFinding& finding : report.findings) section += finding_card(finding, report);
  if (report.findings_left_out != 0) {
    section +=
        nothing_to_show("The folder holds " + counted(report.findings_left_out, "more finding") +
                        ". The replay command runs them all.");
  }
  return section;
}

Html sample_section(const Pictured& sample) {
  return Html().add(
      "<p class='lead'>The start of one input of the corpus, with the table after each step.</p>"
      "<div class='card'>{}</div>",
      {step_list(sample, std::nullopt)});
}

}  // namespace tablefuzz::report
