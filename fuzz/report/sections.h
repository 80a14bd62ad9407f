// The contents of the page's sections.
#pragma once

#include "tablefuzz/report/report.h"

namespace tablefuzz::report {

Html findings_section(const Report& report);
Html sample_section(const Pictured& sample);
Html timeline_section(const Tally& tally);
Html grid_section(const Report& report);
Html source_section(const SourceCoverage& coverage);
Html slips_section(const mutate::Slips& slips);

// In place of what a section would have shown.
inline Html nothing_to_show(const Html& reason) {
  return Html().add("<p class='empty'>{}</p>", {reason});
}

// Rounded down, so that 100% means all.
inline std::string percent_text(std::size_t part, std::size_t whole) {
  return std::to_string(100 * part / whole) + '%';
}

}  // namespace tablefuzz::report
