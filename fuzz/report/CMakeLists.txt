file(READ page.css style)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.css)
file(CONFIGURE OUTPUT page_style.h @ONLY CONTENT [[
#pragma once
namespace tablefuzz::report {
inline constexpr char page_style[] = R"css(@style@)css";
}
]])

tablefuzz_library(report USES campaign mutate)
target_include_directories(tablefuzz_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
tablefuzz_unoptimised(tablefuzz_report)
