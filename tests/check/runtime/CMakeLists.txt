# The host's code only makes calls, so optimising it would just slow the build.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(CMAKE_CUDA_FLAGS_${build_type} "")
set(CMAKE_CXX_FLAGS_${build_type} "")

function(add_runtime_client target)
  add_executable(${target} ${ARGN})
  muster_warnings(${target})
  target_link_libraries(${target} PRIVATE CUDA::cudart)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CUDA_STANDARD 20 CUDA_ARCHITECTURES 90-virtual
    CUDA_RUNTIME_LIBRARY Shared)
endfunction()

# This one passes on a GPU of compute capability 9.0 too, run by itself.
add_runtime_client(muster-check-runtime-tests device_test.cu graph_test.cpp stream_test.cpp kernels.cu)
target_link_libraries(muster-check-runtime-tests PRIVATE GTest::gtest_main)
set_source_files_properties(kernels.cu PROPERTIES COMPILE_OPTIONS --default-stream=per-thread)
add_test(NAME check.runtime COMMAND muster-check -- $<TARGET_FILE:muster-check-runtime-tests> --gtest_brief=1)
set_tests_properties(check.runtime PROPERTIES TIMEOUT 300)

add_runtime_client(muster-check-runtime-verdicts verdicts.cu)
include(pytest)
muster_add_pytests(check.runtime
  MUSTER_CHECK=$<TARGET_FILE:muster-check>
  VERDICTS=$<TARGET_FILE:muster-check-runtime-verdicts>
  STAND_IN=$<TARGET_FILE:muster-check-runtime>
  REAL_RUNTIME=${CUDA_cudart_LIBRARY}
  NM=${CMAKE_NM})
