file(READ prelude.h prelude)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS prelude.h)
file(CONFIGURE OUTPUT prelude_text.h @ONLY CONTENT [[
#pragma once
namespace tablefuzz::mutate {
inline constexpr char prelude_text[] = R"prelude(@prelude@)prelude";
}
]])
find_package(nlohmann_json REQUIRED)

# In a subject's program: switching slips on, and judging them.
tablefuzz_library(mutate SOURCES journal.cpp script_process.cpp slip.cpp survey.cpp switch.cpp trials.cpp
                  USES campaign)
tablefuzz_unoptimised(tablefuzz_mutate journal.cpp script_process.cpp slip.cpp survey.cpp trials.cpp)
target_link_libraries(tablefuzz_mutate_cold PRIVATE nlohmann_json::nlohmann_json)

# In the command: finding the places for slips, and building that program.
tablefuzz_library(planting SOURCES changed_lines.cpp libclang.cpp own_source.cpp places.cpp planting.cpp
                  USES build mutate options)
target_include_directories(tablefuzz_planting PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tablefuzz_planting PRIVATE ${CMAKE_DL_LIBS})
tablefuzz_unoptimised(tablefuzz_planting)
