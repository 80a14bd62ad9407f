file(READ page.css style)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.css)
file(CONFIGURE OUTPUT page_style.h @ONLY CONTENT [[
#pragma once
namespace tablefuzz::report {
inline constexpr char page_style[] = R"css(@style@)css";
}
]])

tablefuzz_library(
  report
  SOURCES finding_section.cpp gather.cpp grid_section.cpp html.cpp layouts.cpp page.cpp
          slot_picture.cpp snapshot.cpp source_section.cpp sources.cpp timeline_section.cpp
          supervised.cpp
  USES campaign)
target_include_directories(tablefuzz_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
tablefuzz_unoptimised(tablefuzz_report)
