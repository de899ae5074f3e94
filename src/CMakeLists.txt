muster_find_package(libhwy-dev hwy)
muster_find_package(libtbb-dev TBB)

file(GLOB cpu_sources CONFIGURE_DEPENDS */*.cpp)
add_library(muster ${cpu_sources})
add_library(muster::muster ALIAS muster)
muster_warnings(muster)
set_target_properties(muster PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(muster PUBLIC cxx_std_20)
target_include_directories(muster
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(muster PRIVATE
  MUSTER_HAS_CUDA=$<BOOL:${MUSTER_HAS_CUDA}> MUSTER_VERSION="${PROJECT_VERSION}")
# Every float step is rounded by itself, so that all targets give the same bytes.
target_compile_options(muster PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-ffp-contract=off>)
# A project that takes muster in and names no build type would leave it unoptimised, and many times slower.
target_compile_options(muster PRIVATE $<$<CONFIG:>:-O3>)
target_compile_definitions(muster PRIVATE $<$<CONFIG:>:NDEBUG>)
# A square root that may set errno keeps its loop from being vectorised.
set_source_files_properties(corners/response_cpu.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-math-errno>)
target_link_libraries(muster PRIVATE hwy::hwy TBB::tbb)

if(MUSTER_HAS_CUDA)
  file(GLOB gpu_sources CONFIGURE_DEPENDS */*.cu)
  target_sources(muster PRIVATE ${gpu_sources})
  set_source_files_properties(core/without_cuda.cpp PROPERTIES HEADER_FILE_ONLY ON)
  # A target that links muster gets C++20 in its CUDA files too, unless it names a standard itself.
  set(default_standard $<$<NOT:$<BOOL:$<TARGET_PROPERTY:CUDA_STANDARD>>>:-std=c++20>)
  target_compile_options(muster PUBLIC "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda;${default_standard}>")
  if(CMAKE_CUDA_RUNTIME_LIBRARY STREQUAL "Shared")
    target_link_libraries(muster PUBLIC CUDA::cudart)
  else()
    target_link_libraries(muster PUBLIC CUDA::cudart_static)
  endif()
  target_link_libraries(muster PRIVATE ${CMAKE_DL_LIBS})
endif()
