find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

set(BENCH_PREFIX "" CACHE PATH "Where the engine's benchmark finds a newer Boost and Abseil")
if(BENCH_PREFIX)
  set(absl_DIR ${BENCH_PREFIX}/lib/cmake/absl)
endif()
find_package(absl QUIET)
find_package(Boost 1.81 QUIET)
find_library(BENCH_LUA51_ARCHIVE liblua5.1.a)
find_path(BENCH_lua5.1_HEADERS lua.hpp PATH_SUFFIXES lua5.1)
find_library(BENCH_lua5.4_LIBRARY lua5.4)
find_library(BENCH_luajit_LIBRARY luajit-5.1)
find_path(BENCH_lua5.4_HEADERS lua.hpp PATH_SUFFIXES lua5.4)
find_path(BENCH_luajit_HEADERS luajit.h PATH_SUFFIXES luajit-2.1)
if(NOT (absl_FOUND AND Boost_FOUND AND BENCH_LUA51_ARCHIVE AND BENCH_lua5.4_LIBRARY
        AND BENCH_luajit_LIBRARY))
  message(STATUS "Leaving out bench_engine: it needs Abseil, Boost 1.81, Lua 5.1, Lua 5.4 and LuaJIT")
  return()
endif()

# The same flags for every contender, whatever the build type.
function(optimise target)
  target_compile_options(${target} PRIVATE -O3 -DNDEBUG)
  tablefuzz_warnings(${target})
endfunction()

add_executable(bench_engine main.cpp report.cpp workload.cpp engine_peers.cpp map_peers.cpp
                            lua_core_peer.cpp)
target_link_libraries(bench_engine PRIVATE
  luatable benchmark::benchmark CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  absl::flat_hash_map Boost::headers ${BENCH_LUA51_ARCHIVE} ${CMAKE_DL_LIBS})
target_include_directories(bench_engine SYSTEM PRIVATE ${BENCH_lua5.1_HEADERS})
if(BENCH_PREFIX)
  set_property(SOURCE map_peers.cpp PROPERTY COMPILE_OPTIONS -isystem${BENCH_PREFIX}/include)
endif()
optimise(bench_engine)

# The three Luas define the same symbols, so two of them are loaded as modules.
foreach(lua lua5.4 luajit)
  add_library(bench_${lua} MODULE lua_api_peer.cpp)
  target_include_directories(bench_${lua} SYSTEM PRIVATE ${BENCH_${lua}_HEADERS})
  target_link_libraries(bench_${lua} PRIVATE ${BENCH_${lua}_LIBRARY})
  optimise(bench_${lua})
  add_dependencies(bench_engine bench_${lua})
endforeach()
target_compile_definitions(bench_engine PRIVATE LUA54_MODULE="$<TARGET_FILE:bench_lua5.4>"
                                                LUAJIT_MODULE="$<TARGET_FILE:bench_luajit>")
