muster_find_package(libcli11-dev CLI11)
muster_find_package(libfmt-dev fmt)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# With its peers from CUB it is a sixth of the whole build, and no test runs it.
add_executable(muster-bench EXCLUDE_FROM_ALL ${sources})
add_dependencies(muster-extras muster-bench)
muster_warnings(muster-bench)
muster_link_opencv(muster-bench core imgproc features2d)
target_compile_definitions(muster-bench PRIVATE MUSTER_HAS_CUDA=$<BOOL:${MUSTER_HAS_CUDA}>)
target_link_libraries(muster-bench PRIVATE muster::muster muster-samples CLI11::CLI11 fmt::fmt)

add_executable(muster-bench-calls python/calls.cpp)
muster_warnings(muster-bench-calls)
target_include_directories(muster-bench-calls PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(muster-bench-calls PRIVATE muster::muster)

if(TARGET muster-cli)
  add_executable(muster-bench-decode cli/decode.cpp)
  muster_warnings(muster-bench-decode)
  muster_link_opencv(muster-bench-decode core imgproc imgcodecs)
  target_link_libraries(muster-bench-decode PRIVATE muster::muster)
endif()

if(TARGET muster-check)
  add_executable(muster-check-workloads check/workloads.cu)
  muster_warnings(muster-check-workloads)
  set_target_properties(muster-check-workloads PROPERTIES
    CUDA_STANDARD 20 CUDA_ARCHITECTURES 90-virtual CUDA_RUNTIME_LIBRARY Shared)
endif()

if(MUSTER_HAS_CUDA)
  file(GLOB gpu_sources CONFIGURE_DEPENDS *.cu)
  target_sources(muster-bench PRIVATE ${gpu_sources})

  # NPP is a peer where it is installed. It may lie outside the toolkit, on CMAKE_PREFIX_PATH.
  find_path(MUSTER_NPP_INCLUDE_DIR npp.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_library(MUSTER_NPP_LIBRARY nppist HINTS ${CUDAToolkit_LIBRARY_DIR})
  if(MUSTER_NPP_INCLUDE_DIR AND MUSTER_NPP_LIBRARY)
    target_include_directories(muster-bench SYSTEM PRIVATE ${MUSTER_NPP_INCLUDE_DIR})
    target_link_libraries(muster-bench PRIVATE ${MUSTER_NPP_LIBRARY})
    set_source_files_properties(gpu_histogram.cu PROPERTIES COMPILE_DEFINITIONS MUSTER_BENCH_HAS_NPP)
  endif()
endif()
