muster_find_package(libcli11-dev CLI11 2.1)
muster_find_package(libfmt-dev fmt 9)
muster_find_package(nlohmann-json3-dev nlohmann_json 3)
find_package(Threads REQUIRED)
muster_find_package(libgdal-dev GDAL CONFIG)
muster_find_package(pkg-config PkgConfig)
pkg_check_modules(erfa QUIET IMPORTED_TARGET erfa)
muster_require(erfa_FOUND ERFA liberfa-dev)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(muster-cli ${sources})
set_target_properties(muster-cli PROPERTIES OUTPUT_NAME muster)
muster_warnings(muster-cli)
target_include_directories(muster-cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
set_source_files_properties(device.cpp pixels/pinned_memory.cpp
  PROPERTIES COMPILE_DEFINITIONS MUSTER_HAS_CUDA=$<BOOL:${MUSTER_HAS_CUDA}>)
# Printed edges and rescaled pixels mustn't depend on whether the processor fuses multiplication and addition.
target_compile_options(muster-cli PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-ffp-contract=off>)
target_link_libraries(muster-cli PRIVATE
  muster::muster CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json Threads::Threads GDAL::GDAL PkgConfig::erfa)
muster_link_opencv(muster-cli core imgproc imgcodecs)
install(TARGETS muster-cli)
