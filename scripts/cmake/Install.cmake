# `cmake --install`, the package that find_package reads, and the .deb.

include(CMakePackageConfigHelpers)

install(TARGETS luatable EXPORT tablefuzz)
install(DIRECTORY engine/include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(FILES README.md TYPE DOC OPTIONAL)
install(DIRECTORY docs TYPE DOC)

if(TABLEFUZZ_HARNESS)
  set(exported tablefuzz_testing)
  if(TARGET tablefuzz_threads)
    list(APPEND exported tablefuzz_threads)
  endif()
  tablefuzz_closure(exported ${exported})
  list(FILTER exported INCLUDE REGEX "^tablefuzz_")
  install(TARGETS ${exported} EXPORT tablefuzz ARCHIVE DESTINATION ${TABLEFUZZ_ARCHIVES_DIR}
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(TARGETS tablefuzz_cmake_helper EXPORT tablefuzz DESTINATION ${TABLEFUZZ_ARCHIVES_DIR})

  # The headers that the manual shows, and those that they include.
  set(pending adapter.h gtest.h hooks.h lua.h map.h subject/choices.h subject/subject.h)
  set(installed "")
  while(pending)
    list(POP_FRONT pending header)
    if(NOT header IN_LIST installed)
      list(APPEND installed ${header})
      cmake_path(GET header PARENT_PATH folder)
      install(FILES fuzz/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tablefuzz/${folder})
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS fuzz/${header})
      file(STRINGS fuzz/${header} included REGEX "^#include \"tablefuzz/")
      list(TRANSFORM included REPLACE "^#include \"tablefuzz/([^\"]*)\".*" "\\1")
      list(APPEND pending ${included})
    endif()
  endwhile()
  install(DIRECTORY fuzz/threads/overlay DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tablefuzz/threads)
endif()

if(TABLEFUZZ_CLI)
  install(TARGETS tablefuzz)
  get_property(programs GLOBAL PROPERTY TABLEFUZZ_SUBJECT_PROGRAMS)
  install(TARGETS ${programs} DESTINATION ${TABLEFUZZ_SUBJECTS_DIR})

  # Only the command links these, into the programs that it compiles.
  tablefuzz_closure(private tablefuzz_runner)
  list(FILTER private INCLUDE REGEX "^tablefuzz_")
  list(REMOVE_ITEM private ${exported})
  install(TARGETS ${private} ARCHIVE DESTINATION ${TABLEFUZZ_ARCHIVES_DIR})

  # The built-in subjects are compiled again for --threads and for source coverage.
  install(DIRECTORY ${PROJECT_BINARY_DIR}/${TABLEFUZZ_DATA_DIR}/recipes
          DESTINATION ${TABLEFUZZ_DATA_DIR})
  install(DIRECTORY fuzz/subjects/engine fuzz/subjects/lua_api fuzz/subjects/tutorial
          DESTINATION ${TABLEFUZZ_DATA_DIR}/subjects PATTERN CMakeLists.txt EXCLUDE)
endif()

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/tablefuzz)
install(EXPORT tablefuzz NAMESPACE tablefuzz:: FILE tablefuzz-targets.cmake DESTINATION ${package})
write_basic_package_version_file(tablefuzz-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES scripts/cmake/tablefuzz-config.cmake scripts/cmake/tablefuzz-functions.cmake
              scripts/cmake/tablefuzz-omit.sh
              ${PROJECT_BINARY_DIR}/tablefuzz-config-version.cmake DESTINATION ${package})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_PACKAGE_CONTACT "The tablefuzz authors")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
      "It checks a table against a model, and cuts a failure down to a few lines.")
  if(TABLEFUZZ_CLI)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, lld, pkgconf, libgtest-dev, librapidcheck-dev")
    # To measure the source coverage of a built-in Lua subject.
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS "liblua5.1-0-dev, liblua5.4-dev, libluajit-5.1-dev")
    set(CPACK_TABLEFUZZ_TOOLS ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER} ${TABLEFUZZ_LIBFUZZER}
                              ${TABLEFUZZ_SYMBOLIZER} ${TABLEFUZZ_LLVM_COV})
    set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/DebianDepends.cmake)
  endif()
  include(CPack)
endif()
