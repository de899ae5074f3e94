# The tests and the benchmarks read the samples as PGM, so that they need no decoder and stay small enough
# to carry to another machine.
add_executable(muster-to-pgm to_pgm.cpp)
muster_warnings(muster-to-pgm)
target_compile_features(muster-to-pgm PRIVATE cxx_std_20)
muster_link_opencv(muster-to-pgm core imgcodecs)
set_target_properties(muster-to-pgm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(file camera.png coins.png rocket.jpg jacksboro.tif)
  cmake_path(GET file STEM name)
  add_custom_command(OUTPUT ${name}.pgm
    COMMAND muster-to-pgm ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${name}.pgm
    DEPENDS muster-to-pgm ${file} VERBATIM)
  list(APPEND converted ${name}.pgm)
endforeach()

add_custom_target(muster-test-data
  COMMAND ${CMAKE_COMMAND} -DCONVERTER=$<TARGET_FILE:muster-to-pgm> -DPROJECT_FOLDER=${PROJECT_SOURCE_DIR}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/convert_test_data.cmake
  COMMENT "Looking for photographs and terrain under MUSTER_TEST_DATA" VERBATIM)

add_library(muster-samples STATIC read_sample.cpp ${converted})
add_dependencies(muster-samples muster-test-data)
muster_warnings(muster-samples)
target_compile_features(muster-samples PUBLIC cxx_std_20)
target_include_directories(muster-samples PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(muster-samples PRIVATE MUSTER_BUILT_SAMPLES="${CMAKE_CURRENT_BINARY_DIR}")
