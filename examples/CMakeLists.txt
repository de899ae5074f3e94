# Builds an example, and tests that it prints `expected`.
function(muster_example source expected)
  cmake_path(GET source STEM name)
  add_executable(example-${name} ${source})
  muster_warnings(example-${name})
  target_link_libraries(example-${name} PRIVATE muster::muster)
  if(MUSTER_BUILD_TESTS)
    add_test(NAME example.${name} COMMAND example-${name})
    set_tests_properties(example.${name} PROPERTIES
      PASS_REGULAR_EXPRESSION "^${expected}$" SKIP_REGULAR_EXPRESSION "can't use GPU")
    if(source MATCHES "[.]cu$" AND TARGET muster::check)
      muster_add_check_test(NAME example.${name}.checked TARGET example-${name} OPTIONS --warnings-as-errors)
      set_tests_properties(example.${name}.checked PROPERTIES PASS_REGULAR_EXPRESSION "^${expected}muster-check: clean")
    endif()
  endif()
endfunction()

muster_example(cpu_only.cpp "corner at 30, 30 scores 239
corner at 40, 20 scores 139
3069 dark, 2 bright, 1 above
6 steps, the first at 20, 10
")

muster_example(tracker_corners.cpp "corner at 39.5, 29.5
")

if(MUSTER_HAS_CUDA)
  muster_example(own_test.cu "mended 500, 7 to 507
mended 12, 300 to 312
mended 320, 300 to 620
")
  muster_example(own_kernel.cu "129 steps, the highest at 69, 44
by direction: 25 40 25 40
")
  muster_example(shadow_line.cu "own kernel: 3330 cells in shadow, as in a plain loop
host call: 3330 cells in shadow, as in a plain loop
")
  muster_example(lines_graph.cu "frame 0: rho 150 at 20 degrees
frame 1: rho 130 at 50 degrees
frame 2: rho 110 at 80 degrees
frame 3: rho 90 at 110 degrees
")
  muster_example(shadow_surface.cu "----------------
----------------
---------####---
---------####---
----------------
----------------
")
endif()
