include(pytest)

# The host's code only sets each case up, so optimising it would just slow the build.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(CMAKE_CUDA_FLAGS_${build_type} "")

add_library(muster-check-corpus-main OBJECT registry.cpp)
muster_warnings(muster-check-corpus-main)
target_compile_features(muster-check-corpus-main PUBLIC cxx_std_20)
target_link_libraries(muster-check-corpus-main PUBLIC CUDA::cudart)

# What is too slow for `make test`: build muster-check-full-corpus, then run `ctest -C full -L corpus`.
add_custom_target(muster-check-full-corpus)
add_custom_target(muster-check-corpus ALL)
add_dependencies(muster-check-full-corpus muster-check-corpus)
add_dependencies(muster-check-corpus muster-check)

# The arguments after the script go to pytest, and may end with add_test's CONFIGURATIONS.
function(add_corpus_test name script)
  add_test(NAME check.corpus.${name} COMMAND ${MUSTER_PYTEST} --tb=short ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(check.corpus.${name} PROPERTIES
    ENVIRONMENT MUSTER_CHECK=$<TARGET_FILE:muster-check> LABELS corpus TIMEOUT 900)
endfunction()

# `variant` is 75 or 90 for optimised PTX of that architecture, or `debug` for -G. `suite` is `quick` or `full`.
function(add_corpus_program source variant suite)
  cmake_path(GET source STEM stem)
  set(target corpus-${stem}-${variant})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE muster-check-corpus-main)
  target_compile_options(${target} PRIVATE -g -Xcompiler=-gdwarf-4)  # addr2line can mistake the file in version 5
  set(options --source=${source} --program=$<TARGET_FILE:${target}>)
  if(variant STREQUAL "debug")
    set(architecture 90)
    target_compile_options(${target} PRIVATE -G)
    list(APPEND options --device-debug)
  else()
    set(architecture ${variant})
    muster_warnings(${target})
  endif()
  set_target_properties(${target} PROPERTIES CUDA_STANDARD 20 CUDA_ARCHITECTURES ${architecture}-virtual
    CUDA_RUNTIME_LIBRARY Shared
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} EXCLUDE_FROM_ALL ON)
  list(APPEND options --architecture=${architecture})
  if(suite STREQUAL "full")
    add_dependencies(muster-check-full-corpus ${target})
    list(APPEND options CONFIGURATIONS full)
  else()
    add_dependencies(muster-check-corpus ${target})
  endif()
  add_corpus_test(${stem}.${variant} test_cases.py ${options})
endfunction()

add_corpus_test(classic test_classic.py)

# These files are slow to compile, or about the host's calls, which -G doesn't change.
set(debug_only_in_full cooperative copies host messages split_barriers streams)
file(GLOB case_sources CONFIGURE_DEPENDS cases/*.cu)
foreach(source IN LISTS case_sources)
  add_corpus_program(${source} 90 quick)
  cmake_path(GET source STEM stem)
  if(stem IN_LIST debug_only_in_full)
    add_corpus_program(${source} debug full)
  else()
    add_corpus_program(${source} debug quick)
  endif()
endforeach()

set(quick_libraries cub_device.90 thrust_sort.75 groups.90)
file(GLOB library_sources CONFIGURE_DEPENDS libraries/*.cu)
foreach(source IN LISTS library_sources)
  cmake_path(GET source STEM stem)
  foreach(variant 75 90 debug)
    if(${stem}.${variant} IN_LIST quick_libraries)
      add_corpus_program(${source} ${variant} quick)
    else()
      add_corpus_program(${source} ${variant} full)
    endif()
  endforeach()
endforeach()
