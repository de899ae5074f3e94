include(pytest)
muster_add_pytests(cli MUSTER_BIN=$<TARGET_FILE:muster-cli>)

if(TARGET muster::check)
  add_test(NAME cli.checked COMMAND muster::check --schedules 1 --multiprocessors 4 --warnings-as-errors --
    ${MUSTER_PYTEST} ${CMAKE_CURRENT_SOURCE_DIR}/test_cuda.py)
  set_tests_properties(cli.checked PROPERTIES ENVIRONMENT MUSTER_BIN=$<TARGET_FILE:muster-cli> LABELS cli)
endif()
