# One library for each folder, made by the function in scripts/cmake/Libraries.cmake. All share one
# include root: fuzz/FOLDER/file.h is included as "tablefuzz/FOLDER/file.h", here and once installed.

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
