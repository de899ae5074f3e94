muster_find_package(libfmt-dev fmt)
muster_find_package(nlohmann-json3-dev nlohmann_json)
muster_find_package(pkg-config PkgConfig)
pkg_check_modules(compression QUIET IMPORTED_TARGET libzstd liblz4)
muster_require(compression_FOUND "zstd and LZ4" libzstd-dev liblz4-dev)

# Each layer is a folder and a static library, which ends up inside the stand-in runtime or the command.
function(add_check_layer name folders)
  list(TRANSFORM folders APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(muster-check-${name} STATIC ${sources})
  muster_warnings(muster-check-${name})
  target_compile_features(muster-check-${name} PUBLIC cxx_std_20)
  target_include_directories(muster-check-${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(muster-check-${name} PUBLIC fmt::fmt ${ARGN})
  set_target_properties(muster-check-${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
endfunction()

add_check_layer(ptx ptx PkgConfig::compression)
add_check_layer(arithmetic machine/arithmetic)
add_check_layer(machine "machine;machine/decode;machine/execute" muster-check-ptx muster-check-arithmetic)
add_check_layer(report report nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
add_check_layer(detectors detectors muster-check-machine muster-check-report)

# Every floating-point step is rounded by itself. The other two flags change no result, and let loops vectorise.
target_compile_options(muster-check-arithmetic PRIVATE -ffp-contract=off -fno-trapping-math -fno-math-errno)

# A record's three words are quicker in ordinary registers than packed into a vector one.
target_compile_options(muster-check-detectors PRIVATE -fno-tree-slp-vectorize)

# The stand-in runtime is written against the toolkit's headers.
if(MUSTER_HAS_CUDA)
  add_subdirectory(runtime)
  add_subdirectory(command)
endif()
