# A project of its own, which knows muster only as an installed package. tools/check-install builds it.
cmake_minimum_required(VERSION 3.25)
project(uses_muster LANGUAGES CXX)
option(WITH_CUDA "Build the program that has device code, instead of the plain one" OFF)

find_package(muster 0.1 REQUIRED)

if(WITH_CUDA)
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual)
  enable_language(CUDA)
  add_executable(uses-muster on_gpu.cu)
else()
  add_executable(uses-muster on_cpu.cpp)
endif()
target_link_libraries(uses-muster PRIVATE muster::muster)

enable_testing()
add_test(NAME uses-muster COMMAND uses-muster)
set_tests_properties(uses-muster PROPERTIES SKIP_RETURN_CODE 77)
