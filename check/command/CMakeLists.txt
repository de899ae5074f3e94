muster_find_package(libcli11-dev CLI11 2.1)

set(built_stand_ins ${PROJECT_BINARY_DIR}/lib/muster-check)
set(built_command ${PROJECT_BINARY_DIR}/bin)

add_library(muster-check-refusals STATIC refusals.cpp)
muster_warnings(muster-check-refusals)
target_link_libraries(muster-check-refusals PUBLIC muster-check-report)
set_target_properties(muster-check-refusals PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_subdirectory(driver)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/refusals[.]cpp$")
# Both commands write their files in the same way.
add_executable(muster-check ${sources} ${PROJECT_SOURCE_DIR}/cli/io/output_file.cpp)
add_executable(muster::check ALIAS muster-check)
muster_warnings(muster-check)
target_include_directories(muster-check PRIVATE ${PROJECT_SOURCE_DIR}/cli)
target_link_libraries(muster-check PRIVATE muster-check-refusals muster-check-report CLI11::CLI11)
# It only starts processes and waits for them, so optimising it would be time lost.
target_compile_options(muster-check PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Og>)
set_target_properties(muster-check PROPERTIES
  EXPORT_NAME check RUNTIME_OUTPUT_DIRECTORY $<1:${built_command}> INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(muster-check muster-check-driver muster-check-runtime)

# The command finds the stand-ins from its own place, so a build or an installation can be moved.
file(RELATIVE_PATH from_built ${built_command} ${built_stand_ins})
file(RELATIVE_PATH from_installed ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/muster-check)
target_compile_definitions(muster-check PRIVATE MUSTER_VERSION="${PROJECT_VERSION}"
  MUSTER_BUILT_STAND_INS="${from_built}" MUSTER_INSTALLED_STAND_INS="${from_installed}")

install(TARGETS muster-check EXPORT muster-check-targets)
include(muster-check)
