# The parts of LLVM that belong to the compiler in use. Each is false under GCC.

if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # The runtimes have the processor in their name or in their folder's, by how LLVM was built.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-resource-dir
                  OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(GLOB runtime_folders ${resources}/lib/linux ${resources}/lib/${CMAKE_SYSTEM_PROCESSOR}-*)
  find_library(TABLEFUZZ_LIBFUZZER
    NAMES clang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR} clang_rt.fuzzer_no_main
    PATHS ${runtime_folders} NO_DEFAULT_PATH)

  file(REAL_PATH ${CMAKE_CXX_COMPILER} real_compiler)
  cmake_path(GET real_compiler PARENT_PATH llvm_tools)
  find_program(TABLEFUZZ_SYMBOLIZER llvm-symbolizer HINTS ${llvm_tools})
  # Where it is installed, it links a subject in a fifth of GNU ld's time.
  set(TABLEFUZZ_LLD ${llvm_tools}/ld.lld)
  # A profile's format changes with LLVM's version, so these two must be the compiler's own.
  set(TABLEFUZZ_LLVM_COV ${llvm_tools}/llvm-cov)
  set(TABLEFUZZ_LLVM_PROFDATA ${llvm_tools}/llvm-profdata)
  # Clang maps no line of a system header, which is where an installed map is. The empty prefix
  # makes every header an ordinary one.
  set(TABLEFUZZ_SOURCE_COVERAGE_FLAGS -fprofile-instr-generate -fcoverage-mapping
                                      --no-system-header-prefix=)

  # Before version 19, Clang by default refuses a template with default arguments for a template
  # parameter that has fewer.
  if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 19)
    set(TABLEFUZZ_TEMPLATE_FLAGS -frelaxed-template-template-args)
  endif()
endif()
