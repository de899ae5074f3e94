find_package(Python 3.11 COMPONENTS Interpreter Development.Module QUIET)
muster_require(Python_FOUND "Python 3.11 or later, with its headers" python3-dev)

execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind 3.1 CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "muster needs nanobind 3, which was not found. Install it with:\n"
                      "  ${Python_EXECUTABLE} -m pip install 'nanobind>=3.1,<4'\n")
endif()

nanobind_add_module(muster-python NB_SUPPRESS_WARNINGS NB_DOMAIN muster
  src/array.cpp src/bind_counts.cpp src/bind_images.cpp src/bind_lists.cpp src/module.cpp src/session.cpp)
if(MUSTER_HAS_CUDA)
  target_sources(muster-python PRIVATE src/gpu_device.cpp src/gpu_workers.cpp src/padding.cu src/states.cu)
else()
  target_sources(muster-python PRIVATE src/without_cuda.cpp)
endif()
muster_warnings(muster-python)
target_link_libraries(muster-python PRIVATE muster::muster)
# The process may hold other copies of the CUDA runtime, which must not get mixed up with a static one here.
target_link_options(muster-python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)

# The build's python/ folder can be put on PYTHONPATH.
set(package ${CMAKE_CURRENT_BINARY_DIR}/muster)
set_target_properties(muster-python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/muster muster/*.py muster/*.pyi muster/py.typed)
foreach(file IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/muster/${file} ${package}/${file} SYMBOLIC)
endforeach()

# Writes the native module's type stub again, after a change to its bindings.
add_custom_target(muster-python-stub
  COMMAND ${Python_EXECUTABLE} -B -m nanobind.stubgen -q -i ${CMAKE_CURRENT_BINARY_DIR} -m muster._native
          -o ${CMAKE_CURRENT_SOURCE_DIR}/muster/_native.pyi
  DEPENDS muster-python VERBATIM)

install(TARGETS muster-python DESTINATION muster COMPONENT python EXCLUDE_FROM_ALL)
