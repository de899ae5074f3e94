# muster_add_check_test(NAME name TARGET target [OPTIONS options...] [ARGS arguments...])
#
# Adds a CTest test that runs the executable `target` under muster-check, and passes only if the run is clean.
# OPTIONS go to muster-check and ARGS to the program. The target is made to link the shared CUDA runtime and to
# carry line information; its CUDA_ARCHITECTURES must include PTX, as "90" and "75-virtual" do.
function(muster_add_check_test)
  cmake_parse_arguments(PARSE_ARGV 0 test "" "NAME;TARGET" "OPTIONS;ARGS")
  if(NOT DEFINED test_NAME OR NOT DEFINED test_TARGET OR DEFINED test_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: muster_add_check_test(NAME name TARGET target [OPTIONS ...] [ARGS ...])")
  endif()
  if(NOT TARGET ${test_TARGET})
    message(FATAL_ERROR "muster_add_check_test: there is no target ${test_TARGET}")
  endif()
  if(NOT TARGET muster::check)
    message(FATAL_ERROR "muster_add_check_test: this muster has no muster-check, which needs CUDA 13 to build")
  endif()

  set_target_properties(${test_TARGET} PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  get_target_property(own_flags ${test_TARGET} COMPILE_OPTIONS)
  set(flags " ${CMAKE_CUDA_FLAGS} ${CMAKE_CUDA_FLAGS_${build_type}} ${own_flags} ")
  # nvcc warns of -lineinfo beside -G, which has the lines anyway.
  if(NOT flags MATCHES "[ ;:](-G|--device-debug)[ ;>]")
    target_compile_options(${test_TARGET} PRIVATE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-lineinfo>)
  endif()
  # Host code needs only line tables, which -g1 gives quickly. It mustn't lower a level already chosen.
  # addr2line can mistake the file in version 5 of the format.
  if(NOT "${flags}${CMAKE_CXX_FLAGS} " MATCHES "[ ;:]-g[a-z]*[23]?[ ;>]")
    target_compile_options(${test_TARGET} PRIVATE
      "$<$<NOT:$<CONFIG:Debug,RelWithDebInfo>>:$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-gdwarf-4;-Xcompiler=-g1>>"
      "$<$<NOT:$<CONFIG:Debug,RelWithDebInfo>>:$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-gdwarf-4;-g1>>")
  endif()

  add_test(NAME ${test_NAME} COMMAND muster::check ${test_OPTIONS} -- $<TARGET_FILE:${test_TARGET}> ${test_ARGS})
endfunction()
