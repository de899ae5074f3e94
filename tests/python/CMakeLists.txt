find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
include(pytest)
set(MUSTER_PYTEST ${Python_EXECUTABLE} ${MUSTER_PYTEST_OPTIONS})
set(package PYTHONPATH=${PROJECT_BINARY_DIR}/python)
muster_add_pytests(python ${package})

# With no GPU, the arrays of plain_cuda.py take the package's GPU paths, and the checker sees their order.
if(TARGET muster::check AND CMAKE_CUDA_RUNTIME_LIBRARY STREQUAL "Shared")
  add_test(NAME python.checked COMMAND muster::check --schedules 1 --multiprocessors 4 --warnings-as-errors --
    ${MUSTER_PYTEST} ${CMAKE_CURRENT_SOURCE_DIR} -k plain_cuda)
  set_tests_properties(python.checked PROPERTIES
    ENVIRONMENT "${package};MUSTER_TEST_REQUIRE_GPU=1" LABELS python TIMEOUT 600)
endif()
