# A program that links the driver must find each of its functions, so their names come from the toolkit's headers.
find_path(MUSTER_DRIVER_INCLUDE_DIR cuda.h HINTS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH REQUIRED)
file(GLOB headers ${MUSTER_DRIVER_INCLUDE_DIR}/cuda.h ${MUSTER_DRIVER_INCLUDE_DIR}/cuda*GL.h
                  ${MUSTER_DRIVER_INCLUDE_DIR}/cudaProfiler.h)
set(calls)
foreach(header IN LISTS headers)
  file(STRINGS ${header} lines REGEX "(^|CUDAAPI +|^ *# *define +)cu[A-Z]")
  string(REGEX MATCHALL "(PT[DS][SZ][(])?cu[A-Z][A-Za-z0-9_]*" names "${lines}")
  list(APPEND calls ${names})
endforeach()
# With a default stream for each thread, some have a second name.
list(TRANSFORM calls REPLACE "^PTDS[(](.*)" "\\1;\\1_ptds")
list(TRANSFORM calls REPLACE "^PTSZ[(](.*)" "\\1;\\1_ptsz")
list(REMOVE_DUPLICATES calls)
list(REMOVE_ITEM calls cuGetErrorName cuGetErrorString)
list(JOIN calls ")\nMUSTER_REFUSE(" calls)
file(CONFIGURE OUTPUT driver_calls.inc CONTENT "MUSTER_REFUSE(@calls@)\n" @ONLY)

add_library(muster-check-driver MODULE driver.cpp)
muster_warnings(muster-check-driver)
target_include_directories(muster-check-driver PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(muster-check-driver PRIVATE muster-check-refusals muster-check-report)
target_link_options(muster-check-driver PRIVATE LINKER:-soname,libcuda.so.1 LINKER:--exclude-libs,ALL)
set_target_properties(muster-check-driver PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY $<1:${built_stand_ins}>
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS muster-check-driver LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/muster-check)
