# The system's Python comes first, as that is where its packages put pytest, NumPy and Pillow.
find_program(MUSTER_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
set(MUSTER_PYTEST_OPTIONS -B -m pytest -q -rfEs --color=no -p no:cacheprovider)
set(MUSTER_PYTEST ${MUSTER_TEST_PYTHON} ${MUSTER_PYTEST_OPTIONS})

# Adds a test named GROUP.NAME for each test_NAME.py of the current folder. The rest are VARIABLE=VALUE settings.
function(muster_add_pytests group)
  file(GLOB test_files CONFIGURE_DEPENDS test_*.py)
  foreach(test_file IN LISTS test_files)
    cmake_path(GET test_file STEM stem)
    string(REGEX REPLACE "^test_" "${group}." name ${stem})
    add_test(NAME ${name} COMMAND ${MUSTER_PYTEST} ${test_file})
    # The expression matches pytest's summary only when every test of the file was skipped.
    set_tests_properties(${name} PROPERTIES
      ENVIRONMENT "${ARGN}"
      SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in "
      LABELS ${group}
      TIMEOUT 300)
  endforeach()
endfunction()
