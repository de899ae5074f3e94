# The tests and the benchmarks read the photographs as PGM, so that they need no decoder and stay small enough
# to carry to another machine.
add_executable(muster-to-pgm to_pgm.cpp)
muster_warnings(muster-to-pgm)
muster_link_opencv(muster-to-pgm core imgcodecs)
set_target_properties(muster-to-pgm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(file camera.png coins.png rocket.jpg)
  cmake_path(GET file STEM name)
  add_custom_command(OUTPUT ${name}.pgm
    COMMAND muster-to-pgm ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${name}.pgm
    DEPENDS muster-to-pgm ${file} VERBATIM)
  list(APPEND photographs ${name}.pgm)
endforeach()

add_library(muster-samples STATIC read_sample.cpp ${photographs})
muster_warnings(muster-samples)
target_compile_features(muster-samples PUBLIC cxx_std_20)
target_include_directories(muster-samples PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(muster-samples PRIVATE MUSTER_BUILT_SAMPLES="${CMAKE_CURRENT_BINARY_DIR}")
