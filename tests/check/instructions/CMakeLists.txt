include(spellings.cmake)
expand_spellings(${CMAKE_CURRENT_SOURCE_DIR}/spellings.txt ${CMAKE_CURRENT_BINARY_DIR}/spellings.inc)

add_executable(muster-check-instructions main.cpp inputs.cpp run.cu)
muster_warnings(muster-check-instructions)
target_include_directories(muster-check-instructions PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(muster-check-instructions PRIVATE NVCC_VERSION="${CMAKE_CUDA_COMPILER_VERSION}")
set_target_properties(muster-check-instructions PROPERTIES
  CXX_STANDARD 20
  CUDA_STANDARD 20
  CUDA_ARCHITECTURES "75-virtual;90-virtual"
  CUDA_RUNTIME_LIBRARY Shared)

set(compare $<TARGET_FILE:muster-check-instructions> compare ${CMAKE_CURRENT_SOURCE_DIR}/h100.txt)
add_test(NAME check.instructions COMMAND muster-check --schedules 1 -- ${compare})
add_test(NAME check.instructions.compute_75 COMMAND muster-check --schedules 1 --arch 75 -- ${compare})
