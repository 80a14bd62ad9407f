# One target per folder, each with its own include root, so that a forbidden include does not
# compile. scripts/cmake/Libraries.cmake has the function that makes them.

add_subdirectory(script)
add_subdirectory(subject)
add_subdirectory(check)
add_subdirectory(search)
add_subdirectory(threads)
add_subdirectory(subjects)
add_subdirectory(sandbox)
add_subdirectory(reproduce)
add_subdirectory(testing)
if(TABLEFUZZ_CLI)
  add_subdirectory(campaign)
  add_subdirectory(report)
  add_subdirectory(build)
  add_subdirectory(cli)
endif()
add_subdirectory(targets)
