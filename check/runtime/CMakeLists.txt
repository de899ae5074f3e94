find_package(Threads REQUIRED)

list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit_headers)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/refusals.cpp ${CMAKE_CURRENT_BINARY_DIR}/forwards.cpp)
add_custom_command(OUTPUT ${generated}
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=${CUDA_cudart_LIBRARY} -DHEADERS=${toolkit_headers}
          -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/generate_exports.cmake
  DEPENDS generate_exports.cmake ${CUDA_cudart_LIBRARY}
  COMMENT "Listing the CUDA runtime's functions")

file(GLOB sources CONFIGURE_DEPENDS *.cpp api/*.cpp)
add_library(muster-check-runtime SHARED ${sources} ${generated})
muster_warnings(muster-check-runtime)
target_include_directories(muster-check-runtime SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(muster-check-runtime PRIVATE muster-check-detectors Threads::Threads)
set_source_files_properties(${generated} PROPERTIES
  COMPILE_OPTIONS -Wno-deprecated-declarations SKIP_PRECOMPILE_HEADERS ON)
# The time goes in the interpreter, so this is built for a quick build.
target_compile_options(muster-check-runtime PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Og>)
target_precompile_headers(muster-check-runtime PRIVATE context.hpp <algorithm> <fmt/core.h>)

# Its threads and exit handler outlive a dlclose, so it is never unloaded.
target_link_options(muster-check-runtime PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-Bsymbolic LINKER:-z,nodelete)
set_target_properties(muster-check-runtime PROPERTIES
  OUTPUT_NAME cudart
  SUFFIX .so.13
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/muster-check
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS muster-check-runtime LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/muster-check)
