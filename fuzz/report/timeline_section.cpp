// libFuzzer's counts against the time of search.
#include <algorithm>
#include <cmath>

#include "tablefuzz/report/sections.h"

namespace tablefuzz::report {
namespace {

// In pixels.
constexpr double plot_left = 40;
constexpr double plot_right = 326;
constexpr double plot_top = 8;
constexpr double plot_bottom = 140;

// The time axis is logarithmic, since most coverage comes in the first seconds of even a long
// search.
double stretched(double seconds) { return std::log1p(std::max(seconds, 0.0) * 10); }

// The top of the axis is twice a round number, so that its middle is a round number too.
double axis_top(std::uint64_t most) {
  const double half = std::max(static_cast<double>(most) / 2, 1.0);
  const double unit = std::pow(10, std::floor(std::log10(half)));
  return 2 * unit * std::ceil(half / unit);
}

Html chart(const std::vector<CoverageSample>& samples, std::uint64_t CoverageSample::*count,
           const char* title) {
  std::uint64_t most = 0;
  for (const CoverageSample& sample : samples) most = std::max(most, sample.*count);
  const double top = axis_top(most);
  const double last = std::max(samples.back().seconds, 0.01);
  const auto x_of = [last](double seconds) {
    return plot_left + (plot_right - plot_left) * stretched(seconds) / stretched(last);
  };
  const auto y_of = [top](double value) {
    return plot_bottom - (plot_bottom - plot_top) * value / top;
  };

  Html axes;
  for (const double value : {0.0, top / 2, top}) {
    axes.add("<path class='rule' d='M{0} {2}H{1}'/><text class='y' x='{3}' y='{4}'>{5}</text>",
             {plot_left, plot_right, y_of(value), plot_left - 6, y_of(value) + 4,
              abridged(static_cast<std::uint64_t>(value))});
  }
  constexpr double label_width = 44;
  double free_from = 0;
  for (const double seconds : {0.0, 0.1, 1.0, 10.0, 60.0, 600.0, 3600.0, 36000.0, last}) {
    const double x = x_of(seconds);
    if (seconds != last && (x < free_from || x > plot_right - label_width)) continue;
    axes.add("<text x='{}' y='{}'>{}</text>", {x, plot_bottom + 16, duration_text(seconds)});
    free_from = x + label_width;
  }
  Html line = Html().add("M{} {}", {plot_left, plot_bottom});
  for (const CoverageSample& sample : samples)
    line.add("L{} {}", {x_of(sample.seconds), y_of(static_cast<double>(sample.*count))});
  return Html().add(
      "<figure class='card chart'><figcaption><b>{0}</b> {1}</figcaption>"
      "<svg viewBox='0 0 350 162' role='img' aria-label='{1} over time'>{2}"
      "<path class='area' d='{3}V{4}z'/><path class='line' d='{3}'/></svg></figure>",
      {grouped(samples.back().*count), title, axes, line, plot_bottom});
}

// When the search first had as many features as it ever had.
double last_gain(const std::vector<CoverageSample>& samples) {
  return std::max_element(samples.begin(), samples.end(),
                          [](const CoverageSample& left, const CoverageSample& right) {
                            return left.features < right.features;
                          })
      ->seconds;
}

}  // namespace

Html timeline_section(const Tally& tally) {
  const std::vector<CoverageSample>& samples = tally.timeline;
  if (samples.empty()) {
    return nothing_to_show(
        "None was recorded. It comes from libFuzzer, which neither check nor --lua uses.");
  }
  return Html().add(
      "<p class='lead'>The last new feature came after {} of {} of search. A feature is an edge "
      "with a rough count of its runs, or a table state. The time axis is logarithmic.</p>"
      "<div class='charts'>{}{}{}</div>",
      {duration_text(last_gain(samples)), duration_text(tally.search_seconds),
       chart(samples, &CoverageSample::edges, "edges"),
       chart(samples, &CoverageSample::features, "features"),
       chart(samples, &CoverageSample::inputs, "inputs kept")});
}

}  // namespace tablefuzz::report
